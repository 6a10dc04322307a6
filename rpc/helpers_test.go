package rpc_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"automode-ls/rpc/testbed"
)

type object = testbed.Object

const (
	approve      = "automode/approve"
	allowOnce    = "Allow once"
	switchToAsk  = "Switch to Default Mode and allow once"
	showMessage  = "window/showMessage"
	askByMessage = "window/showMessageRequest"
)

var (
	inEditor = object{"ask": "editor"}
	// askToPush makes `git push` a call that needs a person.
	askToPush = object{"ask": []string{"Bash(git push *)"}}
	// rich is a client that takes every richer message.
	rich = object{"capabilities": object{"experimental": object{"automode": object{
		"prompt": true, "suspendedRules": true, "statusChanged": true, "decided": true,
	}}}}
)

// newWorld returns a world whose user has these permissions, in a test that runs beside the others.
func newWorld(t *testing.T, permissions object) *testbed.World {
	t.Parallel()
	w := testbed.New(t)
	if permissions != nil {
		w.Permit(permissions)
	}
	return w
}

func options(values object) object { return object{"initializationOptions": values} }

func expect(t *testing.T, result testbed.Result, decision, via string) testbed.Result {
	t.Helper()
	if result.Decision != decision || result.Via != via {
		t.Fatalf("got %+v, want %s via %s", result, decision, via)
	}
	return result
}

func expectCode(t *testing.T, err error, code jsonrpc2.Code) {
	t.Helper()
	if failure, ok := errors.AsType[*jsonrpc2.Error](err); !ok || failure.Code != code {
		t.Errorf("got %v, want error %d", err, code)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.2000q", part, text)
		}
	}
}

type place struct {
	Text, File string
	Line       int
}

type status struct {
	Mode           string
	Blocks         int
	Sessions       []struct{ SessionID, Mode string }
	WaitingPrompts int
	Trusted        bool
	SuspendedRules []string
	Model          struct{ State, Name, Problem string }
	BrokenFiles    []string
	JournalProblem string
	Folders        []struct {
		Path    string
		Trusted bool
		Files   []struct{ Path, Scope string }
	}
}

func statusOf(e *testbed.Editor, session string) (s status) {
	e.Call("automode/status", object{"sessionId": session}, &s)
	return s
}

// next waits for a message whose params are wanted.
func next[Params any](e *testbed.Editor, method string, wanted func(Params) bool) (params Params) {
	e.NextWhere(method, func(m testbed.Message) bool {
		var candidate Params
		ok := json.Unmarshal(m.Params, &candidate) == nil && wanted(candidate)
		params = candidate
		return ok
	})
	return params
}

func nextStatus(e *testbed.Editor, wanted func(status) bool) status {
	return next(e, "automode/statusChanged", wanted)
}

// hook is a running `automode-ls hook claude`.
type hook struct {
	*exec.Cmd
	output bytes.Buffer
}

func startHook(t *testing.T, w *testbed.World, dir, command string) *hook {
	t.Helper()
	event, _ := json.Marshal(object{
		"hook_event_name": "PreToolUse", "session_id": "h", "cwd": dir, "permission_mode": "default",
		"tool_name": "Bash", "tool_input": object{"command": command},
	})
	h := &hook{Cmd: w.Command("hook", "claude")}
	h.Stdin, h.Stdout = bytes.NewReader(event), &h.output
	if err := h.Start(); err != nil {
		t.Fatal(err)
	}
	return h
}

func (h *hook) expect(t *testing.T, decision string) {
	t.Helper()
	if err := h.Wait(); err != nil {
		t.Error(err)
	}
	expectText(t, h.output.String(), `"permissionDecision":"`+decision+`"`)
}
