package rpc

import (
	"strings"
	"sync"
	"time"

	"automode-ls/approval"
	"automode-ls/rpc/inert"
	"automode-ls/rpc/preview"
)

const (
	// keptDecisions and decisionWidth bound the feed's memory.
	keptDecisions = 500
	decisionWidth = 400
)

// What became of an ask.
const (
	answerApproved  = "approved"
	answerRejected  = "rejected"
	answerWithdrawn = "withdrawn"
)

// decision is an entry of the activity feed. Its text is raw until shown is called, to keep that work off the decision's path.
type decision struct {
	ID           string            `json:"id"`
	Time         time.Time         `json:"time"`
	Session      string            `json:"sessionId"`
	Agent        string            `json:"agent"`
	Folder       string            `json:"folder"`
	Tool         string            `json:"tool"`
	Summary      string            `json:"summary"`
	Decision     approval.Decision `json:"decision"`
	Via          approval.Via      `json:"via"`
	Reason       string            `json:"reason"`
	Micros       int64             `json:"micros"`
	Rule         placed            `json:"rule,omitzero"`
	Answer       string            `json:"answer,omitzero"`
	CanAllowOnce bool              `json:"canAllowOnce"`
	Suggested    []string          `json:"suggestedRules"`

	// sent is set while the client has been told of the entry as it stands.
	sent bool
}

func (d decision) shown() decision {
	for _, text := range []*string{&d.Agent, &d.Tool, &d.Summary, &d.Reason} {
		*text, _ = preview.Fit(*text, decisionWidth)
	}
	d.Rule, d.Suggested = d.Rule.inert(), each(d.Suggested, inert.Line)
	return d
}

// activity holds the latest decisions. The journal is the lasting record.
type activity struct {
	mu    sync.Mutex
	ring  [keptDecisions]decision
	added int
}

func (a *activity) add(call approval.Call, result *approval.Result) {
	d := decision{
		ID: result.ID, Time: time.Now(), Session: bounded(call.Session), Agent: bounded(call.Agent), Folder: rootOf(result),
		Tool: bounded(call.Tool), Summary: bounded(result.Entry.Text), Decision: result.Decision, Via: result.Via,
		Reason: bounded(result.Reason), Micros: result.Elapsed.Microseconds(), Rule: decidingRule(result), Suggested: result.Suggested,
		CanAllowOnce: result.Decision == approval.Deny && result.Via == approval.ViaClassifier,
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.ring[a.added%keptDecisions] = d
	a.added++
}

// bounded returns text that is small enough to keep. Fitting it again changes nothing.
func bounded(text string) string {
	if len(text) > 4*decisionWidth {
		text, _ = preview.Fit(text, decisionWidth*3/4)
		return strings.Clone(text)
	}
	return text
}

// entriesLocked yields the entries, oldest first.
func (a *activity) entriesLocked(yield func(*decision) bool) {
	for i := max(0, a.added-keptDecisions); i < a.added; i++ {
		if !yield(&a.ring[i%keptDecisions]) {
			return
		}
	}
}

// list returns a copy of every entry.
func (a *activity) list() (entries []decision) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for d := range a.entriesLocked {
		entries = append(entries, *d)
	}
	return entries
}

// unsent returns the entries that are new or changed since its last call.
func (a *activity) unsent() (entries []decision) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for d := range a.entriesLocked {
		if !d.sent {
			d.sent = true
			entries = append(entries, *d)
		}
	}
	return entries
}

// update changes the entry with this id, if it is still kept.
func (a *activity) update(id string, change func(*decision)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for d := range a.entriesLocked {
		if d.ID == id {
			change(d)
			d.sent = false
		}
	}
}

func (s *server) showAnswer(id, answer string) {
	s.activity.update(id, func(d *decision) { d.Answer = answer })
	s.activityChanged()
}

// activityChanged wakes the reporter only for a client that listens, because a wake-up costs more than a local decision.
func (s *server) activityChanged() {
	if s.client.wants.Decided || s.client.wants.StatusChanged {
		s.reporter.wake()
	}
}

func (s *server) getActivity(*request) (any, error) {
	return map[string][]decision{"entries": each(s.activity.list(), decision.shown)}, nil
}
