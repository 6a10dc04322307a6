package rpc

import (
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"go.lsp.dev/uri"

	"automode-ls/settings"
)

// workspace keeps the settings of each open folder up to date.
type workspace struct {
	onChange func()
	// folders is replaced, never changed, so that a decision does not wait while a new folder loads.
	// Once set it is never empty: with no folder open, it has one whose root is "".
	folders atomic.Pointer[[]folder]

	mu    sync.Mutex
	trust *bool
	model *settings.Model
}

type folder struct {
	root  string
	store *settings.Store
}

func newWorkspace(onChange func()) *workspace {
	w := &workspace{onChange: onChange}
	w.folders.Store(new([]folder))
	return w
}

// snapshots returns each folder's current settings, in the editor's order.
func (w *workspace) snapshots() []*settings.Snapshot {
	folders := *w.folders.Load()
	snapshots := make([]*settings.Snapshot, len(folders))
	for i, f := range folders {
		snapshots[i] = f.store.Snapshot()
	}
	return snapshots
}

// find returns the open folder with this root.
func (w *workspace) find(root string) (folder, bool) {
	for _, f := range *w.folders.Load() {
		if f.root == root {
			return f, true
		}
	}
	return folder{}, false
}

// change opens and closes folders. One that stays keeps its store, and so its last good settings.
func (w *workspace) change(added, removed []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := *w.folders.Load()
	var roots []string
	for _, f := range before {
		if f.root != "" && !slices.Contains(removed, f.root) {
			roots = append(roots, f.root)
		}
	}
	for _, root := range added {
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	if roots == nil {
		roots = []string{""}
	}

	after := make([]folder, len(roots))
	for i, root := range roots {
		var isOpen bool
		if after[i], isOpen = w.find(root); !isOpen {
			after[i] = folder{root, settings.Watch(settings.Options{Root: root, EditorTrust: w.trust, Model: w.model}, w.onReload)}
		}
	}
	w.folders.Store(&after)
	for _, f := range before {
		if !slices.Contains(after, f) {
			f.store.Close()
		}
	}
	w.onChange()
}

func (w *workspace) onReload(*settings.Snapshot) { w.onChange() }

func (w *workspace) setTrust(trust *bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.trust = trust
	for _, f := range *w.folders.Load() {
		f.store.SetEditorTrust(trust)
	}
}

func (w *workspace) setModel(model *settings.Model) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.model = model
	for _, f := range *w.folders.Load() {
		f.store.SetModel(model)
	}
}

// close stops watching. The last snapshots stay readable.
func (w *workspace) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, f := range *w.folders.Load() {
		f.store.Close()
	}
}

type workspaceFolder struct {
	URI uri.URI `json:"uri"`
}

// pathsOf leaves out folders that are not on this machine's disk.
func pathsOf(folders []workspaceFolder) (paths []string) {
	for _, f := range folders {
		if path := f.URI.FsPath(); f.URI.IsFile() && filepath.IsAbs(path) {
			paths = append(paths, filepath.Clean(path))
		} else if f.URI != "" {
			slog.Warn("a workspace folder that is not on disk is ignored", "uri", f.URI)
		}
	}
	return paths
}

func (s *server) didChangeWorkspaceFolders(r *request) (any, error) {
	var params struct {
		Event struct {
			Added   []workspaceFolder `json:"added"`
			Removed []workspaceFolder `json:"removed"`
		} `json:"event"`
	}
	if err := r.decode(&params); err != nil {
		return nil, err
	}
	s.workspace.change(pathsOf(params.Event.Added), pathsOf(params.Event.Removed))
	if s.hooks != nil {
		s.hooks.Announce()
	}
	return nil, nil
}

func (s *server) setTrust(r *request) (any, error) {
	var params struct {
		Trusted *bool `json:"trusted"`
	}
	if err := r.decode(&params); err != nil {
		return nil, err
	}
	if params.Trusted == nil {
		return nil, invalid("trusted is required")
	}
	s.workspace.setTrust(params.Trusted)
	return nil, nil
}
