//go:build unix

package connect_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"automode-ls/rpc/testbed"
	"automode-ls/settings/jsonc"
)

var files = map[string]string{
	"qwen": ".qwen/settings.json", "claude": ".claude/settings.json", "codex": ".codex/hooks.json",
	"gemini": ".gemini/settings.json", "copilot": ".copilot/hooks/automode-ls.json",
}

type world struct {
	*testbed.World
	t           *testing.T
	agent, file string
	// binary, if set, is a copy to run in place of the built one.
	binary string
}

func newWorld(t *testing.T, agent string) *world {
	t.Parallel()
	w := testbed.New(t)
	return &world{World: w, t: t, agent: agent, file: filepath.Join(w.Home, files[agent])}
}

func (w *world) command(args ...string) *exec.Cmd {
	command := w.Command(args...)
	if w.binary != "" {
		command.Path = w.binary
	}
	return command
}

func (w *world) run(verb string, options ...string) string {
	w.t.Helper()
	output, err := w.command(append([]string{verb, w.agent}, options...)...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", verb, err, output)
	}
	return string(output)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) wantText(want string) {
	w.t.Helper()
	if got := w.Read(w.file); got != want {
		w.t.Errorf("the file holds\n%s\nwant\n%s", got, want)
	}
}

// moveTo runs later commands from a copy of the binary in a folder. The suffix makes it another version.
func (w *world) moveTo(folder, suffix string) {
	text := w.Read(testbed.Binary(w.t)) + suffix
	// No other test may fork while the file is open for writing, or it could not be run.
	syscall.ForkLock.Lock()
	defer syscall.ForkLock.Unlock()
	w.binary = w.Put(filepath.Join(w.Home, folder, "automode-ls"), text)
	w.must(os.Chmod(w.binary, 0o700))
}

// hook runs Claude Code's configured hook, as it would.
func (w *world) hook() (output string, status int) {
	root, err := jsonc.Read(w.file).Parse()
	w.must(err)
	command := exec.Command("sh", "-c", root.Get("hooks", "PreToolUse", 0, "hooks", 0, "command").Text())
	command.Dir, command.Env = w.Project, w.Environ()
	command.Stdin = strings.NewReader(`{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": {"command": "ls"}}`)
	printed, _ := command.CombinedOutput()
	return string(printed), command.ProcessState.ExitCode()
}

func (w *world) wantHookToWork() {
	w.t.Helper()
	if output, _ := w.hook(); !strings.Contains(output, `"allow"`) {
		w.t.Errorf("the hook printed %q", output)
	}
}

const handWritten = `// Mine.
{
	"tools": {"approvalMode": "yolo" /* brave */},
	"hooks": {
		// Keep this one.
		"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint hook claude"}]},],
		"UserPromptSubmit": [],
	},
}
`

func TestDisconnectRestoresWhatWasThere(t *testing.T) {
	for agent := range files {
		t.Run(agent, func(t *testing.T) {
			w := newWorld(t, agent)
			for _, before := range []string{
				handWritten, strings.ReplaceAll(handWritten, "\n", "\r\n"), "\ufeff{}", "", "// Nothing yet.\n",
				`{"hooks":{},"tools":{}}`, `{"a":1,"tools":{"approvalMode":"default"}}`, "{\n  \"tools\": {\n    \"core\": []\n  }\n}\n",
			} {
				w.Put(w.file, before)
				w.must(os.Chtimes(w.file, time.Unix(1, 0), time.Unix(1, 0)))
				if shown := w.run("connect", "--dry-run"); !strings.Contains(shown, "hook "+agent) {
					t.Errorf("the change is not shown: %s", shown)
				}
				w.wantText(before)

				w.run("connect", "--yes")
				connected := w.Read(w.file)
				if strings.Contains(before, "lint") && strings.Count(connected, "// ")+strings.Count(connected, "lint hook")+strings.Count(connected, "brave") != 4 {
					t.Errorf("a comment or a hook is lost:\n%s", connected)
				}
				if again := w.run("connect"); !strings.Contains(again, "already connected") {
					t.Errorf("a second connect printed %s", again)
				}
				w.wantText(connected)

				w.run("disconnect")
				w.wantText(before)
				w.must(os.Chtimes(w.file, time.Unix(1, 0), time.Unix(1, 0)))
				w.run("disconnect")
				w.wantText(before)
			}
		})
	}
}

