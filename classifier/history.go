package classifier

import (
	"math"
	"slices"
	"unicode/utf8"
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

// Sizes, in bytes. A trim makes a provider's cache read all that is kept again, so it is a large step.
const (
	maxHistory = 16000
	// trimmedHistory is what a trim keeps besides the latest user message and the latest change,
	// and maxTrimmed what it keeps with them.
	trimmedHistory = 5000
	maxTrimmed     = 12500

	// The latest user message counts towards those bounds only up to countedUserMessage.
	maxUserMessage, countedUserMessage = 20000, 6000

	maxCall      = 4000
	maxPlainCall = 240
	// These apply to the older entries that a trim keeps.
	maxOldUserMessage = 600
	maxOldCall        = 300
)

// History is a session's bounded transcript. Its zero value is empty, and its JSON form restores it.
// Between trims it grows only at its end, so that each request begins as the last one did.
type History struct {
	Entries []Entry `json:"entries"`
	// Size is the sum of the entries' sizes.
	Size int `json:"size,omitzero"`
	// Uncounted is the part of Size by which the latest user message exceeds countedUserMessage.
	Uncounted int `json:"uncounted,omitzero"`
	// Trimmed is set once an entry has been dropped.
	Trimmed bool `json:"trimmed,omitzero"`
}

// Append adds an entry, trimming when needed. The result depends only on the entries appended,
// and a copy of the History made earlier is not affected. As with a slice, only one copy may go on appending.
func (h *History) Append(entry Entry) {
	switch {
	case entry.Tool == "":
		entry = entry.shortened(maxUserMessage)
		h.Uncounted = max(0, entry.size()-countedUserMessage)
	case entry.isPlain():
		entry = entry.shortened(maxPlainCall)
	default:
		entry = entry.shortened(maxCall)
	}
	h.Entries = append(h.Entries, entry)
	if h.Size += entry.size(); h.Size-h.Uncounted > maxHistory {
		*h = h.trimmed(trimmedHistory, maxUserMessage)
	}
}

// trimmed returns the latest user message within latestLimit, the latest change, which may be a script about to be run,
// and what matters most of the rest, up to budget bytes.
func (h *History) trimmed(budget, latestLimit int) History {
	isUser := func(e Entry) bool { return e.Tool == "" }
	isChange := func(e Entry) bool { return !isUser(e) && !e.isPlain() }
	isRefused := func(e Entry) bool { return e.Outcome == Blocked || e.Outcome == Rejected }

	kept, size := make(map[int]Entry), -h.Uncounted
	// keep takes matching entries from the newest back, cut to limit, until it has count of them or they would pass end.
	keep := func(matches func(Entry) bool, limit, count, end int) {
		for i, entry := range slices.Backward(h.Entries) {
			if _, done := kept[i]; done || !matches(entry) {
				continue
			}
			if entry = entry.shortened(limit); count == 0 || size+entry.size() > end {
				return
			}
			kept[i], size, count = entry, size+entry.size(), count-1
		}
	}
	keep(isUser, latestLimit, 1, math.MaxInt)
	keep(isChange, min(maxCall, budget), 1, maxTrimmed)
	budget = min(budget, maxTrimmed-size)
	all, end := len(h.Entries), size+budget
	keep(isRefused, maxOldCall, all, size+budget/4)
	keep(isUser, maxOldUserMessage, all, size+budget/2)
	keep(isChange, maxOldCall, all, end)
	keep(isUser, maxOldUserMessage, all, end)

	result := History{Trimmed: true, Uncounted: h.Uncounted}
	for i := range h.Entries {
		if entry, ok := kept[i]; ok {
			result.Entries = append(result.Entries, entry)
			result.Size += entry.size()
		}
	}
	return result
}

// isPlain is false for a read that was refused or put to a person, which matters as much as a change.
func (e Entry) isPlain() bool { return e.Plain && e.Outcome == Allowed }

// The bytes that JSON adds to an entry and to a field.
const (
	entryOverhead = len(`{"tool":"","text":"","outcome":"","plain":true},`)
	fieldOverhead = len(`{"name":"","value":""},"fields":`)
)

// size is about the length of the entry's JSON, which is longer than its line in a transcript.
func (e Entry) size() int {
	size := entryOverhead + quotedSize(e.Tool) + quotedSize(e.Text) + len(e.Outcome)
	for _, field := range e.Fields {
		size += fieldOverhead + quotedSize(field.Name) + quotedSize(field.Value)
	}
	return size
}

func quotedSize(text string) int {
	size := len(text)
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\' || c == '\n' || c == '\t':
			size++
		case c < ' ':
			size += len(`u0000`)
		}
	}
	return size
}

// shortened cuts the entry's text, and then its fields, so that together they take about limit bytes.
func (e Entry) shortened(limit int) Entry {
	const maxName, maxFields, leastField = 100, 8, 100
	if e.size() <= limit {
		return e
	}
	e.Tool, e.Text = shorten(e.Tool, maxName), shorten(e.Text, limit)
	fields := slices.Clone(e.Fields[:min(len(e.Fields), maxFields)])
	for i, field := range fields {
		fields[i] = Field{shorten(field.Name, maxName), shorten(field.Value, max(leastField, (limit-len(e.Text))/len(fields)))}
	}
	if len(e.Fields) > maxFields {
		fields[maxFields-1] = Field{"more", "[… arguments cut …]"}
	}
	e.Fields = fields
	return e
}

// shorten keeps the start and the end of a text whose quoted form is over limit bytes, and says so between them.
func shorten(text string, limit int) string {
	const notice = " [… text cut …] "
	if len(text) <= limit && quotedSize(text) <= limit {
		return text
	}
	for room := min(len(text), limit) - len(notice); ; room = room * 7 / 8 {
		head, tail := max(0, room*2/3), len(text)-max(0, room/3)
		for head > 0 && !utf8.RuneStart(text[head]) {
			head--
		}
		for tail < len(text) && !utf8.RuneStart(text[tail]) {
			tail++
		}
		if short := text[:head] + notice + text[tail:]; quotedSize(short) <= limit || room <= 0 {
			return short
		}
	}
}
