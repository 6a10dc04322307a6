package jsonc

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, text string, mode os.FileMode) string {
	path := filepath.Join(t.TempDir(), "settings.json")
	check(t, os.WriteFile(path, []byte(text), mode))
	check(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	return path
}

func content(t *testing.T, path string) string {
	raw, err := os.ReadFile(path)
	check(t, err)
	return string(raw)
}

func appending(value any) func([]byte) ([]byte, error) {
	return func(text []byte) ([]byte, error) { return Append(text, value) }
}

func TestEditKeepsEncodingModeAndLinks(t *testing.T) {
	for before, want := range map[string]string{
		"[] // é\r\n":             "[\r\n  1\r\n] // é\r\n",
		"\ufeff[0]":               "\ufeff[0, 1]",
		"\xff\xfe[\x000\x00]\x00": "\xff\xfe[\x000\x00,\x00 \x001\x00]\x00",
		"\xfe\xff\x00[\x000\x00]": "\xfe\xff\x00[\x000\x00,\x00 \x001\x00]",
	} {
		path, link := create(t, before, 0o640), filepath.Join(t.TempDir(), "link")
		check(t, os.Symlink(path, link))
		check(t, Edit(link, appending(1)))
		info, err := os.Stat(path)
		check(t, err)
		entries, _ := os.ReadDir(filepath.Dir(path))
		if got := content(t, path); got != want || info.Mode() != 0o640 || len(entries) != 1 {
			t.Errorf("%q became %q with mode %v, among %v", before, got, info.Mode(), entries)
		}
	}
}

func TestEditCreatesAFileOnlyToChangeIt(t *testing.T) {
	top := t.TempDir()
	link := filepath.Join(top, "link")
	check(t, os.Symlink("new/file", link))
	check(t, Edit(link, func(text []byte) ([]byte, error) { return Remove(text, "a") }))
	if _, err := os.Stat(filepath.Join(top, "new")); err == nil {
		t.Error("a folder was created for no change")
	}
	check(t, Edit(link, func(text []byte) ([]byte, error) { return Set(text, 1, "a") }))
	if got := content(t, filepath.Join(top, "new/file")); got != "{\n  \"a\": 1\n}\n" {
		t.Errorf("got %q", got)
	}
}

func TestEditRefuses(t *testing.T) {
	for _, c := range []struct {
		before string
		mode   os.FileMode
		after  string
		cause  string
	}{
		{"[0", 0o600, "[]", "line 1"},
		{"[0]", 0o400, "[]", "read-only"},
		{"[0]", 0o600, "[", "would break it"},
		{"[0]", 0o600, "[]" + strings.Repeat(" ", MaxSize), "4 MiB"},
	} {
		path := create(t, c.before, c.mode)
		err := Edit(path, func([]byte) ([]byte, error) { return []byte(c.after), nil })
		if !strings.Contains(fmt.Sprint(err), c.cause) || content(t, path) != c.before {
			t.Errorf("want %q, got %v and %q", c.cause, err, content(t, path))
		}
	}
}

func TestTwoWindowsAndAPersonLoseNoEdit(t *testing.T) {
	const edits = 25
	path := create(t, "[]", 0o600)
	var windows sync.WaitGroup
	for window := range 2 {
		windows.Go(func() {
			for i := range edits {
				interrupted := false
				err := Edit(path, func(text []byte) ([]byte, error) {
					if !interrupted && i%3 > 0 {
						interrupted = true
						saveWithoutLock(t, path, fmt.Sprint("person ", window, i), i%3 == 1)
					}
					return Append(text, fmt.Sprint("window ", window, i))
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	windows.Wait()
	text := content(t, path)
	if ours, theirs := strings.Count(text, "window"), strings.Count(text, "person"); ours != 2*edits || theirs != 2*16 {
		t.Errorf("%d edits of ours and %d of the person's are left", ours, theirs)
	}
}

func saveWithoutLock(t *testing.T, path, entry string, inPlace bool) {
	text, _ := Append(Read(path).Text, entry)
	target := path + "-next"
	if inPlace {
		target = path
	}
	if err := os.WriteFile(target, text, 0o600); err != nil || os.Rename(target, path) != nil {
		t.Error("the person cannot save")
	}
}

func TestAKilledEditLeavesAWholeFile(t *testing.T) {
	filler := strings.Repeat("x", 200_000)
	if path := os.Getenv("EDIT_UNTIL_KILLED"); path != "" {
		for end := time.Now().Add(time.Minute); time.Now().Before(end); {
			check(t, Edit(path, appending(1)))
			fmt.Println("edited")
		}
	}
	path := create(t, `["`+filler+`"]`, 0o600)
	for round := range 20 {
		editor := exec.Command(os.Args[0], "-test.run", t.Name())
		editor.Env = append(os.Environ(), "EDIT_UNTIL_KILLED="+path)
		out, err := editor.StdoutPipe()
		check(t, err)
		check(t, editor.Start())
		bufio.NewScanner(out).Scan()
		time.Sleep(time.Duration(round) * 400 * time.Microsecond)
		check(t, editor.Process.Kill())
		_ = editor.Wait()
		if root, err := Read(path).Parse(); err != nil || root.Child(0).Text() != filler || root.Len() < round+2 {
			t.Fatalf("round %d left %d entries, %v", round, root.Len(), err)
		}
	}
	check(t, Edit(path, appending(1)))
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}
