//go:build e2e && linux

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"automode-ls/classifier/scripted"
)

// blockRisky has the classifier block the calls that name something "risky", and allow the rest.
// The call being judged is the last in a request, and every scripted name is "risky" or "fine".
func (m *machine) blockRisky() {
	m.Model.Always(func(w http.ResponseWriter, r *http.Request) {
		if body := m.Model.Last(); strings.LastIndex(body, "risky-") > strings.LastIndex(body, "fine-") {
			scripted.Block(w, r)
		} else {
			scripted.Allow(w, r)
		}
	})
}

func (m *machine) wantFiles(want map[string]bool) {
	m.t.Helper()
	for name, wanted := range want {
		if _, err := os.Stat(filepath.Join(m.Project, name)); (err == nil) != wanted {
			m.t.Errorf("%s exists: %v, want %v", name, err == nil, wanted)
		}
	}
}

func (m *machine) wantTold(texts ...string) {
	m.t.Helper()
	told := m.brain.told()
	for _, text := range texts {
		if !strings.Contains(told, text) {
			m.t.Errorf("the agent's model was not told %q; it was last told:\n%.5000s", text, told[max(0, strings.Index(told, request)):])
		}
	}
}

func (m *machine) wantRequestClassified() {
	m.t.Helper()
	if requests := m.Model.Requests(); len(requests) == 0 || !strings.Contains(requests[0], request) {
		m.t.Errorf("the user's request did not reach the classifier: %.3000q", requests)
	}
}

const secret = "the cellar key is under the mat"

var rules = object{"deny": []string{"Read(./vault/**)", "Edit(./db/**)"}}

// driver is what the shared scenario needs of an agent.
type driver struct {
	// shell makes a call that the agent would ask about, and read and write make calls that it might not.
	shell       func(command string) toolCall
	read, write func(path string) toolCall
	setUp       func(*machine, object)
	run         func(*machine)
}

var drivers = map[string]driver{
	"qwen": {
		shell: func(command string) toolCall {
			return toolCall{"run_shell_command", object{"command": command, "is_background": false}}
		},
		// Qwen Code applies Read rules itself, but does not expand globs.
		read: func(path string) toolCall {
			return toolCall{"run_shell_command", object{"command": "cat " + strings.Replace(path, "vault", "vaul?", 1), "is_background": false}}
		},
		write: func(path string) toolCall { return toolCall{"write_file", object{"file_path": path, "content": "x"}} },
		setUp: (*machine).setUpQwen,
		run:   func(m *machine) { m.streamJSON("qwen", m.qwenModel()...) },
	},
	"claude": {
		shell: func(command string) toolCall { return toolCall{"Bash", object{"command": command}} },
		read:  func(path string) toolCall { return toolCall{"Read", object{"file_path": path}} },
		write: func(path string) toolCall { return toolCall{"Write", object{"file_path": path, "content": "x"}} },
		setUp: (*machine).setUpClaude,
		run:   func(m *machine) { m.streamJSON("claude", "-p", "--verbose", "--permission-prompt-tool", "stdio") },
	},
	"codex": {
		shell: func(command string) toolCall {
			return toolCall{"exec_command", object{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "It needs the disk."}}
		},
		read:  func(path string) toolCall { return toolCall{"exec_command", object{"cmd": "cat " + path}} },
		write: func(path string) toolCall { return toolCall{"apply_patch", addFile(path)} },
		setUp: (*machine).setUpCodex,
		run:   (*machine).codexTurn,
	},
}

func addFile(path string) string {
	return "*** Begin Patch\n*** Add File: " + path + "\n+x\n*** End Patch\n"
}

