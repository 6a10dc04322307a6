package rpc

import (
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"automode-ls/approval"
	"automode-ls/rpc/preview"
	"automode-ls/settings"
)

// reporter tells the client what changed, from one goroutine. Others only wake it,
// so a client that stops reading holds up neither reloads nor hooks, and nothing queues up for it.
type reporter struct {
	started sync.Once
	woken   chan struct{}
	// stale is set when more than the activity feed may have changed.
	stale atomic.Bool
}

func newReporter() reporter { return reporter{woken: make(chan struct{}, 1)} }

func (r *reporter) wake() {
	select {
	case r.woken <- struct{}{}:
	default:
	}
}

// statusChanged is called after a change of settings, folders, modes or waiting prompts.
func (r *reporter) statusChanged() {
	r.stale.Store(true)
	r.wake()
}

// told is what the client already knows.
type told struct {
	engine   approval.Status
	status   *status
	welcomed bool
	// suspended holds the rules that were listed in this stint in Auto.
	suspended map[string]bool
	stint     int
}

func (s *server) report() {
	var known told
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.reporter.woken:
			s.reportChanges(&known)
		}
	}
}

func (s *server) reportChanges(known *told) {
	defer func() {
		if cause := recover(); cause != nil {
			panicked(cause)
		}
	}()
	stale := s.reporter.stale.Swap(false)
	if engine := s.engine.Status(""); s.client.wants.StatusChanged && (stale || engine != known.engine) {
		known.engine = engine
		if now := s.status(""); !reflect.DeepEqual(now, known.status) {
			known.status = now
			s.client.notify(s.ctx, "automode/statusChanged", now)
		}
	}
	if s.client.wants.Decided {
		for _, d := range s.activity.unsent() {
			s.client.notify(s.ctx, "automode/decided", d.shown())
		}
	}
	if !stale {
		return
	}
	if stint, auto := s.inAuto(); auto {
		if stint != known.stint {
			known.stint, known.suspended = stint, nil
		}
		folders := s.workspace.snapshots()
		s.welcome(known, folders[0])
		s.announceSuspended(known, s.suspended.in(folders))
	}
	s.refreshDocuments()
}

const firstRunNotice = "Auto Mode is on. Reads and edits inside the workspace go ahead; your language model reviews the agent's " +
	"other calls and blocks those that look dangerous. It can be wrong, so put what must never run in permissions.deny."

// welcome shows the first-run notice, unless the user's file, being broken, may already acknowledge it.
func (s *server) welcome(known *told, folder *settings.Snapshot) {
	broken := slices.ContainsFunc(folder.Files, func(f settings.File) bool { return f.Scope == settings.User && f.Broken })
	if known.welcomed || folder.Acknowledged || broken {
		return
	}
	known.welcomed = true
	go func() {
		if _, err := s.client.choose(s.ctx, protocol.MessageTypeInfo, firstRunNotice, "Got it"); err != nil {
			return
		}
		if err := settings.Acknowledge(folder); err != nil {
			slog.Warn("the first-run notice will show again", "error", err)
		}
	}()
}

type suspendedNotice struct {
	Message string   `json:"message"`
	Rules   []placed `json:"rules"`
}

// announceSuspended lists the suspended rules on entering Auto, and again when there is a new one.
func (s *server) announceSuspended(known *told, rules []placed) {
	isNews := slices.ContainsFunc(rules, func(r placed) bool { return !known.suspended[r.Text] })
	known.suspended = map[string]bool{}
	var texts []string
	for _, r := range rules {
		if !known.suspended[r.Text] {
			known.suspended[r.Text], texts = true, append(texts, r.Text)
		}
	}
	if !isNews {
		return
	}
	const text = "Auto Mode suspends allow rules that would let any code run unreviewed: %s. They apply again in other modes, and your settings are unchanged."
	list, _ := preview.Fit(strings.Join(texts, ", "), promptWidth-len(text))
	if message := fmt.Sprintf(text, list); s.client.wants.SuspendedRules {
		s.client.notify(s.ctx, "automode/suspendedRules", &suspendedNotice{message, each(rules, placed.inert)})
	} else {
		s.client.show(s.ctx, protocol.MessageTypeWarning, message)
	}
}
