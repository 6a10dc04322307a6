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

	"automode-ls/approval/effect"
	"automode-ls/approval/journal"
	"automode-ls/approval/paths"
	"automode-ls/approval/rules"
	"automode-ls/approval/tools"
	"automode-ls/classifier"
	"automode-ls/classifier/mask"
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
	parse := func(folder *settings.Snapshot, dir string) (*tools.Action, error) {
		return tools.Parse(tools.Call{
			Tool: t.call.Tool, Input: t.call.Input, Dir: dir, Dialect: t.call.Shell, ClassifierInput: t.call.ClassifierInput, Settings: folder,
		})
	}
	t.Search = &paths.Search{BeforeWait: t.call.BeforeWait}
	own, dir := folders[0], t.call.Dir
	if i := slices.IndexFunc(folders, func(folder *settings.Snapshot) bool { return folder.Root == t.call.Workspace }); i >= 0 {
		own = folders[i]
	}
	action, err := parse(own, dir)
	if err != nil {
		return err
	}
	// The folder that the call works in leads, and the caller's own still holds it to its rules.
	home := own
	if len(folders) > 1 {
		if own = t.folderHolding(folders, action.Dir, own); own != home {
			if action, err = parse(own, paths.Native.Join(home.Root, dir)); err != nil {
				return err
			}
		}
	}
	t.policy = t.engine.policyOf(own)
	for _, folder := range folders {
		if folder != own {
			t.others = append(t.others, t.engine.policyOf(folder))
		}
	}
	t.Action, t.Workspace = action, t.policy.workspace
	t.result.Folder, t.result.Effects = own, action.Effects
	t.examine()
	return nil
}

// folderHolding returns the deepest folder that holds dir, else fallback.
func (t *trial) folderHolding(folders []*settings.Snapshot, dir string, fallback *settings.Snapshot) *settings.Snapshot {
	resolved, depth := t.Search.Resolver.Locate(dir).Real[0], 0
	for _, folder := range folders {
		if root := t.Search.Resolver.Locate(folder.Root).Real[0]; folder.Root != "" && len(root) > depth && paths.Within(root, resolved) {
			fallback, depth = folder, len(root)
		}
	}
	return fallback
}

// hardSteps runs steps 1 to 4, which no mode and no model overrules, and reports whether one decided.
func (t *trial) hardSteps() bool {
	if denied := t.touches(func(p *policy) *rules.List { return p.deny }); denied != nil {
		return t.decideByRule(Deny, ViaDenyRule, denied, "The deny rule %s matches this call.")
	}
	if t.TooLarge != nil {
		return t.decide(Ask, ViaTooLarge, sentence(t.TooLarge.Error()))
	}
	for _, p := range append(t.others[:len(t.others):len(t.others)], t.policy) {
		if p.Unreadable != "" && (p == t.policy || t.concerns(p)) {
			return t.decide(Ask, ViaSettingsError, sentence("A settings file cannot be read, so its rules are unknown: "+p.Unreadable))
		}
	}
	if t.mode == Plan && t.Class != tools.Safe && !t.readOnlyShell() {
		return t.decide(Deny, ViaMode, "Plan mode lets only read-only calls run.")
	}
	if asked := t.touches(func(p *policy) *rules.List { return p.ask }); asked != nil {
		return t.decideByRule(Ask, ViaAskRule, asked, "The ask rule %s matches this call.")
	}
	return false
}

// touches returns the deny or ask rule that matches the call, and notes one that may.
func (t *trial) touches(list func(*policy) *rules.List) *settings.Rule {
	hits := []rules.Hit{list(t.policy).Touches(&t.Subject)}
	for _, other := range t.others {
		subject := t.Subject
		subject.Workspace = other.workspace
		if other.Root == t.call.Workspace || t.runsIn(other) {
			hits = append(hits, list(other).Touches(&subject))
		} else if t.concerns(other) {
			hits = append(hits, list(other).TouchesFiles(&subject))
		}
	}
	for _, hit := range hits {
		if hit.Rule != nil {
			return hit.Rule
		}
		if t.doubt == nil {
			t.doubt = hit.Doubt
		}
	}
	return nil
}

// runsIn reports whether one of the call's commands runs in another folder.
func (t *trial) runsIn(other *policy) bool {
	return slices.ContainsFunc(t.Effects.Commands, func(c effect.Command) bool {
		return c.Dir != "" && other.workspace.Contains(t.Search.Resolver.Locate(c.Dir))
	})
}

// concerns reports whether the call may use a file of another folder.
func (t *trial) concerns(other *policy) bool {
	return other.Root == t.call.Workspace || slices.ContainsFunc(t.Files, func(f rules.File) bool {
		return f.Path == "" || other.workspace.Contains(f.Location) || f.Tree != nil && len(other.workspace.Root) > 0 &&
			paths.Within(f.Location.Real[0], other.workspace.Root[len(other.workspace.Root)-1])
	})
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
		err := t.engine.record(t.call.Session, t.journalRecord())
		// With counts lost, an agent could retry a blocked call until the model slipped.
		if err != nil && t.engine.options.ShortLived && r.Decision == Allow && (r.Via == ViaClassifier || r.Via == ViaRemembered) {
			t.decide(Ask, ViaUnavailable, sentence("The journal cannot be written, so blocks cannot be counted: "+err.Error()))
			t.refuseIfHeadless()
		}
		t.keepOpen()
	}
	if r.Message == "" {
		r.Message = r.message()
	}
	return *r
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
