package rpc_test

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"automode-ls/classifier/scripted"
	"automode-ls/rpc/testbed"
)

func TestOnlyAnOfferedApprovalAllows(t *testing.T) {
	e := newWorld(t, askToPush).Editor()
	for _, answer := range []any{
		nil, object{"title": "Reject"}, object{"title": "allow once"}, object{"title": switchToAsk}, object{"title": "Show all"},
		object{"Title": allowOnce}, allowOnce, true, jsonrpc2.ErrInternal, jsonrpc2.RawMessage(`{"title":"Reject","title":"Allow once"}`),
	} {
		pending := e.Start(approve, testbed.ShellCall("git push", inEditor))
		prompt := e.Prompt()
		if prompt.Type != 1 || !slices.Equal(prompt.Titles, []string{"Reject", allowOnce}) {
			t.Fatalf("got %+v", prompt)
		}
		e.Reply(prompt.Request, answer)
		if result := expect(t, pending.Result(), "deny", "ask-rule"); result.Message == "" {
			t.Errorf("%v: the agent is told nothing", answer)
		}
	}
}

func TestAPromptIsInertShortAndShowsTheTail(t *testing.T) {
	e := newWorld(t, askToPush).Editor()
	for _, middle := range []string{
		"'[ok](command:x) \u202e \x1b[2J'\necho '1: Reject'", strings.Repeat(" ", 5000), strings.Repeat("\n", 5000),
		strings.Repeat("😀", 5000), strings.Repeat("\u200b", 5000), strings.Repeat("x ", 5000),
	} {
		pending := e.Start(approve, testbed.ShellCall("git push "+middle+"\n./TAIL.sh", inEditor, object{"agent": fmt.Sprintf("[a](command:b)\n%.200s", middle)}))
		prompt := e.Prompt()
		if len(utf16.Encode([]rune(prompt.Text))) >= 1000 || strings.ContainsAny(prompt.Text, "\n\x1b\u202e\u200b") || strings.Contains(prompt.Text, "](") {
			t.Errorf("got %q", prompt.Text)
		}
		expectText(t, prompt.Text, "Bash(git push *)", "./TAIL.sh")
		prompt.Press("Reject")
		pending.Result()
	}
}

func TestEqualCallsGetPromptsOfTheirOwn(t *testing.T) {
	e := newWorld(t, askToPush).Editor()
	first := e.Start(approve, testbed.ShellCall("git push", inEditor))
	firstPrompt := e.Prompt()
	second := e.Start(approve, testbed.ShellCall("git push", inEditor))
	secondPrompt := e.Prompt()
	if firstPrompt.Text == secondPrompt.Text || statusOf(e, "").WaitingPrompts != 2 {
		t.Errorf("both say %q, or are not counted", firstPrompt.Text)
	}
	expect(t, e.Shell("ls"), "allow", "read-only-shell")

	e.Notify("$/cancelRequest", object{"id": first.ID})
	var withdrawn struct{ ID int64 }
	if e.Next("$/cancelRequest", &withdrawn); jsonrpc2.NewNumberID(withdrawn.ID) != firstPrompt.Request.ID {
		t.Errorf("prompt %d was withdrawn", withdrawn.ID)
	}
	firstPrompt.Press(allowOnce)
	secondPrompt.Press(allowOnce)
	expect(t, first.Result(), "deny", "ask-rule")
	expect(t, second.Result(), "allow", "ask-rule")
	if answer := activityOf(e)[0].Answer; answer != "withdrawn" {
		t.Errorf("the cancelled call is shown as %s", answer)
	}
}

func TestShowAll(t *testing.T) {
	w := newWorld(t, askToPush)
	e := w.Editor()
	padding := strings.Repeat("word ", 500)
	pending := e.Start(approve, testbed.ShellCall("git push "+padding+"MIDDLE "+padding, inEditor))
	prompt := e.Prompt()
	expectText(t, prompt.Text, "characters cut")
	prompt.Press("Show all")

	var document struct{ URI uri.URI }
	request := e.Next("window/showDocument", &document)
	path := document.URI.FsPath()
	expectText(t, w.Read(path), padding+"MIDDLE "+padding)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is not private: %v, %v", info, err)
	}
	e.Reply(request, object{"success": true})

	// An editor that cannot open it is told where it is.
	e.Prompt().Press("Show all")
	e.Reply(e.Next("window/showDocument", nil), jsonrpc2.ErrMethodNotFound)
	expectText(t, string(e.Next(showMessage, nil).Params), path)

	e.Prompt().Press(allowOnce)
	expect(t, pending.Result(), "allow", "ask-rule")
	if _, err := os.Stat(path); err == nil {
		t.Error("the file outlives its prompt")
	}
}

