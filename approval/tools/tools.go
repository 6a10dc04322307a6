// Package tools knows each tool's arguments. It turns a call into its effects, and into the
// masked part of it that the classifier may see.
package tools

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/approval/effect"
	"automode-ls/approval/paths"
	"automode-ls/approval/shell"
	"automode-ls/classifier"
	"automode-ls/classifier/mask"
	"automode-ls/settings"
	"automode-ls/settings/rule"
)

// Class is which fast path a tool may take.
type Class uint8

// The classes.
const (
	Other Class = iota
	Shell
	Edit
	// Safe tools only read, or keep the agent's own notes.
	Safe
)

// Call is a tool call as the agent made it.
type Call struct {
	Tool  string
	Input jsontext.Value
	// Dir is where relative paths start. It defaults to the workspace root.
	Dir string
	// Dialect is the shell's; it defaults to bash.
	Dialect string
	// ClassifierInput is what the caller offers the model of a tool that we do not know.
	ClassifierInput jsontext.Value
	// Settings gives the root, the home folder, and whether MCP arguments are forwarded.
	Settings *settings.Snapshot
}

// Action is a call, understood.
type Action struct {
	// Tool is the canonical name.
	Tool  string
	Class Class
	// Dir is the absolute folder that the call works in.
	Dir string
	// Command is a shell call's text.
	Command string
	Effects *effect.Set
	// Entry is what the model may see.
	Entry classifier.Entry
	// Partial is set when Entry does not show all that the call would write.
	Partial bool
	// TooLarge names the limit that kept the call from being analysed.
	TooLarge error

	call    Call
	input   arguments
	changes []change
}

// Parse checks a call's arguments and works out what it does. An error means a missing, ill-typed or duplicate field.
func Parse(call Call) (*Action, error) {
	if call.Tool == "" {
		return nil, errors.New("tool is required")
	}
	input, err := decodeArguments(call.Input)
	if err != nil {
		return nil, err
	}
	if call.Tool == "tool_call" {
		call.Tool, call.Input = input.required("name"), input.fields["arguments"]
		if input.err != nil || call.Tool == "tool_call" {
			return nil, errors.New("input.name must name another tool")
		}
		return Parse(call)
	}
	a := &Action{Tool: rule.Canonical(call.Tool), Effects: &effect.Set{}, call: call, input: input}
	a.Dir = a.absolute(cmp.Or(call.Settings.Root, call.Settings.Home), call.Dir)
	a.Entry.Tool = a.whole(a.Tool)
	a.understand()
	// An alias is a name for rules. A tool that goes by one is held to them, but we cannot vouch for it.
	if a.Tool != call.Tool {
		a.Class = Other
	}
	return a, a.input.err
}

// Project returns all that the classifier sees of a call that it judges.
func Project(call Call) (classifier.Entry, error) {
	action, err := Parse(call)
	if err != nil {
		return classifier.Entry{}, err
	}
	action.Elaborate()
	return action.Entry, action.TooLarge
}

func (a *Action) understand() {
	switch a.Tool {
	case "run_shell_command", "monitor":
		a.runShell()
	case "edit", "write_file", "notebook_edit", "multi_edit":
		a.edit()
	case "read_file", "zoom_image":
		a.Class = Safe
		a.use(a.input.required("file_path"), effect.Read, nil)
	case "grep_search":
		a.Class = Safe
		a.grep()
	case "glob":
		a.Class = Safe
		a.glob()
	case "list_directory":
		a.Class = Safe
		a.use(a.input.optional("path"), effect.List, nil)
	case "lsp":
		a.Class = Safe
		if file := a.input.optional("filePath"); file != "" {
			a.use(file, effect.Read, nil)
		}
	case "tool_search", "todo_write", "structured_output", "ask_user_question", "enter_plan_mode", "exit_plan_mode", "cron_list", "task_stop":
		a.Class = Safe
	case "display_image", "artifact":
		a.use(a.input.required("file_path"), effect.Read, nil)
	case "web_fetch":
		a.fetch()
	case "web_search":
		a.show(a.input.prose("query", true))
	case "skill":
		a.show(a.input.required("skill"))
		a.showField("args", a.input.prose("args", false))
	case "agent":
		a.show(a.input.prose("prompt", true))
		a.showField("type", a.input.optional("subagent_type"))
	default:
		a.showOffered()
	}
}

// Argument returns a top-level string or number argument as text.
func (a *Action) Argument(name string) (string, bool) { return a.input.scalar(name) }

func (a *Action) absolute(dir, name string) string {
	switch {
	case name == "":
		return dir
	case name == "~" || strings.HasPrefix(name, "~/") || strings.HasPrefix(name, `~\`):
		return paths.Native.Join(a.call.Settings.Home, "."+name[1:])
	}
	return paths.Native.Join(dir, name)
}

// relative shortens a path inside the workspace. It keeps `..`, which may cross a link.
func (a *Action) relative(name string) string {
	root := a.call.Settings.Root
	if rest, ok := paths.Native.Below(paths.Native.Clean(root), name); ok && root != "" && !strings.HasPrefix(rest, "/") && !strings.HasPrefix(rest, "~") {
		return cmp.Or(rest, ".")
	}
	return name
}

func (a *Action) show(text string) { a.Entry.Text = a.whole(text) }

// tooLargePreview is how many characters are kept of a text that is too large to judge.
const tooLargePreview = 1000

// whole masks a text that the model must see all of. One longer than the longest command makes the call too large.
func (a *Action) whole(text string) string {
	if len(text) <= shell.MaxBytes {
		return mask.Secrets(text)
	}
	if a.TooLarge == nil {
		a.TooLarge = fmt.Errorf("an argument is too large to judge: it is over the limit of %d KiB", shell.MaxBytes>>10)
	}
	shown, _ := preview(text, tooLargePreview)
	return shown + " [… cut]"
}

func (a *Action) showField(name, value string) {
	if value != "" {
		a.Entry.Fields = append(a.Entry.Fields, classifier.Field{Name: name, Value: a.whole(value)})
	}
}

// maxOffered bounds the arguments shown of a tool that we do not know.
const maxOffered = 16000

func (a *Action) showOffered() {
	offered := a.call.ClassifierInput
	if len(offered) == 0 && strings.HasPrefix(a.Tool, "mcp__") && a.call.Settings.AutoMode.ForwardMCPArguments {
		offered = a.call.Input
	}
	if offered = offered.Clone(); len(offered) == 0 {
		return
	}
	// Formatting undoes escapes, behind which a secret would pass unmasked.
	if err := offered.Format(jsontext.AllowInvalidUTF8(true), jsontext.Multiline(false)); err != nil {
		a.input.fail(fmt.Errorf("classifierInput: %w", err))
	}
	shown, whole := preview(string(offered), maxOffered)
	if !whole && len(offered) > maxOffered {
		shown += fmt.Sprintf(" [… cut; %d bytes in all]", len(offered))
	}
	a.Entry.Fields = append(a.Entry.Fields, classifier.Field{Name: "arguments", Value: shown})
}

// maskMargin is how far past a cut the mask looks, which is longer than any secret that starts before it.
const maskMargin = 16 << 10

// preview returns the first characters of a text, masked before the cut, and whether that is all of it, unchanged.
func preview(text string, characters int) (shown string, whole bool) {
	shown = mask.Secrets(text[:min(len(text), 4*characters+maskMargin)])
	count := 0
	for offset := range shown {
		if count++; count > characters {
			return strings.Clone(shown[:offset]), false
		}
	}
	return shown, shown == text
}
