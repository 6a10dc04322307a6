package rpc

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime"
	"syscall"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"automode-ls/approval"
	"automode-ls/rpc/link"
)

// phase is how far the LSP lifecycle has come.
type phase uint8

const (
	uninitialized phase = iota
	running
	shutDown
)

// parentPoll is how long a server may outlive an editor whose pipes some other process holds open.
const parentPoll = time.Second

var errNoShutdown = errors.New("the client sent exit without shutdown")

// admit refuses a message that is out of turn.
func (s *server) admit(method string) error {
	switch {
	case method == protocol.MethodExit:
	case s.phase == shutDown || s.ctx.Err() != nil:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is shutting down")
	case s.phase == uninitialized && method != protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
	case s.phase == running && method == protocol.MethodInitialize:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	}
	return nil
}

// initializeParams is the part of LSP's InitializeParams that we read.
type initializeParams struct {
	ProcessID    int               `json:"processId"`
	RootURI      uri.URI           `json:"rootUri"`
	Folders      []workspaceFolder `json:"workspaceFolders"`
	Capabilities orEmpty[struct {
		Experimental orEmpty[struct {
			Automode richMessages `json:"automode"`
		}] `json:"experimental"`
	}] `json:"capabilities"`
	Options orEmpty[struct {
		Trusted      *bool           `json:"trusted"`
		Mode         mode            `json:"mode"`
		SessionModes map[string]mode `json:"sessionModes"`
		Model        *editorModel    `json:"model"`
	}] `json:"initializationOptions"`
}

func (s *server) initialize(r *request) (any, error) {
	var params initializeParams
	if err := r.decode(&params); err != nil {
		return nil, err
	}
	options := params.Options.value
	model, err := options.Model.checked()
	if err != nil {
		return nil, err
	}
	if len(params.Folders) == 0 {
		params.Folders = []workspaceFolder{{params.RootURI}}
	}
	s.client.wants = params.Capabilities.value.Experimental.value.Automode
	var standard protocol.InitializeParams
	if protocol.Unmarshal(r.message.Params(), &standard) == nil {
		s.documents.service.Initialize(&standard.Capabilities)
	}
	if options.Mode != "" {
		s.changeMode("", approval.Mode(options.Mode))
	}
	for session, mode := range options.SessionModes {
		if session != "" && mode != "" {
			s.changeMode(session, approval.Mode(mode))
		}
	}
	s.workspace.setTrust(options.Trusted)
	s.workspace.setModel(model)
	s.workspace.change(pathsOf(params.Folders), nil)
	if s.hooks, err = link.Listen(s); err != nil {
		slog.Warn("agents' hooks cannot reach this editor, and will decide by themselves", "error", err)
	}
	s.followParent(params.ProcessID)
	s.phase = running
	return &protocol.InitializeResult{
		ServerInfo:   protocol.ServerInfo{Name: "automode-ls", Version: protocol.NewOptional(s.version)},
		Capabilities: capabilities(),
	}, nil
}

func capabilities() protocol.ServerCapabilities {
	return protocol.ServerCapabilities{
		PositionEncoding:       protocol.PositionEncodingKindUTF16,
		TextDocumentSync:       &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull)},
		CompletionProvider:     &protocol.CompletionOptions{TriggerCharacters: []string{`"`, "("}},
		HoverProvider:          protocol.Boolean(true),
		CodeActionProvider:     &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
		ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: []string{commandSetMode, commandTrust}},
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: protocol.Boolean(true)},
		},
	}
}

func (s *server) initialized(*request) (any, error) {
	s.reporter.started.Do(func() { go s.report() })
	return nil, nil
}

// shutdown hands hooks' calls back to their agents and rejects the calls that are waiting.
func (s *server) shutdown(*request) (any, error) {
	s.phase = shutDown
	s.stopListening()
	s.detached.cancelAll()
	return nil, nil
}

func (s *server) exit(*request) (any, error) {
	if s.phase == shutDown {
		s.stop(io.EOF)
	} else {
		s.stop(errNoShutdown)
	}
	return nil, nil
}

func (s *server) stopListening() {
	if s.hooks != nil {
		s.hooks.Close()
		s.hooks = nil
	}
}

// followParent stops the server when the editor's process ends. A process that
// cannot be seen to begin with is in another container or on another machine.
func (s *server) followParent(pid int) {
	if pid <= 0 {
		return
	}
	parent, err := os.FindProcess(pid)
	if err != nil {
		return
	}
	gone := func() bool { return errors.Is(parent.Signal(syscall.Signal(0)), os.ErrProcessDone) }
	if runtime.GOOS == "windows" {
		// Windows has no signal to probe with, but can wait for any process.
		go func() {
			if _, err := parent.Wait(); err == nil {
				s.stop(io.EOF)
			}
		}()
	} else if !gone() {
		go func() {
			for s.ctx.Err() == nil && !gone() {
				time.Sleep(parentPoll)
			}
			s.stop(io.EOF)
		}()
	}
}
