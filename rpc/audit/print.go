package audit

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/fatih/color"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/approval/journal"
	"automode-ls/rpc/inert"
	"automode-ls/rpc/preview"
)

// callWidth keeps a long command to a few lines. The JSON form has all that was stored.
const callWidth = 300

// printer writes records, under a heading each time the session changes.
type printer struct {
	json    bool
	session string
}

func (p *printer) print(out io.Writer, records []journal.Record) error {
	buffered := bufio.NewWriter(out)
	for _, record := range records {
		if p.json {
			if err := writeJSON(buffered, record); err != nil {
				return err
			}
			continue
		}
		if record.Session != p.session {
			if p.session != "" {
				fmt.Fprintln(buffered)
			}
			p.session = record.Session
			heading := fmt.Sprintf("%s session %s", cmp.Or(record.Agent, "editor"), record.Session)
			if record.Workspace != "" {
				heading += " in " + record.Workspace
			}
			fmt.Fprintln(buffered, color.New(color.Bold).Sprint(inert.Line(heading)))
		}
		printRecord(buffered, record)
	}
	return buffered.Flush()
}

func printRecord(out io.Writer, record journal.Record) {
	when := record.Time.Local().Format(time.DateTime)
	call := record.Entry.Text
	if record.Entry.Tool != "run_shell_command" {
		call = record.Entry.Tool + " " + call
	}
	call, _ = preview.Fit(call, callWidth)
	decision, via := record.Decision, record.Via
	if record.Kind == journal.Answer {
		via = "answer"
	}
	fmt.Fprintf(out, "%s  %s  %-15s  %s\n", when, colorOf(decision).Sprintf("%-5s", inert.Line(decision)), inert.Line(via), call)

	why := record.Reason
	if record.Rule != "" {
		why = fmt.Sprintf("%s at %s:%d", record.Rule, record.RuleSource.File, record.RuleSource.Line)
	}
	if why != "" && decision != "allow" {
		fmt.Fprintf(out, "%*s%s\n", len(time.DateTime)+2, "", color.New(color.Faint).Sprint(inert.Line(why)))
	}
}

func colorOf(decision string) *color.Color {
	switch decision {
	case "allow":
		return color.New(color.FgGreen)
	case "deny":
		return color.New(color.FgRed)
	default:
		return color.New(color.FgYellow)
	}
}

// writeJSON writes one line. Beyond what JSON requires, it escapes every character that could act or hide in a terminal.
func writeJSON(out io.Writer, value any) error {
	encoded, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	line := make([]byte, 0, len(encoded)+1)
	for _, r := range string(encoded) {
		if r < unicode.MaxASCII || inert.Line(string(r)) == string(r) {
			line = utf8.AppendRune(line, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			line = fmt.Appendf(line, `\u%04x`, unit)
		}
	}
	_, err = out.Write(append(line, '\n'))
	return err
}
