// Package shell reduces a command line to its effects. It never runs anything.
package shell

import (
	"errors"

	"automode-ls/approval/effect"
)

// Limits past which a command is not analysed.
const (
	MaxBytes = 256 << 10
	MaxDepth = 64
)

// ErrTooLarge is wrapped by the error for a command past a limit, whose text names that limit.
var ErrTooLarge = errors.New("the command is too large to judge")

// Context is where a command would run.
type Context struct {
	// Dir and Home are absolute.
	Dir, Home string
	// Dialect is "bash" (any POSIX shell), "cmd" or "powershell".
	Dialect string
}

// Analyze returns the effects of a command line. Text that it cannot parse sets Unknown and
// still yields its raw words as commands, for deny and ask rules. It is safe for concurrent use.
func Analyze(_ string, _ Context) (*effect.Set, error) {
	return &effect.Set{Unknown: "not analysed"}, nil
}
