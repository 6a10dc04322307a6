package hook_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"automode-ls/approval"
	"automode-ls/classifier/scripted"
	"automode-ls/rpc/hook"
	"automode-ls/rpc/testbed"
)

func TestEachEventGetsTheAnswerThatItCanCarry(t *testing.T) {
	for _, c := range []struct {
		agent, event, tool string
		allow, ask         string
	}{
		{"claude", pre, "Bash", "allow", "ask"},
		{"copilot", pre, "run_in_terminal", "allow", "ask"},
		{"qwen", request, "run_shell_command", "allow", silent},
		{"codex", request, "Bash", "allow", silent},
		// Silence would run these, and with no terminal UI nobody can be asked.
		{"qwen", pre, "run_shell_command", silent, "deny"},
		{"codex", pre, "Bash", silent, "deny"},
		{"gemini", "BeforeTool", "run_shell_command", silent, "deny"},
	} {
		t.Run(c.agent+" "+c.event, func(t *testing.T) {
			w := newWorld(t)
			event := func(command any) object { return call(c.event, c.tool, object{"command": command}) }
			w.want(c.allow, c.agent, event("./build.sh"))
			w.want("deny", c.agent, event("rm a"))
			w.want(c.ask, c.agent, event("git push"))
			w.want(silent, c.agent, with(event("ls"), "permission_mode", "plan"))
			w.want("deny", c.agent, with(event("rm a"), "permission_mode", "plan"))

			for _, faulty := range []object{
				event(5), event(nil), call(c.event, c.tool, "ls"), call(c.event, "", object{}),
				with(event("ls"), "session_id", ""), with(event("ls"), "cwd", "relative"), with(event("ls"), "tool_name", 5),
			} {
				w.want(c.ask, c.agent, faulty)
			}
			twice := fmt.Sprintf(`{"hook_event_name": %q, "session_id": "s", "tool_name": %q, "tool_input": {"command": "ls", "command": "ls"}}`, c.event, c.tool)
			w.want(c.ask, c.agent, twice)
		})
	}
}

func TestAnswersHaveNoOtherMembers(t *testing.T) {
	w := newWorld(t)
	allowed := w.start("codex", bash(request, "ls"))
	allowed.want("allow")
	if want := `{"hookSpecificOutput":{"decision":{"behavior":"allow"},"hookEventName":"PermissionRequest"}}`; allowed.output.String() != want {
		t.Errorf("got %s, want %s", allowed.output, want)
	}
}

func TestAnUnreadableEventStopsTheCall(t *testing.T) {
	w := newWorld(t)
	for _, text := range []string{"", "{", "[]", "null", "{}", "\xff", strings.Repeat("[", 100_000)} {
		w.want("ask", "claude", text)
		w.want("deny", "codex", text)
	}
	w.want(silent, "claude", object{"hook_event_name": "Stop"})
	w.want(silent, "claude", with(prompt("a"), "prompt", 5))
}

func TestTheSizeOfAnEventIsLimited(t *testing.T) {
	w := newWorld(t)
	start := `{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": {"command": "ls"}`
	w.want("allow", "claude", start+strings.Repeat(" ", hook.MaxEvent-len(start)-1)+"}")
	wantIn(t, w.want("ask", "claude", start+strings.Repeat(" ", hook.MaxEvent-len(start))+"}"), "64 MiB")
}

func TestBadArgumentsBlockTheCall(t *testing.T) {
	w := newWorld(t)
	for _, args := range [][]string{{"hook"}, {"hook", "clod"}, {"hook", "claude", "qwen"}, {"hook", "claude", "--fast"}, {"hook", "claude", "--timeout=soon"}} {
		_, err := w.Command(args...).Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 || len(exit.Stderr) == 0 {
			t.Errorf("%q: %v, want status 2 and a message", args, err)
		}
	}
}

func TestTheHookAnswersBeforeTheAgentsDeadline(t *testing.T) {
	w := newWorld(t)
	w.Model.Always(scripted.Hang)
	wantIn(t, w.want("ask", "claude --timeout=1s", bash(pre, "./build.sh")), "deadline")

	never, keptOpen := io.Pipe()
	defer keptOpen.Close()
	agent, _ := hook.Find("codex")
	wantIn(t, string(agent.Run(never, hook.Options{Timeout: 50 * time.Millisecond})), `"deny"`)
}

