package rpc_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"automode-ls/classifier/scripted"
	"automode-ls/rpc/testbed"
)

func TestWhoAsks(t *testing.T) {
	e := newWorld(t, askToPush).Editor()
	asked := expect(t, e.Shell("git push"), "ask", "ask-rule")
	if asked.Rule != "Bash(git push *)" || asked.Message == "" {
		t.Errorf("got %+v", asked)
	}
	e.Call("automode/resolve", object{"id": asked.ID, "approved": true}, nil)
	expect(t, e.Shell("git push", object{"ask": "nobody"}), "deny", "ask-rule")
	if prompts := e.Take(askByMessage); prompts != nil {
		t.Errorf("prompted: %s", prompts)
	}

	call := testbed.ShellCall("git push")
	delete(call, "ask")
	pending := e.Start(approve, call)
	e.Prompt().Press(allowOnce)
	if result := expect(t, pending.Result(), "allow", "ask-rule"); result.Message != "" {
		t.Errorf("an allow has the message %q", result.Message)
	}
}

func TestAUserMessageComesBeforeTheCallsSentAfterIt(t *testing.T) {
	w := newWorld(t, object{})
	e := w.Editor()
	var calls []*testbed.Pending
	for n := range 30 {
		session := fmt.Sprint("s", n)
		e.Notify("automode/userMessage", jsonrpc2.RawMessage(`{"sessionId":"`+session+`","text":"INTENT \ud83d"}`))
		calls = append(calls, e.Start(approve, testbed.ShellCall("./build.sh", object{"sessionId": session})))
	}
	for _, call := range calls {
		expect(t, call.Result(), "allow", "classifier")
	}
	for _, request := range w.Model.Requests() {
		expectText(t, request, "INTENT")
	}
}

func TestASlowModelDelaysNothingAndCanBeCancelled(t *testing.T) {
	w := newWorld(t, object{})
	w.Model.Always(scripted.Hang)
	e := w.Editor()
	slow := e.Start(approve, testbed.ShellCall("./build.sh"))
	testbed.Eventually(t, "the model is asked", func() bool { return w.Model.Count() == 1 })
	expect(t, e.Shell("ls"), "allow", "read-only-shell")
	e.Notify("$/cancelRequest", object{"id": slow.ID})
	expectCode(t, slow.Wait(nil), protocol.CodeRequestCancelled)
}

func TestAMisbehavingModelEndsInAPrompt(t *testing.T) {
	elsewhere := scripted.New(t)
	for name, answer := range map[string]http.HandlerFunc{
		"hangs":       scripted.Hang,
		"rate-limits": scripted.Status(http.StatusTooManyRequests),
		"rambles":     scripted.Content("That looks fine to me."),
		"resets":      func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"redirects": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+"/chat/completions", http.StatusTemporaryRedirect)
		},
		"drips": func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write([]byte(`{"choices":`))
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
		"floods": func(w http.ResponseWriter, _ *http.Request) {
			for range 100 {
				_, _ = w.Write([]byte(strings.Repeat(" ", 1<<20)))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, object{"autoMode": object{"classifier": object{"timeouts": object{"stage1Ms": 1000}}}})
			w.Model.Always(answer)
			e := w.Editor()
			pending := e.Start(approve, testbed.ShellCall("./build.sh", inEditor))
			e.Prompt().Press("Reject")
			expect(t, pending.Result(), "deny", "unavailable")
			if elsewhere.Count() != 0 {
				t.Error("a request went to another origin")
			}
		})
	}
}

func TestCheckIsADryRun(t *testing.T) {
	w := newWorld(t, object{"deny": []string{"Bash(rm *)"}})
	w.Model.Always(scripted.Block)
	e := w.Editor()
	var result struct {
		Decision, Via, Reason string
		Rule                  place
		Effects               []string
	}
	e.Call("automode/check", object{"tool": "run_shell_command", "input": object{"command": "rm a.txt"}}, &result)
	if result.Via != "deny-rule" || result.Rule != (place{"Bash(rm *)", w.UserFile, 4}) {
		t.Errorf("got %+v", result)
	}
	expectText(t, strings.Join(result.Effects, "\n"), "a.txt")

	for range 4 {
		e.Call("automode/check", testbed.ShellCall("./bad.sh"), &result)
	}
	if result.Via != "classifier" || statusOf(e, "s").Blocks != 0 || len(activityOf(e)) != 0 {
		t.Errorf("got %+v, or a dry run was recorded", result)
	}
}

func TestAHookIsServedByTheEditor(t *testing.T) {
	w := newWorld(t, askToPush)
	e := w.Editor()
	h := startHook(t, w, w.Project, "git push origin main")
	prompt := e.Prompt()
	expectText(t, prompt.Text, "claude", "git push origin main")
	prompt.Press(allowOnce)
	h.expect(t, "allow")

	// An editor that cannot prompt leaves the ask to the agent.
	h = startHook(t, w, w.Project, "git push")
	e.Reply(e.Prompt().Request, jsonrpc2.ErrMethodNotFound)
	h.expect(t, "ask")

	h = startHook(t, w, w.Project, "git push")
	e.Prompt()
	_ = h.Process.Kill()
	_ = h.Wait()
	e.Next("$/cancelRequest", nil)

	e.Call("automode/setMode", object{"mode": "plan"}, nil)
	startHook(t, w, w.Project, "./build.sh").expect(t, "deny")
	if entries := activityOf(e); len(entries) != 4 || entries[0].Agent != "claude" || entries[0].Answer != "approved" || entries[1].Answer != "withdrawn" {
		t.Errorf("got %+v", entries)
	}
}

func TestAnEditorThatStopsReadingHoldsUpNeitherHooksNorReloads(t *testing.T) {
	w := newWorld(t, askToPush)
	e := w.Editor(rich)
	resume := e.StopReading()
	// The first prompt stops the editor, and the second is larger than any pipe.
	large := testbed.ShellCall("git push "+strings.Repeat("word ", 40_000), inEditor)
	first, second := e.Start(approve, large), e.Start(approve, large)

	startHook(t, w, w.Project, "ls").expect(t, "allow")
	w.Permit(object{"deny": []string{"Bash(ls *)"}})
	testbed.Eventually(t, "the new rule applies", func() bool {
		h := startHook(t, w, w.Project, "ls")
		return h.Wait() == nil && strings.Contains(h.output.String(), `"deny"`)
	})

	resume()
	for range 2 {
		e.Reply(e.Next("automode/prompt", nil), object{"title": allowOnce})
	}
	expect(t, first.Result(), "allow", "ask-rule")
	expect(t, second.Result(), "allow", "ask-rule")
	if entries := activityOf(e); len(entries) < 4 {
		t.Errorf("the hooks' calls did not reach the server: %+v", entries)
	}
}

func TestAServerEndsThoughItsEditorDoesNotRead(t *testing.T) {
	w := newWorld(t, askToPush)
	e := w.Editor(rich)
	resume := e.StopReading()
	for range 3 {
		e.Start(approve, testbed.ShellCall("git push "+strings.Repeat("word ", 40_000), inEditor))
	}
	e.Input.Close()
	testbed.Eventually(t, "the server stops listening", func() bool { return sockets(w) == nil })
	resume()
	if status := e.Exited(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}
