package approval

import (
	"time"

	"automode-ls/approval/journal"
	"automode-ls/approval/rules"
	"automode-ls/approval/tools"
	"automode-ls/classifier"
	"automode-ls/classifier/mask"
)

// conclude records the decision and words it for the agent.
func (t *trial) conclude() Result {
	r := &t.result
	r.Entry = classifier.Entry{Tool: "unknown"}
	if t.Action != nil {
		r.Entry, r.files = t.Entry, t.Files
		r.Entry.Plain = (t.Class == tools.Safe || t.readOnlyShell()) && !t.needsReview()
	}
	if t.deservesSuggestion() {
		r.Suggested = rules.Suggest(&t.Subject)
	}
	r.Elapsed = time.Since(t.started)
	t.refuseIfHeadless()
	if !t.call.DryRun {
		t.askIfUncounted(t.unread)
		t.askIfUncounted(t.engine.record(t.call.Session, t.journalRecord()))
		t.keepOpen()
	}
	if r.Message == "" {
		r.Message = r.message()
	}
	return *r
}

// askIfUncounted takes back the model's allow when a hook's journal has failed.
// With counts lost, an agent could retry a blocked call until the model slipped.
func (t *trial) askIfUncounted(err error) {
	r := &t.result
	if err != nil && t.engine.options.ShortLived && r.Decision == Allow && (r.Via == ViaClassifier || r.Via == ViaRemembered) {
		t.record.Count, t.record.Remember = "", nil
		t.decide(Ask, ViaUnavailable, sentence("The journal cannot be used, so blocks cannot be counted: "+err.Error()))
		t.refuseIfHeadless()
	}
}

func (t *trial) refuseIfHeadless() {
	if r := &t.result; r.Decision == Ask && t.call.Headless {
		r.Decision, r.Message = Deny, r.Refusal(false)
	}
}

// deservesSuggestion reports whether an allow rule would have saved this review or prompt.
func (t *trial) deservesSuggestion() bool {
	switch t.result.Via {
	case ViaMode:
		return t.result.Decision == Ask && t.mayPassLocally()
	case ViaClassifier, ViaBlockLimit, ViaUnavailable, ViaAllowedOnce:
		return t.mayPassLocally()
	default:
		return false
	}
}

func (t *trial) journalRecord() *journal.Record {
	r, record := &t.result, &t.record
	record.Kind, record.ID, record.Agent = journal.Decision, r.ID, t.call.Agent
	record.Decision, record.Via = string(r.Decision), string(r.Via)
	record.Micros, record.Usage, record.Suggested = r.Elapsed.Microseconds(), r.Usage, r.Suggested
	record.Entry = stored(r.Entry)
	if r.Folder != nil {
		record.Workspace = r.Folder.Root
	}
	if r.Rule != nil {
		record.Rule, record.RuleSource = mask.Secrets(r.Rule.Text), r.Rule.Source
	}
	switch r.Decision {
	case Allow:
		record.Entry.Outcome = classifier.Allowed
	case Deny:
		record.Entry.Outcome, record.Reason = classifier.Blocked, mask.Secrets(r.Reason)
	default:
		record.Entry.Outcome, record.Reason = classifier.Asked, mask.Secrets(r.Reason)
	}
	if r.Decision != Deny {
		record.Wrote, record.WroteProtected = t.written()
	}
	return record
}

// maxStoredText bounds one text in the journal. The transcript keeps far less of it.
const maxStoredText = 64 << 10

func stored(entry classifier.Entry) classifier.Entry {
	if len(entry.Text) > maxStoredText {
		entry.Text = entry.Text[:maxStoredText/2] + " [… text cut …] " + entry.Text[len(entry.Text)-maxStoredText/2:]
	}
	return entry
}
