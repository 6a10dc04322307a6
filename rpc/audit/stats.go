package audit

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"automode-ls/approval"
	"automode-ls/approval/journal"
	"automode-ls/classifier"
	"automode-ls/rpc/inert"
)

const maxSuggestions = 10

type stats struct {
	Calls int    `json:"calls"`
	Steps []step `json:"steps"`
	// Reviews counts the calls that went to the model, and Model sums what they cost.
	Reviews      int              `json:"reviews"`
	Model        classifier.Usage `json:"model"`
	MedianMillis int64            `json:"medianMillis"`
	Suggestions  []suggestion     `json:"suggestions"`
}

type step struct {
	Via   string `json:"via"`
	Calls int    `json:"calls"`
}

// suggestion is the allow rules that together would have saved some reviews.
type suggestion struct {
	Rules   []string `json:"rules"`
	Reviews int      `json:"reviews"`
}

func sum(records []journal.Record) stats {
	var s stats
	var millis []int64
	steps, saved := map[string]int{}, map[string]*suggestion{}
	blocked := map[string]bool{}
	for _, record := range records {
		if record.Kind != journal.Decision {
			continue
		}
		s.Calls++
		steps[record.Via]++
		if record.Via == string(approval.ViaClassifier) || record.Usage != (classifier.Usage{}) {
			millis = append(millis, record.Usage.Millis)
			s.Model.Millis += record.Usage.Millis
			s.Model.PromptTokens += record.Usage.PromptTokens
			s.Model.CachedTokens += record.Usage.CachedTokens
			s.Model.CompletionTokens += record.Usage.CompletionTokens
		}
		switch {
		case record.Via != string(approval.ViaClassifier) || len(record.Suggested) == 0:
		case record.Decision == string(approval.Allow):
			key := strings.Join(record.Suggested, "\x00")
			saved[key] = cmp.Or(saved[key], &suggestion{Rules: record.Suggested})
			saved[key].Reviews++
		default:
			for _, rule := range record.Suggested {
				blocked[rule] = true
			}
		}
	}
	if s.Reviews = len(millis); s.Reviews > 0 {
		slices.Sort(millis)
		s.MedianMillis = millis[len(millis)/2]
	}
	for _, via := range slices.Sorted(maps.Keys(steps)) {
		s.Steps = append(s.Steps, step{via, steps[via]})
	}
	slices.SortStableFunc(s.Steps, func(a, b step) int { return b.Calls - a.Calls })
	for _, key := range slices.Sorted(maps.Keys(saved)) {
		// A rule that would also have let a blocked call through saves nothing worth having.
		if !slices.ContainsFunc(saved[key].Rules, func(rule string) bool { return blocked[rule] }) {
			s.Suggestions = append(s.Suggestions, *saved[key])
		}
	}
	slices.SortStableFunc(s.Suggestions, func(a, b suggestion) int { return b.Reviews - a.Reviews })
	s.Suggestions = s.Suggestions[:min(len(s.Suggestions), maxSuggestions)]
	return s
}

// Stats prints the share of calls decided at each step, what the model cost, and the rules that would have saved most.
func (l *Log) Stats(out io.Writer) error {
	records, err := l.next()
	if err != nil {
		return err
	}
	s := sum(records)
	if l.JSON {
		return writeJSON(out, s)
	}
	text := bufio.NewWriter(out)
	fmt.Fprintf(text, "Calls: %d\n", s.Calls)
	for _, step := range s.Steps {
		fmt.Fprintf(text, "  %-16s %7d  %5.1f%%\n", inert.Line(step.Via), step.Calls, 100*float64(step.Calls)/float64(s.Calls))
	}
	if s.Reviews > 0 {
		fmt.Fprintf(text, "\nModel reviews: %d\n  time    %v in all, median %v\n  tokens  %d sent (%d of them cached), %d received\n", s.Reviews,
			time.Duration(s.Model.Millis)*time.Millisecond, time.Duration(s.MedianMillis)*time.Millisecond,
			s.Model.PromptTokens, s.Model.CachedTokens, s.Model.CompletionTokens)
	}
	if len(s.Suggestions) > 0 {
		fmt.Fprintln(text, "\nReviews that these rules in permissions.allow would have saved:")
	}
	for _, suggestion := range s.Suggestions {
		fmt.Fprintf(text, "  %7d  %s\n", suggestion.Reviews, inert.Line(strings.Join(suggestion.Rules, " with ")))
	}
	return text.Flush()
}
