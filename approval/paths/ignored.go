package paths

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"automode-ls/approval/effect"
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
	// index is nil when it cannot be searched.
	index []byte
}

type ignorePattern struct {
	glob                           string
	negated, anchored, foldersOnly bool
}

// PassesBy reports whether a tree is proven to leave out a file, because git ignores or does not track it.
func (s *Search) PassesBy(tree *effect.Tree, name string) bool {
	if tree.OnlyTracked && !s.reachedByLink(name) {
		if index, rest := s.indexOver(name); len(index) > 0 {
			return !indexHolds(index, rest)
		}
	}
	return s.skipsIgnored(tree, name, false)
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
	return index != nil && !indexHolds(index, rest)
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

// indexOver returns the index of the work tree that holds a path, or nil if it is not known, and the path's name in it.
func (s *Search) indexOver(name string) (index []byte, rest string) {
	for folder := path.Dir(name); folder != path.Dir(folder); folder = path.Dir(folder) {
		if known := s.gitFolder(folder); known.top {
			if !known.read {
				known.read, known.index = true, readIndex(folder)
			}
			if s.entries += len(known.index) / indexBytesPerEntry; s.entries > maxSearchEntries {
				break
			}
			return known.index, name[len(folder)+1:]
		}
	}
	return nil, ""
}

// readIndex returns an index of version 2 or 3, which holds each path whole unless a `link` extension splits it in two.
// It is empty in a new repository.
func readIndex(top string) []byte {
	gitDir := top + "/.git"
	if text, isFile := ReadFile(gitDir, maxPathBytes); isFile {
		gitDir = Native.Join(top, strings.TrimSpace(strings.TrimPrefix(string(text), "gitdir:")))
	}
	if _, err := os.Lstat(gitDir + "/index"); errors.Is(err, fs.ErrNotExist) {
		return []byte{}
	}
	index, _ := ReadFile(gitDir+"/index", maxIndexBytes)
	plain := bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x02")) || bytes.HasPrefix(index, []byte("DIRC\x00\x00\x00\x03"))
	if !plain || bytes.Contains(index, []byte("link\x00\x00")) {
		return nil
	}
	return index
}

// indexHolds looks for an entry at or below a path. An entry's name follows its length, with two more bytes of flags between in version 3.
func indexHolds(index []byte, name string) bool {
	const lengthMask = 0xfff
	for at := len("DIRC"); at < len(index); at++ {
		found := bytes.Index(index[at:], []byte(name))
		if found < 0 {
			break
		}
		at += found
		entry, _, _ := bytes.Cut(index[at:], []byte{0})
		follows := func(gap int) bool {
			return int(binary.BigEndian.Uint16(index[at-gap:])&lengthMask) == min(len(entry), lengthMask)
		}
		if (len(entry) <= len(name) || entry[len(name)] == '/') && (follows(2) || follows(4)) {
			return true
		}
	}
	return false
}

// ReadFile returns a regular file of at most limit bytes, and whether it could.
func ReadFile(name string, limit int64) (text []byte, whole bool) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil, false
	}
	text, err := os.ReadFile(name)
	return text, err == nil
}
