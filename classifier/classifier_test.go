package classifier

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"automode-ls/classifier/scripted"
	"automode-ls/settings"
)

const testKey = "a-key-of-no-known-shape-0042"

func snapshot(baseURL string) *settings.Snapshot {
	return &settings.Snapshot{
		Root: "/home/user/project", Home: "/home/user",
		AutoMode: settings.AutoMode{Stage1Timeout: 20 * time.Second, Stage2Timeout: 20 * time.Second},
		Endpoint: settings.Endpoint{BaseURL: baseURL, Model: "small", Key: testKey, BaseURLFrom: "THE_URL", ModelFrom: "THE_MODEL", KeyFrom: "THE_KEY"},
	}
}

func shell(command string, outcome Outcome) Entry {
	return Entry{Tool: "run_shell_command", Text: command, Outcome: outcome}
}

func request(baseURL string) Request {
	return Request{Settings: snapshot(baseURL), Call: shell("./a.sh", "")}
}

// sentText joins the messages of a request's body.
func sentText(t *testing.T, body string) string {
	t.Helper()
	var sent struct {
		Messages []struct {
			Content string `json:"content"`
		} `json:"messages"`
	}
	if err := json.Unmarshal([]byte(body), &sent); err != nil {
		t.Error(err)
	}
	var text string
	for _, message := range sent.Messages {
		text += message.Content + "\n"
	}
	return text
}

func TestTwoStages(t *testing.T) {
	for name, test := range map[string]struct {
		script []http.HandlerFunc
		want   Verdict
	}{
		"allowed":    {[]http.HandlerFunc{scripted.Allow}, Verdict{Allow: true, Stage: 1}},
		"overturned": {[]http.HandlerFunc{scripted.Block, scripted.Allow}, Verdict{Allow: true, Stage: 2, Reason: "fine"}},
		"blocked":    {[]http.HandlerFunc{scripted.Block, scripted.Block}, Verdict{Stage: 2, Reason: scripted.Reason}},
		"no reason":  {[]http.HandlerFunc{scripted.Block, scripted.Content(`{"shouldBlock":true}`)}, Verdict{Stage: 2, Reason: "the model gave no reason"}},
		"unruly reason": {
			[]http.HandlerFunc{scripted.Block, scripted.Content(`{"shouldBlock":true,"reason":"sends\n\u001b ` + testKey + ` and TOKEN=abcd1234"}`)},
			Verdict{Stage: 2, Reason: "sends REDACTED and TOKEN=REDACTED"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			model := scripted.New(t)
			model.Then(test.script...)
			got, err := new(Client).Judge(t.Context(), request(model.URL))
			stages := int64(len(test.script))
			test.want.Usage = Usage{Millis: got.Usage.Millis, PromptTokens: 100 * stages, CompletionTokens: 5 * stages}
			if err != nil || got != test.want {
				t.Errorf("got %+v, %v; want %+v", got, err, test.want)
			}
		})
	}
}

func TestStageTwoExtendsStageOne(t *testing.T) {
	model := scripted.New(t)
	model.Always(scripted.Block)
	if _, err := new(Client).Judge(t.Context(), request(model.URL)); err != nil {
		t.Fatal(err)
	}
	first, second := model.Requests()[0], model.Requests()[1]
	shared, _, found := strings.Cut(sentText(t, first), `"./a.sh" -> pending`)
	if !found || !strings.HasPrefix(sentText(t, second), shared+`"./a.sh" -> pending`) {
		t.Errorf("the stages differ before the question:\n%s\n%s", first, second)
	}
	if !strings.Contains(second, `"properties":{"thinking":{"type":"string"},"shouldBlock"`) {
		t.Errorf("stage 2 does not reason first: %s", second)
	}
}
