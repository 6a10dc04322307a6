// Package gitrepo finds out, without running git, whether a repository's own files would make
// git run a program or open a connection. The user's and the system's configuration are trusted.
package gitrepo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Use is the set of git's facilities that a subcommand uses.
type Use uint8

// The facilities.
const (
	// Any is part of every use.
	Any Use = 1 << iota
	// Pager is used unless it is switched off.
	Pager
	// Index compares the work tree with the index, and may refresh it.
	Index
	// Diffs compares, converts or shows contents.
	Diffs
)

// maxRepositories bounds the submodules that one inspection visits.
const maxRepositories = 256

// Report is what an inspection found.
type Report struct {
	// Top is the root of the work tree, or empty when there is none.
	Top string
	// Hazard says what would make git do more than read. It is empty when nothing would.
	Hazard string
}

// Inspect examines the repository that git would find from dir. It is safe for concurrent use.
func Inspect(dir, home string, use Use) Report {
	in := inspection{home: home, use: use | Any}
	top, err := in.discover(dir)
	if err != nil {
		return Report{Top: top, Hazard: err.Error()}
	}
	return Report{Top: top}
}

type inspection struct {
	home    string
	use     Use
	visited int
}

// discover checks everything that git might take for the repository, from dir upwards,
// until it comes to one that git is sure to accept.
func (in *inspection) discover(dir string) (top string, err error) {
	for physical := false; ; physical = true {
		if top, err := in.workTree(dir); top != "" || err != nil {
			return top, err
		}
		if _, err := os.Lstat(dir + "/HEAD"); err == nil {
			if top, err := in.repository(dir, dir); top != "" || err != nil {
				return top, err
			}
		}
		if !physical {
			dir = resolve(dir)
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", nil
		}
		dir = parent
	}
}

// resolve follows the links in as much of a path as exists.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	parent, name := filepath.Split(strings.TrimRight(path, `/\`))
	if parent == "" {
		return path
	}
	return filepath.Join(resolve(parent), name)
}

// workTree checks the repository that dir/.git is or points to.
func (in *inspection) workTree(dir string) (top string, err error) {
	gitDir := dir + "/.git"
	info, err := os.Stat(gitDir)
	if err != nil {
		return "", unlessMissing(err)
	}
	if !info.IsDir() {
		if gitDir, err = pointer(gitDir, "gitdir: ", dir); err != nil {
			return "", err
		}
	}
	return in.repository(gitDir, dir)
}

// repository checks one git directory. It returns the work tree if git would accept the directory.
func (in *inspection) repository(gitDir, top string) (string, error) {
	if in.visited++; in.visited > maxRepositories {
		return "", errors.New("the repository has too many submodules to check")
	}
	common, err := pointer(gitDir+"/commondir", "", gitDir)
	if err != nil {
		if unlessMissing(err) != nil {
			return "", err
		}
		common = gitDir
	}
	settings := settings{inspection: in, hooks: []string{common + "/hooks"}}
	if err := settings.load(common+"/config", 0); err != nil {
		return top, err
	}
	if settings.perWorkTree {
		if err := settings.load(gitDir+"/config.worktree", 0); err != nil {
			return top, err
		}
	}
	if settings.workTree != "" && !sameFile(join(gitDir, settings.workTree), top) {
		return top, errors.New("the repository's core.worktree points elsewhere")
	}
	if in.use&Index != 0 {
		for _, hooks := range settings.hooks {
			if _, err := os.Lstat(join(top, hooks) + "/post-index-change"); err == nil {
				return top, errors.New("the repository has a post-index-change hook")
			}
		}
		if err := in.submodules(gitDir, top, settings.sha256); err != nil {
			return top, err
		}
	}
	if !accepted(gitDir, common) {
		return "", nil
	}
	return top, nil
}

// submodules checks each repository that the index links to, whether or not .gitmodules lists it.
func (in *inspection) submodules(gitDir, top string, sha256 bool) error {
	paths, err := gitlinks(gitDir+"/index", sha256)
	for _, path := range paths {
		if _, err := in.workTree(top + "/" + path); err != nil {
			return err
		}
	}
	return unlessMissing(err)
}

// accepted is never true of a directory that git would pass over.
func accepted(gitDir, common string) bool {
	if info, err := os.Lstat(gitDir + "/HEAD"); err != nil || !info.Mode().IsRegular() {
		return false
	}
	data, _ := read(gitDir+"/HEAD", maxConfigBytes)
	head := strings.TrimSuffix(string(data), "\n")
	if !strings.HasPrefix(head, "ref: refs/") && (len(head) < 40 || strings.Trim(head, "0123456789abcdef") != "") {
		return false
	}
	_, objects := os.Stat(common + "/objects/.")
	_, refs := os.Stat(common + "/refs/.")
	return objects == nil && refs == nil
}

// pointer reads a file that holds a prefix and a path relative to base.
func pointer(file, prefix, base string) (string, error) {
	data, err := read(file, maxConfigBytes)
	if err != nil {
		return "", err
	}
	path, found := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !found || path == "" || strings.ContainsAny(path, "\x00\n") {
		return "", errors.New(file + " is not understood")
	}
	return join(base, path), nil
}

// join does not clean, because git leaves "link/.." to the system.
func join(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return base + "/" + path
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}
