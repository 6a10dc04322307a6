package rpc

import (
	"context"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"automode-ls/rpc/wire"
)

// request is a message being handled.
type request struct {
	// ctx ends when the client cancels the request, or the server stops.
	ctx    context.Context
	cancel context.CancelFunc

	server  *server
	message *jsonrpc2.Request
	// connCtx is pooled by the connection until the request detaches: deriving from it before then crashes.
	connCtx context.Context
	turn    sync.Once
}

// decode reads automode/* params strictly, so that we never judge other text than the agent runs:
// a duplicate key or invalid UTF-8 is an error. Absent params are an empty object.
func (r *request) decode(params any, options ...json.Options) error {
	if len(r.message.Params()) == 0 || isEmptyList(r.message.Params()) {
		return nil
	}
	if err := json.Unmarshal(r.message.Params(), params, options...); err != nil {
		return invalid("%.500v", err)
	}
	return nil
}

// isEmptyList recognises how Lua and Lisp clients may encode an empty object.
func isEmptyList(data []byte) bool { return string(data) == "[]" }

// orEmpty is an object that may arrive as an empty list.
type orEmpty[Object any] struct{ value Object }

func (o *orEmpty[Object]) UnmarshalJSON(data []byte) error {
	if isEmptyList(data) {
		return nil
	}
	return json.Unmarshal(data, &o.value)
}

// detach lets later messages be handled while this request waits. It may be called again.
// A handler must detach before it calls the client, whose answer is a later message.
func (r *request) detach() {
	r.turn.Do(func() {
		r.server.detached.add(r)
		r.server.handling.Unlock()
		jsonrpc2.Async(r.connCtx)
	})
}

func (r *request) finish() {
	r.turn.Do(r.server.handling.Unlock)
	r.cancel()
}

// detachedRequests holds the requests that are waiting, each until its reply is written.
type detachedRequests struct {
	mu   sync.Mutex
	byID map[jsonrpc2.ID]*request
}

func (d *detachedRequests) add(r *request) {
	id := r.message.ID()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byID == nil {
		d.byID = map[jsonrpc2.ID]*request{}
	}
	d.byID[id] = r
	context.AfterFunc(r.connCtx, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.byID[id] == r {
			delete(d.byID, id)
		}
	})
}

func (d *detachedRequests) any() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.byID) > 0
}

func (d *detachedRequests) cancel(id jsonrpc2.ID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r := d.byID[id]; r != nil {
		r.cancel()
	}
}

func (d *detachedRequests) cancelAll() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, r := range d.byID {
		r.cancel()
	}
}

// wait returns once those waiting now are answered.
func (d *detachedRequests) wait() {
	d.mu.Lock()
	var answered []<-chan struct{}
	for _, r := range d.byID {
		answered = append(answered, r.connCtx.Done())
	}
	d.mu.Unlock()
	for _, done := range answered {
		<-done
	}
}

func (s *server) cancelRequest(r *request) (any, error) {
	var params struct {
		ID jsontext.Value `json:"id"`
	}
	if err := r.decode(&params); err != nil {
		return nil, err
	}
	id, err := wire.ParseID(params.ID)
	if err == nil {
		s.detached.cancel(id)
	}
	return nil, err
}
