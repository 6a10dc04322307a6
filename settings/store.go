package settings

import (
	"sync"
	"time"

	"automode-ls/watch"
)

// Store holds the current settings of one workspace folder. It is safe for concurrent use.
type Store struct {
	watcher *watch.Watcher
	// wake tells the goroutine of report to look at the loader, and done ends it.
	wake, done chan struct{}
	close      sync.Once

	mu     sync.Mutex
	loader *loader
}

// Watch loads the settings and follows their files. onChange, which may be nil, gets the latest snapshot
// after each change, but not the first snapshot. It runs on a goroutine of its own, one call at a time, and may use the store.
func Watch(options Options, onChange func(*Snapshot)) *Store {
	s := &Store{loader: newLoader(options), wake: make(chan struct{}, 1), done: make(chan struct{})}
	go s.report(s.loader.load(), onChange)
	s.watcher = watch.New(func() []string { return s.Snapshot().Inputs }, func() { s.reload(func(*loader) {}) })
	return s
}

// Snapshot returns the settings as they are saved at this moment, without waiting for the watcher to notice.
// It returns the same pointer until something changes.
func (s *Store) Snapshot() *Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loader.stale() {
		s.loadLocked()
	}
	return s.loader.last
}

// SetEditorTrust gives the editor's verdict on the folder, or nil when it has none.
func (s *Store) SetEditorTrust(trusted *bool) {
	s.reload(func(l *loader) { l.changed = replace(&l.options.EditorTrust, trusted) })
}

// SetModel gives the editor's endpoint, or nil to return to the one in the files.
func (s *Store) SetModel(model *Model) {
	s.reload(func(l *loader) { l.changed = replace(&l.options.Model, model) })
}

// replace stores a copy of an optional value, and reports whether it differs from the old one.
func replace[T comparable](field **T, value *T) (differs bool) {
	old := *field
	if value == nil {
		*field = nil
		return old != nil
	}
	*field = new(*value)
	return old == nil || *old != *value
}

// Close stops following the files. A call of onChange that has begun may outlast it.
func (s *Store) Close() {
	s.close.Do(func() {
		close(s.done)
		s.watcher.Close()
	})
}

func (s *Store) reload(prepare func(*loader)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	prepare(s.loader)
	s.loadLocked()
}

func (s *Store) loadLocked() {
	s.loader.load()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// report announces new snapshots, and loads again when a version's time is up.
func (s *Store) report(reported *Snapshot, onChange func(*Snapshot)) {
	var due <-chan time.Time
	for {
		select {
		case <-s.done:
			return
		case <-s.wake:
		case <-due:
			s.Snapshot()
		}
		s.mu.Lock()
		latest, recheck := s.loader.last, s.loader.recheck
		s.mu.Unlock()
		if due = nil; !recheck.IsZero() {
			due = time.After(max(time.Until(recheck), stampGrain))
		}
		if latest != reported && onChange != nil {
			onChange(latest)
		}
		reported = latest
	}
}
