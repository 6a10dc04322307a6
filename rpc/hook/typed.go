package hook

import "strings"

// trailers lists how agents open the text that they put after a prompt, or send in place of one.
var trailers = []string{
	"--- Content from referenced files ---", "<task-notification", "<teammate-message", "<cross-session-message",
	"<agent-message", "<channel ", "<system-reminder", "<tick>", "<remote-review", "<fork-boilerplate",
	"<subagent_notification", "<hook_prompt",
}

// prefaces lists how agents open and close the text that they put before a prompt, such as the editor's selection.
var prefaces = []struct{ opening, closing string }{
	{"<ide_opened_file>", "</ide_opened_file>"},
	{"<ide_selection>", "</ide_selection>"},
	{"<hook_context>", "</hook_context>"},
	{"# Context from my IDE setup:", "## My request for Codex:"},
}

// typedPart returns what the user wrote of a prompt. Added text can imitate any marker,
// so what is kept lies before the first trailer and after the last end of a preface.
func typedPart(prompt string) string {
	typed := prompt
	for _, opening := range trailers {
		typed, _, _ = strings.Cut(typed, opening)
	}
	start := 0
	for _, preface := range prefaces {
		if !strings.Contains(typed, preface.opening) {
			continue
		}
		end := strings.LastIndex(prompt, preface.closing)
		if end < 0 || end+len(preface.closing) > len(typed) {
			return ""
		}
		start = max(start, end+len(preface.closing))
	}
	return strings.TrimSpace(typed[start:])
}
