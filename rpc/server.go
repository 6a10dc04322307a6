// Package rpc is the language server: it answers LSP and automode/* messages, prompts the user,
// and judges the calls that agents' hooks hand over. docs/protocol.md describes what it speaks.
package rpc

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"

	"automode-ls/approval"
	"automode-ls/approval/journal"
	"automode-ls/rpc/link"
	"automode-ls/rpc/wire"
	"automode-ls/settings"
)

// farewell bounds each wait at the end, which only a client that has stopped reading uses up.
const farewell = time.Second

// server is one editor's session. Its handlers run one at a time, in the order that messages
// arrive, until they detach; hooks' calls and the reporter run beside them.
type server struct {
	version string
	// ctx ends when the server starts to stop, with the reason as its cause.
	ctx  context.Context
	stop context.CancelCauseFunc

	client    client
	engine    *approval.Engine
	workspace *workspace
	documents *documents
	modes     modes
	activity  activity
	suspended suspendedRules
	reporter  reporter
	detached  detachedRequests
	trimmer   trimmer

	promptCount, waitingPrompts atomic.Int64
	// failedModel is the endpoint that the engine's ModelProblem is about.
	failedModel atomic.Pointer[settings.Endpoint]

	// handling is held by the handler whose turn it is, so that the server does not close under it.
	handling sync.Mutex
	phase    phase
	hooks    *link.Listener
}

// Serve speaks LSP on in and out until the client exits, its input ends or ctx is done.
// It may leave a read of in pending.
func Serve(ctx context.Context, in io.Reader, out io.Writer, version string) error {
	s := &server{version: version, engine: newEngine(), reporter: newReporter()}
	s.ctx, s.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { s.stop(io.EOF) })()
	s.workspace = newWorkspace(s.reporter.statusChanged)
	s.documents = newDocuments(s)
	s.client.conn = jsonrpc2.NewConn(&stream{wire.NewStream(in, out), s}, jsonrpc2.WithCodec(codec{}))
	// Not s.ctx: the connection outlives it, to carry the last replies.
	s.client.conn.Go(context.Background(), s.handle)

	select {
	case <-s.ctx.Done():
	case <-s.client.conn.Done():
		s.stop(s.client.conn.Err())
	}
	within(farewell, s.detached.wait)
	within(farewell, s.close)
	if cause := context.Cause(s.ctx); !errors.Is(cause, io.EOF) && !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

func newEngine() *approval.Engine {
	options := approval.Options{GuardedPaths: link.GuardedPaths()}
	var err error
	if options.StateDir, err = journal.Dir(); err != nil {
		slog.Warn("sessions are kept in memory only", "error", err)
	}
	return approval.New(options)
}

func (s *server) close() {
	s.handling.Lock()
	defer s.handling.Unlock()
	s.stopListening()
	s.workspace.close()
	s.engine.Close()
}

// within runs work, and waits for it no longer than limit.
func within(limit time.Duration, work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
	case <-time.After(limit):
	}
}

// Engine implements hook.Editor.
func (s *server) Engine() *approval.Engine { return s.engine }

// Folders implements hook.Editor.
func (s *server) Folders() []*settings.Snapshot { return s.workspace.snapshots() }

// stream stops the server when either direction fails.
type stream struct {
	*wire.Stream
	server *server
}

// ReadFrame holds back an error until waiting calls are rejected, because the connection writes nothing after one.
func (t *stream) ReadFrame(ctx context.Context) ([]byte, int64, error) {
	frame, size, err := t.Stream.ReadFrame(ctx)
	if err == nil && t.server.detached.any() {
		err = checkMessage(frame)
	}
	if err != nil {
		t.server.stop(err)
		within(farewell, t.server.detached.wait)
	}
	return frame, size, err
}

// checkMessage returns the error with which the connection would stop reading at this frame.
// It would tell nobody until the waiting calls had ended by themselves.
func checkMessage(frame []byte) (err error) {
	if jsontext.Value(frame).Kind() == '[' {
		_, err = jsonrpc2.ParseRequests(frame)
	} else {
		_, err = jsonrpc2.DecodeMessage(frame)
	}
	return err
}

func (t *stream) Write(ctx context.Context, message jsonrpc2.Message) (int64, error) {
	size, err := t.Stream.Write(ctx, message)
	if err != nil && ctx.Err() == nil {
		t.server.stop(err)
	}
	return size, err
}
