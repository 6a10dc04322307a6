package rules

import (
	"path"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/settings"
)

// anyCommand is the pattern of a rule that names the whole tool.
var anyCommand = &pattern{text: "*", parts: [][]string{{anything}}, overBroad: true}

// covers returns the first rule used when every command of a shell call is covered by a rule or is read-only.
func (x *commandIndex) covers(s *Subject, wholeTool *settings.Rule, broad bool) (first *settings.Rule) {
	if len(x.all) == 0 && wholeTool == nil {
		return nil
	}
	if r := x.spellsLine(s, broad); r != nil || s.Effects.Unknown != "" {
		return r
	}
	commands := s.Effects.Commands
	secrets := make(map[int][]string)
	for _, file := range s.Files {
		if file.Secret {
			secrets[file.Command] = append(secrets[file.Command], path.Base(file.Path))
		}
	}
	coveredBy := make([]*pattern, len(commands))
	secretSpelt := s.Effects.Secret == ""
	for i := range commands {
		command := &commands[i]
		accounts := func(p *pattern) bool { return p.accountsFor(s, command, secrets[i]) }
		var used *settings.Rule
		for _, r := range x.candidates(command) {
			if p := r.parsed(); r.AppliesTo(s.Tool) && (broad || !p.overBroad) && p.matchesExactly(command) && accounts(p) {
				used, coveredBy[i] = r.Rule, p
				break
			}
		}
		if used == nil && wholeTool != nil && accounts(anyCommand) {
			used, coveredBy[i] = wholeTool, anyCommand
		}
		if used == nil && command.Parent >= 0 {
			if outer := coveredBy[command.Parent]; outer != nil && outer.vouchesFor(command) && accounts(outer) {
				coveredBy[i] = outer
			}
		}
		if coveredBy[i] == nil && (!command.Traits.Has(effect.ReadOnly) || len(secrets[i]) > 0) {
			return nil
		}
		if p := coveredBy[i]; p != nil && !secretSpelt {
			secretSpelt = strings.Contains(p.text, s.Effects.Secret)
		}
		if first == nil {
			first = used
		}
	}
	if !secretSpelt {
		return nil
	}
	return first
}

// spellsLine returns a rule that is the call's very text, which spells out everything in it.
func (x *commandIndex) spellsLine(s *Subject, broad bool) *settings.Rule {
	line := strings.TrimSpace(s.Command)
	program, _, _ := strings.Cut(line, " ")
	for _, r := range x.candidates(&effect.Command{Args: []effect.Word{{Text: program}}}) {
		if r.Specifier == line && r.AppliesTo(s.Tool) && (broad || !r.parsed().overBroad) && s.Workspace.Contains(s.Search.Resolver.Locate(s.Dir)) {
			return r.Rule
		}
	}
	return nil
}

func (p *pattern) matchesExactly(command *effect.Command) bool {
	if len(p.parts) != 1 || len(command.Args) == 0 || !p.hasExtras(command) || !matchWords(p.parts[0], command.Args) {
		return false
	}
	// A word known only at run time can become several, so only a trailing wildcard takes it.
	words := p.parts[0]
	open := words[len(words)-1] == anything && !slices.ContainsFunc(words[:len(words)-1], func(w string) bool { return strings.Contains(w, anything) })
	for i, word := range command.Args {
		if word.Dynamic && !(open && i >= len(words)-1) && (i >= len(words) || words[i] != word.Text) {
			return false
		}
	}
	return true
}

// accountsFor reports whether the pattern spells out each part of a command that a wildcard must not
// cover. A rule is written for the workspace, so it does not cover the same words somewhere else.
func (p *pattern) accountsFor(s *Subject, command *effect.Command, secrets []string) bool {
	text := " " + p.text + " "
	for _, extra := range command.Extras {
		before, after, found := strings.Cut(text, " "+squeeze(extra)+" ")
		if !found {
			return false
		}
		text = before + " " + after
	}
	for _, secret := range secrets {
		if !slices.ContainsFunc(p.parts[0], func(word string) bool { return path.Base(word) == secret }) {
			return false
		}
	}
	return p.overBroad || command.Dir != "" && s.Workspace.Contains(s.Search.Resolver.Locate(command.Dir))
}

// vouchesFor reports whether a pattern that covers a wrapper also means the command that it runs:
// `uv run pytest *` means pytest, while `find *` does not mean whatever follows -exec.
func (p *pattern) vouchesFor(command *effect.Command) bool {
	if p.overBroad || p.exact {
		return true
	}
	if len(command.Args) == 0 {
		return false
	}
	words := p.parts[0]
	for start := 1; start < len(words); start++ {
		if words[start] == command.Args[0].Text && matchWords(words[start:], command.Args) {
			return true
		}
	}
	return false
}
