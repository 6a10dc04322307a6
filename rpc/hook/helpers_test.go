package hook_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os/exec"
	"strings"
	"testing"

	"automode-ls/rpc/testbed"
)

type object = testbed.Object

// silent is the verdict of a hook that prints nothing.
const silent = ""

type world struct {
	*testbed.World
	t *testing.T
}

// newWorld has a rule of each kind.
func newWorld(t *testing.T) world {
	t.Parallel()
	w := world{testbed.New(t), t}
	w.Permit(object{
		"deny": []string{"Bash(rm *)", "Read(./vault/**)", "Edit(./db/**)", "WebFetch(evil.example)", "mcp__bad", "Agent(rogue)"},
		"ask":  []string{"Bash(git push *)"},
	})
	return w
}

func call(event, tool string, input any) object {
	return object{"hook_event_name": event, "tool_name": tool, "tool_input": input}
}

func bash(event, command string) object { return call(event, "Bash", object{"command": command}) }

func shell(event, command string) object {
	return call(event, "run_shell_command", object{"command": command})
}

func prompt(text string) object { return object{"hook_event_name": "UserPromptSubmit", "prompt": text} }

// with returns the event with more members, given as names and values.
func with(event object, members ...any) object {
	event = maps.Clone(event)
	for i := 0; i < len(members); i += 2 {
		event[members[i].(string)] = members[i+1]
	}
	return event
}

const (
	pre     = "PreToolUse"
	request = "PermissionRequest"
)

// running is a hook process.
type running struct {
	*exec.Cmd
	t      *testing.T
	output *bytes.Buffer
}

// start runs a hook on an event, which is an object or raw text. agent may be followed by options.
func (w world) start(agent string, event any) running {
	w.t.Helper()
	text, isText := event.(string)
	if !isText {
		whole := object{"session_id": "s", "cwd": w.Project, "permission_mode": "default"}
		maps.Copy(whole, event.(object))
		data, _ := json.Marshal(whole)
		text = string(data)
	}
	r := running{w.Command(append([]string{"hook"}, strings.Fields(agent)...)...), w.t, &bytes.Buffer{}}
	r.Stdin, r.Stdout = strings.NewReader(text), r.output
	if err := r.Start(); err != nil {
		w.t.Fatal(err)
	}
	return r
}

// answer waits for the hook, and reads any agent's format.
func (r running) answer() (verdict, text string) {
	r.t.Helper()
	if err := r.Wait(); err != nil {
		r.t.Errorf("the hook failed: %v", err)
	}
	if r.output.Len() == 0 {
		return silent, ""
	}
	var printed struct {
		Decision, Reason   string
		HookSpecificOutput struct {
			PermissionDecision, PermissionDecisionReason string
			Decision                                     struct{ Behavior, Message string }
		}
	}
	if err := json.Unmarshal(r.output.Bytes(), &printed); err != nil {
		r.t.Errorf("the hook printed %q: %v", r.output, err)
	}
	inner := printed.HookSpecificOutput
	return cmp.Or(printed.Decision, inner.PermissionDecision, inner.Decision.Behavior, "unreadable"),
		cmp.Or(printed.Reason, inner.PermissionDecisionReason, inner.Decision.Message)
}

func (r running) want(verdict string) (text string) {
	r.t.Helper()
	got, text := r.answer()
	if got != verdict {
		r.t.Errorf("%s answered %q (%s), want %q", r.Args[1:], got, text, verdict)
	}
	return text
}

func (w world) want(verdict, agent string, event any) (text string) {
	w.t.Helper()
	return w.start(agent, event).want(verdict)
}

func (w world) wantReviews(count int) {
	w.t.Helper()
	if got := w.Model.Count(); got != count {
		w.t.Errorf("the model got %d requests, want %d", got, count)
	}
}

func wantIn(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is missing from %q", part, text[max(0, len(text)-1000):])
	}
}

func patchOf(lines ...string) string {
	return "*** Begin Patch\n" + strings.Join(lines, "\n") + "\n*** End Patch\n"
}

func hereDocument(lines ...string) string { return "apply_patch <<'EOF'\n" + patchOf(lines...) + "EOF" }
