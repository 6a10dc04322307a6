package rpc_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"automode-ls/classifier/scripted"
	"automode-ls/rpc/testbed"
)

type entry struct {
	ID, SessionID, Agent, Folder, Tool, Summary, Decision, Via, Reason, Answer string
	Rule                                                                       place
	CanAllowOnce                                                               bool
	SuggestedRules                                                             []string
}

func activityOf(e *testbed.Editor) []entry {
	var feed struct{ Entries []entry }
	e.Call("automode/activity", nil, &feed)
	return feed.Entries
}

func TestDecisionsArePushedAgainWhenAnswered(t *testing.T) {
	w := newWorld(t, askToPush)
	e := w.Editor(rich)
	token := "ghp_" + strings.Repeat("aB3dE5gH7jK9", 3)
	asked := e.Shell("git push '[a](command:b)' " + token)
	got := next(e, "automode/decided", func(d entry) bool { return d.ID == asked.ID })
	if got.SessionID != "s" || got.Folder != w.Project || got.Via != "ask-rule" || got.Rule != (place{"Bash(git push *)", w.UserFile, 4}) ||
		got.CanAllowOnce || !strings.HasPrefix(got.Summary, "git push '[a] (command:b)'") || strings.Contains(got.Summary, token) {
		t.Errorf("got %+v", got)
	}
	e.Call("automode/resolve", object{"id": asked.ID, "approved": false}, nil)
	next(e, "automode/decided", func(d entry) bool { return d.ID == asked.ID && d.Answer == "rejected" })
}

func TestTheFeedIsBounded(t *testing.T) {
	e := newWorld(t, object{}).Editor()
	for n := range 510 {
		e.Shell(fmt.Sprint("echo ", n))
	}
	e.Shell("echo " + strings.Repeat("word ", 10_000))
	if entries := activityOf(e); len(entries) != 500 || entries[0].Summary != "echo 11" || len(entries[499].Summary) > 500 {
		t.Errorf("got %d entries, from %+v", len(entries), entries[0])
	}
}

func TestAllowOnce(t *testing.T) {
	w := newWorld(t, object{"deny": []string{"Bash(rm *)"}})
	w.Model.Always(scripted.Block)
	e := w.Editor()
	denied, blocked := e.Shell("rm a"), e.Shell("./deploy.sh")
	if entries := activityOf(e); entries[0].CanAllowOnce || !entries[1].CanAllowOnce {
		t.Errorf("got %+v", entries)
	}
	expectCode(t, e.Start("automode/allowOnce", object{"id": denied.ID}).Wait(nil), jsonrpc2.InvalidParams)
	e.Call("automode/allowOnce", object{"id": blocked.ID}, nil)
	expect(t, e.Shell("./deploy.sh"), "allow", "allowed-once")
	expect(t, e.Shell("./deploy.sh"), "deny", "classifier")
	if activityOf(e)[1].CanAllowOnce {
		t.Error("it is still offered")
	}
}

type saved struct{ Rules, Warnings []string }

func TestAlwaysAllow(t *testing.T) {
	w := newWorld(t, object{})
	e := w.Editor(options(object{}))
	id := expect(t, e.Shell("go test ./..."), "allow", "classifier").ID
	save := func(file string, preview bool) (result saved) {
		e.Call("automode/alwaysAllow", object{"id": id, "file": file, "preview": preview}, &result)
		return result
	}
	expectCode(t, e.Start("automode/alwaysAllow", object{"id": id, "file": filepath.Join(w.Home, ".bashrc")}).Wait(nil), jsonrpc2.InvalidParams)

	previewed := save(w.WorkspaceFile, true)
	if !slices.Equal(previewed.Rules, activityOf(e)[0].SuggestedRules) || w.Read(w.WorkspaceFile) != "" {
		t.Errorf("got %+v, and the file holds %q", previewed, w.Read(w.WorkspaceFile))
	}
	expectText(t, strings.Join(previewed.Warnings, " "), "not trusted")

	if result := save(w.UserFile, false); len(result.Warnings) != 0 {
		t.Errorf("got %+v", result)
	}
	expect(t, e.Shell("go test ./..."), "allow", "allow-rule")

	w.Put(w.WorkspaceFile, "{ broken")
	expectCode(t, e.Start("automode/alwaysAllow", object{"id": id, "file": w.WorkspaceFile}).Wait(nil), -32803)
	w.Put(w.WorkspaceFile, object{"permissions": object{"ask": []string{"Bash(go *)"}}})
	testbed.Eventually(t, "the ask rule applies", func() bool { return e.Shell("go test ./...").Via == "ask-rule" })
	expectText(t, strings.Join(save(w.UserFile, true).Warnings, " "), "Bash(go *)", w.WorkspaceFile)
}
