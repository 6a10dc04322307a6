package doctor

import (
	"fmt"
	"io"

	"github.com/fatih/color"

	"automode-ls/rpc/inert"
)

// level is the word that opens a finding's line.
type level struct {
	word  string
	color color.Attribute
}

var (
	good    = level{"ok", color.FgGreen}
	note    = level{"-", color.Faint}
	warning = level{"warn", color.FgYellow}
	failure = level{"FAIL", color.FgRed}
)

// report prints each finding as it is made, since the model may take a while.
type report struct {
	out      io.Writer
	failures int
}

func (r *report) section(title string) { fmt.Fprintln(r.out, color.New(color.Bold).Sprint(title)) }

func (r *report) add(level level, finding, fix string) {
	if level == failure {
		r.failures++
	}
	fmt.Fprintf(r.out, "  %s  %s\n", color.New(level.color).Sprintf("%-4s", level.word), inert.Line(finding))
	if fix != "" {
		fmt.Fprintf(r.out, "        fix: %s\n", inert.Line(fix))
	}
}

func (r *report) finish() (healthy bool) {
	if r.failures > 0 {
		fmt.Fprintf(r.out, "\nFailures: %d.\n", r.failures)
	} else {
		fmt.Fprintln(r.out, "\nNothing failed.")
	}
	return r.failures == 0
}
