//go:build unix

package doctor_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"automode-ls/classifier/scripted"
	"automode-ls/rpc/testbed"
)

type object = testbed.Object

func connect(t *testing.T, w *testbed.World, agents ...string) {
	t.Helper()
	for _, agent := range agents {
		if output, err := w.Command("connect", agent).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
}

// examine runs doctor, and checks its status, that it says these things, and that each failure has a fix.
func examine(t *testing.T, w *testbed.World, failures int, parts ...string) {
	t.Helper()
	output, err := w.Command("doctor").Output()
	report := string(output)
	lines := strings.Split(report, "\n")
	found := 0
	for i, line := range lines {
		if strings.HasPrefix(line, "  FAIL") {
			if found++; !strings.Contains(lines[i+1], "fix: ") {
				t.Errorf("no fix for %q", line)
			}
		}
	}
	for _, part := range parts {
		if !strings.Contains(report, part) {
			t.Errorf("%q is missing", part)
		}
	}
	if found != failures || (err == nil) != (failures == 0) || strings.Contains(report, "scripted-key") || strings.Contains(report, "\x1b") || t.Failed() {
		t.Errorf("want %d failures, but got %v and:\n%s", failures, err, report)
	}
}

func TestAHealthySetUp(t *testing.T) {
	t.Parallel()
	w := testbed.New(t)
	w.Permit(object{})
	connect(t, w, "qwen", "claude", "gemini", "copilot")
	dead := w.Editor()
	w.Editor().Call("automode/status", object{}, nil)
	_ = dead.Process.Kill()
	dead.Exited()
	examine(t, w, 0, w.UserFile, "scripted (from OPENAI_MODEL) answered in", "Claude Code is connected", "Codex is not connected", "for ["+w.Project+"], is listening")
}

func TestSettingsAndModelFailures(t *testing.T) {
	t.Parallel()
	w := testbed.New(t)
	w.Permit(object{"deny": []string{"Bash(rm \x1b[2J"}})
	w.Put(w.WorkspaceFile, object{"permissions": object{"allow": []string{"Bash(make test)"}}})
	w.Put(w.SystemFile, "{\n  broken")
	w.Put(w.State, "not a folder")
	w.Model.Always(scripted.Status(http.StatusUnauthorized))
	examine(t, w, 4, w.SystemFile+":2:", w.WorkspaceFile+":4:", "is not trusted", "OPENAI_API_KEY", "XDG_STATE_HOME", "no editor is listening")
}

func TestNoModel(t *testing.T) {
	t.Parallel()
	w := testbed.New(t)
	for name := range w.Model.Env() {
		delete(w.Env, name)
	}
	examine(t, w, 1, "there is no model", "OPENAI_")
}

func TestAgentAndEditorFailures(t *testing.T) {
	t.Parallel()
	w := testbed.New(t)
	connect(t, w, "qwen", "claude", "codex", "gemini")
	replace := func(file, old, with string) {
		file = filepath.Join(w.Home, file)
		w.Put(file, strings.ReplaceAll(w.Read(file), old, with))
	}
	replace(".qwen/settings.json", `"default"`, `"auto"`)
	replace(".gemini/settings.json", testbed.Binary(t), "/gone/automode-ls")
	w.Put(".claude/settings.json", object{"disableAllHooks": true})
	frozen := w.Editor()
	frozen.Call("automode/status", object{}, nil)
	_ = frozen.Process.Signal(syscall.SIGSTOP)
	defer frozen.Process.Signal(syscall.SIGCONT) //nolint:errcheck // Closing it reports a failure.
	examine(t, w, 5, "default mode", "remove disableAllHooks", "until you trust them", "/gone/automode-ls", "does not answer")
}
