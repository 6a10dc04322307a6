package rpc

import (
	"maps"
	"slices"
	"sync"

	"automode-ls/approval"
)

// mode is an approval mode that checks its name when it is decoded.
type mode approval.Mode

func (m *mode) UnmarshalText(text []byte) error {
	parsed, err := approval.ParseMode(string(text))
	*m = mode(parsed)
	return err
}

// modes remembers which sessions were given a mode of their own.
type modes struct {
	mu  sync.Mutex
	own map[string]approval.Mode
	// autoExits counts the changes that left no session in Auto.
	autoExits int
}

type sessionMode struct {
	Session string        `json:"sessionId"`
	Mode    approval.Mode `json:"mode"`
}

// changeMode changes one session's mode, or every session's when session is empty.
func (s *server) changeMode(session string, to approval.Mode) {
	s.modes.mu.Lock()
	defer s.modes.mu.Unlock()
	s.engine.SetMode(session, to)
	switch {
	case session == "":
		s.modes.own = nil
	case to == s.engine.Status("").Mode:
		delete(s.modes.own, session)
	case s.modes.own == nil:
		s.modes.own = map[string]approval.Mode{session: to}
	default:
		s.modes.own[session] = to
	}
	if !s.anyAutoLocked() {
		s.modes.autoExits++
	}
	s.reporter.statusChanged()
}

// sessions lists the sessions whose mode differs from the server's.
func (m *modes) sessions() []sessionMode {
	m.mu.Lock()
	defer m.mu.Unlock()
	return each(slices.Sorted(maps.Keys(m.own)), func(session string) sessionMode { return sessionMode{session, m.own[session]} })
}

// inAuto reports whether the server or any session is in Auto. The stint changes each time that Auto is left.
func (s *server) inAuto() (stint int, auto bool) {
	s.modes.mu.Lock()
	defer s.modes.mu.Unlock()
	return s.modes.autoExits, s.anyAutoLocked()
}

func (s *server) anyAutoLocked() bool {
	return s.engine.Status("").Mode == approval.Auto || slices.Contains(slices.Collect(maps.Values(s.modes.own)), approval.Auto)
}

func (s *server) setMode(r *request) (any, error) {
	var params struct {
		Mode    mode    `json:"mode"`
		Session *string `json:"sessionId"`
	}
	switch err := r.decode(&params); {
	case err != nil:
		return nil, err
	case params.Mode == "":
		return nil, invalid("mode is required")
	case params.Session == nil:
		s.changeMode("", approval.Mode(params.Mode))
	case *params.Session == "":
		return nil, invalid("sessionId is empty; leave it out to change every session")
	default:
		s.changeMode(*params.Session, approval.Mode(params.Mode))
	}
	return nil, nil
}
