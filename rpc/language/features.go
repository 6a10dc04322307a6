package language

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"automode-ls/settings"
	"automode-ls/settings/jsonc"
)

// TrustCommand is the command of the fix that trusts a workspace. Its one argument is the folder's path.
const TrustCommand = "automode.trust"

// maxActions bounds the fixes for a large selection, each of which parses the text once.
const maxActions = 12

// A subject is what one request is about. Its view is nil unless the document is a settings file.
type subject struct {
	view           *settings.View
	root           string
	auto, snippets bool
}

func (s *Service) subjectOf(address uri.URI) subject {
	s.mu.Lock()
	defer s.mu.Unlock()
	about := subject{auto: s.auto, snippets: s.snippets}
	if open := s.open[address]; open != nil && open.view != nil {
		about.view, about.root = open.view, open.file.snapshot.Root
	} else if file := s.fileAtLocked(address); file.snapshot != nil {
		about.view, about.root = file.snapshot.Inspect(file.File), file.snapshot.Root
	}
	return about
}

// Hover explains a key or a rule. It returns nil for anything else.
func (s *Service) Hover(params *protocol.HoverParams) *protocol.Hover {
	about := s.subjectOf(params.TextDocument.URI)
	if about.view == nil {
		return nil
	}
	text, span := about.view.Hover(offsetOf(about.view, params.Position), about.auto)
	if text == "" {
		return nil
	}
	return &protocol.Hover{Contents: markdown(text), Range: new(rangeOf(about.view, span))}
}

// Completion offers keys, values and rules. The list is never nil.
func (s *Service) Completion(params *protocol.CompletionParams) *protocol.CompletionList {
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	about := s.subjectOf(params.TextDocument.URI)
	if about.view == nil {
		return list
	}
	suggestions, span := about.view.Complete(offsetOf(about.view, params.Position))
	replaced := rangeOf(about.view, span)
	// Which alias of a tool is offered depends on what has been typed.
	list.IsIncomplete = len(suggestions) > 0
	for i, suggestion := range suggestions {
		edit := &protocol.TextEdit{Range: replaced, NewText: suggestion.Plain}
		item := protocol.CompletionItem{
			Label: suggestion.Label, Kind: protocol.CompletionItemKindValue, TextEdit: edit,
			Detail:   protocol.NewOptional(suggestion.Detail),
			SortText: protocol.NewOptional(fmt.Sprintf("%03d", i)),
		}
		if span.End > span.Start && about.view.Text()[span.Start] == '"' {
			item.FilterText = protocol.NewOptional(jsonc.Quote(suggestion.Label))
		}
		if suggestion.Doc != "" {
			item.Documentation = markdown(suggestion.Doc)
		}
		if suggestion.IsKey {
			item.Kind = protocol.CompletionItemKindProperty
		}
		if about.snippets {
			edit.NewText, item.InsertTextFormat = suggestion.Snippet, protocol.InsertTextFormatSnippet
		}
		list.Items = append(list.Items, item)
	}
	return list
}

// CodeAction returns the quick fixes for the problems on a range's lines, those that it touches first.
func (s *Service) CodeAction(params *protocol.CodeActionParams) []protocol.CommandOrCodeAction {
	actions := []protocol.CommandOrCodeAction{}
	about, only := s.subjectOf(params.TextDocument.URI), params.Context.Only
	if about.view == nil || len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions
	}
	offeredTrust := false
	for _, problem := range problemsAt(about, params.Range) {
		for i, fix := range problem.Fixes {
			if len(actions) == maxActions {
				return actions
			}
			action := &protocol.CodeAction{
				Title: fix.Title, Kind: new(protocol.CodeActionKindQuickFix),
				Diagnostics: []protocol.Diagnostic{diagnosticOf(about.view, problem)},
			}
			if fix.Apply == nil && !offeredTrust {
				offeredTrust = true
				action.Command = protocol.Command{Title: fix.Title, Command: TrustCommand, Arguments: []protocol.LSPAny{protocol.LSPAny(jsonc.Quote(about.root))}}
				actions = append(actions, action)
			} else if fix.Apply != nil {
				if mended, err := fix.Apply(); err == nil {
					action.IsPreferred = new(i == 0)
					action.Edit = &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{params.TextDocument.URI: {editTo(about.view, mended)}}}
					actions = append(actions, action)
				}
			}
		}
	}
	return actions
}

// problemsAt returns the problems that a range touches or, if there are none, those that start on its first line.
func problemsAt(about subject, at protocol.Range) []settings.Problem {
	start, end := offsetOf(about.view, at.Start), offsetOf(about.view, at.End)
	var touched, onLine []settings.Problem
	for _, problem := range about.view.Problems(about.auto) {
		if problem.Span.Start <= end && start <= problem.Span.End {
			touched = append(touched, problem)
		} else if problem.Line == int(at.Start.Line)+1 {
			onLine = append(onLine, problem)
		}
	}
	if len(touched) > 0 {
		return touched
	}
	return onLine
}

// editTo returns the smallest single edit that turns the view's text into another.
func editTo(view *settings.View, mended []byte) protocol.TextEdit {
	text := view.Text()
	// An editor has no position inside a character, or between the two bytes of a line end.
	splits := func(offset int) bool {
		return offset > 0 && offset < len(text) && (!utf8.RuneStart(text[offset]) || text[offset-1] == '\r' && text[offset] == '\n')
	}
	shorter := min(len(text), len(mended))
	head, tail := 0, 0
	for head < shorter && text[head] == mended[head] {
		head++
	}
	for splits(head) {
		head--
	}
	for head+tail < shorter && text[len(text)-1-tail] == mended[len(mended)-1-tail] {
		tail++
	}
	for splits(len(text) - tail) {
		tail--
	}
	return protocol.TextEdit{Range: rangeOf(view, jsonc.Span{Start: head, End: len(text) - tail}), NewText: string(mended[head : len(mended)-tail])}
}

func diagnosticOf(view *settings.View, problem settings.Problem) protocol.Diagnostic {
	diagnostic := protocol.Diagnostic{
		Range:    rangeOf(view, problem.Span),
		Severity: protocol.DiagnosticSeverity(problem.Severity),
		Code:     protocol.String(problem.Code),
		Source:   protocol.NewOptional("automode-ls"),
		Message:  protocol.String(problem.Message),
	}
	switch {
	case problem.Unnecessary():
		diagnostic.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagUnnecessary)
	case problem.Deprecated():
		diagnostic.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagDeprecated)
	}
	return diagnostic
}

func markdown(text string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

func offsetOf(view *settings.View, position protocol.Position) int {
	return view.Lines().Offset(jsonc.Position{Line: int(position.Line), Column: int(position.Character)})
}

func rangeOf(view *settings.View, span jsonc.Span) protocol.Range {
	position := func(offset int) protocol.Position {
		p := view.Lines().Position(offset)
		return protocol.Position{Line: uint32(p.Line), Character: uint32(p.Column)}
	}
	return protocol.Range{Start: position(span.Start), End: position(span.End)}
}
