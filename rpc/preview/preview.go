// Package preview puts a tool call in words for the person who has to judge it.
// Everything that it returns is inert.
package preview

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/approval"
	"automode-ls/rpc/inert"
	"automode-ls/settings/rule"
)

// Call is a call as the agent sent it, not the projection that the classifier sees.
type Call struct {
	tool string
	// dir is the working directory, or empty when it goes without saying.
	dir  string
	args []argument
}

type argument struct {
	name string
	// text is a string's contents, and any other value's JSON.
	text     string
	isString bool
}

// Of reads a call. Its directory goes without saying if it is root.
func Of(call approval.Call, root string) Call {
	c := Call{tool: call.Tool}
	if call.Dir != root {
		c.dir = call.Dir
	}
	for _, arg := range ranked(arguments(call.Input), func(a argument) string { return a.name }) {
		c.args = append(c.args, arg.spread()...)
	}
	return c
}

// spread turns a list of objects, such as a patch's changes, into one argument for each of their members.
func (a argument) spread() (members []argument) {
	var items []jsontext.Value
	const longestName = 40 // It is repeated for each member.
	if a.isString || !strings.HasPrefix(a.text, "[") || len(a.name) > longestName ||
		json.Unmarshal([]byte(a.text), &items) != nil || len(items) == 0 ||
		slices.ContainsFunc(items, func(item jsontext.Value) bool { return item.Kind() != '{' }) {
		return []argument{a}
	}
	for i, item := range items {
		for _, member := range arguments(item) {
			member.name = a.name + "." + strconv.Itoa(i+1) + "." + member.name
			members = append(members, member)
		}
	}
	return members
}

func arguments(input jsontext.Value) []argument {
	whole := func() []argument { return []argument{{name: "input", text: string(input)}} }
	decoder := jsontext.NewDecoder(bytes.NewBuffer(input))
	if start, err := decoder.ReadToken(); err != nil || start.Kind() != '{' {
		return whole()
	}
	var args []argument
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadToken()
		if err != nil {
			return whole()
		}
		arg := argument{name: name.String()}
		value, err := decoder.ReadValue()
		if err != nil {
			return whole()
		}
		if arg.isString = value.Kind() == '"' && json.Unmarshal(value, &arg.text) == nil; !arg.isString {
			arg.text = string(value)
		}
		args = append(args, arg)
	}
	return args
}

// ranked puts what a call acts on ahead of its other arguments, so that a cut does not take it.
func ranked(args []argument, nameOf func(argument) string) []argument {
	var first []argument
	rest := make([]argument, 0, len(args))
	for _, arg := range args {
		switch nameOf(arg) {
		case "command", "directory", "file_path", "notebook_path", "path", "url":
			first = append(first, arg)
		default:
			rest = append(rest, arg)
		}
	}
	return slices.Concat(first, rest)
}

func (c Call) isShell() bool {
	tool := rule.Canonical(c.tool)
	return (tool == "run_shell_command" || tool == "monitor") && slices.ContainsFunc(c.args, func(a argument) bool { return a.name == "command" })
}

// Summary returns the call as one line of at most width UTF-16 units, and whether that leaves something out.
// A shell call is its command and directory: its `description` is only the agent's claim.
func (c Call) Summary(width int) (line string, cut bool) {
	var text strings.Builder
	dir := c.dir
	if c.isShell() {
		for _, arg := range c.args {
			switch {
			case arg.name == "command":
				text.WriteString(arg.text)
			case arg.name == "directory" && arg.isString && arg.text != "":
				dir = within(dir, arg.text)
			}
		}
	} else {
		text.WriteString(c.tool)
		for _, arg := range ranked(c.args, func(a argument) string { return a.name[strings.LastIndexByte(a.name, '.')+1:] }) {
			if arg.isString {
				arg.text = `"` + strings.ReplaceAll(arg.text, `"`, `\"`) + `"`
			}
			text.WriteString(" " + arg.name + "=" + arg.text)
		}
	}
	var place string
	var placeCut bool
	if dir != "" {
		// The directory comes first, where the command's own text cannot pose as it.
		place, placeCut = Fit(dir, width/4)
		place = "(in " + place + ") "
	}
	line, cut = Fit(text.String(), width-Width(place))
	return place + line, cut || placeCut
}

// within places dir, which may be relative, without cleaning it: `link/..` is not lexical.
func within(base, dir string) string {
	if base == "" || filepath.IsAbs(dir) {
		return dir
	}
	return base + string(filepath.Separator) + dir
}

// Whole returns the whole call as plain text. Values are indented, so that none can pose as another argument.
func (c Call) Whole() string {
	var out strings.Builder
	out.WriteString("Tool: " + inert.Line(c.tool) + "\n")
	if c.dir != "" {
		out.WriteString("Directory: " + inert.Line(c.dir) + "\n")
	}
	for _, arg := range c.args {
		text := arg.text
		// Indenting by depth would square the size of deeply nested JSON.
		if value := jsontext.Value(text); !arg.isString && value.Indent(jsontext.WithIndent("")) == nil {
			text = string(value)
		}
		text = strings.TrimSuffix(text, "\n")
		size := ""
		if lines := strings.Count(text, "\n") + 1; lines > 1 {
			size = ", " + strconv.Itoa(lines) + " lines"
		}
		text = strings.ReplaceAll(inert.Block(countBlanks(text, blockPadding)), "\n", "\n    ")
		fmt.Fprintf(&out, "\n%s%s:\n    %s\n", inert.Line(arg.name), size, text)
	}
	return out.String()
}
