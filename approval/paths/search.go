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
	listings   map[string][]fs.DirEntry
	gitFolders map[string]*gitFolder
	// linked holds the targets of the links that walks have followed.
	linked map[string]bool
	// secrets holds what each look for secrets found.
	secrets map[string]bool
}

// Walk visits, nearest first, the files and folders below top that the tree takes in. A link that
// the tree follows is visited under both its names. Walk reports false when it could not see everything.
func (s *Search) Walk(top string, tree *effect.Tree, visit func(name string, folder bool) Step) (finished bool) {
	followed := map[string]bool{}
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		if s.entries > maxSearchEntries {
			return false
		}
		entries := s.List(queue[0])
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
			if !folder && !selects(tree, name) || s.skipsHidden(tree, name, folder) {
				continue
			}
			step := visit(name, folder)
			if target != name && step != Stop {
				if followed[target] {
					continue
				}
				if s.linked == nil {
					s.linked = map[string]bool{}
				}
				followed[target], s.linked[target] = true, true
				step = visit(target, folder)
			}
			if step == Stop {
				return true
			}
			if step == Enter && folder && !s.skipsFolder(tree, name) {
				queue = append(queue, target)
			}
		}
	}
	return s.entries <= maxSearchEntries
}

func (s *Search) skipsHidden(tree *effect.Tree, name string, folder bool) bool {
	if !tree.SkipsHidden || !hidden(name) || picks(tree, name) {
		return false
	}
	_, restored := s.ignoreStatus(name, folder)
	return !restored
}

// skipsFolder also leaves out git's object store, whose files are many, compressed and named by hashes.
func (s *Search) skipsFolder(tree *effect.Tree, name string) bool {
	return strings.HasSuffix(name, "/.git/objects") || tree.OnlyTracked && strings.HasSuffix(name, "/.git") || s.skipsIgnored(tree, name, true)
}

// picks reports whether a search's own globs name a path, which overrides its habit of skipping some.
func picks(tree *effect.Tree, name string) bool { return len(tree.Names) > 0 && selects(tree, name) }

// selects reports whether a tree's names take in this file.
func selects(tree *effect.Tree, name string) bool {
	for _, glob := range tree.Names {
		if matched, err := doublestar.Match(FoldCase(glob), FoldCase(path.Base(name))); matched || err != nil {
			return true
		}
	}
	return len(tree.Names) == 0
}

// List returns a folder's entries, or more than a walk may see. What we cannot list, the agent, as the same user, cannot either.
func (s *Search) List(folder string) []fs.DirEntry {
	entries, known := s.listings[folder]
	if known {
		return entries
	}
	// The trailing dot makes opening a FIFO fail instead of wait.
	if file, err := os.Open(folder + "/."); err == nil {
		entries, _ = file.ReadDir(maxSearchEntries + 1)
		_ = file.Close()
	}
	if s.listings == nil {
		s.listings = map[string][]fs.DirEntry{}
	}
	s.listings[folder] = entries
	return entries
}
