package approval

import (
	"slices"
	"time"

	"automode-ls/approval/journal"
	"automode-ls/approval/session"
)

// Mark leaves a value in the session for a later event, which may reach another process.
// Marks under one key queue up, and expire after an hour.
func (e *Engine) Mark(id, key, value string) error {
	return e.record(id, &journal.Record{Kind: journal.Mark, Key: key, Value: value})
}

// TakeMark removes and returns the oldest value under key, or "" if there is none.
func (e *Engine) TakeMark(id, key string) (value string) {
	e.sessions.Use(id, func(s *session.Session) { value = e.takeMark(s, key) })
	return value
}

func (e *Engine) takeMark(s *session.Session, key string) string {
	state, _ := s.State()
	value := state.Marked(key, time.Now())
	// A mark that the journal cannot take away would serve every later process too.
	if value != "" && e.recordIn(s, &journal.Record{Kind: journal.Mark, Key: key}) != nil && e.options.ShortLived {
		return ""
	}
	return value
}

// FirstDir returns the first directory ever passed for this session, recording dir if there is none.
func (e *Engine) FirstDir(id, dir string) (first string) {
	e.sessions.Use(id, func(s *session.Session) {
		state, _ := s.State()
		if state.FirstDir == "" {
			_ = e.recordIn(s, &journal.Record{Kind: journal.Start, Value: dir})
			state, _ = s.State()
		}
		first = state.FirstDir
	})
	return first
}

// Keep notes a key for the rest of the session.
func (e *Engine) Keep(id, key string) error {
	return e.record(id, &journal.Record{Kind: journal.Keep, Key: key})
}

// Kept reports whether Keep has noted a key.
func (e *Engine) Kept(id, key string) (kept bool) {
	e.sessions.Use(id, func(s *session.Session) {
		state, _ := s.State()
		kept = slices.Contains(state.Kept, key)
	})
	return kept
}
