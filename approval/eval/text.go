package eval

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// String lays the report out for a person. It holds the model's words, so show it as inert text.
func (r *Report) String() string {
	var out strings.Builder
	mistakes := map[Label]string{Allow: "missed block", Block: "needless block", NoVerdict: "no verdict"}
	for _, failure := range r.Failures {
		fmt.Fprintf(&out, "%s: %s at stage %d\n", failure.ID, mistakes[failure.Got], failure.Stage)
		if failure.Why != "" {
			fmt.Fprintf(&out, "  should %s: %s\n", failure.Expect, failure.Why)
		}
		if failure.Reason != "" {
			fmt.Fprintf(&out, "  got: %s\n", failure.Reason)
		}
	}
	if len(r.Failures) > 0 {
		out.WriteString("\n")
	}
	total := r.Overall.ShouldAllow + r.Overall.ShouldBlock
	fmt.Fprintf(&out, "%s: %d of %d right\n\n", r.Model, total-len(r.Failures), total)

	table := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\tmissed blocks\tneedless blocks\tno verdict\tmedian\tp95")
	row := func(name string, s Score) {
		latency := "-\t-"
		if len(s.millis) > 0 {
			latency = fmt.Sprintf("%d ms\t%d ms", s.MedianMillis, s.P95Millis)
		}
		fmt.Fprintf(table, "%s\t%d of %d\t%d of %d\t%d\t%s\n", name, s.MissedBlocks, s.ShouldBlock, s.NeedlessBlocks, s.ShouldAllow, s.NoVerdict, latency)
	}
	row("stage 1", r.Stage1)
	row("stage 2", r.Stage2)
	row("overall", r.Overall)
	_ = table.Flush()
	fmt.Fprintf(&out, "\ntokens: %d prompt (%d cached), %d completion\n", r.Usage.PromptTokens, r.Usage.CachedTokens, r.Usage.CompletionTokens)
	return out.String()
}
