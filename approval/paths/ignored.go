package paths

import (
	"bytes"
	"os"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"automode-ls/approval/effect"
)

const (
	maxIgnoreBytes = 1 << 20
	maxIndexBytes  = 16 << 20
)

// Ignored reports whether a search that honours .gitignore is proven to pass a file by:
// a .gitignore names the file itself, nothing takes that back, and git does not track it.
func Ignored(tree *effect.Tree, name string) bool {
	if !tree.SkipsIgnored || len(tree.Names) > 0 {
		return false
	}
	ignored := false
	for folder := path.Dir(name); folder != path.Dir(folder); folder = path.Dir(folder) {
		rest := name[len(folder)+1:]
		// ripgrep lets .ignore and .rgignore overrule .gitignore.
		for _, list := range []string{".gitignore", ".ignore", ".rgignore"} {
			text, _ := ReadFile(folder+"/"+list, maxIgnoreBytes)
			for line := range strings.Lines(string(text)) {
				pattern, negated := strings.CutPrefix(strings.TrimRight(line, " \r\n"), "!")
				if ignorePatternNames(pattern, rest) {
					if negated {
						return false
					}
					ignored = ignored || list == ".gitignore"
				}
			}
		}
		if _, err := os.Lstat(folder + "/.git"); err == nil {
			return ignored && untracked(folder, rest)
		}
	}
	return false
}

func ignorePatternNames(pattern, name string) bool {
	if !strings.Contains(pattern, "/") {
		name = path.Base(name)
	}
	// Braces are literal to git and alternatives to doublestar.
	return !strings.HasPrefix(pattern, "#") && !strings.Contains(pattern, "{") && doublestar.MatchUnvalidated(strings.TrimPrefix(pattern, "/"), name)
}

// untracked looks for the path in git's index, whose versions 2 and 3 hold each path whole
// unless a `link` extension splits the index in two.
func untracked(repository, name string) bool {
	index, whole := ReadFile(repository+"/.git/index", maxIndexBytes)
	plain := bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x02")) || bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x03"))
	return whole && plain && !bytes.Contains(index, []byte(name+"\x00")) && !bytes.Contains(index, []byte("link\x00\x00"))
}

// ReadFile returns a regular file of at most limit bytes, and whether it could.
func ReadFile(name string, limit int64) (text []byte, whole bool) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil, false
	}
	text, err := os.ReadFile(name)
	return text, err == nil
}
