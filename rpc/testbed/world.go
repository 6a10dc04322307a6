// Package testbed runs the real binary for tests: in a scratch home with an empty environment,
// against a scripted model, and driven by a small LSP client that waits on events.
package testbed

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"automode-ls/classifier/scripted"
)

// Patience is how long a test waits for something that should happen. Only a failing test waits it out.
const Patience = 30 * time.Second

// Object is a JSON object.
type Object = map[string]any

// World is a scratch machine, removed when its test ends.
type World struct {
	// Root holds everything: Home, with Project in it, State and Runtime.
	Root, Home, Project, State, Runtime string
	// The settings files, none of which exists at first.
	UserFile, WorkspaceFile, SystemFile string
	// Env is the whole environment of the processes started from now on.
	Env   map[string]string
	Model *scripted.Model

	t testing.TB
}

// New returns an empty world.
func New(t testing.TB) *World {
	t.Helper()
	// Not t.TempDir, whose long names overflow a socket's path.
	scratch, err := os.MkdirTemp("", "am")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })
	root, err := filepath.EvalSymlinks(scratch)
	must(t, err)

	w := &World{t: t, Root: root, Model: scripted.New(t)}
	w.Home, w.State, w.Runtime = filepath.Join(root, "home", "user"), filepath.Join(root, "state"), filepath.Join(root, "run")
	w.Project = filepath.Join(w.Home, "project")
	w.UserFile = filepath.Join(w.Home, ".qwen", "settings.json")
	w.WorkspaceFile = filepath.Join(w.Project, ".qwen", "settings.json")
	w.SystemFile = filepath.Join(root, "etc", "settings.json")
	temp := filepath.Join(root, "tmp")
	for _, dir := range []string{w.Project, w.Runtime, temp} {
		must(t, os.MkdirAll(dir, 0o700))
	}
	w.Env = w.Model.Env()
	w.Env["PATH"] = os.Getenv("PATH")
	w.Env["HOME"], w.Env["TMPDIR"] = w.Home, temp
	w.Env["XDG_STATE_HOME"], w.Env["XDG_RUNTIME_DIR"] = w.State, w.Runtime
	w.Env["QWEN_CODE_SYSTEM_SETTINGS_PATH"] = w.SystemFile
	w.Env["GORACE"] = "halt_on_error=1 atexit_sleep_ms=0"
	return w
}

// Put writes a string as it is, or any other value as JSON, to a path that is absolute or
// relative to the project. It returns the absolute path.
func (w *World) Put(path string, content any) string {
	w.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.Project, path)
	}
	text, isText := content.(string)
	if !isText {
		data, err := json.MarshalIndent(content, "", "  ")
		must(w.t, err)
		text = string(data)
	}
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(w.t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// Read returns a file's text, or "" if it cannot be read.
func (w *World) Read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// Permit writes the user's settings: these permissions, and the first-run notice acknowledged.
func (w *World) Permit(permissions Object) {
	w.t.Helper()
	w.Put(w.UserFile, Object{"ui": Object{"autoModeAcknowledged": true}, "permissions": permissions})
}

// Environ returns Env in the form that exec.Cmd takes.
func (w *World) Environ() []string {
	if w.Env["HOME"] == "" {
		w.t.Fatal("without HOME, the binary would read and write the real account's settings")
	}
	environ := make([]string, 0, len(w.Env))
	for name, value := range w.Env {
		environ = append(environ, name+"="+value)
	}
	return environ
}

// Command prepares automode-ls to run in the project. It is killed if it outlives the test.
func (w *World) Command(args ...string) *exec.Cmd {
	w.t.Helper()
	command := exec.CommandContext(w.t.Context(), Binary(w.t), args...)
	command.Dir, command.Env = w.Project, w.Environ()
	return command
}

// Eventually waits for a condition that no message announces, such as a file's being written.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
