package rpc

import (
	"slices"
	"sync"

	"go.lsp.dev/protocol"

	"automode-ls/rpc/language"
	"automode-ls/settings"
)

// documents is the language service, and what it was last told.
type documents struct {
	service *language.Service

	mu      sync.Mutex
	folders []*settings.Snapshot
	auto    bool
}

func newDocuments(s *server) *documents {
	return &documents{service: language.New(func(params *protocol.PublishDiagnosticsParams) {
		s.client.notify(s.ctx, protocol.MethodTextDocumentPublishDiagnostics, params)
	})}
}

// refreshDocuments brings the language service up to date, which may publish diagnostics.
func (s *server) refreshDocuments() {
	d := s.documents
	d.mu.Lock()
	defer d.mu.Unlock()
	_, auto := s.inAuto()
	if folders := s.workspace.snapshots(); auto != d.auto || !slices.Equal(folders, d.folders) {
		d.folders, d.auto = folders, auto
		d.service.Update(folders, auto)
	}
}

// documentRequest makes a handler of one of the language service's methods.
func documentRequest[Params, Result any](method func(*language.Service, *Params) Result) handler {
	return func(s *server, r *request) (any, error) {
		var params Params
		if err := protocol.Unmarshal(r.message.Params(), &params); err != nil {
			return nil, invalid("%.500v", err)
		}
		s.refreshDocuments()
		return method(s.documents.service, &params), nil
	}
}

func documentNotification[Params any](method func(*language.Service, *Params)) handler {
	return documentRequest(func(service *language.Service, params *Params) any {
		method(service, params)
		return nil
	})
}
