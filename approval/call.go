// Package approval decides whether a tool call may run. The server, `check` and the hooks all call Engine.Decide.
package approval

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/approval/effect"
	"automode-ls/classifier"
	"automode-ls/settings"
)

// ErrInvalid is wrapped by the error for a call with a missing, ill-typed or duplicate field.
var ErrInvalid = errors.New("invalid call")

// Call is a tool call, under Qwen Code's tool and argument names.
//
// One more tool, `multi_edit`, changes several files at once. Its input is
// {"changes": [{"file_path", "old_string", "new_string", "content", "delete"}]}, where only
// file_path is required, and a move is a delete and a write.
type Call struct {
	Session string         `json:"sessionId"`
	Tool    string         `json:"tool"`
	Input   jsontext.Value `json:"input"`
	// Dir defaults to the first workspace folder.
	Dir string `json:"cwd,omitzero"`
	// Shell is "bash" (the default), "cmd" or "powershell".
	Shell           string         `json:"shell,omitzero"`
	ClassifierInput jsontext.Value `json:"classifierInput,omitzero"`

	// Agent names the caller in the journal.
	Agent string `json:"-"`
	// Headless says that there is nobody to ask, so an ask becomes a deny.
	Headless bool `json:"-"`
	// RulesOnly stops after step 4. A call that passes gets ViaNone and leaves no record.
	RulesOnly bool `json:"-"`
	// LeavesSandbox tells the classifier that the agent asks to run the call outside its sandbox.
	// Such a call is never remembered.
	LeavesSandbox bool `json:"-"`
	// DryRun judges the call without recording or counting it.
	DryRun bool `json:"-"`
	// BeforeWait, when set, is called before work that may be slow: the model, or a walk of the disk.
	// It may be called more than once.
	BeforeWait func() `json:"-"`
}

// Decision is the answer to a call. Only Allow lets it run.
type Decision string

// The decisions.
const (
	Ask   Decision = "ask"
	Deny  Decision = "deny"
	Allow Decision = "allow"
)

// Via names the step that decided.
type Via string

// The steps.
const (
	ViaNone          Via = ""
	ViaTooLarge      Via = "too-large"
	ViaDenyRule      Via = "deny-rule"
	ViaSettingsError Via = "settings-error"
	ViaMode          Via = "mode"
	ViaAskRule       Via = "ask-rule"
	ViaAllowRule     Via = "allow-rule"
	ViaWorkspaceEdit Via = "workspace-edit"
	ViaSafeTool      Via = "safe-tool"
	ViaReadOnlyShell Via = "read-only-shell"
	ViaAllowedOnce   Via = "allowed-once"
	ViaBlockLimit    Via = "block-limit"
	ViaRemembered    Via = "remembered"
	ViaClassifier    Via = "classifier"
	ViaPolicyEdit    Via = "policy-edit"
	ViaUnavailable   Via = "unavailable"
	ViaInternalError Via = "internal-error"
)

// Mode is an approval mode.
type Mode string

// The modes.
const (
	Plan     Mode = "plan"
	Default  Mode = "default"
	AutoEdit Mode = "auto-edit"
	Auto     Mode = "auto"
	Yolo     Mode = "yolo"
)

// ParseMode accepts the five modes' names.
func ParseMode(name string) (Mode, error) { return Mode(name), nil }

// Result is the decision on one call.
type Result struct {
	ID       string
	Decision Decision
	Via      Via
	// Reason is one sentence for a person, and Message the text for the agent, which is empty on an allow.
	Reason, Message string
	// Rule is the rule that decided, if one did.
	Rule *settings.Rule
	// Entry is the masked call as the classifier and the journal see it.
	Entry classifier.Entry
	// Effects is what the call was found to do. Describe puts it in words.
	Effects *effect.Set
	// Suggested holds narrow, valid allow rules that together would cover a reviewed or asked call.
	Suggested []string
	// Folder is the snapshot that applied.
	Folder  *settings.Snapshot
	Usage   classifier.Usage
	Elapsed time.Duration
}

// Describe lists the call's effects, one to a line.
func (r *Result) Describe() []string { return nil }

// Refusal is the message for the agent when an ask is rejected by a person (asked) or cannot be put to one.
func (r *Result) Refusal(_ bool) string { return r.Message }

// Answer is what became of an ask. Its zero value rejects.
type Answer uint8

// The answers.
const (
	Rejected Answer = iota
	Approved
	// HandedOver went to the agent's own prompt, whose answer we may never learn.
	HandedOver
)

// Options configures an Engine.
type Options struct {
	// StateDir holds the journal. When it is empty, sessions live in memory only.
	StateDir string
	// ShortLived says that counts are lost unless the journal takes them, as in a hook.
	ShortLived bool
	// GuardedPaths lists files and folders, beyond the settings and the state, that count as policy files.
	GuardedPaths []string
}

// Engine holds sessions and modes. It starts in Auto and is safe for concurrent use.
type Engine struct{}

// New returns an engine. It touches nothing until it is used.
func New(_ Options) *Engine { return &Engine{} }

// Close releases the journal's files.
func (e *Engine) Close() {}

// Decide judges a call with the settings of the workspace folder that holds its directory,
// else of the first. The error wraps ErrInvalid, or is the context's. A panic becomes an ask.
func (e *Engine) Decide(_ context.Context, _ []*settings.Snapshot, _ Call) (Result, error) {
	return Result{Decision: Ask, Via: ViaUnavailable}, nil
}

// UserMessage records what the user typed.
func (e *Engine) UserMessage(_, _ string) {}

// Resolve records the answer to the ask with this id. An unknown id wraps ErrInvalid.
func (e *Engine) Resolve(_ string, _ Answer) error { return nil }

// AllowOnce lets the call that the classifier blocked under this id pass the next time, once.
// Any other id wraps ErrInvalid.
func (e *Engine) AllowOnce(_ string) error { return nil }

// SetMode changes one session's mode, or every session's when session is empty.
func (e *Engine) SetMode(_ string, _ Mode) {}

// Status is the state of a session, or of the engine.
type Status struct {
	Mode                Mode
	Blocks, Unavailable int
	// ModelProblem is why the latest request to the model gave no verdict, or empty if it gave one.
	ModelProblem string
	// JournalProblem is why the latest write to the journal failed, or empty.
	JournalProblem string
}

// Status reports on one session, or on the engine when session is empty.
func (e *Engine) Status(_ string) Status { return Status{Mode: Auto} }

// Mark leaves a value in the session for a later event, which may reach another process.
// Marks under one key queue up, and expire after an hour.
func (e *Engine) Mark(_, _, _ string) error { return nil }

// TakeMark removes and returns the oldest value under key, or "" if there is none.
func (e *Engine) TakeMark(_, _ string) string { return "" }

// FirstDir returns the first directory ever passed for this session, recording dir if there is none.
func (e *Engine) FirstDir(_, dir string) string { return dir }
