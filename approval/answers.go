package approval

import (
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/approval/journal"
	"automode-ls/approval/tools"
	"automode-ls/classifier"
)

// maxOpen bounds the decisions that still await a person. Callers need not ever answer.
const maxOpen = 1024

// openDecision is an ask that awaits its answer, or a block that a person may still lift.
type openDecision struct {
	session string
	via     Via
	entry   classifier.Entry
	// grant is set for a block.
	grant string
}

type openDecisions struct {
	byID  map[string]openDecision
	order []string
}

func (t *trial) keepOpen() {
	r := &t.result
	open := openDecision{session: t.call.Session, via: r.Via}
	switch {
	case r.Decision == Ask:
		// The transcript already holds the call, so its answer need only say which one it was.
		const reminder = 200
		open.entry.Tool = r.Entry.Tool
		open.entry.Text = fmt.Sprintf("%.*s", reminder, r.Entry.Text)
		if open.entry.Text != r.Entry.Text {
			open.entry.Text += "…"
		}
	case r.Decision == Deny && r.Via == ViaClassifier:
		open.grant = t.grantKey()
	default:
		return
	}
	e := t.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.open.byID == nil {
		e.open.byID = map[string]openDecision{}
	}
	if e.open.byID[r.ID], e.open.order = open, append(e.open.order, r.ID); len(e.open.order) > maxOpen {
		delete(e.open.byID, e.open.order[0])
		e.open.order = e.open.order[1:]
	}
}

// grantKey identifies the very same call. A command's description and time limit are not part of it.
func (t *trial) grantKey() string {
	what := jsontext.Value(t.Command)
	if t.Class != tools.Shell {
		what = t.call.Input.Clone()
		_ = what.Format(jsontext.ReorderRawObjects(true), jsontext.Multiline(false), jsontext.AllowInvalidUTF8(true))
	}
	return fmt.Sprintf("once:%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t %s", t.Tool, t.Dir, t.call.Shell, t.call.LeavesSandbox, what)))
}

func (e *Engine) takeOpen(id string, block bool) (openDecision, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	open, found := e.open.byID[id]
	if !found || (open.grant != "") != block {
		return openDecision{}, false
	}
	delete(e.open.byID, id)
	return open, true
}

// Resolve records the answer to the ask with this id. An unknown id wraps ErrInvalid.
func (e *Engine) Resolve(id string, answer Answer) error {
	open, found := e.takeOpen(id, false)
	if !found {
		return fmt.Errorf("%w: no ask with this id awaits an answer", ErrInvalid)
	}
	record := &journal.Record{Kind: journal.Answer, ID: id, Via: string(open.via)}
	switch answer {
	case HandedOver:
		record.Decision = string(Ask)
		if open.via == ViaBlockLimit {
			record.Count = journal.CountHandOver
		}
	case Approved:
		record.Decision, record.Entry = string(Allow), open.entry
		record.Entry.Outcome = classifier.Approved
		if open.via == ViaBlockLimit || open.via == ViaUnavailable {
			record.Count = journal.CountAllow
		}
	default:
		record.Decision, record.Entry = string(Deny), open.entry
		record.Entry.Outcome = classifier.Rejected
	}
	// The person's answer stands whether or not it could be stored; Status reports the failure.
	_ = e.record(open.session, record)
	return nil
}

// AllowOnce lets the call that the classifier blocked under this id pass the next time, once.
// Any other id wraps ErrInvalid.
func (e *Engine) AllowOnce(id string) error {
	open, found := e.takeOpen(id, true)
	if !found {
		return fmt.Errorf("%w: only a recent block by the classifier can be allowed once", ErrInvalid)
	}
	_ = e.Mark(open.session, open.grant, id)
	return nil
}
