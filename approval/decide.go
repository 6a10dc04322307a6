package approval

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"automode-ls/approval/journal"
	"automode-ls/approval/paths"
	"automode-ls/approval/rules"
	"automode-ls/approval/tools"
	"automode-ls/settings"
)

// trial is one call on its way through the steps.
type trial struct {
	engine *Engine
	call   Call
	mode   Mode
	// policy is that of the call's own folder, and others those of the workspace's other folders.
	policy *policy
	others []*policy
	rules.Subject
	findings
	started time.Time
	// record gathers what the journal is told, as the steps go.
	record journal.Record
	result Result
	// unread is why the session's counts could not be read, if they could not.
	unread error
}

// Decide judges a call with the settings of the workspace folder that holds its directory,
// else of the first. The error wraps ErrInvalid, or is the context's. A panic becomes an ask.
func (e *Engine) Decide(ctx context.Context, folders []*settings.Snapshot, call Call) (result Result, err error) {
	t := &trial{engine: e, call: call, mode: e.modeOf(call.Session), started: time.Now(), result: Result{ID: rand.Text()[:idLength]}}
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a decision failed", "cause", cause, "stack", string(debug.Stack()))
			t.decide(Ask, ViaInternalError, "automode-ls failed while judging this call.")
			result, err = t.conclude(), nil
		}
	}()
	if err := CheckNames(call.Session, call.Tool, call.Agent); err != nil {
		return Result{}, err
	}
	if err := t.prepare(folders); err != nil {
		return Result{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	switch {
	case t.hardSteps():
	case call.RulesOnly && !t.needsReview():
		return t.result, nil
	case t.fastSteps():
	default:
		if err := t.review(ctx); err != nil {
			return Result{}, err
		}
	}
	return t.conclude(), nil
}

// idLength gives 80 random bits, so that ids from different processes never meet.
const idLength = 16

func (t *trial) prepare(folders []*settings.Snapshot) error {
	switch {
	case t.call.Session == "" && !t.call.DryRun:
		return errors.New("sessionId is required")
	case strings.ContainsRune(t.call.Session+t.call.Tool+t.call.Dir, utf8.RuneError):
		return errors.New("sessionId, tool and cwd must be valid Unicode")
	case len(folders) == 0:
		return errors.New("there are no settings to judge by")
	}
	t.Search = &paths.Search{BeforeWait: t.call.BeforeWait}
	if err := t.parseIn(folders); err != nil {
		return err
	}
	t.examine()
	return nil
}

// hardSteps runs steps 1 to 4, which no mode and no model overrules, and reports whether one decided.
func (t *trial) hardSteps() bool {
	const tooManyRules = "The call is too large to compare with so many rules."
	switch denied := t.touches(func(p *policy) *rules.Guards { return p.deny }); {
	case denied.Rule != nil:
		return t.decideByRule(Deny, ViaDenyRule, denied.Rule, "The deny rule %s matches this call.")
	case t.TooLarge != nil:
		return t.decide(Ask, ViaTooLarge, sentence(t.TooLarge.Error()))
	case denied.Unfinished:
		return t.decide(Ask, ViaTooLarge, tooManyRules)
	}
	for _, p := range append(slices.Clip(t.others), t.policy) {
		if p.Unreadable != "" && (p == t.policy || t.concerns(p)) {
			return t.decide(Ask, ViaSettingsError, sentence("A settings file cannot be read, so its rules are unknown: "+p.Unreadable))
		}
	}
	if t.mode == Plan && t.Class != tools.Safe && !t.readOnlyShell() {
		return t.decide(Deny, ViaMode, "Plan mode lets only read-only calls run.")
	}
	switch asked := t.touches(func(p *policy) *rules.Guards { return p.ask }); {
	case asked.Rule != nil:
		return t.decideByRule(Ask, ViaAskRule, asked.Rule, "The ask rule %s matches this call.")
	case asked.Unfinished:
		return t.decide(Ask, ViaTooLarge, tooManyRules)
	}
	return false
}

// fastSteps runs steps 5 to 10, which need no model, and reports whether one decided.
func (t *trial) fastSteps() bool {
	if t.mode == Yolo {
		return t.decide(Allow, ViaMode, "YOLO mode allows whatever no rule stops.")
	}
	if t.mayPassLocally() {
		if covering := t.policy.allow.Covers(&t.Subject, t.mode != Auto); covering != nil {
			return t.decideByRule(Allow, ViaAllowRule, covering, "The allow rule %s covers this call.")
		}
		switch {
		case t.Class == tools.Edit && (t.mode == Auto || t.mode == AutoEdit) && t.outside == "":
			return t.decide(Allow, ViaWorkspaceEdit, "It edits a file inside the workspace.")
		case t.secret != "":
		case t.Class == tools.Safe:
			return t.decide(Allow, ViaSafeTool, "The tool changes nothing.")
		case t.readOnlyShell():
			return t.decide(Allow, ViaReadOnlyShell, "The command is read-only.")
		}
	}
	if t.mode != Auto {
		return t.decide(Ask, ViaMode, fmt.Sprintf("In %s mode a person approves this call.%s", t.mode, t.concern()))
	}
	return false
}

func (t *trial) readOnlyShell() bool { return t.Class == tools.Shell && t.Effects.ReadOnly() }

// mayPassLocally reports whether steps 6 to 9 and 12 apply.
func (t *trial) mayPassLocally() bool {
	everyCommand := t.mode == Auto && t.policy.AutoMode.ClassifyAllShell && t.Class == tools.Shell
	return t.protection == paths.Unprotected && t.doubt == nil && !t.readsUnknown && !everyCommand
}

// decide settles the call. It returns true, for a step to return.
func (t *trial) decide(decision Decision, via Via, reason string) bool {
	t.result.Decision, t.result.Via, t.result.Reason = decision, via, reason
	return true
}

func (t *trial) decideByRule(decision Decision, via Via, r *settings.Rule, format string) bool {
	t.result.Rule = r
	return t.decide(decision, via, fmt.Sprintf(format, r.Text))
}
