package classifier

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"automode-ls/classifier/scripted"
	"automode-ls/settings"
)

func TestEachProviderGetsItsOwnParameters(t *testing.T) {
	const (
		schema   = `"response_format":"json_schema",`
		object   = `"response_format":"json_object",`
		usual    = `"max_tokens":1024,"temperature":0`
		reasoner = schema + `"max_completion_tokens":1024,"reasoning_effort":`
	)
	for _, test := range []struct {
		url, model       string
		think, mandatory bool
		want             string
	}{
		{url: "https://api.openai.com/v1", model: "gpt-4.1-mini", want: schema + `"max_completion_tokens":1024,"temperature":0`},
		{url: "https://api.openai.com/v1", model: "o4-mini", want: reasoner + `"low"`},
		{url: "https://api.openai.com/v1", model: "gpt-5-mini", want: reasoner + `"minimal"`},
		{url: "https://gateway.example/v1", model: "gpt-5.1", want: reasoner + `"none"`},
		{url: "https://gateway.example/v1", model: "gpt-oss-20b", want: schema + usual},
		{url: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", model: "qwen-flash", want: object + usual + `,"enable_thinking":false`},
		{url: "https://dashscope.aliyuncs.com/compatible-mode/v1", model: "qwen-flash", think: true, want: object + usual + `,"enable_thinking":true`},
		{url: "https://dashscope.aliyuncs.com/compatible-mode/v1", model: "qwq-plus", mandatory: true, want: object + usual},
		{url: "https://api.deepseek.com", model: "deepseek-chat", want: object + usual + `,"thinking":{"type":"disabled"}`},
		{url: "https://notdeepseek.com", model: "any", want: schema + usual},
		{url: "https://openrouter.ai/api/v1", model: "qwen/qwen3", want: schema + usual + `,"reasoning":{"enabled":false},"plugins":[{"id":"context-compression","enabled":false}]`},
		{url: "http://localhost:11434/v1", model: "qwen3", want: schema + usual + `,"reasoning_effort":"none"`},
		{url: "http://localhost:8080/v1", model: "any", want: schema + usual + `,"chat_template_kwargs":{"enable_thinking":false}`},
		{url: "https://vllm.example/v1", model: "Qwen/Qwen3-8B", want: schema + usual + `,"chat_template_kwargs":{"enable_thinking":false}`},
	} {
		d := usualDialect(settings.Endpoint{BaseURL: test.url, Model: test.model, ThinkingMandatory: test.mandatory}, test.think)
		body, err := d.params(test.model, prompt{}, firstStage(settings.AutoMode{})).MarshalJSON()
		var got, want map[string]any
		if err != nil || json.Unmarshal(body, &got) != nil || json.Unmarshal([]byte("{"+test.want+"}"), &want) != nil {
			t.Fatalf("%s: %v", body, err)
		}
		delete(got, "messages")
		got["response_format"], want["model"] = got["response_format"].(map[string]any)["type"], test.model
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s at %s: %s", test.model, test.url, diff)
		}
	}
}

func TestARejectedParameterIsGivenUpAndRemembered(t *testing.T) {
	for name, test := range map[string]struct {
		// rejects maps a part of a request to the error that it causes.
		rejects map[string]string
		keeps   string
	}{
		"schemas":       {map[string]string{`"json_schema"`: "This response_format type is unavailable now"}, `"json_object"`},
		"any format":    {map[string]string{`"response_format"`: "response_format is not supported"}, `"temperature"`},
		"template":      {map[string]string{`"chat_template_kwargs"`: "Unrecognized request argument supplied: chat_template_kwargs"}, `"json_schema"`},
		"not thinking":  {map[string]string{`"enable_thinking"`: "Reasoning is mandatory for this endpoint and cannot be disabled."}, `"json_schema"`},
		"thinking":      {map[string]string{`"enable_thinking":true`: "enable_thinking must be set to false for non-streaming calls"}, `"enable_thinking":false`},
		"a long answer": {map[string]string{`"max_tokens"`: "'max_tokens' or 'max_completion_tokens' is too large. This model's maximum context length is 2048"}, `"json_schema"`},
		"unexplained":   {map[string]string{`"response_format"`: "Bad request"}, `"messages"`},
		"a reasoning model under another name": {map[string]string{
			`"max_tokens"`:  "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
			`"temperature"`: "Unsupported value: 'temperature' does not support 0 with this model.",
		}, `"max_completion_tokens"`},
	} {
		t.Run(name, func(t *testing.T) {
			model := scripted.New(t)
			model.Always(func(w http.ResponseWriter, r *http.Request) {
				for part, message := range test.rejects {
					if strings.Contains(model.Last(), part) {
						scripted.Body(http.StatusBadRequest, `{"error":{"message":`+strconv.Quote(message)+`}}`)(w, r)
						return
					}
				}
				scripted.Block(w, r)
			})
			var client Client
			call := request(model.URL)
			call.Settings.AutoMode.Stage2Thinking = true
			var before int
			for range 2 {
				before = model.Count()
				if verdict, err := client.Judge(t.Context(), call); err != nil || verdict.Reason != scripted.Reason {
					t.Fatalf("got %+v, %v", verdict, err)
				}
			}
			if model.Count() != before+2 || !strings.Contains(model.Last(), test.keeps) {
				t.Errorf("the second call took %d requests, the last being %s", model.Count()-before, model.Last())
			}
		})
	}
}
