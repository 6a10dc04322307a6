// Package journal stores each session as an append-only file of JSON lines.
package journal

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/classifier"
	"automode-ls/settings"
)

// Version is the format of the records that this release writes.
const Version = 1

// Kind says what a record holds.
type Kind string

// The kinds of record.
const (
	// User is a message from the user, in Entry.
	User Kind = "user"
	// Decision is the answer to a call.
	Decision Kind = "decision"
	// Answer is what a person said to the Decision with the same ID.
	Answer Kind = "answer"
	// Reset clears the session's counts.
	Reset Kind = "reset"
	// Mark leaves Value under Key for a later event; an empty Value takes it away.
	Mark Kind = "mark"
	// Keep leaves Key for the rest of the session.
	Keep Kind = "keep"
	// Start holds, in Value, the folder in which an agent's session began.
	Start Kind = "start"
	// Checkpoint holds the State that the file's first UpTo bytes add up to, so that no reader needs them.
	Checkpoint Kind = "checkpoint"
)

// Record is one line of a session's file. Its text is masked.
type Record struct {
	Version int       `json:"v"`
	Kind    Kind      `json:"kind"`
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	// Workspace is the folder whose settings applied.
	Workspace string `json:"workspace,omitzero"`
	Agent     string `json:"agent,omitzero"`
	ID        string `json:"id,omitzero"`
	// Entry is what the classifier may see of the message or call.
	Entry classifier.Entry `json:"entry,omitzero"`

	// Decision is "allow", "deny" or "ask".
	Decision   string           `json:"decision,omitzero"`
	Via        string           `json:"via,omitzero"`
	Reason     string           `json:"reason,omitzero"`
	Rule       string           `json:"rule,omitzero"`
	RuleSource settings.Source  `json:"ruleSource,omitzero"`
	Micros     int64            `json:"micros,omitzero"`
	Usage      classifier.Usage `json:"usage,omitzero"`
	// Suggested holds narrow allow rules that together would have covered a reviewed call.
	Suggested []string `json:"suggested,omitzero"`

	// Count is what the record does to the session's counts.
	Count Count `json:"count,omitzero"`
	// Wrote holds the files that the call may write, and WroteProtected whether one is protected or unknown.
	Wrote          []string `json:"wrote,omitzero"`
	WroteProtected bool     `json:"wroteProtected,omitzero"`
	// Remember is a verdict that later calls may reuse, and Reused the key of the one that this call did.
	Remember *Memory `json:"remember,omitzero"`
	Reused   string  `json:"reused,omitzero"`

	Key   string `json:"key,omitzero"`
	Value string `json:"value,omitzero"`

	State jsontext.Value `json:"state,omitzero"`
	UpTo  int64          `json:"upTo,omitzero"`
}

// Count is an event that the counts follow.
type Count string

// The events.
const (
	// CountAllow is the classifier's allow, or a person's approval of a fallback prompt. It clears both counts.
	CountAllow Count = "allow"
	// CountBlock is the classifier's block.
	CountBlock Count = "block"
	// CountUnavailable is a request to the model that gave no verdict.
	CountUnavailable Count = "unavailable"
	// CountHandOver is a block-limit ask that went to the agent's own prompt.
	CountHandOver Count = "hand-over"
)

// Memory is a stage 1 allow of some shell commands.
type Memory struct {
	// Key is a hash of the commands, their folders and the settings.
	Key string `json:"key"`
	// Names holds the files that the commands name.
	Names []string `json:"names,omitzero"`
	// Epoch is the session's when the model was asked. A verdict that events have overtaken is not kept.
	Epoch int64     `json:"epoch"`
	Since time.Time `json:"since,omitzero"`
	Uses  int       `json:"uses,omitzero"`
}
