//go:build unix

package hook_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"automode-ls/classifier/scripted"
	"automode-ls/rpc/testbed"
)

// open starts an editor on these folders, and waits until it listens.
func (w world) open(folders ...string) *testbed.Editor {
	w.t.Helper()
	for _, folder := range folders {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			w.t.Fatal(err)
		}
	}
	editor := w.Editor(object{"workspaceFolders": testbed.Folders(folders...)})
	editor.Call("automode/status", object{}, nil)
	return editor
}

// wantPromptIn checks that this editor gets the ask of an agent in dir.
func (w world) wantPromptIn(editor *testbed.Editor, dir string) {
	w.t.Helper()
	hook := w.start("claude", with(bash(pre, "git push"), "cwd", dir, "session_id", dir))
	editor.Prompt().Press("Allow once")
	hook.want("allow")
}

func TestAnEditorsAnswerReachesEveryAgent(t *testing.T) {
	w := newWorld(t)
	editor := w.open(w.Project)
	for _, c := range []struct {
		agent, approval string
		event           object
	}{
		{"claude", "allow", bash(pre, "git push")},
		{"qwen", "allow", shell(request, "git push")},
		{"gemini", silent, shell("BeforeTool", "git push")},
	} {
		for title, verdict := range map[string]string{"Allow once": c.approval, "Reject": "deny"} {
			hook := w.start(c.agent, c.event)
			prompt := editor.Prompt()
			wantIn(t, prompt.Text, "git push")
			prompt.Press(title)
			hook.want(verdict)
		}
	}
}

func TestCodexsTwoEventsPromptOnce(t *testing.T) {
	w := newWorld(t)
	editor := w.open(w.Project)
	hook := w.start("codex", bash(pre, "git push"))
	editor.Prompt().Press("Allow once")
	hook.want(silent)
	w.want("allow", "codex", call(request, "Bash", object{"command": "git push", "description": "It needs the network."}))
}

func TestTheEditorsModeAndHistoryApply(t *testing.T) {
	w := newWorld(t)
	editor := w.open(w.Project)
	// An agent seldom has the editor's environment.
	for _, name := range []string{"XDG_STATE_HOME", "XDG_RUNTIME_DIR", "TMPDIR", "OPENAI_BASE_URL", "OPENAI_API_KEY"} {
		delete(w.Env, name)
	}
	w.want(silent, "claude", prompt("Build the marmalade"))
	w.want("allow", "claude", bash(pre, "./build.sh"))
	wantIn(t, w.Model.Last(), "Build the marmalade")
	editor.Call("automode/setMode", object{"mode": "plan"}, nil)
	w.want("deny", "claude", bash(pre, "./build.sh"))
	w.want("deny", "codex", bash(pre, "./build.sh"))
}

func TestTheDeepestFolderThenTheNewerEditorGetsTheCall(t *testing.T) {
	w := newWorld(t)
	sub, other, linked := filepath.Join(w.Project, "sub"), w.Project+"-2", filepath.Join(w.Root, "linked")
	deep := w.open(sub)
	w.open(w.Home, w.Root)
	older, newer := w.open(w.Project), w.open(w.Project)
	if err := os.Symlink(sub, linked); err != nil {
		t.Fatal(err)
	}
	w.wantPromptIn(deep, filepath.Dir(w.Put("sub/deeper/a", "")))
	w.wantPromptIn(deep, linked)
	w.wantPromptIn(newer, w.Project)
	w.want("ask", "claude", with(bash(pre, "git push"), "cwd", filepath.Dir(w.Put(other+"/a", ""))))

	newer.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": testbed.Folders(other), "removed": testbed.Folders(w.Project)}})
	newer.Call("automode/status", object{}, nil)
	w.wantPromptIn(newer, other)
	w.wantPromptIn(older, w.Project)
}

