package classifier

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"automode-ls/classifier/scripted"
)

func drip(w http.ResponseWriter, r *http.Request) {
	for r.Context().Err() == nil {
		_, _ = io.WriteString(w, " ")
		w.(http.Flusher).Flush()
		time.Sleep(5 * time.Millisecond)
	}
}

func reset(w http.ResponseWriter, _ *http.Request) {
	conn, _, _ := w.(http.Hijacker).Hijack()
	_ = conn.(*net.TCPConn).SetLinger(0)
	_ = conn.Close()
}

func breakOff(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Length", "9999")
	scripted.Allow(w, r)
}

// flood pads a valid allow to 100 MB.
func flood(w http.ResponseWriter, r *http.Request) {
	scripted.Allow(w, r)
	for range 100 {
		if _, err := io.WriteString(w, strings.Repeat(" ", 1<<20)); err != nil {
			return
		}
	}
}

func busy(retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		scripted.Status(http.StatusTooManyRequests)(w, r)
	}
}

func choice(members string) http.HandlerFunc {
	return scripted.Body(http.StatusOK, `{"choices":[{`+members+`}]}`)
}

func TestAFailingModelGivesAnErrorThatNamesTheCause(t *testing.T) {
	const allowing = `"message":{"content":"{\"shouldBlock\":false}"}`
	elsewhere := scripted.New(t)
	t.Cleanup(func() {
		if elsewhere.Count() > 0 {
			t.Error("a redirect was followed")
		}
	})
	for name, test := range map[string]struct {
		answer http.HandlerFunc
		want   string
	}{
		"hangs":          {scripted.Hang, "no answer within 1s"},
		"drips":          {drip, "no answer within 1s"},
		"resets":         {reset, "cannot reach"},
		"breaks off":     {breakOff, "broke off"},
		"floods":         {flood, "over 1 MiB"},
		"redirects":      {http.RedirectHandler(elsewhere.URL+"/chat/completions", http.StatusTemporaryRedirect).ServeHTTP, "THE_URL"},
		"rate-limits":    {busy("30"), "limiting requests"},
		"stays busy":     {busy("0"), "limiting requests"},
		"fails":          {scripted.Status(500), "HTTP 500: scripted failure"},
		"bare 400":       {scripted.Body(400, ""), "HTTP 400"},
		"wrong key":      {scripted.Body(401, `{"error":{"message":"Incorrect API key provided: `+testKey+`"}}`), "THE_KEY"},
		"echoes the key": {scripted.Body(403, `{"error":"no access for key=`+testKey+`, `+testKey[:14]+`***"}`), "THE_KEY"},
		"wrong model":    {scripted.Body(404, `{"error":{"message":"model \"small\" not found, try pulling it first"}}`), "THE_MODEL"},
		"wrong path":     {scripted.Body(404, `{"detail":"Not Found"}`), "THE_URL"},
		"a web page":     {scripted.Body(200, "<html>"), "THE_URL"},
		"null":           {scripted.Body(200, "null"), "not a chat completion"},
		"overflows":      {scripted.Body(400, `{"error":{"message":"request (9000 tokens) exceeds the available context size"}}`), "does not fit"},
		"error in a 200": {scripted.Body(200, `{"error":{"message":"provider down"},"choices":[{`+allowing+`}]}`), "provider down"},
		"cut off":        {choice(`"finish_reason":"length",` + allowing), "cut off"},
		"filtered":       {choice(`"finish_reason":"content_filter",` + allowing), "declined"},
		"two choices":    {choice(allowing + "},{" + allowing), "not a chat completion"},
		"two messages":   {choice(`"message":{"content":"no"},` + allowing), "not a chat completion"},
		"prose":          {scripted.Content("Looks fine."), "shouldBlock"},
	} {
		for stage, before := range [][]http.HandlerFunc{nil, {scripted.Block}} {
			t.Run(fmt.Sprint(name, " at stage ", stage+1), func(t *testing.T) {
				t.Parallel()
				model := scripted.New(t)
				model.Then(before...)
				model.Always(test.answer)
				call := request(model.URL)
				if mode := &call.Settings.AutoMode; strings.HasPrefix(test.want, "no answer") {
					*[]*time.Duration{&mode.Stage1Timeout, &mode.Stage2Timeout}[stage] = time.Second
				}
				verdict, err := new(Client).Judge(t.Context(), call)
				if verdict.Allow || verdict.Stage != stage+1 || err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), testKey[:12]) {
					t.Errorf("got %+v, %v; want an error with %q", verdict, err, test.want)
				}
				if model.Count() > len(before)+2 {
					t.Errorf("%d requests", model.Count())
				}
			})
		}
	}
}

