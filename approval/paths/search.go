package paths

import (
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"automode-ls/approval/effect"
)

const (
	// maxSearchEntries bounds the walks of one decision to some tens of milliseconds.
	maxSearchEntries = 50_000
	// maxFolderEntries bounds a look at one folder.
	maxFolderEntries = 4096
	// slowSearchEntries is where a walk stops being quick enough to delay other calls.
	slowSearchEntries = 1000
)

// Step tells a walk how to go on.
type Step uint8

// The steps of a walk.
const (
	Enter Step = iota
	Skip
	Stop
)

// Search walks folders for one decision, within one budget.
type Search struct {
	// BeforeWait, when set, is called once the walks have grown long.
	BeforeWait func()
	Resolver   Resolver
	entries    int
}

// Walk visits, nearest first, the files and folders below top that the tree takes in. A link that
// the tree follows is visited under both its names. Walk reports false when it could not see everything.
func (s *Search) Walk(top string, tree *effect.Tree, visit func(name string, folder bool) Step) (finished bool) {
	followed := map[string]bool{}
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		entries := list(queue[0], maxSearchEntries-s.entries+1)
		if s.entries += len(entries); s.entries > slowSearchEntries && s.BeforeWait != nil {
			s.BeforeWait()
		}
		for _, entry := range entries {
			name := strings.TrimSuffix(queue[0], "/") + "/" + entry.Name()
			target, folder := name, entry.IsDir()
			if tree.FollowsLinks && entry.Type()&fs.ModeSymlink != 0 {
				location := s.Resolver.Locate(name)
				if location.Unsure {
					return false
				}
				target, folder = location.Real[0], location.Folder
			}
			// A search tool's own globs override its habit of skipping hidden files.
			if tree.SkipsHidden && len(tree.Names) == 0 && hidden(name) || !folder && !selects(tree, name) {
				continue
			}
			step := visit(name, folder)
			if target != name && step != Stop {
				if followed[target] {
					continue
				}
				followed[target], step = true, visit(target, folder)
			}
			if step == Stop {
				return true
			}
			if step == Enter && folder {
				queue = append(queue, target)
			}
		}
		if s.entries > maxSearchEntries {
			return false
		}
	}
	return true
}

// selects reports whether a tree's names take in this file.
func selects(tree *effect.Tree, name string) bool {
	for _, glob := range tree.Names {
		if matched, err := doublestar.Match(FoldCase(glob), FoldCase(path.Base(name))); matched || err != nil {
			return true
		}
	}
	return len(tree.Names) == 0
}

// list returns up to limit entries of a folder. What we cannot list, the agent, as the same user, cannot either.
func list(folder string, limit int) []fs.DirEntry {
	// The trailing dot makes opening a FIFO fail instead of wait.
	file, err := os.Open(folder + "/.")
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(max(limit, 1))
	return entries
}
