package session

import (
	"errors"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/approval/journal"
	"automode-ls/classifier/mask"
)

// Session is one conversation. It is used only inside Store.Use.
type Session struct {
	mu sync.Mutex
	id string
	// file is nil for a session that lives in memory only.
	file  *journal.File
	state State
	// Retrying is set while one call tries a model that had failed.
	Retrying bool
	// users and lastUse are guarded by the store's mutex.
	users   int
	lastUse int64
}

// State returns the session with what other processes have written taken in. It is valid until Use returns.
func (s *Session) State() (*State, error) {
	if s.file == nil {
		return &s.state, nil
	}
	return &s.state, s.file.Replay(s.state.apply)
}

// Record adds a record to the session. When the journal fails, the record still counts in this process.
func (s *Session) Record(record *journal.Record) error {
	record.Session, record.Time = s.id, time.Now().UTC()
	if s.file == nil {
		s.state.apply(record)
		return nil
	}
	appended, err := s.file.Append(record)
	if err != nil {
		_, _ = s.State()
	}
	if err != nil || appended.Next {
		s.state.apply(record)
	}
	if err == nil && appended.CheckpointDue {
		// The record itself is safe, and a missing checkpoint only makes a replay longer.
		_ = s.checkpoint()
	}
	return err
}

func (s *Session) checkpoint() error {
	state, replayErr := s.State()
	encoded, err := json.Marshal(state, jsontext.AllowInvalidUTF8(true))
	if err := errors.Join(replayErr, err); err != nil {
		return err
	}
	return s.file.Checkpoint(&journal.Record{Session: s.id, Time: time.Now().UTC(), State: encoded})
}

// maxOpen bounds the memory and open files of a server. A session that is dropped comes back from its journal.
const maxOpen = 128

// Store holds the sessions in use. It is safe for concurrent use.
type Store struct {
	// Dir holds the journal. When it is empty, sessions live in memory only.
	Dir string
	// Eager reads a session when it is first used, which saves a long-lived process from reading back its own records.
	Eager bool

	mu       sync.Mutex
	sessions map[string]*Session
	clock    int64
}

// Use runs f with the session locked.
func (st *Store) Use(id string, f func(*Session)) {
	s, fresh := st.acquire(id)
	defer st.release(s)
	s.mu.Lock()
	defer s.mu.Unlock()
	if fresh && st.Eager {
		_, _ = s.State()
	}
	f(s)
}

func (st *Store) acquire(id string) (s *Session, fresh bool) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if s = st.sessions[id]; s == nil {
		st.makeRoomLocked()
		s, fresh = &Session{id: mask.Secrets(id)}, true
		if st.Dir != "" {
			s.file = journal.Open(st.Dir, id)
		}
		st.sessions[id] = s
	}
	st.clock++
	s.users, s.lastUse = s.users+1, st.clock
	return s, fresh
}

func (st *Store) release(s *Session) {
	st.mu.Lock()
	defer st.mu.Unlock()
	s.users--
}

func (st *Store) makeRoomLocked() {
	if st.sessions == nil {
		st.sessions = map[string]*Session{}
	}
	if len(st.sessions) < maxOpen {
		return
	}
	var oldestID string
	var oldest *Session
	for id, s := range st.sessions {
		if s.users == 0 && (oldest == nil || s.lastUse < oldest.lastUse) {
			oldestID, oldest = id, s
		}
	}
	if oldest != nil {
		st.dropLocked(oldestID)
	}
}

func (st *Store) dropLocked(id string) {
	if file := st.sessions[id].file; file != nil {
		file.Close()
	}
	delete(st.sessions, id)
}

// Close releases the files of the sessions that are not in use.
func (st *Store) Close() {
	st.mu.Lock()
	defer st.mu.Unlock()
	for id, s := range st.sessions {
		if s.users == 0 {
			st.dropLocked(id)
		}
	}
}
