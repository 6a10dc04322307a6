package parent

import (
	"strings"
	"testing"
)

func TestInteractive(t *testing.T) {
	for args, want := range map[string]bool{
		"node gemini": true, "node qwen -i go --prompt-interactive=go -m pro": true,
		"node gemini -p go": false, "node gemini -yp go": false, "node gemini --prompt=go": false,
		"node qwen --input-format stream-json": false, "node qwen --acp": false,
	} {
		if got := (Process{args: strings.Fields(args), onTerminal: true}).Interactive(); got != want {
			t.Errorf("%s: got %v", args, got)
		}
	}
	if (Process{args: []string{"node", "gemini"}}).Interactive() {
		t.Error("a process with no terminal is interactive")
	}
}