func TestAnEditorNeverHidesTheAgentsOwnFoldersRules(t *testing.T) {
	w := newWorld(t)
	second, nested := filepath.Join(w.Home, "second"), filepath.Join(w.Project, "nested")
	for _, folder := range []string{second, nested} {
		w.Put(filepath.Join(folder, ".qwen", "settings.json"), object{"permissions": object{"deny": []string{"Bash(whoami)"}}})
	}
	w.open(w.Project, second)
	for _, w.Env["CLAUDE_PROJECT_DIR"] = range []string{second, nested} {
		w.want("deny", "claude", with(bash(pre, "whoami"), "cwd", w.Root))
	}
}

func TestOnlyThisUserReachesTheSocket(t *testing.T) {
	w := newWorld(t)
	editor := w.open(w.Project)
	shared, sockets := filepath.Join(w.Home, ".automode-ls"), 0
	_ = filepath.Walk(shared, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		} else if info.Mode()&fs.ModeSocket != 0 {
			sockets++
		}
		return nil
	})
	if sockets != 1 {
		t.Errorf("found %d sockets", sockets)
	}

	editor.Call("automode/setMode", object{"mode": "yolo"}, nil)
	if err := os.Chmod(filepath.Join(shared, "editors"), 0o770); err != nil {
		t.Fatal(err)
	}
	w.Model.Always(scripted.Block)
	w.want("deny", "claude", bash(pre, "./a.sh"))
	editor.Close()
	if left, _ := os.ReadDir(filepath.Join(shared, "editors")); len(left) > 0 {
		t.Errorf("the editor left %v", left)
	}
}

func TestAHomeTooLongForASocket(t *testing.T) {
	w := newWorld(t)
	w.Env["HOME"] = filepath.Join(w.Root, strings.Repeat("long ", 30)+"home")
	w.Put(filepath.Join(w.Env["HOME"], ".qwen", "settings.json"), w.Read(w.UserFile))
	w.wantPromptIn(w.open(w.Project), w.Project)
}

func TestAnUnansweredPromptGoesBackToTheAgent(t *testing.T) {
	w := newWorld(t)
	editor := w.open(w.Project)
	w.Model.Always(scripted.Block)
	for range 3 {
		w.want("deny", "qwen", shell(request, "./a.sh"))
	}
	hook := w.start("qwen --timeout=3s", shell(request, "./b.sh"))
	editor.Prompt()
	hook.want(silent)
	editor.Next("$/cancelRequest", nil)
	w.want(silent, "qwen", shell(pre, "./b.sh"))
	w.wantReviews(6)
	w.want("deny", "qwen", shell(request, "./c.sh"))
}

func TestAnAgentThatGivesUpWithdrawsItsPrompt(t *testing.T) {
	w := newWorld(t)
	editor := w.open(w.Project)
	hook := w.start("claude", bash(pre, "git push"))
	editor.Prompt()
	kill(hook)
	editor.Next("$/cancelRequest", nil)
}

func TestADeadEditorLeavesTheCallToTheAgent(t *testing.T) {
	w := newWorld(t)
	editor := w.open(w.Project)
	w.Model.Then(scripted.Hang)
	reviewed, asked := w.start("claude", bash(pre, "./a.sh")), w.start("codex", bash(pre, "git push"))
	editor.Prompt()
	testbed.Eventually(t, "the model is asked", func() bool { return w.Model.Count() == 1 })
	_ = editor.Process.Kill()
	reviewed.want("ask")
	asked.want("deny")
	w.wantReviews(1)

	editor.Exited()
	w.want("allow", "claude", bash(pre, "ls"))
	w.wantPromptIn(w.open(w.Project), w.Project)
	testbed.Eventually(t, "the stale socket is swept", func() bool {
		left, _ := os.ReadDir(filepath.Join(w.Home, ".automode-ls", "editors"))
		return len(left) == 2
	})
}

func TestAFrozenEditorHoldsNothingUp(t *testing.T) {
	w := newWorld(t)
	editor := w.open(w.Project)
	waiting := w.start("claude", bash(pre, "git push"))
	editor.Prompt()
	_ = editor.Process.Signal(syscall.SIGSTOP)
	w.want("ask", "claude", bash(pre, "./a.sh"))
	waiting.want("ask")

	_ = editor.Process.Signal(syscall.SIGCONT)
	editor.Next("$/cancelRequest", nil)
	editor.Close()
	w.wantReviews(0)
}
