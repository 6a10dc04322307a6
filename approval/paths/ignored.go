package paths

import (
	"os"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/gitrepo"
)

const (
	maxIgnoreBytes = 1 << 20
	maxIndexBytes  = 16 << 20
	// A look through this much of an index or this many patterns counts as one entry of a walk.
	indexBytesPerEntry, patternsPerEntry = 16 << 10, 64
)

// gitFolder is what one folder tells a search that honours git.
type gitFolder struct {
	patterns []ignorePattern
	// top is set for the top of a work tree, and read once index has been.
	top, read bool
	// index holds the tracked paths, folded, as gitrepo.Tracked gives them.
	index string
}

type ignorePattern struct {
	glob                           string
	negated, anchored, foldersOnly bool
}

// PassesBy reports whether a tree is proven to leave out a file, because git ignores or does not track it.
func (s *Search) PassesBy(tree *effect.Tree, name string) bool {
	if tree.OnlyTracked && !s.reachedByLink(name) {
		if index, rest := s.indexOver(name); len(index) > 1 {
			return !indexHolds(index, rest)
		}
	}
	return s.skipsIgnored(tree, name, false)
}

// tracks reports whether git is known to track a file, under this very name or another letter case of it.
func (s *Search) tracks(name string) bool {
	index, rest := s.indexOver(name)
	return indexHolds(index, rest)
}

// reachedByLink reports whether a walk has followed a link to a path or a folder above it. Git judges the link, not its target.
func (s *Search) reachedByLink(name string) bool {
	for ; len(s.linked) > 0 && name != path.Dir(name); name = path.Dir(name) {
		if s.linked[name] {
			return true
		}
	}
	return false
}

// skipsIgnored holds when a .gitignore names the path itself, nothing takes that back, and git tracks nothing there.
func (s *Search) skipsIgnored(tree *effect.Tree, name string, folder bool) bool {
	if !tree.SkipsIgnored || picks(tree, name) || s.reachedByLink(name) {
		return false
	}
	if ignored, restored := s.ignoreStatus(name, folder); !ignored || restored {
		return false
	}
	index, rest := s.indexOver(name)
	return index != "" && !indexHolds(index, rest)
}

// ignoreStatus reports whether a work tree's patterns ignore a path, and whether a negated one names it.
func (s *Search) ignoreStatus(name string, isFolder bool) (ignored, restored bool) {
	for folder := path.Dir(name); folder != path.Dir(folder); folder = path.Dir(folder) {
		known := s.gitFolder(folder)
		s.entries += len(known.patterns) / patternsPerEntry
		for _, p := range known.patterns {
			subject := path.Base(name)
			if p.anchored {
				subject = name[len(folder)+1:]
			}
			if (p.negated || !ignored) && (isFolder || !p.foldersOnly) && doublestar.MatchUnvalidated(p.glob, subject) {
				ignored, restored = ignored || !p.negated, restored || p.negated
			}
		}
		if known.top {
			return ignored, restored
		}
	}
	return false, restored
}

func (s *Search) gitFolder(folder string) *gitFolder {
	if known := s.gitFolders[folder]; known != nil {
		return known
	}
	_, err := os.Lstat(folder + "/.git")
	known := &gitFolder{top: err == nil}
	// ripgrep lets .ignore and .rgignore overrule .gitignore, while git does not read them.
	for _, list := range []string{".gitignore", ".ignore", ".rgignore"} {
		text, _ := ReadFile(folder+"/"+list, maxIgnoreBytes)
		for line := range strings.Lines(string(text)) {
			if p := parseIgnorePattern(line); p.glob != "" && line[0] != '#' && (p.negated || list == ".gitignore") {
				known.patterns = append(known.patterns, p)
			}
		}
	}
	if s.gitFolders == nil {
		s.gitFolders = map[string]*gitFolder{}
	}
	s.gitFolders[folder] = known
	return known
}

func parseIgnorePattern(line string) (p ignorePattern) {
	line, p.negated = strings.CutPrefix(strings.TrimRight(line, " \r\n"), "!")
	line, p.foldersOnly = strings.CutSuffix(line, "/")
	p.anchored, p.glob = strings.Contains(line, "/"), strings.TrimPrefix(line, "/")
	switch {
	case p.negated && strings.Contains(line, "{"):
		// Braces are literal to git and alternatives to ripgrep.
		return ignorePattern{glob: "*", negated: true}
	case strings.Contains(line, "{"):
		return ignorePattern{}
	case strings.HasSuffix(line, "/**"):
		p.glob += "/*" // To git, that is not the folder itself.
	}
	return p
}

// indexOver returns the index of the work tree that holds a path, or "" if it is not known, and the path's name in it.
func (s *Search) indexOver(name string) (index, rest string) {
	for folder := path.Dir(name); folder != path.Dir(folder); folder = path.Dir(folder) {
		if known := s.gitFolder(folder); known.top {
			if !known.read {
				known.read, known.index = true, FoldCase(gitrepo.Tracked(folder, maxIndexBytes))
			}
			if s.entries += len(known.index) / indexBytesPerEntry; s.entries > maxSearchEntries {
				break
			}
			return known.index, name[len(folder)+1:]
		}
	}
	return "", ""
}

// indexHolds looks for an entry at or below a path, in any letter case: on macOS `SRC/a` is git's `src/a`.
func indexHolds(index, name string) bool {
	name = "\x00" + FoldCase(name)
	return strings.Contains(index, name+"\x00") || strings.Contains(index, name+"/")
}

// ReadFile returns a regular file of at most limit bytes, and whether it could.
func ReadFile(name string, limit int64) (text []byte, whole bool) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil, false
	}
	text, err := os.ReadFile(name)
	return text, err == nil
}