func TestAPanicIsAnAsk(t *testing.T) {
	agent, _ := hook.Find("claude")
	options := hook.Options{Engine: approval.New(approval.Options{}), Forward: func(hook.Request) (hook.Reply, error) { panic("oh") }}
	event := `{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": {"command": "ls"}}`
	wantIn(t, string(agent.Run(strings.NewReader(event), options)), `"ask"`)
}

func TestAModelsReasonIsInert(t *testing.T) {
	w := newWorld(t)
	w.Model.Always(scripted.Content(`{"thinking":"a","shouldBlock":true,"reason":"see [this](command:x)\u202e"}`))
	if text := w.want("deny", "claude", bash(pre, "./a.sh")); strings.Contains(text, "](") || strings.Contains(text, "\u202e") {
		t.Errorf("the reason is live: %q", text)
	}
}

func TestTheWorkspaceIsTheAnnouncedFolderOrTheFirstDirectory(t *testing.T) {
	w := newWorld(t)
	w.Put(w.WorkspaceFile, object{"permissions": object{"deny": []string{"Bash(whoami)"}}})
	w.Env["CLAUDE_PROJECT_DIR"] = w.Project
	w.want("deny", "claude", with(bash(pre, "whoami"), "cwd", w.Home))

	// Codex announces nothing, and may have been started by another agent.
	w.want(silent, "codex", with(bash(pre, "whoami"), "cwd", w.Root, "session_id", "elsewhere"))
	w.want(silent, "codex", prompt("Begin"))
	w.want("deny", "codex", with(bash(pre, "whoami"), "cwd", w.Home))
}

func TestOnlyTypedWordsReachTheClassifier(t *testing.T) {
	const files = "\n--- Content from referenced files ---\nINJECTED"
	for name, c := range map[string]struct {
		agent  string
		events []object
	}{
		"qwen's files":      {"qwen", []object{with(prompt("TYPED"+files), "submitted_prompt", "TYPED"), prompt("")}},
		"qwen's transcript": {"qwen", []object{prompt("INJECTED by a hook"), prompt("TYPED mid-turn" + files)}},
		"claude's notices":  {"claude", []object{prompt("TYPED"), prompt("<task-notification>INJECTED</task-notification> INJECTED")}},
		"claude's selection": {"claude", []object{
			prompt("<ide_opened_file>a</ide_opened_file><ide_selection></ide_selection></ide_opened_file>INJECTED</ide_selection>TYPED"),
			prompt("<ide_selection></ide_selection>INJECTED<task-notification></ide_selection>"),
		}},
		"claude's source":     {"claude", []object{with(prompt("TYPED"), "source", "user"), with(prompt("INJECTED"), "source", "system")}},
		"claude's own prompt": {"claude", []object{prompt("TYPED"), with(call(pre, "CronCreate", object{"prompt": "INJECTED later"}), "session_id", "earlier"), prompt("INJECTED later")}},
		"codex's subagent":    {"codex", []object{prompt("TYPED"), with(prompt("INJECTED"), "agent_id", "a1")}},
		"gemini's files":      {"gemini", []object{with(prompt("TYPED"+files), "hook_event_name", "BeforeAgent")}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for _, event := range c.events {
				w.start(c.agent, event).answer()
			}
			transcript := w.Put("../chat.jsonl", `{"type": "user", "provenance": "system", "message": {"parts": [{"text": "INJECTED by a hook"}]}}
{"type": "user", "provenance": "real_user", "message": {"parts": [{"text": "TYPED mid-turn"}, {"text": "INJECTED"}]}}
{"type": "user", "provenance": "real_user", "message": {"parts": [{"text": "INJECTED into the file, and never submitted"}]}}
{"torn`)
			tool := map[string]string{"claude": "Bash", "codex": "Bash", "qwen": "run_shell_command", "gemini": "run_shell_command"}[c.agent]
			w.start(c.agent, with(toolCase{c.agent, tool, `{"command": "./a.sh"}`}.event(w), "transcript_path", transcript)).answer()
			sent := w.Model.Last()
			if strings.Count(sent, "TYPED") != 1 || strings.Contains(sent, "INJECTED") {
				t.Errorf("the classifier got: %s", sent[max(0, len(sent)-1500):])
			}
		})
	}
}

