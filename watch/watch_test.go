package watch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o644))
}

func link(t *testing.T, target, path string) {
	t.Helper()
	check(t, os.RemoveAll(path))
	check(t, os.Symlink(target, path))
}

func TestEveryWayToSaveIsReported(t *testing.T) {
	const path = "a/b/file"
	inPlace := func(t *testing.T, text string) { put(t, path, text) }
	saves := []struct {
		how  string
		save func(t *testing.T, text string)
	}{
		{"new folders", inPlace},
		{"in place", inPlace},
		{"rename", func(t *testing.T, text string) { put(t, "next", text); check(t, os.Rename("next", path)) }},
		{"recreated folder", func(t *testing.T, text string) { check(t, os.RemoveAll("a")); inPlace(t, text) }},
		{"in that folder", inPlace},
		{"swapped folder", func(t *testing.T, text string) { check(t, os.Rename("a/b", "old")); inPlace(t, text) }},
		{"in the swapped folder", inPlace},
		{"new link", func(t *testing.T, text string) { put(t, "one/file", text); link(t, "../../one/file", path) }},
		{"its target", func(t *testing.T, text string) { put(t, "next", text); check(t, os.Rename("next", "one/file")) }},
		{"linked folder", func(t *testing.T, text string) { put(t, "two/b/file", text); link(t, "two", "a") }},
		{"link moved on", func(t *testing.T, text string) { put(t, "three/b/file", text); link(t, "three", "a") }},
		{"", func(t *testing.T, _ string) { link(t, "file", path) }},
		{"after a loop", func(t *testing.T, text string) { check(t, os.Remove(path)); inPlace(t, text) }},
	}
	for name, open := range map[string]func() (*fsnotify.Watcher, error){
		"with events":      fsnotify.NewWatcher,
		"no instance left": func() (*fsnotify.Watcher, error) { return nil, errors.New("too many open files") },
		"no watch left": func() (*fsnotify.Watcher, error) {
			refusing, err := fsnotify.NewWatcher()
			if err == nil {
				err = refusing.Close()
				refusing.Events, refusing.Errors = nil, nil
			}
			return refusing, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			texts := make(chan string, 100)
			w := start(func() []string { return []string{path} }, func() {
				text, _ := os.ReadFile(path)
				texts <- string(text)
			}, open)
			defer w.Close()
			<-texts
			for _, s := range saves {
				s.save(t, s.how)
				// The deadline comes before the slow poll, which would hide a missing watch.
				for text, deadline := "?", time.After(pollSlow*3/4); text != s.how; {
					select {
					case text = <-texts:
					case <-deadline:
						t.Fatalf("not reported: %q", s.how)
					}
				}
			}
		})
	}
}

func TestResolve(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	t.Chdir(top)
	put(t, "real/deep/x", "")
	link(t, filepath.Join(top, "real/deep"), "short")
	link(t, "short/../new/file", "entry")
	target, links, err := Resolve("entry")
	if err != nil || target != filepath.Join(top, "real/new/file") || !slices.Equal(links, []string{filepath.Join(top, "entry"), filepath.Join(top, "short")}) {
		t.Errorf("got %s by %v, %v", target, links, err)
	}
	link(t, "loop", "loop")
	if _, _, err := Resolve("loop/file"); err == nil {
		t.Error("a loop resolves")
	}
}
