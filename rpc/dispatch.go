package rpc

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"automode-ls/approval"
	"automode-ls/rpc/language"
)

// codeRequestFailed is LSP's code for a sound request that failed.
const codeRequestFailed jsonrpc2.Code = -32803

type handler func(s *server, r *request) (any, error)

func requestHandler(method string) handler {
	switch method {
	case "automode/approve":
		return (*server).approve
	case "automode/resolve":
		return (*server).resolve
	case "automode/check":
		return (*server).check
	case "automode/status":
		return (*server).getStatus
	case "automode/policy":
		return (*server).getPolicy
	case "automode/setMode":
		return (*server).setMode
	case "automode/setTrust":
		return (*server).setTrust
	case "automode/setModel":
		return (*server).setModel
	case "automode/testModel":
		return (*server).testModel
	case "automode/activity":
		return (*server).getActivity
	case "automode/allowOnce":
		return (*server).allowOnce
	case "automode/alwaysAllow":
		return (*server).alwaysAllow
	case protocol.MethodInitialize:
		return (*server).initialize
	case protocol.MethodShutdown:
		return (*server).shutdown
	case protocol.MethodWorkspaceExecuteCommand:
		return (*server).executeCommand
	case protocol.MethodTextDocumentHover:
		return documentRequest((*language.Service).Hover)
	case protocol.MethodTextDocumentCompletion:
		return documentRequest((*language.Service).Completion)
	case protocol.MethodTextDocumentCodeAction:
		return documentRequest((*language.Service).CodeAction)
	}
	return nil
}

func notificationHandler(method string) handler {
	switch method {
	case "automode/userMessage":
		return (*server).userMessage
	case protocol.MethodInitialized:
		return (*server).initialized
	case protocol.MethodExit:
		return (*server).exit
	case protocol.MethodCancelRequest:
		return (*server).cancelRequest
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		return (*server).didChangeWorkspaceFolders
	case protocol.MethodTextDocumentDidOpen:
		return documentNotification((*language.Service).DidOpen)
	case protocol.MethodTextDocumentDidChange:
		return documentNotification((*language.Service).DidChange)
	case protocol.MethodTextDocumentDidClose:
		return documentNotification((*language.Service).DidClose)
	}
	return nil
}

// handle is the connection's handler. It returns no error for a notification, which would close the connection.
func (s *server) handle(connCtx context.Context, message *jsonrpc2.Request) (any, error) {
	defer s.trimmer.after(len(message.Params()))
	result, err := s.dispatch(connCtx, message)
	switch {
	case err == nil:
		return result, nil
	case message.IsCall():
		return nil, withCode(err)
	case !errors.Is(err, jsonrpc2.ErrMethodNotFound):
		slog.Warn("a notification was dropped", "method", message.Method(), "error", err)
	}
	return nil, nil
}

func (s *server) dispatch(connCtx context.Context, message *jsonrpc2.Request) (result any, err error) {
	r := &request{server: s, message: message, connCtx: connCtx}
	r.ctx, r.cancel = context.WithCancel(s.ctx)
	s.handling.Lock()
	defer r.finish()
	defer func() {
		if cause := recover(); cause != nil {
			result, err = nil, jsonrpc2.NewError(jsonrpc2.InternalError, panicked(cause))
		}
	}()

	method := message.Method()
	if err := s.admit(method); err != nil {
		return nil, err
	}
	handle := notificationHandler(method)
	if handle == nil && message.IsCall() {
		handle = requestHandler(method)
	}
	if handle == nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "unknown method %.100q", method)
	}
	return handle(s, r)
}

// panicked logs a recovered panic and describes it.
func panicked(cause any) string {
	slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
	return fmt.Sprint("internal error in automode-ls: ", cause)
}

// withCode gives an error the code that docs/protocol.md promises.
func withCode(err error) error {
	if _, coded := errors.AsType[*jsonrpc2.Error](err); coded {
		return err
	}
	switch {
	case errors.Is(err, approval.ErrInvalid):
		return invalid("%v", err)
	case errors.Is(err, context.Canceled):
		return protocol.ErrRequestCancelled
	}
	return jsonrpc2.NewError(codeRequestFailed, err.Error())
}

func invalid(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.InvalidParams, format, args...)
}
