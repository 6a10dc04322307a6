package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The files of a world, relative to its top.
const (
	defaultsFile  = "etc/system-defaults.json"
	systemPath    = "etc/settings.json"
	userFile      = "home/.qwen/settings.json"
	trustFile     = "home/.qwen/trustedFolders.json"
	workspaceFile = "home/project/.qwen/settings.json"
)

type files map[string]string

// A world is a scratch machine with a home folder and a trusted project in it.
type world struct {
	testing.TB
	top     string
	env     map[string]string
	options Options
}

func newWorld(t testing.TB, content files) *world {
	top, err := filepath.EvalSymlinks(t.TempDir())
	w := &world{TB: t, top: top}
	w.check(err)
	w.env = map[string]string{"HOME": w.path("home"), "QWEN_CODE_SYSTEM_SETTINGS_PATH": w.path(systemPath)}
	w.options = Options{Root: w.path("home/project"), EditorTrust: new(true), Getenv: func(name string) string { return w.env[name] }}
	w.check(os.MkdirAll(w.options.Root, 0o755))
	for name, text := range content {
		w.put(name, text)
		w.age(name)
	}
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.top, name) }

func (w *world) put(name, text string) {
	w.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.check(os.WriteFile(w.path(name), []byte(strings.ReplaceAll(text, "@TOP", filepath.ToSlash(w.top))), 0o644))
}

// age makes a file look saved long ago, so that nothing waits for the save to end.
func (w *world) age(name string) {
	w.check(os.Chtimes(w.path(name), time.Time{}, time.Now().Add(-time.Hour)))
}

func (w *world) read(name string) string {
	text, err := os.ReadFile(w.path(name))
	w.check(err)
	return string(text)
}

func (w *world) load() *Snapshot { return Load(w.options) }

func (w *world) watch(onChange func(*Snapshot)) *Store {
	store := Watch(w.options, onChange)
	w.Cleanup(store.Close)
	return store
}

func fileOf(s *Snapshot, scope Scope) File {
	for _, file := range s.Files {
		if file.Scope == scope {
			return file
		}
	}
	return File{}
}

func ruleTexts(rules []Rule) string {
	var texts []string
	for _, r := range rules {
		texts = append(texts, r.Text)
	}
	return strings.Join(texts, " ")
}

func entryTexts(entries []Entry) string {
	var texts []string
	for _, entry := range entries {
		texts = append(texts, entry.Text)
	}
	return strings.Join(texts, " ")
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func holds(t testing.TB, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q lacks %q", text, part)
	}
}

func denying(rules ...string) string {
	return `{"permissions": {"deny": ["` + strings.Join(rules, `", "`) + `"]}}`
}