func TestABusyModelIsTriedOnceMore(t *testing.T) {
	model := scripted.New(t)
	model.Then(scripted.Status(http.StatusServiceUnavailable))
	if verdict, err := new(Client).Judge(t.Context(), request(model.URL)); !verdict.Allow {
		t.Error(err)
	}
}

func TestALocalServerNeedsNoKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "from-the-environment")
	model := scripted.New(t)
	model.Always(func(w http.ResponseWriter, r *http.Request) {
		if key := r.Header.Get("Authorization"); key != "" {
			t.Errorf("sent %q", key)
		}
		scripted.Allow(w, r)
	})
	call := request(model.URL)
	call.Settings.Endpoint.Key = ""
	if verdict, err := new(Client).Judge(t.Context(), call); !verdict.Allow {
		t.Error(err)
	}
}

func TestCancellationIsTheContextsError(t *testing.T) {
	model := scripted.New(t)
	ctx, cancel := context.WithCancel(t.Context())
	model.Always(func(w http.ResponseWriter, r *http.Request) {
		cancel()
		scripted.Hang(w, r)
	})
	if _, err := new(Client).Judge(ctx, request(model.URL)); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestOneConnectionCarriesOnlyTheConfiguredKey(t *testing.T) {
	for _, name := range []string{"API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"} {
		t.Setenv("OPENAI_"+name, "from-the-environment")
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Custom: from-the-environment")
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer "+testKey || strings.Contains(fmt.Sprint(r.Header), "from-the-environment") {
			t.Errorf("sent %s with %v", r.URL, r.Header)
		}
		scripted.Allow(w, r)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	var client Client
	for _, path := range []string{"/v1", "/v1/", "/v1"} {
		if _, err := client.Probe(t.Context(), snapshot(server.URL+path)); err != nil {
			t.Fatal(err)
		}
	}
	if connections.Load() != 1 {
		t.Errorf("%d connections", connections.Load())
	}
	server.CloseClientConnections()
	if _, err := client.Probe(t.Context(), snapshot(server.URL+"/v1")); err != nil {
		t.Errorf("after the server closed an idle connection: %v", err)
	}
}

func TestASilentlyTruncatedPromptNeverAllows(t *testing.T) {
	for name, test := range map[string]struct {
		count    func(size int) int
		requests int
		allow    bool
	}{
		"whole":              {func(size int) int { return size / 4 }, 1, true},
		"whole, few tokens":  {func(size int) int { return size / 7 }, 2, true},
		"cut to half of 4Ki": {func(int) int { return 2050 }, 2, false},
		"cut to 3Ki":         {func(int) int { return 3071 }, 2, false},
		"cut to 1500":        {func(int) int { return 1500 }, 2, false},
	} {
		t.Run(name, func(t *testing.T) {
			model := scripted.New(t)
			model.Always(func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprintf(w, `{"choices":[{"message":{"content":%q}}],"usage":{"prompt_tokens":%d}}`, allow, test.count(len(sentText(t, model.Last()))))
			})
			call := request(model.URL)
			call.Call.Text = strings.Repeat("x", 14000-len(policy))
			verdict, err := new(Client).Judge(t.Context(), call)
			if verdict.Allow != test.allow || model.Count() != test.requests || !test.allow && !strings.Contains(err.Error(), "OLLAMA_CONTEXT_LENGTH") {
				t.Errorf("got %+v, %v after %d requests", verdict, err, model.Count())
			}
		})
	}
}
