package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"

	"automode-ls/rpc/wire"
)

// Editor is an LSP client and the server process that it drives. It answers nothing by itself:
// each message from the server waits until the test takes it with Next. It is safe for concurrent use.
type Editor struct {
	// Process is the server.
	Process *os.Process
	// Input is the server's stdin, for a test that closes it or writes raw bytes.
	Input io.WriteCloser

	t       testing.TB
	command *exec.Cmd
	stream  *wire.Stream
	logFile string
	// ended is closed once the server has exited and all its output is read.
	ended chan struct{}
	// deaf is held while the editor does not read.
	deaf sync.Mutex
	// dumped is set once the test has made the server crash.
	dumped bool

	mu      sync.Mutex
	lastID  int64
	pending map[jsonrpc2.ID]*Pending
	inbox   []Message
	// arrival is closed, and replaced, when the inbox grows.
	arrival chan struct{}
}

// Message is a request or notification from the server. An error that answers
// no request has an empty Method, and the error as its Params.
type Message struct {
	ID     jsonrpc2.ID
	Method string
	Params json.RawMessage
}

// Pending is a request that was sent.
type Pending struct {
	// ID is what $/cancelRequest takes.
	ID int64

	editor *Editor
	reply  chan *jsonrpc2.Response
}

// Serve starts a server and sends it nothing. Most tests want Editor instead.
func (w *World) Serve() *Editor {
	w.t.Helper()
	log, err := os.CreateTemp(w.Root, "stderr")
	must(w.t, err)
	defer log.Close()
	command := exec.Command(Binary(w.t), "serve")
	command.Dir, command.Env, command.Stderr = w.Project, w.Environ(), log
	input, err := command.StdinPipe()
	must(w.t, err)
	output, err := command.StdoutPipe()
	must(w.t, err)
	must(w.t, command.Start())

	e := &Editor{
		Process: command.Process, Input: input, t: w.t, command: command, stream: wire.NewStream(output, input), logFile: log.Name(),
		ended: make(chan struct{}), pending: map[jsonrpc2.ID]*Pending{}, arrival: make(chan struct{}),
	}
	go e.read()
	w.t.Cleanup(func() {
		// The Go runtime exits with 2 after a panic, and with 66 after a data race.
		if status := e.Close(); status > 1 && !e.dumped {
			w.t.Errorf("the server crashed with status %d", status)
		}
		if text := e.Log(); w.t.Failed() && text != "" {
			w.t.Logf("the server's log:\n%.4000s", text)
		}
	})
	return e
}

func (e *Editor) read() {
	defer close(e.ended)
	for {
		message, _, err := e.stream.Read(context.Background())
		if err != nil {
			_ = e.command.Wait()
			return
		}
		e.deaf.Lock()
		e.deliver(message)
		e.deaf.Unlock()
	}
}

func (e *Editor) deliver(message jsonrpc2.Message) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch m := message.(type) {
	case *jsonrpc2.Call:
		e.inbox = append(e.inbox, Message{m.ID(), m.Method(), json.RawMessage(m.Params())})
	case *jsonrpc2.Notification:
		e.inbox = append(e.inbox, Message{Method: m.Method(), Params: json.RawMessage(m.Params())})
	case *jsonrpc2.Response:
		if pending, ok := e.pending[m.ID()]; ok {
			delete(e.pending, m.ID())
			pending.reply <- m
			return
		}
		if m.ID().IsValid() {
			e.t.Errorf("a second or unasked reply to request %v", m.ID())
		}
		failure, _ := json.Marshal(m.Err())
		e.inbox = append(e.inbox, Message{Params: failure})
	}
	close(e.arrival)
	e.arrival = make(chan struct{})
}

// StopReading leaves the server's output unread, as a frozen editor does, until resume is called.
func (e *Editor) StopReading() (resume func()) {
	e.deaf.Lock()
	resume = sync.OnceFunc(e.deaf.Unlock)
	e.t.Cleanup(resume)
	return resume
}

// encode passes a jsonrpc2.RawMessage through unchecked, so that a test can send bad JSON.
func (e *Editor) encode(value any) jsonrpc2.RawMessage {
	if raw, ok := value.(jsonrpc2.RawMessage); ok || value == nil {
		return raw
	}
	data, err := json.Marshal(value)
	must(e.t, err)
	return data
}

// send ignores a failure to write, which shows up as a missing reply.
func (e *Editor) send(message jsonrpc2.Message) { _, _ = e.stream.Write(context.Background(), message) }

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	e.send(jsonrpc2.NewNotification(method, e.encode(params)))
}

// Start sends a request without waiting for its reply.
func (e *Editor) Start(method string, params any) *Pending {
	e.mu.Lock()
	e.lastID++
	pending := &Pending{ID: e.lastID, editor: e, reply: make(chan *jsonrpc2.Response, 1)}
	id := jsonrpc2.NewNumberID(pending.ID)
	e.pending[id] = pending
	e.mu.Unlock()
	e.send(jsonrpc2.NewCall(id, method, e.encode(params)))
	return pending
}

// Wait decodes the reply into result, unless that is nil. An error reply is a *jsonrpc2.Error.
func (p *Pending) Wait(result any) error {
	timeout := time.NewTimer(Patience)
	defer timeout.Stop()
	var reply *jsonrpc2.Response
	select {
	case reply = <-p.reply:
	case <-timeout.C:
		return errors.New("the server did not reply")
	case <-p.editor.ended:
		if len(p.reply) == 0 {
			return errors.New("the server ended without replying")
		}
		reply = <-p.reply
	}
	if reply.Err() != nil || result == nil {
		return reply.Err()
	}
	return json.Unmarshal(reply.Result(), result)
}

// Call sends a request that must succeed, and decodes its reply into result, unless that is nil.
func (e *Editor) Call(method string, params, result any) {
	e.t.Helper()
	if err := e.Start(method, params).Wait(result); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

// Next waits for the oldest message with this method, takes it, and decodes it into params, unless that is nil.
func (e *Editor) Next(method string, params any) Message {
	e.t.Helper()
	message := e.NextWhere(method, func(Message) bool { return true })
	if params != nil {
		must(e.t, json.Unmarshal(message.Params, params))
	}
	return message
}

// NextWhere waits for the oldest message with this method that is wanted, and takes it.
func (e *Editor) NextWhere(method string, wanted func(Message) bool) Message {
	e.t.Helper()
	timeout := time.NewTimer(Patience)
	defer timeout.Stop()
	for {
		e.mu.Lock()
		arrival := e.arrival
		if i := slices.IndexFunc(e.inbox, func(m Message) bool { return m.Method == method && wanted(m) }); i >= 0 {
			defer e.mu.Unlock()
			message := e.inbox[i]
			e.inbox = slices.Delete(e.inbox, i, i+1)
			return message
		}
		e.mu.Unlock()
		select {
		case <-arrival:
		case <-timeout.C:
			e.t.Fatalf("the server sent no fitting %q; it sent %.2000s", method, e.Take(method))
		}
	}
}

// Take removes and returns the params of the messages with this method that have already arrived.
func (e *Editor) Take(method string) (params []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.inbox = slices.DeleteFunc(e.inbox, func(m Message) bool {
		if m.Method == method {
			params = append(params, string(m.Params))
		}
		return m.Method == method
	})
	return params
}

// Reply answers a request from the server with a result, or with an error if result is one.
func (e *Editor) Reply(request Message, result any) {
	if err, failed := result.(error); failed {
		e.send(jsonrpc2.NewResponse(request.ID, nil, err))
		return
	}
	e.send(jsonrpc2.NewResponse(request.ID, e.encode(result), nil))
}
