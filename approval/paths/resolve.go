package paths

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

const (
	// maxLinks is Linux's own limit on links followed for one path.
	maxLinks = 40
	// maxPathBytes is above what any system opens.
	maxPathBytes = 32 << 10
)

// Location is every place that one path may lead to.
type Location struct {
	// Written is the path with `..` removed as text.
	Written string
	// Real holds the path with every link followed. There are two when programs that remove
	// `..` as text end up elsewhere than the system does.
	Real []string
	// Unsure is set when the path could not be followed to its end.
	Unsure bool
	// File is set when the path is an existing regular file, and Folder when it is an existing folder.
	File, Folder bool
}

// Forms yields the path as written and as resolved, each once.
func (l Location) Forms(yield func(string) bool) {
	if l.Written == "" || !yield(l.Written) {
		return
	}
	for _, resolved := range l.Real {
		if resolved != l.Written && !yield(resolved) {
			return
		}
	}
}

// Resolver follows links. It remembers what it saw, so it serves one decision. Its zero value is ready.
type Resolver struct {
	seen map[string]node
}

// node is what lstat said of one path.
type node struct {
	mode    fs.FileMode
	target  string
	missing bool
	failed  bool
}

// Locate resolves an absolute path, however many of its trailing parts do not exist yet.
func (r *Resolver) Locate(name string) Location {
	location := Location{Written: Native.Clean(name)}
	resolved, last, sure := r.follow(Native.slashed(name))
	location.Real, location.Unsure = []string{resolved}, !sure
	location.File, location.Folder = sure && !last.missing && last.mode.IsRegular(), sure && last.mode.IsDir()
	if strings.Contains(name, "..") {
		if lexical, _, sure := r.follow(location.Written); lexical != resolved {
			location.Real, location.Unsure = append(location.Real, lexical), location.Unsure || !sure
		}
	}
	return location
}

func (r *Resolver) follow(name string) (resolved string, last node, sure bool) {
	volume, rest := Native.splitVolume(name)
	// Merely looking at a network path would open a connection.
	if len(name) > maxPathBytes || strings.HasPrefix(volume, "//") {
		return Native.Clean(name), node{}, false
	}
	current, last, links, missingDepth := "", node{mode: fs.ModeDir}, 0, 0
	// plainFrom is how much of the path's end holds no `..`.
	plainFrom := len(rest) - strings.LastIndex(rest, "..") - len("..")
	for rest != "" {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		switch part {
		case "", ".":
			continue
		case "..":
			current, missingDepth = current[:max(0, strings.LastIndexByte(current, '/'))], max(0, missingDepth-1)
			last = node{mode: fs.ModeDir, missing: missingDepth > 0}
			continue
		}
		if missingDepth > 0 && Native == POSIX && len(rest) < plainFrom && len(current) > len("/proc/thread-self") {
			// Nothing below a missing folder exists, so the rest is only text.
			return Native.Clean(current + "/" + part + "/" + rest), last, true
		}
		next := current + "/" + part
		if Native.ambiguous(part) || perProcess(next) {
			return Native.Clean(volume + next + "/" + rest), node{}, rest == "" && isStream(next)
		}
		if missingDepth == 0 {
			last = r.lstat(volume + next)
		}
		switch {
		case last.failed || links > maxLinks:
			return Native.Clean(volume + next + "/" + rest), node{}, false
		case last.missing:
			current, missingDepth = next, missingDepth+1
		case last.target != "":
			links++
			volume, rest = Native.splitVolume(Native.Join(volume+current+"/", last.target) + "/" + rest)
			current, last, plainFrom = "", node{mode: fs.ModeDir}, len(rest)-strings.LastIndex(rest, "..")-len("..")
		default:
			current = next
		}
	}
	if current == "" {
		current = "/"
	}
	return volume + current, last, true
}

func (r *Resolver) lstat(name string) node {
	if known, ok := r.seen[name]; ok {
		return known
	}
	var found node
	switch info, err := os.Lstat(name); {
	case err == nil:
		// Windows reports a junction as irregular.
		if found.mode = info.Mode(); found.mode&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			found.target, err = os.Readlink(name)
			found.failed = err != nil && found.mode&fs.ModeSymlink != 0
		}
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ENAMETOOLONG) && len(path.Base(name)) > 255:
		found.missing = true
	default:
		found.failed = true
	}
	if r.seen == nil {
		r.seen = make(map[string]node)
	}
	r.seen[name] = found
	return found
}

// perProcess reports whether a path leads elsewhere for the agent than for us.
func perProcess(name string) bool {
	if rest, ok := strings.CutPrefix(name, "/proc/"); ok {
		return rest == "self" || rest == "thread-self" || strings.Trim(rest, "0123456789") == ""
	}
	return name == "/dev/fd" || isStream(name)
}

func isStream(name string) bool { return oneOf(name, "/dev/stdin", "/dev/stdout", "/dev/stderr") }
