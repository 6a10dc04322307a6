package settings

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"automode-ls/settings/jsonc"
)

// follow starts a store, and returns a function that waits until it reports a wanted snapshot unasked.
func follow(w *world) (*Store, func(what string, wanted func(*Snapshot) bool)) {
	changes := make(chan *Snapshot, 1000)
	return w.watch(func(s *Snapshot) { changes <- s }), func(what string, wanted func(*Snapshot) bool) {
		w.Helper()
		for deadline := time.After(10 * time.Second); ; {
			select {
			case s := <-changes:
				if wanted(s) {
					return
				}
			case <-deadline:
				w.Fatalf("no report: %s", what)
			}
		}
	}
}

func denies(rules string) func(*Snapshot) bool {
	return func(s *Snapshot) bool { return ruleTexts(s.Deny) == rules }
}

func TestASaveAppliesToTheNextSnapshot(t *testing.T) {
	w := newWorld(t, nil)
	store := w.watch(nil)
	for i := range 200 {
		rule := fmt.Sprintf("R%03d", i) // The size never changes, and the time stamp seldom does.
		w.put(workspaceFile, denying(rule))
		equal(t, "deny", ruleTexts(store.Snapshot().Deny), rule)
	}
	before := store.Snapshot()
	w.put("home/unrelated", "x")
	w.age(workspaceFile)
	store.SetEditorTrust(new(true))
	store.SetModel(nil)
	equal(t, "pointer", store.Snapshot(), before)
	store.Close()
	w.put(workspaceFile, denying("closed"))
	equal(t, "after Close", ruleTexts(store.Snapshot().Deny), "closed")
}

func TestEveryInputIsFollowed(t *testing.T) {
	w := newWorld(t, nil)
	w.options.EditorTrust = nil
	store, await := follow(w)
	w.put(userFile, denying("A"))
	await("a new file", denies("A"))
	w.check(Trust(w.options, true))
	await("trust", func(s *Snapshot) bool { return s.Trusted })
	w.put("home/project/.qwen/.env", "OPENAI_MODEL=m")
	await(".env", func(s *Snapshot) bool { return s.Endpoint.Model == "m" })
	store.SetModel(&Model{BaseURL: "http://localhost", Name: "editor's"})
	await("the editor's model", func(s *Snapshot) bool { return s.Endpoint.Model == "editor's" && s.Endpoint.Problem == "" })
	store.SetEditorTrust(new(false))
	await("the editor's verdict", func(s *Snapshot) bool { return !s.Trusted })
	w.put("home/q/settings.json", denying("B"))
	w.put("home/.env", "QWEN_HOME=~/q")
	await("a moved home", denies("B"))
	w.put("home/q/settings.json", denying("C"))
	await("a save there", denies("C"))
}

func TestTheLastGoodVersionStays(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{userFile: denying("A")})
	store, await := follow(w)
	for _, text := range []string{"", `{"permissions": {"deny": [`, `{"permissions": {"deny": "B"}}`} {
		w.put(userFile, text)
		s := store.Snapshot()
		equal(t, "deny", ruleTexts(s.Deny)+s.Unreadable, "A")
		equal(t, "broken", fileOf(s, User).Broken, text != "")
	}
	s := store.Snapshot()
	holds(t, Problems(s, fileOf(s, User))[0].Message, "last good version")
	removed := time.Now()
	w.check(os.Remove(w.path(userFile)))
	await("removal", denies(""))
	equal(t, "kept for 500 ms", time.Since(removed) >= jsonc.SaveTime, true)

	w.put(userFile, `{"permissions": {"deny": ["B"`)
	holds(t, store.Snapshot().Unreadable, "settings.json")
	w.put(userFile, "")
	holds(t, store.Snapshot().Unreadable, "settings.json")
	await("an empty file", func(s *Snapshot) bool { return s.Unreadable == "" && fileOf(s, User).Exists })
}

func TestANewProcessWaitsForASave(t *testing.T) {
	t.Parallel()
	for name, begin := range map[string]func(*world){
		"emptied":      func(w *world) { w.put(userFile, "") },
		"half written": func(w *world) { w.put(userFile, `{"perm`) },
		"moved aside":  func(w *world) { w.check(os.Rename(w.path(userFile), w.path(userFile+"~"))) },
	} {
		w := newWorld(t, files{userFile: denying("A")})
		begin(w)
		loaded := make(chan *Snapshot)
		go func() { loaded <- w.load() }()
		time.Sleep(30 * time.Millisecond)
		w.put(userFile, denying("B"))
		equal(t, name, ruleTexts((<-loaded).Deny), "B")
	}
	w := newWorld(t, nil)
	w.put(userFile, "")
	equal(t, "a file that stays empty", w.load().Unreadable, "")
}

func TestRewritingNeverDropsADenyRule(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{userFile: denying("Kept")})
	store := w.watch(nil)
	done := make(chan struct{})
	var readers sync.WaitGroup
	for _, get := range []func() *Snapshot{store.Snapshot, store.Snapshot, w.load} {
		readers.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
				}
				if s := get(); !strings.Contains(ruleTexts(s.Deny), "Kept") && s.Unreadable == "" {
					t.Errorf("the rule is gone: %q", fileOf(s, User).saved.text)
					return
				}
			}
		})
	}
	path := w.path(userFile)
	for i, end := 0, time.Now().Add(time.Second); time.Now().Before(end); i++ {
		text := "// saved\n" + denying(strings.Repeat("x", i%5000+1), "Kept")
		switch i % 3 {
		case 0:
			w.put("next", text)
			w.check(os.Rename(w.path("next"), path))
		case 1:
			w.put(userFile, text)
		default:
			file, err := os.Create(path)
			w.check(err)
			for _, part := range []string{text[:i%len(text)], text[i%len(text):]} {
				_, err = file.WriteString(part)
				w.check(err)
			}
			w.check(file.Close())
		}
	}
	close(done)
	readers.Wait()
}

func BenchmarkSnapshot(b *testing.B) {
	store := newWorld(b, files{userFile: denying("A")}).watch(nil)
	b.ReportAllocs()
	for b.Loop() {
		store.Snapshot()
	}
}

func BenchmarkWatchStart(b *testing.B) {
	w := newWorld(b, files{userFile: denying("A")})
	for b.Loop() {
		Watch(w.options, nil).Close()
	}
}

// BenchmarkSaveToReport times the watcher alone; a decision does not wait for it.
func BenchmarkSaveToReport(b *testing.B) {
	w := newWorld(b, files{userFile: denying("A")})
	_, await := follow(w)
	for i := 0; b.Loop(); i++ {
		w.put(userFile, denying(fmt.Sprint("R", i)))
		await("a save", denies(fmt.Sprint("R", i)))
	}
}
