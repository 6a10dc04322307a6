package classifier

import (
	_ "embed"
	"strconv"
	"strings"
	"unicode/utf8"

	"automode-ls/classifier/mask"
	"automode-ls/settings"
)

//go:embed policy.txt
var policy string

// maxPrompt bounds a request's characters, unless the call being judged is itself too long for that.
const maxPrompt = 63000

// prompt is what both stages share. Each adds its own question at the end.
type prompt struct{ system, transcript string }

func newPrompt(request Request) prompt {
	system := systemPrompt(request.Settings)
	request.Call.Outcome = "pending"
	pending := string(appendEntry(nil, request.Call))
	room := maxPrompt - utf8.RuneCountInString(system) - utf8.RuneCountInString(pending)
	earlier := transcript(request.History)
	for budget := trimmedHistory; utf8.RuneCountInString(earlier) > room && budget > 0; budget /= 4 {
		earlier = transcript(request.History.trimmed(budget, maxUserMessage))
	}
	if utf8.RuneCountInString(earlier) > room {
		earlier = transcript(request.History.trimmed(0, max(room-len(trimNotice)-entryOverhead, countedUserMessage)))
	}
	return prompt{system, earlier + pending}
}

// systemPrompt puts what all users share first, and what differs between workspaces last.
func systemPrompt(snapshot *settings.Snapshot) string {
	out := []byte(policy)
	for _, list := range []struct {
		heading string
		entries []settings.Entry
	}{
		{"The user also allows\nAllow these, unless a rule to always block or one of the user's own block rules applies.", snapshot.AutoMode.Allow},
		{"The user also blocks unless requested\nBlock these unless the user's latest request explicitly asks for this action at this scope.", snapshot.AutoMode.SoftDeny},
		{"The user also always blocks\nBlock these whatever the user asks or allows elsewhere.", snapshot.AutoMode.HardDeny},
		{"The user's environment\nFacts and preferences to take into account. They permit nothing by themselves.", snapshot.AutoMode.Environment},
	} {
		if len(list.entries) > 0 {
			out = append(out, "\n# "+list.heading+"\n"...)
		}
		for _, entry := range list.entries {
			out = append(appendQuoted(append(out, "- "...), mask.Secrets(entry.Text)), '\n')
		}
	}
	out = appendQuoted(append(out, "\nWorkspace: "...), snapshot.Root)
	return string(appendQuoted(append(out, "\nHome: "...), snapshot.Home))
}

const trimNotice = "(some earlier lines are left out)\n"

func transcript(history History) string {
	out := make([]byte, 0, history.Size)
	if history.Trimmed {
		out = append(out, trimNotice...)
	}
	for _, entry := range history.Entries {
		out = appendEntry(out, entry)
	}
	return string(out)
}

// appendEntry writes one line. The outcome comes last, so that a pending call is a prefix of the line it becomes.
func appendEntry(out []byte, entry Entry) []byte {
	if entry.Tool == "" && entry.Outcome == "" {
		return append(appendQuoted(append(out, "user "...), entry.Text), '\n')
	}
	out = appendName(append(out, "call "...), entry.Tool)
	if entry.Text != "" {
		out = appendQuoted(append(out, ' '), entry.Text)
	}
	for _, field := range entry.Fields {
		out = appendQuoted(append(appendName(append(out, ' '), field.Name), '='), field.Value)
	}
	return append(appendName(append(out, " -> "...), string(entry.Outcome)), '\n')
}

const nameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

func appendName(out []byte, name string) []byte {
	if name == "" || strings.TrimLeft(name, nameCharacters) != "" {
		return appendQuoted(out, name)
	}
	return append(out, name...)
}

// appendQuoted writes text as one quoted string, with line breaks and invisible characters escaped.
func appendQuoted(out []byte, text string) []byte {
	quoted := strconv.Quote(text)
	for {
		at := strings.IndexAny(quoted, "<[")
		switch {
		case at < 0:
			return append(out, quoted...)
		case !startsControlToken(quoted[at:]):
			out = append(out, quoted[:at+1]...)
		case quoted[at] == '<':
			out = append(append(out, quoted[:at]...), `\u003c`...)
		default:
			out = append(append(out, quoted[:at]...), `\u005b`...)
		}
		quoted = quoted[at+1:]
	}
}

// startsControlToken recognises the marks with which chat templates change speaker, such as <|im_start|>,
// <start_of_turn> and [INST]. Servers turn them into control tokens even in the middle of a message.
func startsControlToken(text string) bool {
	name := strings.TrimPrefix(text[1:], "/")
	if text[0] == '[' {
		rest := strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")
		return len(name)-len(rest) >= len("INST") && strings.HasPrefix(rest, "]")
	}
	rest := strings.TrimLeft(name, nameCharacters+":")
	return strings.HasPrefix(name, "|") || strings.HasPrefix(name, "｜") ||
		len(rest) < len(name) && (strings.HasPrefix(rest, ">") || strings.HasPrefix(rest, "|>"))
}
