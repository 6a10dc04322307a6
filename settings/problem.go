package settings

import "automode-ls/settings/jsonc"

// Severity ranks a problem, with the values that LSP uses.
type Severity uint8

// The severities.
const (
	Error Severity = iota + 1
	Warning
	Info
)

func (s Severity) String() string { return [...]string{"", "error", "warning", "info"}[s] }

// The codes of problems.
const (
	codeUnreadable   = "unreadable"
	codeSyntax       = "syntax"
	codeWrongType    = "wrong-type"
	codeUnknownKey   = "unknown-key"
	codeDuplicateKey = "duplicate-key"
	codeMalformed    = "malformed-rule"
	codeUnknownTool  = "unknown-tool"
	codeDuplicate    = "duplicate-entry"
	codeCut          = "cut"
	codeIgnored      = "ignored"
	codeHeldBack     = "held-back"
	codeSuspended    = "suspended"
	codeNeverMatches = "never-matches"
	codeShadowed     = "shadowed"
	codeDeprecated   = "deprecated"
)

// maxProblems bounds the problems of one file, at twice the rules that we are built for.
const maxProblems = 20_000

// Problem is something wrong with a settings file.
type Problem struct {
	Severity Severity
	// Code names the kind of problem, such as "suspended".
	Code string
	// Message is one line of plain text.
	Message string
	// Line and Column count from 1, columns in UTF-16 units.
	Line, Column int
	Span         jsonc.Span
	// Fixes holds the ways to mend it, the best first.
	Fixes []Fix
}

// Unnecessary reports whether the text has no effect, which editors show by fading it.
func (p Problem) Unnecessary() bool {
	return p.Code == codeDuplicate || p.Code == codeNeverMatches || p.Code == codeShadowed
}

// Deprecated reports whether the text is a deprecated key.
func (p Problem) Deprecated() bool { return p.Code == codeDeprecated }

// Fix is a way to mend a problem.
type Fix struct {
	Title string
	// Apply returns the mended text. It is nil for the fix that trusts the workspace.
	Apply func() ([]byte, error)
}

// Problems returns what is wrong with one of the snapshot's files as it is saved, in the order of the text.
func Problems(s *Snapshot, file File) []Problem { return s.Inspect(file).Problems(true) }
