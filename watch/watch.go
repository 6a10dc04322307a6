// Package watch says when files may have changed, however they are saved: in place, by rename,
// in a folder that does not exist yet, or behind symbolic links.
package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// quiet gathers the events of one save into one report.
	quiet = 3 * time.Millisecond
	// pollFast stands in for events when the system has no watches left, and still reports within 50 ms.
	pollFast = 25 * time.Millisecond
	// pollSlow catches what raises no event: a network file system, or a move of a folder further up.
	pollSlow = 2 * time.Second
)

// Watcher follows a set of paths.
type Watcher struct {
	paths    func() []string
	onChange func()
	closing  chan struct{}
	closed   chan struct{}

	// The rest belongs to the goroutine of run.
	events *fsnotify.Watcher
	// names holds the paths whose events matter, and folders the folders that are watched for them.
	names   map[string]bool
	folders map[string]fs.FileInfo
	seen    map[string]fs.FileInfo
}

// New returns at once, and calls onChange when the watches are in place and after each change.
// It asks paths anew each time. Both are called on one goroutine, and must not call Close.
func New(paths func() []string, onChange func()) *Watcher {
	return start(paths, onChange, fsnotify.NewWatcher)
}

func start(paths func() []string, onChange func(), open func() (*fsnotify.Watcher, error)) *Watcher {
	w := &Watcher{paths: paths, onChange: onChange, closing: make(chan struct{}), closed: make(chan struct{})}
	go w.run(open)
	return w
}

// Close stops the watcher; no call of onChange outlasts it. It must be called only once.
func (w *Watcher) Close() {
	close(w.closing)
	<-w.closed
}

func (w *Watcher) run(open func() (*fsnotify.Watcher, error)) {
	defer close(w.closed)
	var events <-chan fsnotify.Event
	var failures <-chan error
	// On macOS, a watch on a folder opens every file in it, which in a home folder raises privacy prompts.
	if runtime.GOOS != "darwin" {
		if opened, err := open(); err == nil {
			w.events, events, failures = opened, opened.Events, opened.Errors
			defer func() { go opened.Close() }() // Closing an inotify instance takes the kernel some 10 ms.
		}
	}
	poll := time.NewTicker(pollSlow)
	defer poll.Stop()
	due := time.After(0)
	for {
		changed := false
		select {
		case <-w.closing:
			return
		case event := <-events:
			changed = w.names[filepath.Clean(event.Name)]
		case <-failures:
			changed = true // Events were lost.
		case <-poll.C:
			changed = w.stale()
		case <-due:
			due = nil
			paths := w.paths()
			poll.Reset(w.arm(paths))
			w.onChange()
			changed = !slices.Equal(paths, w.paths())
		}
		if changed && due == nil {
			due = time.After(quiet)
		}
	}
}

// arm watches the folders through which the paths can change, and returns how often to poll besides.
func (w *Watcher) arm(paths []string) time.Duration {
	previous, interval := w.folders, pollSlow
	w.names, w.folders, w.seen = map[string]bool{}, map[string]fs.FileInfo{}, map[string]fs.FileInfo{}
	for _, path := range paths {
		w.seen[path], _ = os.Stat(path)
		target, links, _ := Resolve(path)
		for _, name := range append(links, target) {
			if w.events == nil || !w.cover(name, previous) {
				interval = pollFast
			}
		}
	}
	for folder := range previous {
		if w.folders[folder] == nil {
			_ = w.events.Remove(folder)
		}
	}
	return interval
}

// cover watches the nearest existing folder above a name.
func (w *Watcher) cover(name string, previous map[string]fs.FileInfo) bool {
	folder := filepath.Dir(name)
	w.names[name], w.names[folder] = true, true
	if w.folders[folder] != nil {
		return true
	}
	info, err := os.Stat(folder)
	if err != nil || !info.IsDir() {
		// The folder may have come before the watch above it did.
		return folder != name && w.cover(folder, previous) && (!isFolder(folder) || w.cover(name, previous))
	}
	if old := previous[folder]; old != nil && !os.SameFile(old, info) {
		_ = w.events.Remove(folder)
	}
	if w.events.Add(folder) != nil {
		return false
	}
	w.folders[folder] = info
	return true
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (w *Watcher) stale() bool {
	for path, before := range w.seen {
		if now, _ := os.Stat(path); !Unchanged(before, now) {
			return true
		}
	}
	return false
}

// Unchanged reports whether two results of os.Stat, nil for none, describe the same version of a file.
func Unchanged(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime()) && os.SameFile(a, b)
}
