// Package settings finds, parses, validates, merges and edits Qwen Code's settings files.
package settings

import (
	"time"

	"automode-ls/settings/rule"
)

// Snapshot is the merged policy of one workspace folder. It never changes.
type Snapshot struct {
	// Root and Home are absolute.
	Root, Home string
	// Digest is equal, in any process, for snapshots that hold the same policy and endpoint.
	Digest  string
	Trusted bool
	// Distrust completes "The workspace is not trusted: …". It is empty when it is.
	Distrust string
	// Allow, Ask and Deny hold the well-formed rules in force. Allow includes over-broad ones.
	Allow, Ask, Deny []Rule
	AutoMode         AutoMode
	// ContextFiles holds the names in context.fileName.
	ContextFiles []string
	// IncludeDirectories holds the absolute folders that extend the workspace.
	IncludeDirectories []string
	Endpoint           Endpoint
	// Acknowledged is the user's ui.autoModeAcknowledged.
	Acknowledged bool
	// Files holds the four settings files, existing or not; the workspace's is left out when there is none, or it is the user's.
	Files []File
	// Inputs holds every path that loading reads or would read, settings, trust and .env files alike.
	Inputs []string
	// Unreadable names a file of which no good version is known, and the cause. It is empty when there is none.
	Unreadable string

	ingredients ingredients
}

// Scope names one of the four files.
type Scope string

// The scopes, in the order that lists are joined.
const (
	SystemDefaults Scope = "system-defaults"
	System         Scope = "system"
	User           Scope = "user"
	Workspace      Scope = "workspace"
)

// File is one settings file.
type File struct {
	Path   string
	Scope  Scope
	Exists bool
	// Broken is set when the saved text does not load.
	Broken bool

	saved *document
}

// Source is where an entry was written.
type Source struct {
	File string `json:"file"`
	// Line counts from 1.
	Line int `json:"line"`
}

// Rule is a rule and where it was written. Its Text keeps variables as written, and so is safe to show.
// Its Specifier has them expanded; a deny or ask rule with variables may be listed once for each way to read it.
type Rule struct {
	rule.Rule
	Source Source
}

// Entry is a line of a hint list and where it was written.
type Entry struct {
	Text   string
	Source Source
}

// AutoMode is the merged permissions.autoMode, with its limits and defaults applied.
type AutoMode struct {
	Allow, SoftDeny, HardDeny, Environment []Entry
	ClassifyAllShell                       bool
	Stage1Timeout, Stage2Timeout           time.Duration
	Stage2Thinking                         bool
	ForwardMCPArguments                    bool
}

// Endpoint is the classifier's model.
type Endpoint struct {
	BaseURL, Model, Key string
	// BaseURLFrom, ModelFrom and KeyFrom name the variable or setting that gave each value.
	BaseURLFrom, ModelFrom, KeyFrom string
	// ThinkingMandatory is set for a model that refuses to have thinking switched off.
	ThinkingMandatory bool
	// Problem says why there is no usable model and what to set. It is empty when there is one.
	Problem string
}

// Options says whose settings to load.
type Options struct {
	// Root is the workspace folder, or empty when there is none.
	Root string
	// EditorTrust is the editor's verdict on the folder, or nil when it has none.
	EditorTrust *bool
	// Getenv looks up the environment, HOME included. Nil means the process's.
	Getenv func(string) string
	// Model is an endpoint given by the editor, which wins over the files.
	Model *Model
}

// Model is an OpenAI-compatible endpoint. Key may be empty.
type Model struct{ BaseURL, Name, Key string }
