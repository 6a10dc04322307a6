package approval

import (
	"context"
	"fmt"
	"slices"
	"time"

	"automode-ls/approval/journal"
	"automode-ls/approval/paths"
	"automode-ls/approval/session"
	"automode-ls/approval/tools"
	"automode-ls/classifier"
	"automode-ls/classifier/mask"
)

const (
	// blockLimit is how many blocks in a row send the next call to a person.
	blockLimit = 3
	// outageLimit is how many requests in a row with no verdict make calls skip the model, for outagePause.
	outageLimit = 2
	outagePause = 30 * time.Second
)

// review runs steps 11 to 14. The error is the context's.
func (t *trial) review(ctx context.Context) error {
	var history classifier.History
	memory, keys := t.memory()
	decided, retrying := false, false
	if !t.call.DryRun {
		t.engine.sessions.Use(t.call.Session, func(s *session.Session) {
			if decided = t.sessionSteps(s, keys); !decided {
				state, _ := s.State()
				history, retrying = state.History, state.Unavailable >= outageLimit
				s.Retrying = s.Retrying || retrying
				if memory != nil {
					memory.Epoch = state.Epoch
				}
			}
		})
	}
	if decided {
		return nil
	}
	if retrying {
		defer t.engine.sessions.Use(t.call.Session, func(s *session.Session) { s.Retrying = false })
	}
	return t.classify(ctx, history, memory)
}

// sessionSteps decides from what the session has seen, and reports whether it did.
func (t *trial) sessionSteps(s *session.Session, memoryKeys []string) bool {
	state, err := t.engine.stateOf(s)
	t.unread = err
	remembered := slices.IndexFunc(memoryKeys, func(key string) bool { return state.Remembers(key, time.Now()) })
	switch {
	case len(state.Marks) > 0 && t.engine.takeMark(s, t.grantKey()) != "":
		return t.decide(Allow, ViaAllowedOnce, "A person allowed this call once.")
	case state.Blocks >= blockLimit && !t.call.Headless:
		return t.decide(Ask, ViaBlockLimit, fmt.Sprintf("The classifier blocked %d calls in a row, so a person decides this one.%s", blockLimit, t.concern()))
	case remembered >= 0:
		t.record.Reused = memoryKeys[remembered]
		return t.decide(Allow, ViaRemembered, "The classifier has just allowed the same command.")
	case state.Unavailable >= outageLimit && (s.Retrying || time.Since(state.Counted).Abs() < outagePause):
		return t.decide(Ask, ViaUnavailable, state.Problem)
	}
	return false
}

func (t *trial) classify(ctx context.Context, history classifier.History, memory *journal.Memory) error {
	if t.call.BeforeWait != nil {
		t.call.BeforeWait()
	}
	t.Elaborate()
	t.annotate()
	verdict, err := t.engine.model.Judge(ctx, classifier.Request{Settings: t.policy.Snapshot, History: history, Call: t.Entry})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	t.result.Usage = verdict.Usage
	problem := ""
	switch {
	case err != nil:
		problem, t.record.Count = err.Error(), journal.CountUnavailable
		t.decide(Ask, ViaUnavailable, sentence("The classifier gave no verdict: "+problem))
	case !verdict.Allow:
		t.record.Count = journal.CountBlock
		t.decide(Deny, ViaClassifier, verdict.Reason)
	case t.protection == paths.Policy && (t.Partial || t.Class != tools.Edit):
		t.record.Count = journal.CountAllow
		t.decide(Ask, ViaPolicyEdit, "The classifier allowed this call, but could see only part of what it does."+t.concern())
	default:
		t.record.Count = journal.CountAllow
		if verdict.Stage == 1 {
			t.record.Remember = memory
		}
		t.decide(Allow, ViaClassifier, "The classifier allowed it.")
	}
	t.engine.mu.Lock()
	defer t.engine.mu.Unlock()
	t.engine.modelProblem = problem
	return nil
}

// annotate tells the model what only the local steps could find, such as where a link leads.
func (t *trial) annotate() {
	note := t.concern()
	if t.call.LeavesSandbox {
		note += " The agent asks to run it outside its sandbox."
	}
	if note != "" {
		t.Entry.Fields = append(slices.Clip(t.Entry.Fields), classifier.Field{Name: "guard", Value: mask.Secrets(note[1:])})
	}
}