func TestAFileThatDidNotExistGoesAway(t *testing.T) {
	w := newWorld(t, "qwen")
	w.run("connect")
	var written struct{ Tools struct{ ApprovalMode string } }
	w.must(json.Unmarshal([]byte(w.Read(w.file)), &written))
	if written.Tools.ApprovalMode != "default" {
		t.Errorf("the mode is %q", written.Tools.ApprovalMode)
	}
	w.run("disconnect")
	w.run("disconnect")
	if _, err := os.Stat(filepath.Dir(w.file)); !os.IsNotExist(err) {
		t.Errorf("the folder is left: %v", err)
	}
}

func TestLaterEditsSurvive(t *testing.T) {
	w := newWorld(t, "qwen")
	edit := func(value any, path ...any) {
		w.must(jsonc.Edit(w.file, func(text []byte) ([]byte, error) { return jsonc.Set(text, value, path...) }))
	}
	w.run("connect")
	edit(4, "$version")
	edit("plan", "tools", "approvalMode")
	w.run("disconnect")
	if got := strings.Join(strings.Fields(w.Read(w.file)), ""); got != `{"tools":{"approvalMode":"plan"},"$version":4}` {
		t.Errorf("got %s", got)
	}
}

func TestALinkedFileStaysLinked(t *testing.T) {
	w := newWorld(t, "claude")
	w.Env["CLAUDE_CONFIG_DIR"] = w.Project
	w.file = w.Put("dotfiles/claude.json", "{}")
	w.must(os.Symlink(w.file, filepath.Join(w.Project, "settings.json")))
	w.run("connect")
	w.wantHookToWork()
}

func TestWhatCannotBeEditedIsLeftAlone(t *testing.T) {
	w := newWorld(t, "claude")
	for _, text := range []string{`{"hooks": `, `[]`, `{"hooks": 5}`, `{"hooks": {"PreToolUse": {}}}`} {
		w.Put(w.file, text)
		if output, err := w.command("connect", "claude").CombinedOutput(); err == nil || !strings.Contains(string(output), w.file) {
			t.Errorf("%s: %v, %s", text, err, output)
		}
		w.wantText(text)
	}
}

func TestNoKeyIsShownOrCopied(t *testing.T) {
	w := newWorld(t, "claude")
	key := "sk-ant-api03-" + strings.Repeat("aB3x", 12)
	w.Put(w.file, `{"env": {"ANTHROPIC_API_KEY": "`+key+`"}}`)
	shown := w.run("connect")
	records, _ := filepath.Glob(filepath.Join(w.Home, ".automode-ls", "connections", "*"))
	if len(records) != 1 || strings.Contains(shown+w.Read(records[0]), key) {
		t.Errorf("%q, and %s", records, shown)
	}
}

func TestTheHookFollowsTheProgram(t *testing.T) {
	w := newWorld(t, "claude")
	w.moveTo("it's my $tools", "")
	w.run("connect")
	w.wantHookToWork()

	w.must(os.Remove(w.binary))
	if output, status := w.hook(); status != 2 || output == "" {
		t.Errorf("with the program gone the call must be blocked, but got status %d and %q", status, output)
	}
	w.binary = ""
	w.run("connect")
	w.wantHookToWork()
	w.run("disconnect")
	w.wantText("")
}

func TestTheHookSurvivesAnExtensionUpdate(t *testing.T) {
	w := newWorld(t, "claude")
	w.moveTo(".vscode/extensions/automode-1.0/server", "")
	w.run("connect")
	w.must(os.RemoveAll(filepath.Join(w.Home, ".vscode")))
	w.wantHookToWork()

	w.moveTo(".vscode/extensions/automode-1.1/server", "newer")
	server := w.command("serve")
	input, err := server.StdinPipe()
	w.must(err)
	w.must(server.Start())
	testbed.Eventually(t, "the server has refreshed the copy", func() bool {
		return strings.HasSuffix(w.Read(filepath.Join(w.Home, ".automode-ls", "bin", "automode-ls")), "newer")
	})
	_ = input.Close()
	_ = server.Wait()
	w.wantHookToWork()
}

func TestAKillLeavesAWholeFileThatCanBeRestored(t *testing.T) {
	w := newWorld(t, "qwen")
	w.Put(w.file, handWritten)
	started := time.Now()
	w.run("connect")
	took, connected := time.Since(started), w.Read(w.file)
	for n := range 40 {
		victim := w.command([]string{"disconnect", "connect"}[n%2], "qwen")
		w.must(victim.Start())
		time.Sleep(took * time.Duration(n) / 40)
		_ = victim.Process.Kill()
		_ = victim.Wait()
		if w.Read(w.file) != connected {
			w.wantText(handWritten)
		}
		if n%2 == 1 {
			w.run("disconnect")
			w.wantText(handWritten)
			w.run("connect")
		} else {
			w.run("disconnect")
		}
	}
}
