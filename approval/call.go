// Package approval decides whether a tool call may run. The server, `check` and the hooks all call Engine.Decide.
package approval

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/approval/effect"
	"automode-ls/approval/rules"
	"automode-ls/classifier"
	"automode-ls/settings"
)

// ErrInvalid is wrapped by the error for a call with a missing, ill-typed or duplicate field.
var ErrInvalid = errors.New("invalid call")

// maxName bounds the names that are written in each of a session's records.
const maxName = 1024

// CheckNames refuses a session's, tool's or agent's name that is too long. The error wraps ErrInvalid.
func CheckNames(names ...string) error {
	if slices.ContainsFunc(names, func(name string) bool { return len(name) > maxName }) {
		return fmt.Errorf("%w: a sessionId, tool or agent is over the limit of %d bytes", ErrInvalid, maxName)
	}
	return nil
}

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

	// Workspace, when it is the root of one of the folders, picks that folder's settings wherever Dir is.
	Workspace string `json:"-"`
	// Agent names the caller in the journal.
	Agent string `json:"-"`
	// Headless says that there is nobody to ask, so an ask becomes a deny.
	Headless bool `json:"-"`
	// RulesOnly is for a call that the agent will judge by itself. It stops after step 4, with ViaNone
	// and no record, unless the call writes a protected path, reads a secret or may match a rule.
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
func ParseMode(name string) (Mode, error) {
	if !slices.Contains([]Mode{Plan, Default, AutoEdit, Auto, Yolo}, Mode(name)) {
		return "", fmt.Errorf("%w: the mode must be plan, default, auto-edit, auto or yolo", ErrInvalid)
	}
	return Mode(name), nil
}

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

	files []rules.File
}

// Answer is what became of an ask. Its zero value rejects.
type Answer uint8

// The answers.
const (
	Rejected Answer = iota
	Approved
	// HandedOver went to the agent's own prompt, whose answer we may never learn.
	HandedOver
)
