package paths

import "testing"

func TestWindowsPaths(t *testing.T) {
	const dir = `C:\Users\me\project`
	for name, want := range map[string]string{
		`src\a.go`:               "C:/Users/me/project/src/a.go",
		`..\sibling/a.go`:        "C:/Users/me/sibling/a.go",
		`\Windows\a`:             "C:/Windows/a",
		`c:a.go`:                 "C:/Users/me/project/a.go",
		`D:a.go`:                 "D:/a.go",
		`D:\..\..\a`:             "D:/a",
		`/d/code/a`:              "d:/code/a",
		`\\?\C:\Users\me\a`:      "C:/Users/me/a",
		`\\?\UNC\server\share\a`: "//server/share/a",
		`\\server\share\a`:       "//server/share/a",
		`\\.\PhysicalDrive0`:     "//./PhysicalDrive0",
	} {
		if got := Windows.Clean(Windows.Join(dir, name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestBelow(t *testing.T) {
	for _, c := range []struct {
		style     Style
		dir, name string
		below     bool
	}{
		{Windows, "c:/Project", "C:/project/A.go", true},
		{Windows, "C:/project", "D:/project/a.go", false},
		{Windows, "C:/project", "C:/project-old/a.go", false},
		{POSIX, "/project", "/Project/a.go", false},
		{POSIX, "/project", "/project", true},
		{POSIX, "/", "/a", true},
	} {
		if _, below := c.style.Below(c.dir, c.name); below != c.below {
			t.Errorf("%+v", c)
		}
	}
}

func TestNamesThatWindowsMayTakeForOthers(t *testing.T) {
	for part, want := range map[string]bool{
		"QWEN~1": true, "a.txt:stream": true, "a.txt.": true, "a  ": true, "CON": true, "com1.txt": true,
		"a.txt": false, "backup~": false, "console.go": false, "common": false,
	} {
		if Windows.ambiguous(part) != want || POSIX.ambiguous(part) {
			t.Errorf("%q: want %t on Windows only", part, want)
		}
	}
}

func TestFoldJoinsWhatFileSystemsJoin(t *testing.T) {
	for _, pair := range [][2]string{
		{`C:\Project\.GIT.\config`, "c:/project/.git/config"},
		{"C:/p/package.json::$DATA", "c:/p/package.json"},
		{"C:/p/.git::$INDEX_ALLOCATION/hooks", "c:/p/.git/hooks"},
		{"C:/p/Makefile . .", "c:/p/makefile"},
		{"/p/AGENTſ.md", "/p/agents.md"},
		{"/p/Ma\u212Aeﬁle", "/p/makefile"},
		{"/p/.g\u200Cit", "/p/.git"},
		{"/p/CAFE\u0301", "/p/caf\u00e9"},
	} {
		if got := Fold(pair[0]); got != pair[1] {
			t.Errorf("%q: got %q, want %q", pair[0], got, pair[1])
		}
	}
}