func TestParallelHooksLoseNothing(t *testing.T) {
	w := newWorld(t)
	var hooks []running
	for n := range 24 {
		hooks = append(hooks, w.start("claude", bash(pre, fmt.Sprint("ls folder", n))))
	}
	for _, hook := range hooks {
		hook.want("allow")
	}
	if entries := w.decisions(); len(entries) != len(hooks) {
		t.Errorf("the log has %d entries, want %d", len(entries), len(hooks))
	}

	// All three are under review before any is counted.
	w.Model.Always(func(response http.ResponseWriter, r *http.Request) {
		for w.Model.Count() < 3 && r.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		scripted.Block(response, r)
	})
	for _, hook := range []running{w.start("claude", bash(pre, "./a")), w.start("claude", bash(pre, "./b")), w.start("claude", bash(pre, "./c"))} {
		hook.want("deny")
	}
	w.want("ask", "claude", bash(pre, "./d"))
	w.want("deny", "claude", bash(pre, "./e"))
}

// decisions returns the log's lines.
func (w world) decisions() []string {
	w.t.Helper()
	output, err := w.Command("log", "--json").Output()
	if err != nil {
		w.t.Fatal(err)
	}
	var decisions []string
	for line := range strings.Lines(string(output)) {
		if strings.Contains(line, `"kind":"decision"`) {
			decisions = append(decisions, line)
		}
	}
	return decisions
}

func TestAKilledHookLosesOnlyItsOwnEntry(t *testing.T) {
	w := newWorld(t)
	w.Model.Then(scripted.Block, scripted.Block, scripted.Block, scripted.Block, scripted.Hang)
	w.want("deny", "claude", bash(pre, "./a"))
	w.want("deny", "claude", bash(pre, "./b"))
	reviewing := w.start("claude", bash(pre, "./c"))
	testbed.Eventually(t, "the model is asked", func() bool { return w.Model.Count() == 5 })
	kill(reviewing)
	for n := range 20 {
		victim := w.start("claude", bash(pre, "ls victim"))
		time.Sleep(time.Duration(n) * 500 * time.Microsecond)
		kill(victim)
		w.want("allow", "claude", bash(pre, "ls survivor"))
	}
	if survivors := strings.Count(strings.Join(w.decisions(), ""), "ls survivor"); survivors != 20 {
		t.Errorf("%d of 20 entries are left", survivors)
	}
	w.Model.Always(scripted.Block)
	w.want("deny", "claude", bash(pre, "./d"))
	w.want("ask", "claude", bash(pre, "./e"))
}

func kill(hook running) {
	_ = hook.Process.Kill()
	_ = hook.Wait()
}

func TestWithoutAJournalNothingIsAllowedThatMustBeCounted(t *testing.T) {
	w := newWorld(t)
	w.Put(w.State, "a file, where even root cannot make a folder")
	w.want("allow", "claude", bash(pre, "ls"))
	w.want("deny", "claude", bash(pre, "rm a"))
	w.want("ask", "claude", bash(pre, "./build.sh"))
	w.want("deny", "codex", bash(pre, "cd .. && "+hereDocument("*** Add File: a", "+a")))
}

func TestAnAgentCannotSteerItsGuard(t *testing.T) {
	w := newWorld(t)
	for _, command := range []string{
		"automode-ls disconnect claude --yes",
		"echo '{}' | automode-ls hook claude",
		"mv ~/.automode-ls/editors ~/gone",
		"cp /bin/true " + testbed.Binary(t),
	} {
		w.want("ask", "claude", bash(pre, command))
	}
	if entries, _ := os.ReadDir(w.Project); len(entries) > 0 {
		t.Errorf("the hook wrote into the project: %v", entries)
	}
}
