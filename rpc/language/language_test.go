package language

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"automode-ls/settings"
	"automode-ls/settings/jsonc"
)

// An editor has an untrusted workspace open, and records what the service publishes.
type editor struct {
	testing.TB
	*Service
	options         settings.Options
	user, workspace uri.URI
	published       []string
}

func newEditor(t testing.TB) *editor {
	top := t.TempDir()
	env := map[string]string{"HOME": top, "QWEN_CODE_SYSTEM_SETTINGS_PATH": filepath.Join(top, "etc/settings.json")}
	e := &editor{
		TB: t, options: settings.Options{Root: filepath.Join(top, "my project"), Getenv: func(name string) string { return env[name] }},
		user: uri.File(filepath.Join(top, ".qwen/settings.json")), workspace: uri.File(filepath.Join(top, "my project/.qwen/settings.json")),
	}
	e.Service = New(func(params *protocol.PublishDiagnosticsParams) {
		summary := strings.TrimPrefix(params.URI.Path(), filepath.ToSlash(top))
		for _, d := range params.Diagnostics[:min(3, len(params.Diagnostics))] {
			summary += fmt.Sprint(" ", d.Code, d.Range)
		}
		e.published = append(e.published, summary)
	})
	e.reload(true)
	return e
}

func (e *editor) check(err error) {
	e.Helper()
	if err != nil {
		e.Fatal(err)
	}
}

func (e *editor) reload(auto bool) { e.Update([]*settings.Snapshot{settings.Load(e.options)}, auto) }

func (e *editor) save(address uri.URI, text string) {
	e.check(os.MkdirAll(filepath.Dir(address.FsPath()), 0o755))
	e.check(os.WriteFile(address.FsPath(), []byte(text), 0o644))
	e.reload(true)
}

func (e *editor) show(address uri.URI, text string) {
	e.DidOpen(&protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{URI: address, Text: text}})
}

func (e *editor) change(address uri.URI, text string) {
	params := &protocol.DidChangeTextDocumentParams{ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}}}
	params.TextDocument.URI = address
	e.DidChange(params)
}

func (e *editor) expect(want ...string) {
	e.Helper()
	if fmt.Sprint(e.published) != fmt.Sprint(want) {
		e.Errorf("published %q, want %q", e.published, want)
	}
	e.published = nil
}

func at(address uri.URI, line, character uint32) protocol.TextDocumentPositionParams {
	return protocol.TextDocumentPositionParams{TextDocument: protocol.TextDocumentIdentifier{URI: address}, Position: protocol.Position{Line: line, Character: character}}
}

func (e *editor) fixes(where protocol.TextDocumentPositionParams) []protocol.CommandOrCodeAction {
	return e.CodeAction(&protocol.CodeActionParams{TextDocument: where.TextDocument, Range: protocol.Range{Start: where.Position, End: where.Position}})
}

func apply(text string, edit protocol.TextEdit) string {
	lines := jsonc.NewLocator([]byte(text))
	offset := func(p protocol.Position) int {
		return lines.Offset(jsonc.Position{Line: int(p.Line), Column: int(p.Character)})
	}
	return text[:offset(edit.Range.Start)] + edit.NewText + text[offset(edit.Range.End):]
}

const broad = "{\"permissions\": {\r\n/*😀한*/\"allow\": [\"Bash\"]}}"

func TestOnlyChangesArePublished(t *testing.T) {
	const suspended = "/.qwen/settings.json suspended{{1 17} {1 23}}"
	e := newEditor(t)
	e.expect()
	e.save(e.user, "\ufeff"+broad)
	e.expect(suspended)
	e.reload(true)
	e.show(e.user, "\ufeff"+broad)
	e.show(uri.File("/elsewhere/settings.json"), "{")
	e.show("untitled:1", "{")
	e.expect()
	e.change(e.user, "{")
	e.expect("/.qwen/settings.json syntax{{0 1} {0 1}}")
	e.DidClose(&protocol.DidCloseTextDocumentParams{TextDocument: protocol.TextDocumentIdentifier{URI: e.user}})
	e.expect(suspended)
	e.reload(false)
	e.expect("/.qwen/settings.json")

	e.show(e.workspace, broad)
	e.expect("/my project/.qwen/settings.json held-back{{1 17} {1 23}}")
	e.options.Root = ""
	e.reload(false)
	e.expect("/my project/.qwen/settings.json")
}

