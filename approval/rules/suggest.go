package rules

import (
	"path"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/paths"
	"automode-ls/approval/tools"
	"automode-ls/classifier/mask"
	"automode-ls/settings"
	"automode-ls/settings/rule"
)

// Past these limits a suggestion is not one that a person would read before saving it.
const maxSuggestions, maxSuggestionBytes = 4, 200

// Suggest returns narrow allow rules that together cover a call, or none when there are no such rules.
func Suggest(s *Subject) []string {
	texts := drafts(s)
	slices.Sort(texts)
	if texts = slices.Compact(texts); len(texts) > maxSuggestions {
		return nil
	}
	var grants []settings.Rule
	for _, text := range texts {
		parsed, err := rule.Parse(text)
		if err != nil || len(text) > maxSuggestionBytes || strings.ContainsAny(text, "\n$") || mask.Secrets(text) != text {
			return nil
		}
		grants = append(grants, settings.Rule{Rule: parsed})
	}
	if CompileGrants(grants, s.Workspace.Home[0]).Covers(s, false) == nil {
		return nil
	}
	return texts
}

func drafts(s *Subject) (texts []string) {
	switch {
	case s.Class == tools.Shell:
		drafted := make([]bool, len(s.Effects.Commands))
		for i := range s.Effects.Commands {
			command := &s.Effects.Commands[i]
			if command.Parent >= 0 && drafted[command.Parent] {
				drafted[i] = true
			} else if !command.Traits.Has(effect.ReadOnly) {
				drafted[i], texts = true, append(texts, draftCommand(command))
			}
		}
	case len(s.Effects.Hosts) == 1:
		texts = []string{"WebFetch(" + s.Effects.Hosts[0] + ")"}
	case len(s.Files) > 0:
		for _, file := range s.Files {
			texts = append(texts, draftFile(s, file))
		}
	case strings.HasPrefix(s.Tool, "mcp__") && !strings.Contains(s.Tool, "*"), s.Tool == "web_search":
		texts = []string{s.Tool}
	}
	return texts
}

// draftCommand leaves a subcommand's arguments open, as in `go test *`, unless the command can do harm.
func draftCommand(command *effect.Command) string {
	if len(command.Args) > 1 && len(command.Extras) == 0 && !command.Traits.Has(effect.Deletes|effect.Network|effect.Privileged) && isName(command.Args[0].Text) {
		text := "Bash(" + command.Args[0].Text
		for _, word := range command.Args[1:min(len(command.Args), 4)] {
			if !isName(word.Text) || slices.ContainsFunc(command.Files, func(f effect.File) bool {
				return f.Access != effect.Operand && path.Base(f.Path) == word.Text
			}) {
				break
			}
			text += " " + word.Text
			if parsed, err := rule.Parse(text + " *)"); err == nil && !parsed.OverBroad() {
				return parsed.Text
			}
		}
	}
	source := strings.TrimSuffix(strings.TrimSuffix(command.Source, " 2>&1"), " 2>/dev/null")
	if strings.Contains(source, "*") {
		return ""
	}
	return "Bash(" + source + ")"
}

func isName(word string) bool {
	return word != "" && word[0] != '-' && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-_:") == ""
}

func draftFile(s *Subject, file File) string {
	if file.Path == "" || file.Secret || strings.ContainsAny(file.Location.Real[0], `*?[]{}\`) {
		return ""
	}
	name := "/" + file.Location.Real[0]
	for _, root := range s.Workspace.Root {
		if rest, inside := paths.Native.Below(root, file.Location.Real[0]); inside {
			name = "./" + rest
		}
	}
	if file.Access == effect.Write {
		return "Edit(" + name + ")"
	}
	return "Read(" + name + ")"
}
