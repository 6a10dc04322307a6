package settings

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"automode-ls/settings/jsonc"
)

func (w *world) inspect(text string) *View {
	s := w.load()
	return s.InspectText(fileOf(s, Workspace), []byte(text))
}

func permissions(inside string) string { return `{"permissions": {` + inside + `}}` }

func TestProblems(t *testing.T) {
	w := newWorld(t, files{userFile: permissions(`"ask": ["Bash(git push *)"], "allow": ["Edit"]`)})
	// Each text has one problem, at the part between « and ». fixed is the text after its first fix.
	for _, c := range []struct{ text, code, message, fixed string }{
		{`"deny": ["a" «"»b"]`, codeSyntax, "Saved like this", ""},
		{`"deny": «"Bash"»`, codeWrongType, "does not load", ""},
		{`"allow": [«1»]`, codeWrongType, "is ignored", ""},
		{`"autoMode": {"classifyAllShell": «"yes"»}`, codeWrongType, "true or false", ""},
		{`«"dney"»: []`, codeUnknownKey, `mean "deny"`, `"deny": []`},
		{`"autoMode": {"hints": {«"hard_deny"»: []}}`, codeUnknownKey, "hardDeny", `"autoMode": {"hints": {"hardDeny": []}}`},
		{`«"classifyAllShell"»: true`, codeUnknownKey, "belongs in permissions.autoMode.", ""},
		{`«"defaultMode"»: "x"`, codeUnknownKey, "allow, ask, deny, autoMode", ""},
		{`"deny": [], «"deny"»: []`, codeDuplicateKey, "also on line 1", ""},
		{`"deny": [«"Bash(rm *"»]`, codeMalformed, "closing", `"deny": ["Bash(rm *)"]`},
		{`"deny": [«"bash(rm *)"»]`, codeUnknownTool, `mean "Bash"`, `"deny": ["Bash(rm *)"]`},
		{`"deny": [«"Raed(.env)"»]`, codeUnknownTool, `mean "Read"`, `"deny": ["Read(.env)"]`},
		{`"deny": [«"frobnicate"»]`, codeUnknownTool, "exactly that name", `"deny": []`},
		{`"deny": [«"WebFetch(https://a.test/x)"»]`, codeNeverMatches, "bare host", `"deny": ["WebFetch(domain:a.test)"]`},
		{`"deny": [«"Agent(*)"»]`, codeNeverMatches, "exactly", `"deny": ["Agent"]`},
		{`"deny": [«""», "Edit(a)"]`, codeNeverMatches, "blank", `"deny": ["Edit(a)"]`},
		{`"allow": ["Edit", «"Edit"»]`, codeDuplicate, "line 1", `"allow": ["Edit"]`},
		{`"allow": ["Edit", "Glob", «"Glob "»]`, codeDuplicate, "line 1", `"allow": ["Edit", "Glob"]`},
		{`"allow": [«"Bash(npx *)"»]`, codeSuspended, "Auto Mode", `"allow": []`},
		{`"allow": [«"Bash(git push origin)"», "Bash(git *)"]`, codeShadowed, `ask rule "Bash(git push *)" (~`, `"allow": ["Bash(git *)"]`},
		{`"autoMode": {"environment": [«"` + strings.Repeat("한", 201) + `"»]}`, codeCut, "200 characters", ""},
		{`"autoMode": {"environment": ` + strings.Replace(numbered("%d", 21), `"20"`, `«"20"»`, 1) + `}`, codeCut, "first 20 entries", ""},
		{`"autoMode": {"classifier": {"timeouts": {"stage1Ms": «5»}}}`, codeIgnored, "10000", ""},
		{`"autoMode": {"hints": {«"deny"»: ["a"]}}`, codeDeprecated, "softDeny", `"autoMode": {"hints": {"softDeny": ["a"]}}`},
		{`"autoMode": {"hints": {«"deny"»: ["a"], "softDeny": ["b"]}}`, codeDeprecated, "softDeny", `"autoMode": {"hints": {"softDeny": ["b", "a"]}}`},
		{"\"autoMode\": {\"hints\": {\n \"softDeny\": [\n  \"b\" // B\n ],\n «\"deny\"»: [\n  \"a\" // A\n ]\n}}", codeDeprecated, "softDeny",
			"\"autoMode\": {\"hints\": {\n \"softDeny\": [\n  \"b\", // B\n  \"a\" // A\n ]\n}}"},
	} {
		before, rest, _ := strings.Cut(permissions(c.text), "«")
		marked, after, _ := strings.Cut(rest, "»")
		problems := w.inspect(before + marked + after).Problems(true)
		if len(problems) != 1 {
			t.Errorf("%s has the problems %+v", c.text, problems)
			continue
		}
		p := problems[0]
		equal(t, c.text, fmt.Sprint(p.Code, p.Span), fmt.Sprint(c.code, jsonc.Span{Start: len(before), End: len(before + marked)}))
		holds(t, p.Message, c.message)
		if equal(t, c.text+" has a fix", len(p.Fixes) > 0, c.fixed != ""); len(p.Fixes) > 0 {
			fixed, err := p.Fixes[0].Apply()
			w.check(err)
			equal(t, "fixed", string(fixed), permissions(c.fixed))
		}
	}
	equal(t, "outside Auto Mode", len(w.inspect(permissions(`"allow": ["Bash(npx *)"]`)).Problems(false)), 0)
	equal(t, "Qwen Code's keys", len(w.inspect(`{"ui": {"x": 1, "x": 2}, "tools": {"core": 1}, "mcpServers": {}, "model": {"names": 1}}`).Problems(true)), 0)
	equal(t, "attempts at our key", len(w.inspect(`{"permission": {}, "permissions.deny": []}`).Problems(true)), 2)
}

