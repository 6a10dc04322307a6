// Package language serves the settings files to an editor: diagnostics, hover, completion and quick fixes.
// It only translates; package settings knows the answers.
package language

import (
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"automode-ls/settings"
	"automode-ls/watch"
)

// Service knows the open texts and what has been published. It is safe for concurrent use.
type Service struct {
	publish func(*protocol.PublishDiagnosticsParams)

	// mu is held while publishing, so that a file's diagnostics arrive in order.
	mu sync.Mutex
	// auto says whether Auto Mode is on.
	auto bool
	// snippets says whether the editor takes placeholders in completions.
	snippets bool
	// files holds the settings files by identity. One that folders share is seen from the first of them.
	files     map[string]settingsFile
	open      map[uri.URI]*openText
	published map[uri.URI][]protocol.Diagnostic
}

type settingsFile struct {
	settings.File
	snapshot *settings.Snapshot
}

// An openText is any document that the editor has opened, since a later Update may make it a settings file.
type openText struct {
	text string
	// view is nil unless the document is a settings file.
	view *settings.View
	file settingsFile
}

// New returns a service that sends diagnostics through publish, which must not call the service.
func New(publish func(*protocol.PublishDiagnosticsParams)) *Service {
	return &Service{publish: publish, open: map[uri.URI]*openText{}, published: map[uri.URI][]protocol.Diagnostic{}}
}

// Initialize takes the editor's capabilities. Without it, completions are plain text.
func (s *Service) Initialize(editor *protocol.ClientCapabilities) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if document := editor.TextDocument; document != nil && document.Completion != nil && document.Completion.CompletionItem != nil {
		supported := document.Completion.CompletionItem.SnippetSupport
		s.snippets = supported != nil && *supported
	}
}

// Update takes each workspace folder's settings and whether Auto Mode is on. It publishes what changed, for closed files too.
func (s *Service) Update(folders []*settings.Snapshot, auto bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.auto, s.files = auto, map[string]settingsFile{}
	for _, snapshot := range folders {
		for _, file := range snapshot.Files {
			if id := identity(file.Path); s.files[id].snapshot == nil {
				s.files[id] = settingsFile{file, snapshot}
			}
		}
	}
	s.publishAllLocked()
}

// DidOpen starts checking the editor's text in place of the saved one.
func (s *Service) DidOpen(params *protocol.DidOpenTextDocumentParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[params.TextDocument.URI] = &openText{text: params.TextDocument.Text}
	if s.fileAtLocked(params.TextDocument.URI).snapshot != nil {
		s.publishAllLocked()
	}
}

// DidChange takes the whole new text.
func (s *Service) DidChange(params *protocol.DidChangeTextDocumentParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open := s.open[params.TextDocument.URI]
	if open == nil {
		return
	}
	for _, change := range params.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok {
			open.text = whole.Text
		}
	}
	if open.inspect(); open.view != nil {
		s.publishLocked(params.TextDocument.URI, open.view)
	}
}

// DidClose goes back to checking the saved text.
func (s *Service) DidClose(params *protocol.DidCloseTextDocumentParams) {
	s.mu.Lock()
	defer s.mu.Unlock()
	open := s.open[params.TextDocument.URI]
	if delete(s.open, params.TextDocument.URI); open != nil && open.view != nil {
		s.publishAllLocked()
	}
}

func (o *openText) inspect() {
	if o.view = nil; o.file.snapshot != nil {
		// Some editors send the byte order mark. It is one unit wide, like the space that stands in for it.
		text, marked := strings.CutPrefix(o.text, "\ufeff")
		if marked {
			text = " " + text
		}
		o.view = o.file.snapshot.InspectText(o.file.File, []byte(text))
	}
}

func (s *Service) publishAllLocked() {
	views, isOpen := map[uri.URI]*settings.View{}, map[string]bool{}
	for address, open := range s.open {
		open.file = s.fileAtLocked(address)
		if open.inspect(); open.view != nil {
			views[address], isOpen[open.file.Path] = open.view, true
		}
	}
	for _, file := range s.files {
		if !isOpen[file.Path] {
			views[uri.File(file.Path)] = file.snapshot.Inspect(file.File)
		}
	}
	// Clearing comes first, since the editor may take two spellings of an address for one.
	for address := range s.published {
		if views[address] == nil {
			delete(s.published, address)
			s.publish(&protocol.PublishDiagnosticsParams{URI: address})
		}
	}
	for address, view := range views {
		s.publishLocked(address, view)
	}
}

// publishLocked sends a view's diagnostics if they have changed.
func (s *Service) publishLocked(address uri.URI, view *settings.View) {
	var diagnostics []protocol.Diagnostic
	for _, problem := range view.Problems(s.auto) {
		diagnostics = append(diagnostics, diagnosticOf(view, problem))
	}
	if reflect.DeepEqual(diagnostics, s.published[address]) {
		return
	}
	if s.published[address] = diagnostics; diagnostics == nil {
		delete(s.published, address)
	}
	s.publish(&protocol.PublishDiagnosticsParams{URI: address, Diagnostics: diagnostics})
}

// fileAtLocked returns the zero settingsFile for any other document.
func (s *Service) fileAtLocked(address uri.URI) settingsFile {
	if !address.IsFile() {
		return settingsFile{}
	}
	return s.files[identity(address.FsPath())]
}

// identity is equal for the paths of one file: editors open a link's target, and differ in the case of a drive letter.
func identity(path string) string {
	target, _, _ := watch.Resolve(filepath.FromSlash(path))
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.ToLower(target)
	}
	return target
}
