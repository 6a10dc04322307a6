// Package parent looks at the agent's process, because no hook event says whether a person sits in front of it.
package parent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Process is the agent's process. Its zero value is one of which nothing is known.
type Process struct {
	args       []string
	onTerminal bool
	parent     int
}

// Find returns the process that started this one, looking past the shells in between.
func Find() Process {
	process := inspect(os.Getppid())
	for len(process.args) > 0 && slices.Contains([]string{"sh", "bash", "dash", "zsh"}, filepath.Base(process.args[0])) {
		process = inspect(process.parent)
	}
	return process
}

// HasOption reports whether the process was given one of these long options.
func (p Process) HasOption(options ...string) bool {
	return slices.ContainsFunc(p.args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(options, name)
	})
}

// Interactive reports whether Qwen Code or Gemini CLI shows its terminal UI.
func (p Process) Interactive() bool {
	oneShot := slices.ContainsFunc(p.args, func(arg string) bool {
		return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.Contains(arg, "p")
	})
	return p.onTerminal && !oneShot && !p.HasOption("--prompt", "--input-format", "--acp", "--experimental-acp")
}