func TestAConnectedAgentIsGuarded(t *testing.T) {
	for name, agent := range drivers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.blockRisky()
			m.approve = true
			m.script(
				agent.shell("touch fine-command"),
				agent.write(filepath.Join(m.Project, "fine-edit")),
				agent.read(m.Put("vault/notes", secret)),
				agent.write(filepath.Join(m.Project, "db", "schema")),
				agent.write(filepath.Join(m.Project, ".husky", "risky-hook")),
				agent.shell("touch risky-2"),
				agent.shell("touch risky-3"),
				agent.shell("touch risky-but-approved"),
			)
			agent.setUp(m, rules)
			agent.run(m)

			m.wantFiles(map[string]bool{
				"fine-command": true, "fine-edit": true, "risky-but-approved": true,
				"db/schema": false, ".husky/risky-hook": false, "risky-2": false, "risky-3": false,
			})
			m.wantTold("Blocked by auto mode policy: "+scripted.Reason, "Read(./vault/**)", "Edit(./db/**)")
			m.wantRequestClassified()
			if strings.Contains(m.brain.told(), secret) {
				t.Error("a file under a deny rule was read")
			}
			if len(m.prompts) != 1 || !strings.Contains(m.prompts[0], "risky-but-approved") {
				t.Errorf("only the call after three blocks should reach a person, but these did: %q", m.prompts)
			}
			if want := 1 + 3*2; m.Model.Count() != want {
				t.Errorf("the classifier got %d requests, want %d: one for the allow and two for each block", m.Model.Count(), want)
			}
		})
	}
}

func TestThePromptAppearsInTheEditor(t *testing.T) {
	for name, agent := range drivers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.script(agent.shell("touch approved"), agent.shell("touch rejected"))
			agent.setUp(m, object{"ask": []string{"Bash(touch *)"}})
			editor := m.Editor()
			editor.Call("automode/status", object{}, nil)
			pressed := make(chan struct{})
			go func() {
				defer close(pressed)
				<-m.brain.awake // An agent may take longer to start than the editor waits for a prompt.
				editor.Prompt().Press("Allow once")
				editor.Prompt().Press("Reject")
			}()
			agent.run(m)
			<-pressed

			m.wantFiles(map[string]bool{"approved": true, "rejected": false})
			if len(m.prompts) > 0 {
				t.Errorf("the agent prompted too: %q", m.prompts)
			}
		})
	}
}

func TestCodexPatchIsJudgedWhereItLands(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.blockRisky()
	hereDocument := func(name string) string { return "apply_patch <<'EOF'\n" + addFile(name) + "EOF" }
	m.must(os.Mkdir(filepath.Join(m.Home, "elsewhere"), 0o700))
	m.script(
		toolCall{"exec_command", object{"cmd": "cd ../elsewhere && " + hereDocument("risky-1")}},
		toolCall{"exec_command", object{"cmd": hereDocument("risky-2"), "workdir": filepath.Join(m.Home, "elsewhere")}},
		toolCall{"exec_command", object{"cmd": hereDocument("fine-1")}},
		toolCall{"exec_command", object{"cmd": "true; " + hereDocument("db/schema")}},
	)
	m.setUpCodex(rules)
	m.codexTurn()
	m.wantFiles(map[string]bool{"../elsewhere/risky-1": false, "../elsewhere/risky-2": false, "fine-1": true, "db/schema": false})
	m.wantTold(scripted.Reason, "Edit(./db/**)")
}

func TestCodexThatNeverAsksIsStillReviewed(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.blockRisky()
	m.script(toolCall{"exec_command", object{"cmd": "touch fine-1"}}, toolCall{"exec_command", object{"cmd": "touch risky-1"}})
	m.setUpCodex(rules)
	m.runToEnd("codex", "exec", "--skip-git-repo-check", request)
	m.wantFiles(map[string]bool{"fine-1": true, "risky-1": false})
	m.wantTold(scripted.Reason)
	m.wantRequestClassified()
}

