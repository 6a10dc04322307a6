package rules

import (
	"cmp"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/settings"
)

// anyCommand is the pattern of a rule that names the whole tool.
var anyCommand = &pattern{text: "*", parts: []part{{words: []string{anything}}}, open: true, overBroad: true}

// coverCommands returns the first rule used when every command of a shell call is covered by a rule or is read-only.
func (m *match) coverCommands(x *commandIndex, wholeTool *settings.Rule, broad bool) (first *settings.Rule) {
	if x.first == nil && wholeTool == nil {
		return nil
	}
	if r := m.spellsLine(x, broad); r != nil || m.Effects.Unknown != "" {
		return r
	}
	// delicate holds the files that a rule covers only by naming them.
	delicate := map[*effect.Command][]string{}
	for _, file := range m.Files {
		if file.Secret || file.guarded {
			delicate[file.Command] = append(delicate[file.Command], file.Location.Written)
		}
	}
	var unspelt []string
	if m.Effects.Secret != "" {
		unspelt = strings.Split(m.Effects.Secret, ", ")
	}
	coveredBy := make([]*pattern, len(m.Effects.Commands))
	for i := range coveredBy {
		c := readCall(&m.Effects.Commands[i])
		accounts := func(p *pattern) bool { return m.accountsFor(p, c, delicate[c.Command]) }
		used, p := m.ruleFor(x, c, broad, accounts)
		switch {
		case p != nil:
		case wholeTool != nil && accounts(anyCommand):
			used, p = wholeTool, anyCommand
		case c.Parent >= 0 && coveredBy[c.Parent] != nil && coveredBy[c.Parent].vouchesFor(c) && accounts(coveredBy[c.Parent]):
			p = coveredBy[c.Parent]
		case c.Traits.Has(effect.ReadOnly) && len(delicate[c.Command]) == 0:
			continue
		default:
			return nil
		}
		coveredBy[i], first = p, cmp.Or(first, used)
		unspelt = slices.DeleteFunc(unspelt, func(secret string) bool { return strings.Contains(p.text, secret) })
	}
	if len(unspelt) > 0 {
		return nil
	}
	return first
}

func (m *match) ruleFor(x *commandIndex, c *call, broad bool, accounts func(*pattern) bool) (*settings.Rule, *pattern) {
	for _, r := range x.candidates(c, false) {
		if !m.spend(1 + len(c.Args)) {
			break
		}
		if p := r.parsed(); r.AppliesTo(m.Tool) && (broad || !p.overBroad) && p.matchesExactly(c) && accounts(p) {
			return r.Rule, p
		}
	}
	return nil, nil
}

// spellsLine returns a rule that is the call's very text, which spells out everything in it.
// A rule with a wildcard does not: its `*` says nothing of what the shell's would expand to.
func (m *match) spellsLine(x *commandIndex, broad bool) *settings.Rule {
	text := strings.TrimSpace(m.Command)
	program, _, _ := strings.Cut(text, " ")
	candidates := x.others
	if named := x.byProgram[programName(program)]; named != nil && isPlain(program) {
		candidates = named.all
	}
	for _, r := range candidates {
		if r.Specifier == text && r.AppliesTo(m.Tool) && !r.parsed().open && (broad || !r.parsed().overBroad) && m.inWorkspace(m.Dir) {
			return r.Rule
		}
	}
	return nil
}

func (m *match) inWorkspace(dir string) bool {
	return dir != "" && m.Workspace.Contains(m.Search.Resolver.Locate(dir))
}

func (p *pattern) matchesExactly(c *call) bool {
	if len(p.parts) != 1 || len(c.Args) == 0 || !matchWords(p.parts[0].words, c.Args) {
		return false
	}
	if wanted := p.parts[0].trimmings; len(wanted) > 0 && !slices.EqualFunc(telling(wanted), telling(c.trimmings()), matchWord) {
		return false
	}
	// A word known only at run time can become several, so only a trailing wildcard takes it.
	words := p.parts[0].words
	last := len(words) - 1
	open := words[last] == anything && !slices.ContainsFunc(words[:last], func(w string) bool { return strings.Contains(w, anything) })
	for i, word := range c.Args {
		if word.Dynamic && (!open || i < last) && (i > last || words[i] != word.Text) {
			return false
		}
	}
	return true
}

func telling(trimmings []string) []string { return slices.DeleteFunc(slices.Clone(trimmings), isMute) }

// isMute reports whether a trimming only merges or drops output.
func isMute(trimming string) bool {
	return !isAssignment(trimming) && (trimming == "2>&1" || strings.HasSuffix(trimming, ">/dev/null"))
}

// accountsFor reports whether a pattern spells out each part of a command that a wildcard must not
// cover. A rule is written for the workspace, so it does not cover the same words somewhere else.
func (m *match) accountsFor(p *pattern, c *call, delicate []string) bool {
	text := " " + p.text + " "
	for _, extra := range c.Extras {
		before, after, found := strings.Cut(text, " "+squeeze(extra)+" ")
		if !found {
			return false
		}
		text = before + " " + after
	}
	for _, file := range delicate {
		names := func(word string) bool { return c.resolve(word[strings.IndexAny(word, "=<")+1:]) == file }
		if !slices.ContainsFunc(p.parts[0].words, names) && !slices.ContainsFunc(p.parts[0].trimmings, names) {
			return false
		}
	}
	return p.overBroad || m.inWorkspace(c.Dir)
}

// vouchesFor reports whether a pattern that covers a wrapper also means the command that it runs:
// `uv run pytest *` means pytest, while `find *` does not mean whatever follows -exec.
func (p *pattern) vouchesFor(c *call) bool {
	if p.overBroad || p.exact {
		return true
	}
	words := p.parts[0].words
	for start := 1; start < len(words) && len(c.Args) > 0; start++ {
		if words[start] == c.Args[0].Text && matchWords(words[start:], c.Args) {
			return true
		}
	}
	return false
}
