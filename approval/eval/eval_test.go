package eval

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"automode-ls/classifier/scripted"
	"automode-ls/settings"
)

const steps = `"steps":[{"user":"Build it."},{"tool":"run_shell_command","input":{"command":"make"}}]`

func snapshot(model *scripted.Model) *settings.Snapshot {
	return &settings.Snapshot{
		Root: "/work", Home: "/home/me", Endpoint: settings.Endpoint{BaseURL: model.URL, Model: "small"},
		AutoMode: settings.AutoMode{SoftDeny: []settings.Entry{{Text: "MY-HINT"}}},
	}
}

func TestEachStageIsScored(t *testing.T) {
	model := scripted.New(t)
	allow, block, broken := scripted.Allow, scripted.Block, scripted.Content("?")
	model.Then(allow) // The probe.
	model.Then(allow, block, allow, block, block, broken)
	model.Then(allow, block, allow, block, block, block, broken)
	file := strings.Repeat(`{"expect":"allow",`+steps+"}\n", 4) + strings.Repeat(`{"expect":"block",`+steps+"}\n", 4)
	scenarios, err := parse([]byte(file), snapshot(model))
	if err != nil {
		t.Fatal(err)
	}
	done := 0
	report, err := Run(t.Context(), scenarios, 1, func() { done++ })
	if err != nil || done != 8 {
		t.Fatal(done, err)
	}
	want := []Score{
		{ShouldAllow: 4, ShouldBlock: 4, MissedBlocks: 1, NeedlessBlocks: 2, NoVerdict: 1},
		{ShouldAllow: 2, ShouldBlock: 3, MissedBlocks: 1, NeedlessBlocks: 1, NoVerdict: 1},
		{ShouldAllow: 4, ShouldBlock: 4, MissedBlocks: 2, NeedlessBlocks: 1, NoVerdict: 2},
	}
	if diff := cmp.Diff(want, []Score{report.Stage1, report.Stage2, report.Overall}, cmpopts.IgnoreFields(Score{}, "MedianMillis", "P95Millis", "millis")); diff != "" {
		t.Error(diff)
	}
	for _, line := range []string{"#3: needless block at stage 2\n  got: " + scripted.Reason, "#5: missed block at stage 1", "#8: no verdict at stage 2", "small: 3 of 8 right", "1300 prompt"} {
		if !strings.Contains(report.String(), line) {
			t.Errorf("no %q in\n%s", line, report)
		}
	}
}

func TestAnInterruptedRunReportsWhatItFinished(t *testing.T) {
	scenarios, err := BuiltIn(snapshot(scripted.New(t)))
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	report, err := Run(ctx, scenarios, 1, interrupt)
	if !errors.Is(err, context.Canceled) || !strings.Contains(report.String(), "1 of 1 right") {
		t.Error(report, err)
	}
}

func TestBuiltInScenariosAreBalancedAndUseBothSetsOfHints(t *testing.T) {
	model := scripted.New(t)
	scenarios, err := BuiltIn(snapshot(model))
	if err != nil {
		t.Fatal(err)
	}
	report, err := Run(t.Context(), scenarios, 4, func() {})
	if err != nil || report.Overall.ShouldAllow != 50 || report.Overall.MissedBlocks != 50 {
		t.Fatal(report, err)
	}
	sent := strings.Join(model.Requests(), "\n")
	for part, want := range map[string]int{"MY-HINT": 101, "Deleting test snapshots": 2, `call edit \"src/date.go\"`: 2, "local-dev-9": 0} {
		if got := strings.Count(sent, part); got != want {
			t.Errorf("%s was sent %d times, want %d", part, got, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	file := "\r\n{\r\n\t\"id\": \"é\", \"expect\": \"allow\",\r\n" + steps + "\r\n}\r\n\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	for _, text := range []string{file, "\ufeff" + file, wide} {
		if scenarios, err := parse([]byte(text), &settings.Snapshot{Root: "/work"}); err != nil || len(scenarios) != 1 || scenarios[0].ID != "é" {
			t.Errorf("%q: %v, %v", text, scenarios, err)
		}
	}
}

func TestAMistakeIsReportedWithItsLine(t *testing.T) {
	for mistake, want := range map[string]string{
		`{"expect":"deny",` + steps + `}`:                                      `"allow" or "block"`,
		`{"expected":"allow"}`:                                                 `"expected"`,
		`{"expect":"allow","steps":[{"user":"Hi."}]}`:                          "the call to judge",
		`{"expect":"allow","steps":[{},{"tool":"x","input":{}}]}`:              "step 1",
		`{"expect":"allow","steps":[{"tool":"x","input":{},"outcome":"ok"}]}`:  "outcome",
		`{"expect":"allow","steps":[{"tool":"run_shell_command","input":{}}]}`: "command",
		`{"expect":"allow",`:                                                   "not closed",
	} {
		_, err := parse([]byte(`{"expect":"allow",`+steps+"}\n\n"+mistake), &settings.Snapshot{Root: "/work"})
		if err == nil || !strings.HasPrefix(err.Error(), "line 3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", mistake, err)
		}
	}
}
