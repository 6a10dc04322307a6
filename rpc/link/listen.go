package link

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"

	"automode-ls/rpc/hook"
)

const (
	// maxSocketPath is the limit on macOS, the lowest of the three systems.
	maxSocketPath  = 103
	spareDirPrefix = "automode-ls-"
	abandoned      = 30 * 24 * time.Hour
)

// Listener serves hooks on behalf of one editor.
type Listener struct {
	editor  hook.Editor
	socket  net.Listener
	stop    context.CancelFunc
	serving sync.WaitGroup

	mu     sync.Mutex
	self   Announcement
	closed bool
}

// Listen opens the editor's socket and announces its folders.
func Listen(editor hook.Editor) (*Listener, error) {
	dir, err := editorsDir()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := checkPrivate(dir); err != nil {
		return nil, err
	}
	// Names sort by age.
	name := filepath.Join(dir, fmt.Sprintf("%016x-%d", time.Now().UnixNano(), os.Getpid()))
	host, _ := os.Hostname()
	l := &Listener{editor: editor, self: Announcement{Host: host, PID: os.Getpid(), Socket: name + ".sock", file: name + ".json"}}
	if len(l.self.Socket) > maxSocketPath {
		spare, err := os.MkdirTemp(shortTempDir(), spareDirPrefix)
		if err != nil {
			return nil, err
		}
		l.self.Socket = filepath.Join(spare, "link.sock")
	}
	if l.socket, err = net.Listen("unix", l.self.Socket); err != nil {
		l.self.remove()
		return nil, err
	}
	_ = os.Chmod(l.self.Socket, 0o600) // The folder is what keeps others out.

	ctx, stop := context.WithCancel(context.Background())
	l.stop = stop
	l.serving.Go(func() { l.accept(ctx) })
	l.serving.Go(func() { sweep(host) })
	l.Announce()
	return l, nil
}

// sweep removes what dead editors left behind. One on another machine also refuses to connect, so only age tells.
func sweep(host string) {
	editors, _ := Editors()
	for _, editor := range editors {
		if info, err := os.Stat(editor.file); err != nil || editor.Host != host && time.Since(info.ModTime()) < abandoned {
			continue
		}
		if conn, err := editor.dial(); err == nil {
			conn.Close()
		} else if refused(err) || errors.Is(err, os.ErrNotExist) {
			editor.remove()
		}
	}
}

// Announce tells hooks which folders the editor has open now.
func (l *Listener) Announce() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	l.self.Folders = l.roots()
	text, err := json.Marshal(l.self)
	if err == nil {
		err = atomic.WriteFile(l.self.file, bytes.NewReader(text))
	}
	if err != nil {
		slog.Warn("agents' hooks cannot find this editor", "error", err)
	}
}

func (l *Listener) roots() []string {
	var roots []string
	for _, folder := range l.editor.Folders() {
		if folder.Root != "" {
			roots = append(roots, folder.Root)
		}
	}
	return roots
}

// Close stops listening and hands the calls that are waiting back to their agents.
func (l *Listener) Close() {
	l.mu.Lock()
	l.closed = true
	l.socket.Close()
	l.self.remove()
	l.mu.Unlock()
	l.stop()
	l.serving.Wait()
}

func (l *Listener) accept(ctx context.Context) {
	for {
		conn, err := l.socket.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // Out of file descriptors, most likely.
			time.Sleep(heartbeat / 10)
		default:
			l.serving.Go(func() { l.serve(ctx, conn) })
		}
	}
}

func (l *Listener) serve(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now()) })

	done := make(chan response, 1)
	go func() { done <- l.answer(ctx, cancel, conn) }()
	pulse := time.NewTicker(heartbeat)
	defer pulse.Stop()
	for {
		_ = conn.SetWriteDeadline(time.Now().Add(silence))
		if _, err := io.WriteString(conn, "\n"); err != nil {
			cancel()
		}
		select {
		case answer := <-done:
			_ = json.MarshalWrite(conn, answer, jsontext.AllowInvalidUTF8(true))
			return
		case <-pulse.C:
		}
	}
}

func (l *Listener) answer(ctx context.Context, cancel context.CancelFunc, conn net.Conn) response {
	var request hook.Request
	// A hook of another release may send a field that matters, so an unknown one declines.
	err := json.UnmarshalDecode(jsontext.NewDecoder(io.LimitReader(conn, maxMessage)), &request, json.RejectUnknownMembers(true))
	if err != nil || !slices.Contains(l.roots(), request.Workspace) {
		return response{}
	}
	go func() {
		// The hook sends nothing more, so this ends when it has gone, and its prompt goes with it.
		_, _ = io.Copy(io.Discard, conn)
		cancel()
	}()
	reply := hook.Serve(ctx, l.editor, request)
	return response{Reply: &reply}
}
