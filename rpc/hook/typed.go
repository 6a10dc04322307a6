package hook

import "strings"

// injected lists how agents open the text that they add to a prompt or send as one.
var injected = []string{
	"--- Content from referenced files ---", "<task-notification", "<teammate-message", "<cross-session-message",
	"<agent-message", "<channel ", "<system-reminder", "<tick>", "<remote-review", "<fork-boilerplate",
	"<subagent_notification", "<hook_prompt", "<hook_context",
}

// typedPart returns a prompt up to the first text that the user did not write.
// Nothing after it is kept, since that text can imitate its own end.
func typedPart(prompt string) string {
	for _, opening := range injected {
		prompt, _, _ = strings.Cut(prompt, opening)
	}
	return strings.TrimSpace(prompt)
}
