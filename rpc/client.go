package rpc

import (
	"context"
	"log/slog"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// client sends messages to the editor.
type client struct {
	conn jsonrpc2.Conn
	// wants is set by initialize, before anything reads it.
	wants richMessages
}

// richMessages is capabilities.experimental.automode: what the client takes beyond standard LSP.
type richMessages struct {
	Prompt         bool `json:"prompt"`
	SuspendedRules bool `json:"suspendedRules"`
	StatusChanged  bool `json:"statusChanged"`
	Decided        bool `json:"decided"`
}

// notify blocks while the client does not read, so nothing that a hook waits for may call it.
func (c *client) notify(ctx context.Context, method string, params any) {
	if err := c.conn.Notify(ctx, method, params); err != nil && ctx.Err() == nil {
		slog.Warn("a notification was not sent", "method", method, "error", err)
	}
}

// show displays a message that takes no answer.
func (c *client) show(ctx context.Context, kind protocol.MessageType, text string) {
	c.notify(ctx, protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: text})
}

// call sends a request, and withdraws it when ctx ends. It returns then even if the client has stopped reading.
func call[Result any](ctx context.Context, c *client, method string, params any) (Result, error) {
	var result, none Result
	done := make(chan error, 1)
	go func() { done <- protocol.Call(ctx, c.conn, method, params, &result) }()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// choose shows a message with buttons and returns the title pressed, or "" if it was dismissed.
func (c *client) choose(ctx context.Context, kind protocol.MessageType, text string, titles ...string) (string, error) {
	params := &protocol.ShowMessageRequestParams{Type: kind, Message: text}
	for _, title := range titles {
		params.Actions = append(params.Actions, protocol.MessageActionItem{Title: title})
	}
	return c.pressed(ctx, protocol.MethodWindowShowMessageRequest, params)
}

// pressed sends a request that is answered with an action's title. An answer of another shape presses nothing.
func (c *client) pressed(ctx context.Context, method string, params any) (string, error) {
	answer, err := call[jsonrpc2.RawMessage](ctx, c, method, params)
	var action struct {
		Title string `json:"title"`
	}
	if err == nil && json.Unmarshal(answer, &action) == nil {
		return action.Title, nil
	}
	return "", err
}

// codec writes the protocol's union types and repairs invalid UTF-8, and reads strictly.
type codec struct{ jsonrpc2.JSONCodec }

func (codec) Marshal(value any) ([]byte, error) { return protocol.Marshal(value) }
