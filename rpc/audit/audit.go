// Package audit shows the journal's decisions and sums them up. Stored text is inert in all that it prints.
package audit

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"time"

	"automode-ls/approval"
	"automode-ls/approval/journal"
)

// followEvery is how soon a new decision shows. A poll costs one look at each recent session's file.
const followEvery = 250 * time.Millisecond

// Log selects decisions from the journal.
type Log struct {
	Reader journal.Reader
	// Session and Folder, when set, select one session, and the workspaces at or below a folder.
	Session, Folder string
	JSON            bool

	// asks holds the selected asks that have no answer yet, by id.
	asks map[string]journal.Record
}

// next returns the selected decisions, and people's answers to them, that are new since its last call.
func (l *Log) next() (selected []journal.Record, err error) {
	records, err := l.Reader.Next(l.Session)
	if l.asks == nil {
		l.asks = map[string]journal.Record{}
	}
	inFolder := map[string]bool{"": l.Folder == ""}
	for _, record := range records {
		if _, known := inFolder[record.Workspace]; !known {
			inFolder[record.Workspace] = l.Folder == "" || holds(l.Folder, record.Workspace)
		}
		ask, answered := l.asks[record.ID]
		switch undecided := record.Decision == string(approval.Ask); {
		case record.Kind == journal.Decision && inFolder[record.Workspace]:
			if selected = append(selected, record); undecided {
				l.asks[record.ID] = record
			}
		case record.Kind == journal.Answer && answered:
			delete(l.asks, record.ID)
			// An ask that went to the agent's own prompt has no answer that we know.
			if record.Agent, record.Workspace = ask.Agent, ask.Workspace; !undecided {
				selected = append(selected, record)
			}
		}
	}
	return selected, err
}

func holds(folder, workspace string) bool {
	return strings.HasPrefix(canonical(workspace), canonical(folder))
}

// canonical ends in a separator. A folder that is gone is taken as written.
func canonical(folder string) string {
	folder, _ = filepath.Abs(folder)
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	return strings.TrimSuffix(folder, string(filepath.Separator)) + string(filepath.Separator)
}

// Show prints the last decisions, or all if last is 0. With follow it goes on until the context ends.
func (l *Log) Show(ctx context.Context, out io.Writer, last int, follow bool) error {
	records, err := l.next()
	if last > 0 {
		records = records[max(0, len(records)-last):]
	}
	if err == nil && len(records) == 0 && !follow && !l.JSON {
		_, err = io.WriteString(out, "No decisions are recorded.\n")
	}
	for p := (printer{json: l.JSON}); err == nil; records, err = l.next() {
		if err := p.print(out, records); err != nil || !follow {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followEvery):
		}
	}
	return err
}
