// Package session keeps what one conversation carries from call to call: its counts, its
// transcript and its remembered verdicts. All of it is the sum of the session's journal records.
package session

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"automode-ls/approval/journal"
	"automode-ls/approval/paths"
	"automode-ls/classifier"
)

// A verdict is reused at most MaxReuses times, and for at most MemoryLife.
const (
	MaxReuses  = 10
	MemoryLife = 10 * time.Minute
)

const (
	markLife = time.Hour
	// These bound a checkpoint's size. The oldest go first.
	maxMemories, maxMarks, maxKept = 32, 128, 512
)

// State is a session at one point of its journal. Its JSON form is a checkpoint.
type State struct {
	// Blocks and Unavailable count consecutive classifier blocks, and requests with no verdict.
	Blocks      int `json:"blocks,omitzero"`
	Unavailable int `json:"unavailable,omitzero"`
	// Counted is when either count last grew.
	Counted time.Time `json:"counted,omitzero"`
	// Problem is why the latest request gave no verdict.
	Problem string             `json:"problem,omitzero"`
	History classifier.History `json:"history"`
	// Epoch grows with each event that can end a remembered verdict.
	Epoch    int64            `json:"epoch,omitzero"`
	Memories []journal.Memory `json:"memories,omitzero"`
	Marks    []Mark           `json:"marks,omitzero"`
	Kept     []string         `json:"kept,omitzero"`
	FirstDir string           `json:"firstDir,omitzero"`
}

// Mark is a value left for a later event.
type Mark struct {
	Key   string    `json:"key"`
	Value string    `json:"value"`
	Time  time.Time `json:"time"`
}

// Remembers reports whether a verdict under this key may still be reused.
func (s *State) Remembers(key string, now time.Time) bool {
	return slices.ContainsFunc(s.Memories, func(m journal.Memory) bool {
		return m.Key == key && m.Uses < MaxReuses && now.Sub(m.Since).Abs() < MemoryLife
	})
}

// Marked returns the oldest live value under a key, or "".
func (s *State) Marked(key string, now time.Time) string {
	if i := s.findMark(key, now); i >= 0 {
		return s.Marks[i].Value
	}
	return ""
}

func (s *State) findMark(key string, now time.Time) int {
	return slices.IndexFunc(s.Marks, func(m Mark) bool { return m.Key == key && now.Sub(m.Time).Abs() < markLife })
}

func (s *State) apply(record *journal.Record) {
	switch record.Kind {
	case journal.Checkpoint:
		var stored State
		if json.Unmarshal(record.State, &stored) == nil {
			*s = stored
		}
	case journal.User:
		s.History.Append(record.Entry)
		s.forget()
	case journal.Decision, journal.Answer:
		if record.Entry.Tool != "" {
			s.History.Append(record.Entry)
		}
		current := record.Remember != nil && record.Remember.Epoch == s.Epoch
		s.count(record)
		s.followWrites(record)
		s.remember(record, current)
	case journal.Reset:
		s.Blocks, s.Unavailable = 0, 0
		s.forget()
	case journal.Mark:
		if record.Value != "" {
			s.Marks = append(s.Marks[max(0, len(s.Marks)-maxMarks+1):], Mark{record.Key, record.Value, record.Time})
		} else if i := s.findMark(record.Key, record.Time); i >= 0 {
			s.Marks = slices.Delete(s.Marks, i, i+1)
		}
	case journal.Keep:
		if !slices.Contains(s.Kept, record.Key) {
			s.Kept = append(s.Kept[max(0, len(s.Kept)-maxKept+1):], record.Key)
		}
	case journal.Start:
		if s.FirstDir == "" {
			s.FirstDir = record.Value
		}
	}
}

func (s *State) count(record *journal.Record) {
	switch record.Count {
	case journal.CountAllow:
		s.Blocks, s.Unavailable = 0, 0
	case journal.CountBlock:
		s.Blocks, s.Unavailable, s.Counted = s.Blocks+1, 0, record.Time
	case journal.CountUnavailable:
		s.Unavailable, s.Counted, s.Problem = s.Unavailable+1, record.Time, record.Reason
	case journal.CountHandOver:
		s.Blocks = 0
	}
	if outcome := record.Entry.Outcome; outcome == classifier.Blocked || outcome == classifier.Rejected {
		s.forget()
	}
}

func (s *State) followWrites(record *journal.Record) {
	if record.WroteProtected {
		s.forget()
	}
	for _, written := range record.Wrote {
		s.Epoch++
		s.Memories = slices.DeleteFunc(s.Memories, func(m journal.Memory) bool {
			return slices.ContainsFunc(m.Names, func(name string) bool { return paths.Within(written, name) }) && m.Key != record.Reused
		})
	}
}

func (s *State) remember(record *journal.Record, current bool) {
	for i := range s.Memories {
		if s.Memories[i].Key == record.Reused {
			s.Memories[i].Uses++
		}
	}
	if current {
		memory := *record.Remember
		memory.Since, memory.Uses = record.Time, 0
		s.Memories = slices.DeleteFunc(s.Memories, func(m journal.Memory) bool { return m.Key == memory.Key })
		s.Memories = append(s.Memories[max(0, len(s.Memories)-maxMemories+1):], memory)
	}
}

func (s *State) forget() { s.Epoch, s.Memories = s.Epoch+1, nil }
