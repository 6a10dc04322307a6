// Package classifier asks a language model whether a call should be blocked.
// It knows nothing of tools or files.
package classifier

import (
	"context"
	"errors"
	"time"

	"automode-ls/settings"
)

// Entry is a user message or a tool call, already masked. Its JSON form is stored in the journal.
type Entry struct {
	// Tool is empty for a user message.
	Tool string `json:"tool,omitzero"`
	// Text is the user's message, or the call's main argument: a command, path, URL or prompt.
	Text string `json:"text,omitzero"`
	// Fields holds the rest of what the model may see of a call.
	Fields []Field `json:"fields,omitzero"`
	// Outcome is empty for a user message and for the call being judged.
	Outcome Outcome `json:"outcome,omitzero"`
	// Plain marks a read that changed nothing; these are the first to be trimmed.
	Plain bool `json:"plain,omitzero"`
}

// Field is one named argument.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Outcome is what became of an earlier call.
type Outcome string

// The outcomes.
const (
	Allowed Outcome = "allowed"
	Blocked Outcome = "blocked"
	// Asked was put to a person. The answer, if we learn it, is a later entry for the same call.
	Asked    Outcome = "asked"
	Approved Outcome = "approved"
	Rejected Outcome = "rejected"
)

// History is a session's bounded transcript. Its zero value is empty, and its JSON form restores it.
type History struct {
	Entries []Entry `json:"entries"`
}

// Append adds an entry, trimming when needed. The result depends only on the entries appended,
// and a copy of the History made earlier is not affected.
func (h *History) Append(entry Entry) { h.Entries = append(h.Entries, entry) }

// Request is one call to judge.
type Request struct {
	// Settings gives the endpoint, hints, deadlines, workspace root and home.
	Settings *settings.Snapshot
	History  History
	Call     Entry
}

// Verdict is the model's answer. Its zero value blocks.
type Verdict struct {
	Allow bool
	// Stage is 1 or 2, whichever decided.
	Stage int
	// Reason is stage 2's, as one masked line.
	Reason string
	Usage  Usage
}

// Usage is what judging one call cost, over both stages.
type Usage struct {
	Millis           int64 `json:"millis"`
	PromptTokens     int64 `json:"promptTokens"`
	CachedTokens     int64 `json:"cachedTokens"`
	CompletionTokens int64 `json:"completionTokens"`
}

// Client judges calls, reusing connections. Its zero value is ready, and it is safe for concurrent use.
type Client struct{}

// Judge runs the two stages. An error means no verdict; its text is fit to show and never holds the key.
func (c *Client) Judge(_ context.Context, _ Request) (Verdict, error) {
	return Verdict{}, errors.New("no model")
}

// Probe makes one small stage 1 request and returns how long it took.
func (c *Client) Probe(_ context.Context, _ *settings.Snapshot) (time.Duration, error) {
	return 0, errors.New("no model")
}
