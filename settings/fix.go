package settings

import (
	"fmt"
	"slices"

	"automode-ls/settings/jsonc"
	"automode-ls/settings/rule"
)

// replacement puts a string in place of a key or a value.
func (v *View) replacement(span jsonc.Span, text string) Fix {
	return Fix{fmt.Sprintf("Change to %s", quote(text)), func() ([]byte, error) {
		return jsonc.Replace(v.doc.text, span, jsonc.Quote(text)), nil
	}}
}

// rewrite offers another text for a rule, if that one is well formed.
func (v *View) rewrite(i item, text string) []Fix {
	if _, err := rule.Parse(text); err != nil {
		return nil
	}
	return []Fix{v.replacement(i.node.Span(), text)}
}

func (v *View) removal(i item, title string) Fix {
	return Fix{title, func() ([]byte, error) { return jsonc.Remove(v.doc.text, v.doc.root.PathTo(i.node.Span().Start)...) }}
}

// moveToSoftDeny renames hints.deny, or moves its entries and their comments to the end of an existing softDeny.
func (v *View) moveToSoftDeny(hints, deny jsonc.Node) Fix {
	return Fix{"Move these entries into softDeny", func() ([]byte, error) {
		if hints.Get("softDeny").Kind() == jsonc.Absent {
			return v.replacement(deny.KeySpan(), "softDeny").Apply()
		}
		from := v.doc.root.PathTo(deny.Span().Start)
		return jsonc.MoveElements(v.doc.text, from, append(slices.Clone(from[:len(from)-1]), "softDeny"))
	}}
}
