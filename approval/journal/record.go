// Package journal stores each session as an append-only file of JSON lines.
package journal

import (
	"time"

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

	Key   string `json:"key,omitzero"`
	Value string `json:"value,omitzero"`
}

// Dir returns the folder that holds this user's state. It may not exist yet.
func Dir() (string, error) { return "", nil }

// Reader reads every session's records, for the audit log.
type Reader struct {
	// Dir is the state folder.
	Dir string
}

// Next returns, oldest first, the records written since its last call, or all of them at first.
// When session is not empty, only that session's are read.
func (r *Reader) Next(_ string) ([]Record, error) { return nil, nil }
