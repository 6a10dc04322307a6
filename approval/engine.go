package approval

import (
	"errors"
	"os"
	"sync"
	"time"

	"automode-ls/approval/journal"
	"automode-ls/approval/paths"
	"automode-ls/approval/rules"
	"automode-ls/approval/session"
	"automode-ls/classifier"
	"automode-ls/classifier/mask"
	"automode-ls/settings"
)

// Options configures an Engine.
type Options struct {
	// StateDir holds the journal. When it is empty, sessions live in memory only.
	StateDir string
	// ShortLived says that counts are lost unless the journal takes them, as in a hook.
	ShortLived bool
	// GuardedPaths lists files and folders, beyond the settings and the state, that count as policy files.
	GuardedPaths []string
}

// Engine holds sessions and modes. It starts in Auto and is safe for concurrent use.
type Engine struct {
	options  Options
	sessions session.Store
	model    classifier.Client

	mu sync.Mutex
	// mode applies to each session that has none in modes, and changed is when it was last set.
	mode    Mode
	changed time.Time
	modes   map[string]Mode
	// policies holds the latest snapshot of each root, compiled.
	policies       map[string]*policy
	open           openDecisions
	modelProblem   string
	journalProblem string
}

// New returns an engine. It touches nothing until it is used.
func New(options Options) *Engine {
	return &Engine{
		options:  options,
		sessions: session.Store{Dir: options.StateDir, Eager: !options.ShortLived},
		mode:     Auto,
		modes:    map[string]Mode{},
		policies: map[string]*policy{},
	}
}

// Close releases the journal's files.
func (e *Engine) Close() { e.sessions.Close() }

// policy is a snapshot, compiled.
type policy struct {
	*settings.Snapshot
	workspace *paths.Workspace
	allow     *rules.Grants
	ask, deny *rules.Guards
}

func (e *Engine) policyOf(snapshot *settings.Snapshot) *policy {
	e.mu.Lock()
	p := e.policies[snapshot.Root]
	e.mu.Unlock()
	if p != nil && p.Snapshot == snapshot {
		return p
	}
	own := append([]string{}, e.options.GuardedPaths...)
	if e.options.StateDir != "" {
		own = append(own, e.options.StateDir)
	}
	program, _ := os.Executable()
	p = &policy{
		Snapshot:  snapshot,
		workspace: paths.NewWorkspace(snapshot, own, program),
		allow:     rules.CompileGrants(snapshot.Allow, snapshot.Home),
		ask:       rules.CompileGuards(snapshot.Ask, snapshot.Home),
		deny:      rules.CompileGuards(snapshot.Deny, snapshot.Home),
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.policies[snapshot.Root] = p
	return p
}

// SetMode changes one session's mode, or every session's when id is empty. A change clears the counts.
func (e *Engine) SetMode(id string, mode Mode) {
	e.mu.Lock()
	var moved []string
	if id == "" {
		for other, own := range e.modes {
			if own != mode {
				moved = append(moved, other)
			}
		}
		if mode != e.mode {
			e.changed = time.Now()
		}
		e.mode, e.modes = mode, map[string]Mode{}
	} else {
		if e.modeLocked(id) != mode {
			moved = []string{id}
		}
		e.modes[id] = mode
	}
	e.mu.Unlock()
	for _, id := range moved {
		_ = e.record(id, &journal.Record{Kind: journal.Reset})
	}
}

func (e *Engine) modeLocked(id string) Mode {
	if mode, own := e.modes[id]; own {
		return mode
	}
	return e.mode
}

func (e *Engine) modeOf(id string) Mode {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.modeLocked(id)
}

// stateOf returns a session's state. A change of every session's mode reaches each one's counts here,
// since most of them are only on disk at that moment.
func (e *Engine) stateOf(s *session.Session) (*session.State, error) {
	state, err := s.State()
	e.mu.Lock()
	changed := e.changed
	e.mu.Unlock()
	if state.Blocks+state.Unavailable > 0 && state.Counted.Before(changed) {
		_ = e.recordIn(s, &journal.Record{Kind: journal.Reset})
		return s.State()
	}
	return state, err
}

func (e *Engine) record(id string, record *journal.Record) (err error) {
	e.sessions.Use(id, func(s *session.Session) { err = e.recordIn(s, record) })
	return err
}

func (e *Engine) recordIn(s *session.Session, record *journal.Record) error {
	err := s.Record(record)
	if e.options.ShortLived && e.options.StateDir == "" {
		err = errors.New("there is no folder for it")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.journalProblem = ""; err != nil {
		e.journalProblem = err.Error()
	}
	return err
}

// Status is the state of a session, or of the engine.
type Status struct {
	Mode                Mode
	Blocks, Unavailable int
	// ModelProblem is why the latest request to the model gave no verdict, or empty if it gave one.
	ModelProblem string
	// JournalProblem is why the latest write to the journal failed, or empty.
	JournalProblem string
}

// Status reports on one session, or on the engine when id is empty.
func (e *Engine) Status(id string) (status Status) {
	if id != "" {
		e.sessions.Use(id, func(s *session.Session) {
			state, _ := e.stateOf(s)
			status.Blocks, status.Unavailable = state.Blocks, state.Unavailable
		})
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	status.Mode, status.ModelProblem, status.JournalProblem = e.modeLocked(id), e.modelProblem, e.journalProblem
	return status
}

// UserMessage records what the user typed.
func (e *Engine) UserMessage(id, text string) {
	if text != "" {
		_ = e.record(id, &journal.Record{Kind: journal.User, Entry: stored(classifier.Entry{Text: mask.Secrets(text)})})
	}
}