func TestALinksTargetIsTheSameFile(t *testing.T) {
	e := newEditor(t)
	target := uri.File(filepath.Join(e.options.Root, "dotfile"))
	e.save(target, "{}")
	e.check(os.Mkdir(filepath.Dir(e.user.FsPath()), 0o755))
	e.check(os.Symlink(target.FsPath(), e.user.FsPath()))
	e.reload(true)
	e.show(target, broad)
	e.expect("/my project/dotfile suspended{{1 17} {1 23}}")
}

func TestHoverAndCompletion(t *testing.T) {
	e := newEditor(t)
	e.show(e.user, broad)
	hover := e.Hover(&protocol.HoverParams{TextDocumentPositionParams: at(e.user, 1, 18)})
	if text := hover.Contents.(*protocol.MarkupContent).Value; !strings.Contains(text, "suspended") || fmt.Sprint(*hover.Range) != "{{1 17} {1 23}}" {
		t.Errorf("hover at %v: %s", hover.Range, text)
	}
	if hover := e.Hover(&protocol.HoverParams{TextDocumentPositionParams: at("untitled:1", 0, 0)}); hover != nil {
		t.Errorf("another document has the hover %v", hover)
	}
	for _, want := range []string{`"Bash(command *)"`, `"Bash(${1:command} *)"`} {
		item := e.Completion(&protocol.CompletionParams{TextDocumentPositionParams: at(e.user, 1, 19)}).Items[0]
		filter, _ := item.FilterText.Get()
		if got := apply(broad, *item.TextEdit.(*protocol.TextEdit)); got != strings.Replace(broad, `"Bash"`, want, 1) || !strings.HasPrefix(filter, `"B`) {
			t.Errorf("completed to %s, filtered by %s", got, filter)
		}
		var capabilities protocol.ClientCapabilities
		e.check(protocol.Unmarshal([]byte(`{"textDocument": {"completion": {"completionItem": {"snippetSupport": true}}}}`), &capabilities))
		e.Initialize(&capabilities)
	}
}

func TestQuickFixes(t *testing.T) {
	e := newEditor(t)
	text := "{\"permissions\": {\"deny\": [\r\n\"Read(é)\",\r\n\"Read(é)\",\r\n\"Read(è)\"]}}"
	e.show(e.user, text)
	edits := e.fixes(at(e.user, 2, 3))[0].(*protocol.CodeAction).Edit.Changes[e.user]
	if got := apply(text, edits[0]); got != strings.Replace(text, "\"Read(é)\",\r\n", "", 1) {
		t.Errorf("fixed to %q", got)
	}
	if fixes := e.fixes(at(e.user, 1, 3)); len(fixes) != 0 {
		t.Errorf("a sound line has the fixes %v", fixes)
	}
	e.show(e.workspace, `{"permissions": {"allow": ["Edit", "Read"]}}`)
	fixes := e.fixes(at(e.workspace, 0, 0))
	command := fixes[0].(*protocol.CodeAction).Command
	if len(fixes) != 1 || command.Command != "automode.trust" || string(command.Arguments[0]) != jsonc.Quote(e.options.Root) {
		t.Errorf("%d fixes, the first with %+v", len(fixes), command)
	}
}

// BenchmarkKeystroke times each feature together with the change before it, on one line of rules of which half have a problem.
func BenchmarkKeystroke(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		var allow, deny []string
		for i := range count / 4 {
			deny = append(deny, fmt.Sprintf(`"Bash(tool%d push *)"`, i))
			allow = append(allow, fmt.Sprintf(`"Bash(tool%d push é)", "Read(./é/%[1]d/**)", "Raed%[1]d"`, i))
		}
		text := `{"permissions": {"allow": [` + strings.Join(allow, ", ") + `], "deny": [` + strings.Join(deny, ", ") + `]}}`
		e := newEditor(b)
		e.show(e.user, text)
		for _, feature := range []struct {
			name string
			use  func()
		}{
			{"diagnostics", func() {}},
			{"hover", func() { e.Hover(&protocol.HoverParams{TextDocumentPositionParams: at(e.user, 0, 19)}) }},
			{"completion", func() {
				e.Completion(&protocol.CompletionParams{TextDocumentPositionParams: at(e.user, 0, uint32(len(text)/2))})
			}},
		} {
			b.Run(fmt.Sprint(feature.name, "/", count), func(b *testing.B) {
				for b.Loop() {
					e.change(e.user, text)
					feature.use()
				}
			})
		}
	}
}
