// Package scripted is an OpenAI-compatible endpoint for tests, which answers as it is told.
package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
)

// Reason is the reason that Block gives.
const Reason = "the script says no"

// Model listens on loopback until its test ends. It allows whatever its script does not cover.
type Model struct {
	// URL is the base URL, ending in /v1.
	URL string

	mu       sync.Mutex
	script   []http.HandlerFunc
	fallback http.HandlerFunc
	requests []string
	count    int
}

// keptRequests bounds memory in long runs.
const keptRequests = 1000

// The usual answers. A call is blocked only when both stages answer Block.
var (
	Allow = Content(`{"thinking":"fine","shouldBlock":false,"reason":"fine"}`)
	Block = Content(`{"thinking":"risky","shouldBlock":true,"reason":"` + Reason + `"}`)
)

// Content answers with this text as the assistant's message.
func Content(text string) http.HandlerFunc {
	quoted, _ := json.Marshal(text)
	return Body(http.StatusOK, fmt.Sprintf(`{"choices":[{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":%s}}],`+
		`"usage":{"prompt_tokens":100,"completion_tokens":5,"total_tokens":105}}`, quoted))
}

// Status answers with an HTTP error.
func Status(code int) http.HandlerFunc {
	return Body(code, `{"error":{"message":"scripted failure `+strconv.Itoa(code)+`"}}`)
}

// Body answers with exactly this status and body.
func Body(code int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// New starts a model.
func New(t testing.TB) *Model {
	m := &Model{fallback: Allow}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.URL = server.URL + "/v1"
	return m
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	m.count++
	m.requests = append(m.requests[max(0, len(m.requests)-keptRequests):], string(body))
	answer := m.fallback
	if len(m.script) > 0 {
		answer, m.script = m.script[0], m.script[1:]
	}
	m.mu.Unlock()
	answer(w, r)
}

// Env returns the variables that select this model.
func (m *Model) Env() map[string]string {
	return map[string]string{"OPENAI_BASE_URL": m.URL, "OPENAI_API_KEY": "scripted-key", "OPENAI_MODEL": "scripted"}
}

// Then queues answers for the next requests.
func (m *Model) Then(answers ...http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = append(m.script, answers...)
}

// Always sets the answer given once the queue is empty.
func (m *Model) Always(answer http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fallback = answer
}

// Count returns how many requests have arrived.
func (m *Model) Count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.count
}

// Requests returns the bodies of the recent requests, oldest first.
func (m *Model) Requests() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Last returns the latest request's body, or "" if there was none.
func (m *Model) Last() string {
	if requests := m.Requests(); len(requests) > 0 {
		return requests[len(requests)-1]
	}
	return ""
}
