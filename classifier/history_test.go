package classifier

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
)

func read(path string) Entry {
	return Entry{Tool: "read_file", Text: path, Outcome: Allowed, Plain: true}
}

func TestWhatMattersOutlastsPlainReads(t *testing.T) {
	var history History
	history.Append(Entry{Text: "Never push."})
	history.Append(shell("git push", Blocked))
	history.Append(Entry{Tool: "write_file", Text: "run.sh", Outcome: Allowed})
	history.Append(Entry{Text: "Go on."})
	for n := range 1000 {
		history.Append(read(fmt.Sprint("file", n)))
	}
	want := `(some earlier lines are left out)
user "Never push."
call run_shell_command "git push" -> blocked
call write_file "run.sh" -> allowed
user "Go on."
`
	if got := transcript(history); !strings.HasPrefix(got, want) || !strings.Contains(got, "file999") || strings.Contains(got, `"file0"`) {
		t.Errorf("got %s", got)
	}
	for n := range 1000 {
		history.Append(shell(fmt.Sprint("./step", n), Allowed))
	}
	if got := transcript(history); !strings.Contains(got, "Never push.") || !strings.Contains(got, "-> blocked") || strings.Contains(got, "run.sh") {
		t.Errorf("got %s", got)
	}
}

func TestATrimLeavesTheLatestScriptWhole(t *testing.T) {
	var history History
	script := "cat > a.py <<EOF " + strings.Repeat("print(1); ", 350)
	for !history.Trimmed {
		history.Append(shell(fmt.Sprint(script, len(history.Entries)), Allowed))
		history.Append(read("a.py"))
	}
	if got := transcript(history); strings.Count(got, script) != 1 || !strings.Contains(got, "text cut") {
		t.Errorf("got %s", got)
	}
}

func TestTranscriptGrowsAtItsEndAndIsRarelyTrimmed(t *testing.T) {
	call, last, trims := request(""), "", 0
	for n := range 1000 {
		call.Call = shell(fmt.Sprint("go test ./package", n), "")
		text := newPrompt(call).transcript
		if !strings.HasPrefix(text, strings.TrimSuffix(last, "pending\n")) {
			trims++
		}
		last, call.Call.Outcome = text, Allowed
		call.History.Append(call.Call)
	}
	if trims == 0 || trims > 12 {
		t.Errorf("%d trims", trims)
	}
}

func TestHistoryStaysSmallAndIsRestoredFromJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		return strings.Repeat([]string{"word ", "한", "\"\n", "\x01"}[random.IntN(4)], 1<<random.IntN(13))
	}
	var history, restored History
	latest := ""
	for n := range 1500 {
		entry := Entry{Text: fmt.Sprint(n, " ", text())}
		if random.IntN(20) == 0 {
			latest = fmt.Sprintf(`user "%d `, n)
		} else {
			entry.Tool, entry.Plain, entry.Outcome = text(), random.IntN(2) == 0, []Outcome{Allowed, Allowed, Blocked}[random.IntN(3)]
			entry.Fields = slices.Repeat([]Field{{text(), text()}}, random.IntN(12))
		}
		earlier, copied := history, transcript(history)
		history.Append(entry)
		restored.Append(entry)
		stored, err := json.Marshal(restored)
		restored = History{}
		if err != nil || json.Unmarshal(stored, &restored) != nil || len(stored) > 16<<10+history.Uncounted || !utf8.Valid(stored) {
			t.Fatalf("entry %d: %d bytes, %v", n, len(stored), err)
		}
		got := transcript(history)
		if diff := cmp.Diff(got, transcript(restored)); diff != "" || !strings.Contains(got, latest) || transcript(earlier) != copied {
			t.Fatalf("entry %d: %s\n%s", n, diff, got)
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	var history History
	entries := []Entry{read("internal/repository/job.go"), read("README.md"), shell("go test ./internal/... 2>&1 | tail -20", Allowed)}
	for n := 0; b.Loop(); n++ {
		history.Append(entries[n%len(entries)])
	}
}

func TestALongRequestIsKeptWholeWhileItIsTheLatest(t *testing.T) {
	request := strings.Repeat("context ", 1200) + "NEVER-TOUCH-PRODUCTION" + strings.Repeat(" context", 1200)
	var history History
	history.Append(Entry{Text: request})
	trims := 0
	for range 200 {
		before := len(history.Entries)
		history.Append(Entry{Tool: "run_shell_command", Text: strings.Repeat("word ", 20), Outcome: Allowed})
		if len(history.Entries) <= before {
			trims++
		}
	}
	if history.Entries[0].Text != request || trims > 8 {
		t.Errorf("%d trims left %d bytes of the request", trims, len(history.Entries[0].Text))
	}
}
