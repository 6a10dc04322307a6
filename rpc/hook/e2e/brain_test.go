//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"automode-ls/rpc/testbed"
)

type object = testbed.Object

// toolCall is one step of an agent's work. Its input is an object, or the text of a free-form tool.
type toolCall struct {
	name  string
	input any
}

// brain is the agent's own model. It makes the scripted calls, one to a request, in whichever API it is asked.
type brain struct {
	url string
	// awake is closed at the first request that the script answers.
	awake chan struct{}

	mu    sync.Mutex
	calls []toolCall
	// requests holds the bodies that it has answered from the script: the result of call n is in request n+1.
	requests []string
}

func newBrain(t *testing.T, calls ...toolCall) *brain {
	b := &brain{calls: calls, awake: make(chan struct{})}
	server := httptest.NewServer(b)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	b.url = server.URL
	return b
}

// told returns what the agent has told its model so far.
func (b *brain) told() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.requests) == 0 {
		return ""
	}
	return b.requests[len(b.requests)-1]
}

// next returns the call to make, or nil to end the turn. Side requests, such as for a title, offer no shell.
func (b *brain) next(body string) (call *toolCall, id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !strings.Contains(body, `"name":"run_shell_command"`) && !strings.Contains(body, `"name":"Bash"`) && !strings.Contains(body, `"name":"exec_command"`) {
		return nil, ""
	}
	n := len(b.requests)
	if b.requests = append(b.requests, body); n == 0 {
		close(b.awake)
	}
	if n >= len(b.calls) {
		return nil, ""
	}
	return &b.calls[n], fmt.Sprint("call_", n)
}

func (b *brain) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var api func(*toolCall, string) []object
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/chat/completions"):
		api = chatEvents
	case strings.HasSuffix(path, "/messages"):
		api = messagesEvents
	case strings.HasSuffix(path, "/responses"):
		api = responsesEvents
	case strings.HasSuffix(path, ":streamGenerateContent"):
		api = geminiEvents
	}
	if api == nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range api(b.next(string(body))) {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", text(event))
	}
}

func text(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

const lastWords = "All done."

func chatEvents(call *toolCall, id string) []object {
	delta, finish := object{"role": "assistant", "content": lastWords}, "stop"
	if call != nil {
		function := object{"name": call.name, "arguments": text(call.input)}
		delta, finish = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": id, "type": "function", "function": function}}}, "tool_calls"
	}
	return []object{
		{"id": "r" + id, "model": "brain", "choices": []object{{"index": 0, "delta": delta}}},
		{"id": "r" + id, "model": "brain", "choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}},
	}
}

func messagesEvents(call *toolCall, id string) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": lastWords}, "end_turn"
	if call != nil {
		block = object{"type": "tool_use", "id": id, "name": call.name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": text(call.input)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "m" + id, "type": "message", "role": "assistant", "model": "brain", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func responsesEvents(call *toolCall, id string) []object {
	item := object{"type": "message", "role": "assistant", "id": "m", "content": []object{{"type": "output_text", "text": lastWords}}}
	if call != nil {
		item = object{"type": "function_call", "call_id": id, "name": call.name, "arguments": text(call.input)}
		if input, freeForm := call.input.(string); freeForm {
			item = object{"type": "custom_tool_call", "call_id": id, "name": call.name, "input": input}
		}
	}
	return []object{
		{"type": "response.created", "response": object{"id": "r" + id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "r" + id}},
	}
}

func geminiEvents(call *toolCall, _ string) []object {
	part := object{"text": lastWords}
	if call != nil {
		part = object{"functionCall": object{"name": call.name, "args": call.input}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
