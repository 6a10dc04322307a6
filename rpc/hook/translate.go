package hook

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/approval"
	"automode-ls/rpc/hook/patch"
	"automode-ls/settings/rule"
)

// maxRequests bounds the files or URLs of one call that are judged one by one.
const maxRequests = 64

// translation puts one tool call of an agent in our terms. Its first error sticks.
type translation struct {
	*handler
	args map[string]jsontext.Value

	// requests must all pass for the call to run.
	requests []Request
	err      error
	// guessed marks a call that we judge but do not understand well enough to approve.
	guessed bool
	// interactive marks a tool whose dialog is its purpose, which an approval would skip.
	interactive bool
	// mayEscalate marks a call whose next event may ask to leave the sandbox.
	mayEscalate bool
	// subject, if set, tells the call apart in place of its tool and arguments.
	subject any
	// newText is the part of an edit that a person may change in the agent's dialog, which sets amended.
	newText any
	amended bool
}

func translate(h *handler) *translation {
	t := &translation{handler: h}
	switch {
	case t.Tool == "":
		t.fail(errors.New("the event has no tool_name"))
	case t.Input.Kind() != '{' || json.Unmarshal(t.Input, &t.args) != nil:
		t.fail(errors.New("tool_input is not an object of valid Unicode"))
	default:
		t.agent.translate(t)
	}
	switch {
	case len(t.requests) == 0:
		t.fail(fmt.Errorf("the %s call names nothing to act on", t.Tool))
	case len(t.requests) > maxRequests:
		t.fail(fmt.Errorf("the %s call is over the limit of %d paths or URLs", t.Tool, maxRequests))
	}
	return t
}

func (t *translation) fail(err error) { t.err = cmp.Or(t.err, err) }

// get decodes an argument. One that is absent or null gives the zero value.
func get[T any](t *translation, name string) (value T) {
	if raw, ok := t.args[name]; ok && json.Unmarshal(raw, &value) != nil {
		t.fail(fmt.Errorf("the argument %s has the wrong type", name))
	}
	return value
}

// add appends a call to one of our tools.
func (t *translation) add(tool string, input any) *Request {
	t.interactive = t.interactive || tool == "ask_user_question" || tool == "exit_plan_mode"
	t.requests = append(t.requests, Request{Call: approval.Call{Tool: tool, Input: encode(input)}})
	return &t.requests[len(t.requests)-1]
}

// as appends a call that has only the listed arguments, each "name" or "ours=theirs".
// Any other is dropped, since the agent would ignore one that means something to us.
func (t *translation) as(tool string, names ...string) *Request {
	input := object{}
	for _, name := range names {
		ours, theirs, renamed := strings.Cut(name, "=")
		if !renamed {
			theirs = ours
		}
		if value, ok := t.args[theirs]; ok && value.Kind() != 'n' {
			input[ours] = value
		}
	}
	return t.add(tool, input)
}

// shell appends a command for bash, or on Windows for the shell that the agent uses there.
func (t *translation) shell(onWindows string, names ...string) *Request {
	request := t.as("run_shell_command", names...)
	if runtime.GOOS == "windows" {
		request.Call.Shell = onWindows
	}
	return request
}

// bookkeeping appends a call that touches only the agent's own notes or reads its own state.
func (t *translation) bookkeeping() { t.add("todo_write", object{"todos": []any{}}) }

// described appends a call to a built-in tool that the classifier can judge only by all its arguments.
func (t *translation) described(tool string) { t.add(tool, t.Input).Call.ClassifierInput = t.Input }

// edits appends a call that changes several files.
func (t *translation) edits(changes ...patch.Change) *Request {
	return t.add("multi_edit", object{"changes": changes})
}

func (t *translation) parsePatch(text string) []patch.Change {
	changes, err := patch.Parse(text)
	t.fail(err)
	return changes
}

// other appends an MCP call, or one that the adapter does not know.
func (t *translation) other() {
	name := t.Tool
	if !strings.HasPrefix(name, "mcp__") {
		t.guessed = true
		if inCatalog(name) {
			name = t.agent.Name + ":" + name // It is not our tool of that name.
		}
	}
	t.add(name, t.Input)
}

func inCatalog(name string) bool {
	return slices.ContainsFunc(rule.Tools(), func(tool rule.Tool) bool { return tool.Name == name })
}
