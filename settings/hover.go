package settings

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"automode-ls/settings/jsonc"
	"automode-ls/settings/rule"
)

// maxListed is how many entries of a merged list a hover shows.
const maxListed = 30

// Hover explains the key or entry at an offset, in Markdown. It returns nothing for text that is not ours.
func (v *View) Hover(offset int, auto bool) (markdown string, span jsonc.Span) {
	node, at := v.doc.root, keyTree()
	for _, index := range v.doc.root.PathTo(offset) {
		if at == nil || at.isKey() && node.Kind() != jsonc.List {
			return "", jsonc.Span{}
		}
		if node = node.Get(index); !at.isKey() {
			at = branchOf(node, at, at == keyTree() && v.doc.isFlat())
		}
	}
	switch isContainer := node.Kind() == jsonc.Object || node.Kind() == jsonc.List; {
	case at == nil || at.doc() == "" || isContainer && !node.KeySpan().Touches(offset):
		return "", jsonc.Span{}
	case at.shape() == ruleList && slices.Contains(v.doc.values[at.id], node):
		return v.explainRule(item{at.id, v.doc, node}, auto), node.Span()
	case node.KeySpan().Touches(offset):
		return v.explainKey(at), node.KeySpan()
	}
	return v.explainKey(at), node.Span()
}

func (v *View) explainKey(at *branch) string {
	text := fmt.Sprintf("**%s**: %s\n\n%s", at.path, at.shape(), at.doc())
	if !at.isKey() {
		return text
	}
	p, k := v.preview(), &keys[at.id]
	var lines []string
	if k.shape.isList() {
		lines = v.mergedList(at.id)
	} else {
		for n, i := range p.byStrength(at.id) {
			note := ""
			switch {
			case n > 0 && k.shape != object:
				note = ", overridden"
			case p.verdicts[i.node].fate == tooShort:
				note = ", too short, so the default of " + k.byDefault + " applies"
			}
			lines = append(lines, v.listItem(i, note))
		}
	}
	switch {
	case len(lines) > 0:
		text += "\n\nMerged value:\n\n" + strings.Join(lines, "\n")
	case k.byDefault != "":
		text += "\n\nMerged value: " + code(k.byDefault) + ", the default."
	default:
		text += "\n\nMerged value: none."
	}
	if slices.ContainsFunc(v.doc.values[at.id], func(node jsonc.Node) bool { return p.isHeldBack(item{at.id, v.doc, node}) }) {
		text += "\n\nThis file's value is held back until the workspace is trusted."
	}
	return text
}

// joined returns the keys whose lists are joined with a key's, in order.
func joined(id keyID) []keyID {
	for _, ids := range [][]keyID{allowKeys, denyKeys, softDenyKeys} {
		if slices.Contains(ids, id) {
			return ids
		}
	}
	return []keyID{id}
}

func (v *View) mergedList(id keyID) []string {
	p := v.preview()
	items := slices.DeleteFunc(p.items(joined(id)...), func(i item) bool {
		fate := p.verdicts[i.node].fate
		return fate != inForce && fate != shortened || strings.TrimSpace(i.node.Text()) == ""
	})
	var lines []string
	for _, i := range items[:min(len(items), maxListed)] {
		lines = append(lines, v.listItem(i, ""))
	}
	more := map[Scope]int{}
	for _, i := range items[len(lines):] {
		more[i.doc.scope]++
	}
	for _, d := range p.documents {
		if more[d.scope] > 0 {
			lines = append(lines, fmt.Sprintf("- and %d more from the %s settings", more[d.scope], d.scope))
		}
	}
	return lines
}

// listItem shows a value as written, so that no variable's value appears.
func (v *View) listItem(i item, note string) string {
	span := i.node.Span()
	value := "set"
	switch {
	case keys[i.id].is(secret):
	case i.node.Kind() == jsonc.String:
		value = code(clip(i.node.Text(), maxEntryLength))
	default:
		value = code(clip(string(i.doc.text[span.Start:span.End]), maxEntryLength))
	}
	return fmt.Sprintf("- %s (%s settings, %s%s)", value, i.doc.scope, prose(v.place(i.source())), note)
}

func (v *View) explainRule(i item, auto bool) string {
	written, err := rule.Parse(i.node.Text())
	text := code(clip(i.node.Text(), maxEntryLength))
	if err == nil && written.Kind != rule.Never {
		text += "\n\n" + prose(clip(written.Describe(keys[i.id].is(guards)), 3*maxEntryLength))
	}
	switch problem, found := v.diagnose(i, auto, &speller{}); {
	case !found:
	case problem.Code == codeUnknownTool && written.Kind != rule.Never && !v.preview().isHeldBack(i):
		text += " " + prose(problem.Message)
	default:
		return text + "\n\n**Not active.** " + prose(problem.Message)
	}
	inForce, effect := v.snapshot.Allow, "Such calls run without review, unless they write a protected path or a deny or ask rule matches."
	switch {
	case i.id == keyAsk:
		inForce, effect = v.snapshot.Ask, "Such calls need a person's approval."
	case slices.Contains(denyKeys, i.id):
		inForce, effect = v.snapshot.Deny, "Such calls are refused."
	case auto && v.preview().merged.AutoMode.ClassifyAllShell && written.AppliesTo("monitor"):
		return text + "\n\n**Not active.** With classifyAllShell, Auto Mode sends every shell command to the classifier."
	}
	if !slices.ContainsFunc(inForce, func(r Rule) bool { return r.Text == written.Text }) {
		return text + "\n\n**Active once the file is saved and loads.** " + effect
	}
	return text + "\n\n**Active.** " + effect
}

// code sets a file's own text as Markdown code, which it cannot break out of.
func code(text string) string {
	text = printable(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// prose escapes plain text for Markdown, so that it holds no link, image or markup.
func prose(text string) string {
	var out strings.Builder
	for _, c := range printable(text) {
		if strings.ContainsRune("\\`*_[]<>&~#|!$@", c) {
			out.WriteByte('\\')
		}
		out.WriteRune(c)
	}
	return strings.NewReplacer("://", `\://`, "www.", `www\.`).Replace(out.String())
}

// printable replaces line breaks, and control and bidi characters.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsPrint(c) {
			return c
		}
		return unicode.ReplacementChar
	}, text)
}