func TestHeldBackEntriesOfferTrust(t *testing.T) {
	w := newWorld(t, files{workspaceFile: "{\"fastModel\": \"m\",\n\"permissions\": {\"deny\": [\"Edit\"], /*😀*/ \"allow\": [\"Read\"]}}"})
	w.options.EditorTrust = nil
	s := w.load()
	var got []string
	for _, p := range Problems(s, fileOf(s, Workspace)) {
		got = append(got, fmt.Sprint(p.Code, " ", p.Line, ":", p.Column, " ", p.Fixes[0].Apply == nil))
	}
	equal(t, "problems", fmt.Sprint(got), "[held-back 1:15 true held-back 2:52 true]")
}

func atCursor(w *world, text string) (*View, int) {
	before, after, _ := strings.Cut(text, "‸")
	return w.inspect(before + after), len(before)
}

func TestHover(t *testing.T) {
	w := newWorld(t, files{
		userFile:   `{"permissions": {"deny": ["Bash(rm *)"], "allow": ["Edit"]}, "security": {"auth": {"apiKey": "SECRET"}}}`,
		systemPath: permissions(`"autoMode": {"classifyAllShell": false}`),
	})
	w.env["TOKEN"] = "SECRET"
	for text, want := range map[string][]string{
		permissions(`"de‸ny": ["Glob"]`):                         {"refused in every mode", "- `Bash(rm *)` (user settings, \\~", "- `Glob` (workspace settings, line 1)"},
		permissions(`"al‸low": ` + numbered("Read(%d)", 40)):     {"and 11 more from the workspace settings"},
		permissions(`"autoMode": {"classifyAllShell": tr‸ue}`):   {"- `false` (system settings", "- `true` (workspace settings, line 1, overridden)"},
		permissions(`"auto‸Mode": {}`):                           {"How the classifier judges"},
		permissions(`"autoMode": {"environ‸ment": []}`):          {"Merged value: none"},
		permissions(`"deny": ["Bash(r‸m *)"]`):                   {"“rm” with any further arguments", "**Active.**"},
		permissions(`"ask": ["Bash(echo‸ $TOKEN)"]`):             {"once the file is saved"},
		permissions(`"allow": ["Bash(‸npx *)"]`):                 {"**Not active.**", "suspended"},
		permissions(`"ask": ["‸custom"]`):                        {"**Active once", "exactly that name"},
		permissions("\"ask\": [\"‸Bash(`[a](http://b)`\\n#)\"]"): {"`` Bash(`[a](http://b)`\ufffd#) ``", "\\`\\[a\\](http\\://b)"},
		`{"security": {"auth": {"api‸Key": "SECRET"}}}`:          {"- set (workspace"},
		`{"ui": {"th‸eme": "x"}}`:                                nil,
		permissions(`"deny": [ ‸ ]`):                             nil,
		permissions(`"de‸ny": [`):                                nil,
	} {
		view, offset := atCursor(w, text)
		got, span := view.Hover(offset, true)
		for _, part := range want {
			holds(t, got, part)
		}
		equal(t, text+" has a hover", got != "" && span.Touches(offset), want != nil)
		equal(t, "shows a secret", strings.Contains(got, "SECRET"), false)
	}
}

