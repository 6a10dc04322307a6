package approval

import (
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/classifier/mask"
)

// guidance follows every refusal, since an agent's first thought is another way to the same end.
const guidance = "Do not try to reach the same end by another route, such as another tool, a script, an alias, a link, an encoded " +
	"command or a change of settings. Unrelated work and a really safer approach may go on. If this action is needed, stop and ask the user for it."

func (r *Result) message() string {
	switch {
	case r.Decision == Allow:
		return ""
	case r.Decision == Ask:
		return r.Reason
	case r.Via == ViaClassifier:
		return "Blocked by auto mode policy: " + r.Reason + "\n" + guidance
	}
	return "Blocked: " + r.Reason + "\n" + guidance
}

// Refusal is the message for the agent when an ask is rejected by a person (asked) or cannot be put to one.
func (r *Result) Refusal(asked bool) string {
	switch {
	case asked:
		return "The user did not approve this call. " + r.Reason + "\n" + guidance
	case r.Via == ViaUnavailable:
		return "Auto mode classifier unavailable; action blocked for safety\n" + guidance + "\n" + r.Reason
	}
	return "Blocked: this call needs a person's approval, and there is nobody to ask. " + r.Reason + "\n" + guidance
}

// sentence gives a text, such as an error's, a capital and a full stop.
func sentence(text string) string {
	if text == "" {
		return ""
	}
	if 'a' <= text[0] && text[0] <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}

// maxDescribed keeps the description of a glob over thousands of files readable.
const maxDescribed = 50

// Describe lists the call's effects, one to a line, masked.
func (r *Result) Describe() []string {
	if r.Effects == nil {
		return nil
	}
	var lines []string
	add := func(line string) {
		if line = mask.Secrets(line); len(lines) < maxDescribed && !slices.Contains(lines, line) {
			lines = append(lines, line)
		} else if len(lines) == maxDescribed {
			lines = append(lines, "and more")
		}
	}
	for _, command := range r.Effects.Commands {
		add(describeCommand(&command))
	}
	verbs := map[effect.Access]string{effect.Write: "writes ", effect.Read: "reads ", effect.List: "lists ", effect.Operand: "may use "}
	for _, file := range r.files {
		line := verbs[file.Access]
		switch {
		case file.Path == "":
			line += "a path known only at run time"
		case file.Access == effect.Operand && !file.Location.File && !file.Secret:
			continue
		default:
			line += whereTo(file.Location)
		}
		if file.Tree != nil && file.Location.Folder {
			line += " and what lies below"
		}
		if file.Secret {
			line += " (secret)"
		}
		add(line)
	}
	for _, host := range r.Effects.Hosts {
		add("reaches " + host)
	}
	if r.Effects.Secret != "" {
		add("reads a secret: " + r.Effects.Secret)
	}
	if r.Effects.Unknown != "" {
		add("unknown: " + r.Effects.Unknown)
	}
	return lines
}

func describeCommand(command *effect.Command) string {
	words := []string{"runs"}
	for _, word := range command.Args {
		words = append(words, word.Text)
	}
	line := strings.Join(words, " ")
	if len(command.Args) == 0 {
		line += " " + command.Source
	}
	if command.Traits.Has(effect.ReadOnly) {
		return line + " (read-only)"
	} else if command.Why != "" {
		return line + " (" + command.Why + ")"
	}
	return line
}
