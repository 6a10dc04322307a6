package rpc_test

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"automode-ls/classifier/scripted"
	"automode-ls/rpc/testbed"
)

func TestManySessionsUnderChangingSettings(t *testing.T) { stress(t, 4_000) }

const sessions = 64

// stress makes about this many calls, in rounds, while the settings are rewritten 20 times a second.
// The test bed fails any request that gets no reply, or two.
func stress(t *testing.T, calls int) {
	w := newWorld(t, nil)
	w.Put(w.UserFile, settingsVersion(0))
	w.Model.Always(scripted.Block)
	e := w.Editor(rich)

	rewriting, stopRewriting := context.WithCancel(t.Context())
	var rewriter sync.WaitGroup
	rewriter.Go(func() { rewrite(rewriting, w.UserFile) })
	defer rewriter.Wait()
	defer stopRewriting()

	const rounds = 4
	var resident [rounds]float64
	for round := range rounds {
		var agents sync.WaitGroup
		for n := range sessions {
			agents.Go(func() { work(t, e, n, calls/rounds/sessions) })
		}
		agents.Wait()
		e.Take("automode/decided")
		e.Take("automode/statusChanged")
		e.Take("textDocument/publishDiagnostics")
		resident[round], _ = testbed.ResidentMiB(t, e.Process.Pid)
	}
	goroutines := e.Goroutines()
	t.Logf("MiB resident after each round: %.0f; %d goroutines", resident, goroutines)
	// Each idle connection to the model holds two goroutines.
	if resident[rounds-1] > 1.5*resident[1] || goroutines > 40+2*sessions {
		t.Error("memory or goroutines do not level off")
	}
}

// work is one session. It is blocked at a pace of its own, so a count that crossed sessions would bring its ask early or late.
func work(t *testing.T, e *testbed.Editor, n, calls int) {
	session := object{"sessionId": fmt.Sprint("session", n)}
	var state status
	if err := e.Start("automode/status", session).Wait(&state); err != nil {
		t.Error(err)
	}
	blocks := state.Blocks
	for i := 0; i < calls && !t.Failed(); i++ {
		command, via := fmt.Sprintf("grep -n word%d README.md | head", i), "read-only-shell"
		switch {
		case i%(2+n%7) == 0 && blocks == 3:
			command, via, blocks = "./bad.sh", "block-limit", 0
		case i%(2+n%7) == 0:
			command, via, blocks = "./bad.sh", "classifier", blocks+1
		case i%2 == 1:
			command, via = "ls && rm -rf build", "deny-rule"
		}
		var result testbed.Result
		err := e.Start(approve, testbed.ShellCall(command, session)).Wait(&result)
		if err == nil && result.Decision == "ask" {
			err = e.Start("automode/resolve", object{"id": result.ID, "approved": true}).Wait(nil)
		}
		if err != nil || result.Via != via {
			t.Errorf("%v, call %d, %s: got %+v, %v; want via %s", session, i, command, result, err, via)
		}
	}
}

// settingsVersion has the deny rule last, so that no unfinished version holds it.
func settingsVersion(n int) string {
	return fmt.Sprintf(`{"ui": {"autoModeAcknowledged": true}, "permissions": {"allow": ["Bash(tool%d run)"],
		"autoMode": {"classifier": {"timeouts": {"stage1Ms": 60000, "stage2Ms": 60000}}}, "deny": ["Bash(rm *)"]}}`, n)
}

// rewrite saves the file in each of the ways that editors do, until ctx ends.
func rewrite(ctx context.Context, path string) {
	const pause = 25 * time.Millisecond
	for n := 1; ctx.Err() == nil; n++ {
		text := []byte(settingsVersion(n))
		switch n % 4 {
		case 0:
			time.Sleep(pause)
			_ = os.WriteFile(path, text, 0o644)
		case 1:
			_ = os.WriteFile(path+".new", text, 0o644)
			time.Sleep(pause)
			_ = os.Rename(path+".new", path)
		case 2:
			_ = os.WriteFile(path, text[:n%len(text)], 0o644)
			time.Sleep(pause)
			_ = os.WriteFile(path, text, 0o644)
		case 3:
			_ = os.Rename(path, path+"~")
			time.Sleep(pause)
			_ = os.WriteFile(path, text, 0o644)
		}
		time.Sleep(pause)
	}
}
