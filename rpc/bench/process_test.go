package bench

import (
	"bytes"
	"encoding/json"
	"testing"

	"automode-ls/rpc/testbed"
)

// run runs a whole process, whose output must hold want.
func run(b *testing.B, w *testbed.World, input []byte, want string, args ...string) {
	command := w.Command(args...)
	command.Stdin = bytes.NewReader(input)
	if output, err := command.Output(); err != nil || !bytes.Contains(output, []byte(want)) {
		b.Fatalf("got %.300s, %v; want %s", output, err, want)
	}
}

// BenchmarkEmptyProcess is the floor under the figures for check and the hook.
func BenchmarkEmptyProcess(b *testing.B) {
	w := worldWith(b, 10)
	measure(b, func() { run(b, w, nil, "automode-ls", "--version") })
}

func BenchmarkCheck(b *testing.B) {
	eachLoad(b, func(b *testing.B, w *testbed.World, l load) {
		if l.earlierCalls > 10 {
			b.Skip("check keeps no session")
		}
		call, _ := json.Marshal(object{"tool": "run_shell_command", "input": object{"command": l.command()}})
		measure(b, func() { run(b, w, call, "read-only-shell", "check", "--json") })
	})
}

func BenchmarkHook(b *testing.B) {
	eachLoad(b, func(b *testing.B, w *testbed.World, l load) {
		// A server writes the session's journal much faster than that many hooks would.
		c, call := connect(b, w), approval(l.command())
		for range l.earlierCalls {
			c.exchange(call, "read-only-shell")
		}
		c.stop()
		measureHook(b, w, l)
	})
}

func BenchmarkHookThroughAnEditor(b *testing.B) {
	w := worldWith(b, 10)
	connect(b, w)
	measureHook(b, w, load{commandBytes: 20})
}

func measureHook(b *testing.B, w *testbed.World, l load) {
	event, _ := json.Marshal(object{
		"hook_event_name": "PreToolUse", "session_id": "s", "cwd": w.Project, "permission_mode": "default",
		"tool_name": "Bash", "tool_input": object{"command": l.command()},
	})
	measure(b, func() { run(b, w, event, `"allow"`, "hook", "claude") })
}
