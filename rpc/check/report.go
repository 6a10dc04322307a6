package check

import (
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/approval"
	"automode-ls/rpc/inert"
	"automode-ls/settings"
)

// report is one line of `check --json`.
type report struct {
	Decision       approval.Decision `json:"decision,omitzero"`
	Via            approval.Via      `json:"via,omitzero"`
	Tool           string            `json:"tool,omitzero"`
	Call           string            `json:"call,omitzero"`
	Reason         string            `json:"reason,omitzero"`
	Message        string            `json:"message,omitzero"`
	Effects        []string          `json:"effects,omitzero"`
	Rule           string            `json:"rule,omitzero"`
	RuleSource     settings.Source   `json:"ruleSource,omitzero"`
	SuggestedRules []string          `json:"suggestedRules,omitzero"`
	Error          string            `json:"error,omitzero"`
}

func reportOf(result *approval.Result) report {
	r := report{
		Decision: result.Decision, Via: result.Via, Tool: result.Entry.Tool, Call: result.Entry.Text,
		Reason: result.Reason, Message: result.Message, Effects: result.Describe(), SuggestedRules: result.Suggested,
	}
	if result.Rule != nil {
		r.Rule, r.RuleSource = result.Rule.Text, result.Rule.Source
	}
	return r
}

func (c *Checker) print(r report) error {
	c.count++
	if c.JSON {
		line, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
		if err == nil {
			_, err = c.Out.Write(append(line, '\n'))
		}
		return err
	}
	text := r.text()
	if c.count > 1 {
		text = "\n" + text
	}
	_, err := io.WriteString(c.Out, text)
	return err
}

// maxShown is how many characters of one value a terminal is given.
const maxShown = 500

func shown(text string) string {
	if cut := fmt.Sprintf("%.*s", maxShown, text); cut != text {
		return inert.Line(cut) + fmt.Sprintf(" [… cut; %d bytes in all]", len(text))
	}
	return inert.Line(text)
}

func (r report) text() string {
	if r.Error != "" {
		return color.New(color.FgRed, color.Bold).Sprint("error") + "  " + shown(r.Error) + "\n"
	}
	call := r.Call
	if r.Tool != "run_shell_command" {
		call = strings.TrimSpace(r.Tool + " " + r.Call)
	}
	hue := map[approval.Decision]color.Attribute{approval.Allow: color.FgGreen, approval.Deny: color.FgRed, approval.Ask: color.FgYellow}[r.Decision]
	var text strings.Builder
	text.WriteString(color.New(hue, color.Bold).Sprintf("%-5s", r.Decision) + "  " + shown(call) + "\n")
	row := func(label string, values ...string) {
		for _, value := range values {
			text.WriteString(color.New(color.Faint).Sprintf("  %-8s", label) + " " + shown(value) + "\n")
			label = ""
		}
	}
	row("step", string(r.Via))
	row("reason", r.Reason)
	if r.Rule != "" {
		row("rule", fmt.Sprintf("%s  (%s:%d)", r.Rule, r.RuleSource.File, r.RuleSource.Line))
	}
	row("effects", r.Effects...)
	row("to allow", r.SuggestedRules...)
	return text.String()
}

// Warn prints each error and warning in the settings files, since a rule that is not in force changes the answers.
func Warn(out io.Writer, snapshot *settings.Snapshot) {
	const maxWarnings = 5
	count := 0
	for _, file := range snapshot.Files {
		for _, problem := range settings.Problems(snapshot, file) {
			if problem.Severity == settings.Info {
				continue
			}
			if count++; count <= maxWarnings {
				fmt.Fprintln(out, inert.Line(fmt.Sprintf("%s:%d:%d: %s: %s", file.Path, problem.Line, problem.Column, problem.Severity, problem.Message)))
			}
		}
	}
	if count > maxWarnings {
		fmt.Fprintf(out, "and %d more problems; `automode-ls doctor` lists them\n", count-maxWarnings)
	}
}
