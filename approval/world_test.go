package approval_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"automode-ls/approval"
	"automode-ls/classifier/scripted"
	"automode-ls/settings"
)

type object = map[string]any

// world is a scratch home with a trusted project, a scripted model and an engine.
// In any text that it is given, /home/user stands for that home.
type world struct {
	t                    testing.TB
	home, project, state string
	model                *scripted.Model
	engine               *approval.Engine
	folders              []*settings.Snapshot
}

func newWorld(t testing.TB, permissions object) *world {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := &world{t: t, home: root + "/home/user", project: root + "/home/user/project", state: root + "/state", model: scripted.New(t)}
	must(t, os.MkdirAll(w.project, 0o700))
	w.restart(false)
	w.permit(permissions)
	return w
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// restart replaces the engine, as a new process would.
func (w *world) restart(shortLived bool) {
	w.engine = approval.New(approval.Options{StateDir: w.state, ShortLived: shortLived})
	w.t.Cleanup(w.engine.Close)
}

func (w *world) localize(text string) string { return strings.ReplaceAll(text, "/home/user", w.home) }

func (w *world) path(name string) string {
	if name = w.localize(name); !filepath.IsAbs(name) {
		name = filepath.Join(w.project, name)
	}
	must(w.t, os.MkdirAll(filepath.Dir(name), 0o700))
	return name
}

func (w *world) put(name, text string) {
	must(w.t, os.WriteFile(w.path(name), []byte(w.localize(text)), 0o600))
}

func (w *world) link(name, target string) { must(w.t, os.Symlink(w.localize(target), w.path(name))) }

// layOutProject adds the usual files, tracked and ignored, and commits them with what is already there.
func (w *world) layOutProject() {
	w.put(".gitignore", "node_modules/\n/build\n.env\n.env.local\n*.log\nprivate/\n")
	for name := range strings.FieldsSeq(`package.json Makefile README.md CLAUDE.md .env .env.example .claude/settings.json
		.github/workflows/ci.yml src/main.ts src/util/text.ts docs/guide.md migrations/001.sql test/main.test.ts build/main.js debug.log
		private/notes.md node_modules/left/package.json node_modules/left/index.js node_modules/left/test/server.pem`) {
		w.put(name, "{}\n")
	}
	for _, args := range []string{"init -q", "add -A", "-c user.name=a -c user.email=a@example.com commit -qm start"} {
		w.git(strings.Fields(args)...)
	}
}

func (w *world) git(args ...string) {
	command := exec.Command("git", args...)
	command.Dir, command.Env = w.project, []string{"HOME=" + w.home, "GIT_CONFIG_NOSYSTEM=1"}
	must(w.t, command.Run())
}

func (w *world) encode(value any) string {
	encoded, err := json.Marshal(value)
	must(w.t, err)
	return string(encoded)
}

func (w *world) permit(permissions object) {
	if permissions == nil {
		permissions = object{}
	}
	w.configure(object{"permissions": permissions})
}

func (w *world) configure(user object) {
	w.put("/home/user/.qwen/settings.json", w.encode(user))
	w.folders = []*settings.Snapshot{w.load(w.project)}
}

func (w *world) load(root string) *settings.Snapshot {
	env, trusted := w.model.Env(), true
	env["HOME"], env["QWEN_CODE_SYSTEM_SETTINGS_PATH"] = w.home, w.state+"-system/settings.json"
	return settings.Load(settings.Options{Root: root, EditorTrust: &trusted, Getenv: func(name string) string { return env[name] }})
}

func (w *world) call(tool string, input any, changes ...func(*approval.Call)) approval.Result {
	w.t.Helper()
	call := approval.Call{Session: "s", Tool: tool, Input: []byte(w.localize(w.encode(input)))}
	for _, change := range changes {
		change(&call)
	}
	result, err := w.engine.Decide(w.t.Context(), w.folders, call)
	must(w.t, err)
	return result
}

func (w *world) shell(command string, changes ...func(*approval.Call)) approval.Result {
	w.t.Helper()
	return w.call("run_shell_command", object{"command": command}, changes...)
}

func (w *world) write(name string) approval.Result {
	w.t.Helper()
	return w.call("write_file", object{"file_path": name, "content": "x"})
}

func (w *world) expect(result approval.Result, decision approval.Decision, via approval.Via) approval.Result {
	w.t.Helper()
	if result.Decision != decision || result.Via != via {
		w.t.Errorf("%s: got %s via %s (%s), want %s via %s\n%s", result.Entry.Text, result.Decision, result.Via, result.Reason, decision, via, strings.Join(result.Describe(), "\n"))
	}
	return result
}

func headless(call *approval.Call) { call.Headless = true }

func inSession(id string) func(*approval.Call) {
	return func(call *approval.Call) { call.Session = id }
}
