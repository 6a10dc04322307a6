// Package shell reduces a command line to its effects. It never runs anything.
//
// The line is parsed as bash. Whatever zsh or another POSIX shell would read differently,
// and whatever the walk does not know, keeps the line from being read-only.
package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/program"
)

// Limits past which a command is not analysed.
const (
	MaxBytes = 256 << 10
	MaxDepth = 64
)

// Work is counted in bytes of text examined or produced, with a charge for each word and file.
const (
	itemWork = 16
	// unrollWork is the work past which a loop is no longer walked once for each value.
	unrollWork = 1 << 20
	// maxWork is several times what any line of MaxBytes needs unless it multiplies itself.
	maxWork = 16 << 20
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
func Analyze(line string, context Context) (*effect.Set, error) {
	if len(line) > MaxBytes {
		return nil, fmt.Errorf("%w: it is over %d KiB", ErrTooLarge, MaxBytes>>10)
	}
	w := &walker{set: &effect.Set{}, home: context.Home, scope: scope{parent: -1}, state: state{dirs: []string{context.Dir}}}
	if context.Dialect == "" || context.Dialect == "bash" {
		w.script(line)
	} else {
		w.foreign(line)
	}
	if w.err != nil {
		return nil, w.err
	}
	return w.set, nil
}

// walker holds the work on one command line.
type walker struct {
	set  *effect.Set
	home string
	disk program.Disk
	// state is the shell's state at the point being walked.
	state state
	scope
	depth, work int
	// err is set once a limit is passed, after which nothing more is walked.
	err error
}

// scope is what surrounds the point being walked.
type scope struct {
	// source is the script that node positions refer to.
	source string
	// parent is the index of the wrapper that runs the script, or -1.
	parent int
	input  program.Stream
	// jumps gathers the states at the break and continue commands of the enclosing loops.
	jumps *state
	// posix is set when the shell may lack bash's extensions.
	posix bool
	// refusal says why no command here is read-only.
	refusal string
}

func (w *walker) site() program.Site {
	return program.Site{Dirs: w.state.dirs, Home: w.home, Disk: &w.disk}
}

// unknown records that part of the line has effects that no command accounts for.
func (w *walker) unknown(why string) {
	if w.set.Unknown == "" {
		w.set.Unknown = why
	}
}

// secret adds to the secrets that the line reads.
func (w *walker) secret(what string) {
	const maxText, more = 256, "and more"
	if len(what)+len(w.set.Secret) > maxText {
		what = more
	}
	switch {
	case w.set.Secret == "":
		w.set.Secret = what
	case !slices.Contains(strings.Split(w.set.Secret, ", "), what):
		w.set.Secret += ", " + what
	}
}

// spend counts work, and reports whether the walk may go on.
func (w *walker) spend(work int) bool {
	if w.work += work; w.work > maxWork && w.err == nil {
		w.err = fmt.Errorf("%w: it expands to over %d MiB", ErrTooLarge, maxWork>>20)
	}
	return w.err == nil
}

// enter goes one level deeper, and reports whether the walk may go on. If so, the caller must call leave.
func (w *walker) enter() bool {
	if w.depth == MaxDepth {
		w.tooDeep()
	}
	if w.err == nil {
		w.depth++
	}
	return w.err == nil
}

func (w *walker) leave() { w.depth-- }

func (w *walker) tooDeep() {
	w.err = fmt.Errorf("%w: it is nested over %d deep", ErrTooLarge, MaxDepth)
}

// text returns a node as it is written.
func (w *walker) text(node syntax.Node) string { return w.between(node.Pos(), node.End()) }

func (w *walker) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(w.source))
	return w.source[min(int(from.Offset()), end):end]
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser(syntax.Variant(syntax.LangBash)) }}

// isLongChain reports whether the parser's own limit of 10,000 levels may have been reached by a flat chain, whose every link it counts as one.
func isLongChain(text string) bool {
	return strings.Count(text, "&&")+strings.Count(text, "|")+strings.Count(text, "elif") > 9000
}

// script walks the text of a whole script.
func (w *walker) script(text string) {
	if !w.spend(len(text)) {
		return
	}
	w.source = text
	parser := parsers.Get().(*syntax.Parser)
	file, err := parser.Parse(strings.NewReader(text), "")
	parsers.Put(parser)
	if err != nil && strings.Contains(err.Error(), "nesting is deeper") && !isLongChain(text) {
		w.tooDeep()
		return
	}
	start := w.state
	if err == nil {
		w.list(file.Stmts)
		// The parser reads these otherwise than a shell does.
		if !strings.ContainsAny(text, "\x00\r") && !strings.Contains(text, "\\\\\\\n") {
			return
		}
		err = errors.New("it holds a carriage return, a zero byte, or a line continued after a backslash")
	}
	w.unknown("the command does not parse: " + err.Error())
	w.state = start
	w.unparsed(text)
}
