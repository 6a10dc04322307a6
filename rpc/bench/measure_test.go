package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"automode-ls/rpc/testbed"
)

type object = testbed.Object

// measure times each run of operation and reports percentiles in place of the mean.
func measure(b *testing.B, operation func()) {
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		operation()
		times = append(times, time.Since(start))
	}
	report(b, times)
}

func report(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	for _, percent := range []int{50, 95, 99} {
		b.ReportMetric(float64(times[(len(times)-1)*percent/100])/float64(time.Microsecond), fmt.Sprintf("p%d-µs", percent))
	}
	b.ReportMetric(0, "ns/op")
}

// load is a size for each thing that a decision's cost could grow with.
type load struct{ rules, commandBytes, earlierCalls int }

// eachLoad runs a benchmark for the smallest load, and then with one size at a time grown.
func eachLoad(b *testing.B, run func(b *testing.B, w *testbed.World, l load)) {
	for _, l := range []load{
		{10, 20, 10},
		{100, 20, 10}, {1_000, 20, 10}, {10_000, 20, 10},
		{10, 200, 10}, {10, 2_000, 10}, {10, 20_000, 10}, {10, 200_000, 10},
		{10, 20, 1_000}, {10, 20, 100_000},
	} {
		b.Run(fmt.Sprintf("rules=%d/bytes=%d/calls=%d", l.rules, l.commandBytes, l.earlierCalls), func(b *testing.B) {
			run(b, worldWith(b, l.rules), l)
		})
	}
}

func worldWith(b *testing.B, rules int) *testbed.World {
	w := testbed.New(b)
	testbed.Binary(b)
	w.Put("README.md", "text\n")
	w.Permit(permissions(rules))
	return w
}

// permissions has this many rules, of the kinds that people write. None matches a benchmark's command.
func permissions(rules int) object {
	lists := map[string][]string{}
	kinds := [][2]string{
		{"allow", "Bash(tool%d run *)"}, {"allow", "Bash(git tool%d *)"}, {"allow", "Edit(./src/part%d/**)"},
		{"ask", "Bash(deploy%d *)"}, {"deny", "Read(./private%d/**)"},
	}
	for n := range rules {
		kind := kinds[n%len(kinds)]
		lists[kind[0]] = append(lists[kind[0]], fmt.Sprintf(kind[1], n))
	}
	return object{"allow": lists["allow"], "ask": lists["ask"], "deny": lists["deny"]}
}

// command is a read-only shell line of about this size.
func (l load) command() string {
	const first, more = "git status; ls | wc", "; grep -n word README.md | head -5"
	return first + strings.Repeat(more, (l.commandBytes-len(first))/len(more))
}