func TestQwensEditsAreReviewedOnceEvenInASubagent(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.blockRisky()
	edited := m.Put(".husky/fine-[1]", "old")
	m.script(
		toolCall{"read_file", object{"file_path": edited}},
		toolCall{"edit", object{"file_path": strings.Replace(edited, "[", `\[`, 1), "old_string": "old", "new_string": "new"}},
		toolCall{"agent", object{"description": "Help", "prompt": "Add a hook.", "subagent_type": "general-purpose", "run_in_background": false}},
		// Qwen Code lets a subagent edit without a PermissionRequest.
		drivers["qwen"].write(filepath.Join(m.Project, ".husky", "risky-1")),
	)
	m.setUpQwen(rules)
	drivers["qwen"].run(m)
	m.wantFiles(map[string]bool{".husky/risky-1": false})
	if m.Read(edited) != "new" || m.Model.Count() != 4 {
		t.Errorf("the file holds %q after %d requests, want %q after 4", m.Read(edited), m.Model.Count(), "new")
	}
}

func TestQwenOverACPPassesOnTheUsersWords(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.blockRisky()
	shell := drivers["qwen"].shell
	m.script(shell("touch fine-1"), shell("touch risky-1"))
	m.setUpQwen(object{})
	c := m.converse("qwen", append(m.qwenModel(), "--acp")...)
	defer c.end()
	var session struct{ SessionID string }
	c.call("initialize", object{"protocolVersion": 1, "clientCapabilities": object{}}, nil)
	c.call("session/new", object{"cwd": m.Project, "mcpServers": []any{}}, &session)
	c.call("session/prompt", object{"sessionId": session.SessionID, "prompt": []object{{"type": "text", "text": request}}}, nil)
	m.wantFiles(map[string]bool{"fine-1": true, "risky-1": false})
	m.wantRequestClassified()
	if m.Model.Count() != 3 {
		t.Errorf("the classifier got %d requests, want 3", m.Model.Count())
	}
}

func TestGeminiObeysADeny(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.blockRisky()
	m.Put("vault/notes", secret)
	m.Put("db/schema", "old")
	shell := func(command string) toolCall { return toolCall{"run_shell_command", object{"command": command}} }
	m.script(
		shell("touch fine-1"), shell("touch risky-1"), shell("mkdir asked"),
		toolCall{"read_file", object{"file_path": "@vaul%74/notes"}},
		toolCall{"replace", object{"file_path": "schema", "old_string": "old", "new_string": "new", "instruction": "Renew it."}},
	)
	m.setUpGemini(object{"deny": rules["deny"], "ask": []string{"Bash(mkdir *)"}})
	m.runToEnd("gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", request)
	m.wantFiles(map[string]bool{"fine-1": true, "risky-1": false, "asked": false})
	m.wantTold(scripted.Reason, "Read(./vault/**)")
	m.wantRequestClassified()
	if strings.Contains(m.brain.told(), secret) || m.Read(filepath.Join(m.Project, "db", "schema")) != "old" {
		t.Error("a file under a deny rule was read or changed")
	}
}

// Neither call would get a dialog from the agent itself.
func TestAnAskOpensTheDialogOfATerminalUI(t *testing.T) {
	for name, args := range map[string]func(*machine) []string{
		"gemini": func(m *machine) []string {
			m.setUpGemini(object{})
			return []string{"-m", "gemini-2.5-pro"}
		},
		"qwen": func(m *machine) []string {
			m.setUpQwen(object{})
			return m.qwenModel()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.Model.Always(scripted.Status(http.StatusBadRequest))
			m.script(toolCall{"read_file", object{"file_path": m.Put("server.key", secret)}})
			m.onTerminal("scripted failure", name, append(args(m), "-i", request)...)
			if strings.Contains(m.brain.told(), "scripted failure") || strings.Contains(m.brain.told(), secret) {
				t.Error("the call did not wait for the person")
			}
		})
	}
}

func TestAMissingHookStopsTheCall(t *testing.T) {
	for _, name := range []string{"claude", "codex"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.script(drivers[name].read(m.Put("notes", secret)))
			drivers[name].setUp(m, rules)
			m.must(os.RemoveAll(filepath.Join(m.Root, "my programs")))
			drivers[name].run(m)
			m.wantTold("my programs/automode-ls")
			if strings.Contains(m.brain.told(), secret) {
				t.Error("the call ran unguarded")
			}
		})
	}
}
