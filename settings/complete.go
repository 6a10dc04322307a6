package settings

import (
	"slices"
	"strings"

	"automode-ls/settings/jsonc"
	"automode-ls/settings/rule"
)

// Suggestion is one way to complete what is being typed.
type Suggestion struct {
	Label string
	// Snippet is the JSON to insert, in LSP's snippet syntax; Plain is the same without its placeholders.
	Snippet, Plain string
	// Detail is plain text, and Doc is Markdown.
	Detail, Doc string
	IsKey       bool
}

// Complete returns what may stand at an offset, the likeliest first, and the span that it replaces. The text need not parse.
func (v *View) Complete(offset int) ([]Suggestion, jsonc.Span) {
	cursor, found := jsonc.CursorAt(v.doc.text, offset)
	at := find(cursor.Keys...)
	switch {
	case !found || at == nil:
	case cursor.AtKey:
		return suggestKeys(at, cursor), cursor.Word
	case cursor.InList && at.shape() == ruleList:
		return suggestRules(cursor, !keys[at.id].is(guards)), cursor.Word
	case !cursor.InList && at.shape() == boolean:
		return []Suggestion{literal("true", ""), literal("false", "")}, cursor.Word
	case !cursor.InList && at.shape() == milliseconds:
		return []Suggestion{literal(keys[at.id].byDefault, "the default")}, cursor.Word
	}
	return nil, cursor.Word
}

func literal(text, detail string) Suggestion {
	return Suggestion{Label: text, Snippet: text, Plain: text, Detail: detail}
}

// template makes a suggestion of JSON with a placeholder between two fixed parts.
func template(label, before, placeholder, after string) Suggestion {
	return Suggestion{Label: label, Snippet: before + "${1:" + placeholder + "}" + after, Plain: before + placeholder + after}
}

func suggestKeys(parent *branch, cursor jsonc.Cursor) []Suggestion {
	var suggestions []Suggestion
	for _, name := range parent.offered() {
		if slices.Contains(cursor.Siblings, name) {
			continue
		}
		at, label := parent.child(name), jsonc.Quote(name)
		var s Suggestion
		switch shape := at.shape(); {
		case cursor.HasValue:
			s = Suggestion{Label: name, Snippet: label, Plain: label}
		case shape == object:
			s = template(name, label+": {", "", "}")
		case shape.isList():
			s = template(name, label+": [", "", "]")
		case shape == plainText:
			s = template(name, label+`: "`, "", `"`)
		case shape == boolean:
			s = template(name, label+": ", "true", "")
		default:
			s = template(name, label+": ", keys[at.id].byDefault, "")
		}
		s.Detail, s.Doc, s.IsKey = string(at.shape()), at.doc(), true
		suggestions = append(suggestions, s)
	}
	return suggestions
}

// A form is a usual shape of specifier: a placeholder between two fixed parts.
type form struct{ before, placeholder, after string }

func formsOf(tool rule.Tool) []form {
	switch {
	case tool.Takes == rule.Command:
		return []form{{"", "command", " *"}, {"", "command", ""}}
	case tool.Takes == rule.Path:
		return []form{{"./", "folder", "/**"}, {"./", "file", ""}, {"~/", "folder", "/**"}, {"//", "absolute/folder", "/**"}}
	case tool.Takes == rule.Domain:
		return []form{{"domain:", "example.com", ""}}
	case tool.Subject != "":
		return []form{{"", "name", ""}}
	}
	return nil
}

// suggestRules offers each tool under its usual name, or under the name being typed. For an allow list it leaves out over-broad rules.
func suggestRules(cursor jsonc.Cursor, isAllow bool) []Suggestion {
	var suggestions []Suggestion
	add := func(before, placeholder, after, detail string) {
		r, _ := rule.Parse(before + placeholder + after)
		// The placeholder `command` is also a wrapper's name.
		if isAllow && r.OverBroad() && r.Kind != rule.Command {
			return
		}
		s := template(r.Text, `"`+before, placeholder, after+`"`)
		if placeholder == "" {
			s.Snippet = s.Plain
		}
		s.Detail, s.Doc = detail, prose(r.Describe(!isAllow))
		suggestions = append(suggestions, s)
	}
	typed, _, _ := strings.Cut(cursor.Typed, "(")
	for _, tool := range rule.Tools() {
		names := append(slices.Clone(tool.Aliases), tool.Name)
		name := names[max(0, slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, typed) }))]
		for _, f := range formsOf(tool) {
			add(name+"("+f.before, f.placeholder, f.after+")", tool.Does)
		}
		add(name, "", "", tool.Does)
	}
	add("mcp__", "server__tool", "", "one tool of an MCP server")
	add("mcp__", "server", "", "every tool of an MCP server")
	return suggestions
}
