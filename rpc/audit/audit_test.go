package audit_test

import (
	"bufio"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"automode-ls/classifier/scripted"
	"automode-ls/rpc/testbed"
)

type object = testbed.Object

type world struct {
	*testbed.World
	t *testing.T
}

func newWorld(t *testing.T) world {
	t.Parallel()
	w := world{testbed.New(t), t}
	w.Permit(object{"deny": []string{"Bash(rm *)"}, "ask": []string{"Bash(git push *)"}})
	return w
}

// judge has a hook judge commands.
func (w world) judge(session, folder string, commands ...string) {
	w.t.Helper()
	for _, command := range commands {
		event, _ := json.Marshal(object{"hook_event_name": "PreToolUse", "session_id": session, "cwd": folder, "tool_name": "Bash", "tool_input": object{"command": command}})
		hook := w.Command("hook", "claude")
		hook.Stdin = strings.NewReader(string(event))
		if err := hook.Run(); err != nil {
			w.t.Fatal(err)
		}
	}
}

func (w world) log(options ...string) string {
	w.t.Helper()
	output, err := w.Command(append([]string{"log"}, options...)...).CombinedOutput()
	if err != nil {
		w.t.Fatalf("%v: %s", err, output)
	}
	return string(output)
}

func (w world) want(text string, present []string, absent ...string) {
	w.t.Helper()
	words := strings.Join(strings.Fields(text), " ")
	for _, part := range present {
		if !strings.Contains(words, part) {
			w.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
	for _, part := range absent {
		if strings.Contains(text, part) {
			w.t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func TestDecisionsAreSelected(t *testing.T) {
	w := newWorld(t)
	w.want(w.log(), []string{"No decisions"})
	other := filepath.Dir(w.Put(w.Project+"-2/a", ""))
	w.judge("one", w.Project, "ls first", "rm second", "git push")
	w.judge("two", other, "ls elsewhere")

	w.want(w.log(), []string{
		"claude session one in " + w.Project, "allow read-only-shell ls first", "deny deny-rule rm second Bash(rm *) at " + w.UserFile + ":",
		"ask ask-rule git push", "claude session two",
	})
	w.want(w.log("--folder", "."), []string{"ls first"}, "elsewhere")
	w.want(w.log("--folder", ".."), []string{"ls first", "elsewhere"})
	w.want(w.log("--session", "two"), []string{"elsewhere"}, "first")
	w.want(w.log("--last", "1"), []string{"elsewhere"}, "git push")
}

func TestAPersonsAnswerIsShown(t *testing.T) {
	w := newWorld(t)
	editor := w.Editor()
	editor.Call("automode/resolve", object{"id": editor.Shell("git push").ID, "approved": true}, nil)
	editor.Close()
	w.want(w.log("--folder", "."), []string{"allow answer git push"})
}

func TestStoredTextIsInert(t *testing.T) {
	w := newWorld(t)
	const hostile = "\x1b]0;title\a\u009b2J\u202e\U000e0041\x7f"
	w.judge("session"+hostile, w.Project, "rm '"+hostile+"\nfake line'", "./build '"+hostile+"'")
	for _, options := range [][]string{nil, {"--json"}, {"--stats"}, {"--stats", "--json"}} {
		w.want(w.log(options...), nil, "\x1b", "\a", "\u009b", "\u202e", "\U000e0041", "\x7f", "\nfake")
	}
	var first struct{ Session string }
	if err := json.NewDecoder(strings.NewReader(w.log("--json"))).Decode(&first); err != nil || first.Session != "session"+hostile {
		t.Errorf("got %q, %v", first.Session, err)
	}
}

func TestFollow(t *testing.T) {
	w := newWorld(t)
	w.judge("one", w.Project, "ls earlier")
	follower := w.Command("log", "--follow", "--json")
	output, _ := follower.StdoutPipe()
	if err := follower.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = follower.Wait() })
	lines := bufio.NewScanner(output)
	for _, session := range []string{"", "one", "two"} {
		if session != "" {
			w.judge(session, w.Project, "ls "+session)
		}
		lines.Scan()
		w.want(lines.Text(), []string{"ls " + session})
	}
}

func TestStats(t *testing.T) {
	w := newWorld(t)
	w.judge("one", w.Project, "ls", "go test ./...", "cargo build")
	w.judge("two", w.Project, "go test ./...", "make check")
	w.Model.Then(scripted.Block, scripted.Block)
	w.judge("three", w.Project, "make check")

	type suggestion struct{ Reviews int }
	type stats struct {
		Calls, Reviews int
		Model          struct{ PromptTokens int }
		Suggestions    []suggestion
	}
	var got stats
	want := stats{Calls: 6, Reviews: 5, Suggestions: []suggestion{{2}, {1}}}
	want.Model.PromptTokens = 600
	if err := json.Unmarshal([]byte(w.log("--stats", "--json")), &got); err != nil || !cmp.Equal(want, got) {
		t.Error(err, cmp.Diff(want, got))
	}
	w.want(w.log("--stats"), []string{"classifier 5 83.3%", "read-only-shell 1 16.7%", "600 sent", "2 Bash(go test"}, "make check")
}