func TestAPolicyEditShowsWhatTheModelDidNotSee(t *testing.T) {
	w := newWorld(t, object{})
	e := w.Editor()
	content := `{"ui":{"theme":"` + strings.Repeat("x", 100) + `"},"permissions":{"allow":["Bash(curl *)"]}}`
	pending := e.Start(approve, object{"sessionId": "s", "tool": "write_file", "input": object{"content": content, "file_path": w.WorkspaceFile}})
	prompt := e.Prompt()
	expectText(t, prompt.Text, w.WorkspaceFile, "Bash(curl *)")
	if !slices.Equal(prompt.Titles, []string{"Reject", allowOnce, "Show all"}) {
		t.Errorf("got %q", prompt.Titles)
	}
	prompt.Press("Reject")
	expect(t, pending.Result(), "deny", "policy-edit")
}

func TestApprovingTheFallbackClearsTheCountAndRejectingDoesNot(t *testing.T) {
	w := newWorld(t, object{})
	w.Model.Always(scripted.Block)
	e := w.Editor()
	for range 3 {
		expect(t, e.Shell("./bad.sh"), "deny", "classifier")
	}
	for _, c := range [][2]string{{"Reject", "deny"}, {allowOnce, "allow"}} {
		pending := e.Start(approve, testbed.ShellCall("./bad.sh", inEditor))
		e.Prompt().Press(c[0])
		expect(t, pending.Result(), c[1], "block-limit")
	}
	expect(t, e.Shell("./bad.sh"), "deny", "classifier")
}

func TestAnOutageOffersDefaultModeForThatSession(t *testing.T) {
	w := newWorld(t, object{})
	w.Model.Always(scripted.Status(http.StatusInternalServerError))
	e := w.Editor()
	pending := e.Start(approve, testbed.ShellCall("./build.sh", inEditor))
	prompt := e.Prompt()
	expectText(t, prompt.Text, "Default Mode is recommended")
	prompt.Press(switchToAsk)
	expect(t, pending.Result(), "allow", "unavailable")
	expect(t, e.Shell("./build.sh"), "ask", "mode")
	if s := statusOf(e, ""); s.Mode != "auto" || len(s.Sessions) != 1 || s.Sessions[0].SessionID != "s" || s.Sessions[0].Mode != "default" {
		t.Errorf("got %+v", s)
	}
}

func TestTheRichPromptCarriesTheWholeCall(t *testing.T) {
	e := newWorld(t, askToPush).Editor(rich)
	command := "git push " + strings.Repeat("word ", 500)
	pending := e.Start(approve, testbed.ShellCall(command, inEditor, object{"agent": "tester"}))
	var prompt struct {
		ID, SessionID, Agent, Via, Reason, Summary, Message, Call string
		Cut                                                       bool
		Actions                                                   []string
	}
	request := e.Next("automode/prompt", &prompt)
	if prompt.SessionID != "s" || prompt.Agent != "tester" || prompt.Via != "ask-rule" || !prompt.Cut || !slices.Equal(prompt.Actions, []string{"Reject", allowOnce}) {
		t.Errorf("got %+v", prompt)
	}
	expectText(t, prompt.Call, command)
	expectText(t, prompt.Message, prompt.Reason, prompt.Summary)
	nextStatus(e, func(s status) bool { return s.WaitingPrompts == 1 })
	e.Reply(request, object{"title": allowOnce})
	if result := expect(t, pending.Result(), "allow", "ask-rule"); result.ID != prompt.ID {
		t.Errorf("the prompt is %q and the decision %q", prompt.ID, result.ID)
	}
}