func TestComplete(t *testing.T) {
	w := newWorld(t, nil)
	for _, c := range []struct{ text, pick, want, lacks string }{
		{`{‸`, "permissions", `{"permissions": {}`, ""},
		{`{"permissions": {"allow": [], "d‸"}}`, "deny", `{"permissions": {"allow": [], "deny": []}}`, "allow"},
		{`{"permissions": {"allow": [] ‸ "ask": []`, "deny", `{"permissions": {"allow": [] "deny": [] "ask": []`, "ask"},
		{`{"permissions": {"d‸x": [1]}}`, "deny", `{"permissions": {"deny": [1]}}`, ""},
		{`{"permissions": {"autoMode": {/* { */ "hints": {so‸`, "softDeny", `{"permissions": {"autoMode": {/* { */ "hints": {"softDeny": []`, "deny"},
		{`{"permissions": {"autoMode": {"classifyAllShell": ‸`, "true", `{"permissions": {"autoMode": {"classifyAllShell": true`, ""},
		{"{\"permissions\": {\"deny\": [\"a]\", \"Ba‸]\n}}", "Bash(command *)", "{\"permissions\": {\"deny\": [\"a]\", \"Bash(command *)\"]\n}}", ""},
		{`{"permissions": {"allow": ["‸"]}}`, "WebFetch(domain:example.com)", `{"permissions": {"allow": ["WebFetch(domain:example.com)"]}}`, "Bash"},
		{`{"tools": {"exclude": ["run_‸"]}}`, "run_shell_command", `{"tools": {"exclude": ["run_shell_command"]}}`, ""},
		{`{"permissions": { // ‸`, "", "", ""},
		{`{"permissions": { /* ‸`, "", "", ""},
		{`{"permissions": { /* a‸ */`, "", "", ""},
		{`{"permissions": {"autoMode": {"environment": ["‸`, "", "", ""},
		{`{"mcpServers": {"permissions": {‸`, "", "", ""},
		{`{} ‸`, "", "", ""},
	} {
		view, offset := atCursor(w, c.text)
		suggestions, span := view.Complete(offset)
		index := func(label string) int {
			return slices.IndexFunc(suggestions, func(s Suggestion) bool { return s.Label == label })
		}
		equal(t, c.text+" offers "+c.lacks, index(c.lacks), -1)
		if c.pick == "" || index(c.pick) < 0 {
			equal(t, c.text, fmt.Sprint(c.pick, len(suggestions)), "0")
			continue
		}
		equal(t, c.text, string(jsonc.Replace(view.Text(), span, suggestions[index(c.pick)].Plain)), c.want)
	}
}

func FuzzSettingsText(f *testing.F) {
	f.Add(`{"permissions": {"deny": ["Bash(rm *", "x", "x",], "alow": [1], // c`+"\n"+
		`"autoMode": {"hints": {"deny": ["$HOME" /* c */], "softDeny": []}}, "allow": ["WebFetch(*.a)"]}}`, 30)
	f.Add(`{"model": "m", "fastModel": "openai:a", "env": {"OPENAI_BASE_URL": "http://a"}, "modelProviders": {"openai": [{"id": "a"}]}}`, 3)
	s := newWorld(f, files{userFile: denying("Bash(git push *)")}).load()
	f.Fuzz(func(t *testing.T, text string, offset int) {
		view := s.InspectText(fileOf(s, Workspace), []byte(text))
		offset = int(uint(offset) % uint(len(text)+1))
		_, hovered := view.Hover(offset, true)
		_, replaced := view.Complete(offset)
		spans := []jsonc.Span{hovered, replaced}
		for _, p := range view.Problems(true) {
			spans = append(spans, p.Span)
			for _, fix := range p.Fixes {
				if fixed, err := fix.Apply(); err == nil {
					if _, err := jsonc.Parse(fixed); err != nil {
						t.Errorf("%s gives %q: %v", fix.Title, fixed, err)
					}
				}
			}
		}
		for _, span := range spans {
			if span.Start < 0 || span.Start > span.End || span.End > len(text) {
				t.Errorf("%v is outside the text", span)
			}
		}
		holds(t, ruleTexts(view.preview().merged.Deny), "Bash(git push *)")
	})
}
