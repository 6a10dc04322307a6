package rpc_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"automode-ls/classifier/scripted"
	"automode-ls/rpc/testbed"
	"automode-ls/rpc/wire"
)

func TestTheLifecycle(t *testing.T) {
	e := newWorld(t, object{}).Serve()
	expectCode(t, e.Start(approve, testbed.ShellCall("ls")).Wait(nil), jsonrpc2.ServerNotInitialized)
	expectCode(t, e.Start("initialize", options(object{"mode": "turbo"})).Wait(nil), jsonrpc2.InvalidParams)

	var result struct {
		ServerInfo   struct{ Name string }
		Capabilities struct {
			HoverProvider          bool
			ExecuteCommandProvider struct{ Commands []string }
		}
	}
	// Lua and Lisp clients send an empty object as [].
	e.Call("initialize", object{"rootUri": "", "capabilities": object{"experimental": []int{}}, "initializationOptions": []int{}}, &result)
	if result.ServerInfo.Name != "automode-ls" || !result.Capabilities.HoverProvider || len(result.Capabilities.ExecuteCommandProvider.Commands) != 2 {
		t.Errorf("got %+v", result)
	}
	expectCode(t, e.Start("initialize", object{}).Wait(nil), jsonrpc2.InvalidRequest)
	e.Call("automode/status", []int{}, nil)
	e.Call("shutdown", nil, nil)
	expectCode(t, e.Start(approve, testbed.ShellCall("ls")).Wait(nil), jsonrpc2.InvalidRequest)
	e.Notify("exit", nil)
	if status := e.Exited(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestEveryEndRejectsWaitingCallsAndLeavesNothingBehind(t *testing.T) {
	for name, c := range map[string]struct {
		end    func(e *testbed.Editor, parent *exec.Cmd)
		status int
	}{
		"closed input":          {func(e *testbed.Editor, _ *exec.Cmd) { e.Input.Close() }, 0},
		"malformed frame":       {func(e *testbed.Editor, _ *exec.Cmd) { _, _ = io.WriteString(e.Input, "nonsense\r\n\r\n") }, 1},
		"malformed JSON":        {func(e *testbed.Editor, _ *exec.Cmd) { _, _ = io.WriteString(e.Input, "Content-Length: 3\r\n\r\n{]}") }, 1},
		"exit without shutdown": {func(e *testbed.Editor, _ *exec.Cmd) { e.Notify("exit", nil) }, 1},
		"shutdown":              {func(e *testbed.Editor, _ *exec.Cmd) { e.Call("shutdown", nil, nil); e.Notify("exit", nil) }, 0},
		"SIGTERM":               {func(e *testbed.Editor, _ *exec.Cmd) { _ = e.Process.Signal(syscall.SIGTERM) }, 0},
		"dead parent":           {func(_ *testbed.Editor, parent *exec.Cmd) { _ = parent.Process.Kill(); _ = parent.Wait() }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, askToPush)
			w.Model.Always(scripted.Hang)
			parent := exec.CommandContext(t.Context(), "sleep", "600")
			if err := parent.Start(); err != nil {
				t.Fatal(err)
			}
			e := w.Editor(object{"processId": parent.Process.Pid})
			reviewed := e.Start(approve, testbed.ShellCall("./build.sh", object{"sessionId": "other"}))
			prompted := e.Start(approve, testbed.ShellCall("git push", inEditor))
			hooked := startHook(t, w, w.Project, "git push")
			e.Prompt()
			e.Prompt()
			if sockets(w) == nil {
				t.Fatal("no socket")
			}

			c.end(e, parent)
			expect(t, prompted.Result(), "deny", "ask-rule")
			expectCode(t, reviewed.Wait(nil), protocol.CodeRequestCancelled)
			hooked.expect(t, "ask")
			if status := e.Exited(); status != c.status {
				t.Errorf("exit status %d, want %d", status, c.status)
			}
			if left := sockets(w); left != nil {
				t.Errorf("left behind: %q", left)
			}
		})
	}
}

// sockets lists the files by which hooks find editors.
func sockets(w *testbed.World) []string {
	paths, _ := filepath.Glob(filepath.Join(w.Home, ".automode-ls", "editors", "*"))
	return paths
}

func TestAParentThatWasNeverVisibleIsNotFollowed(t *testing.T) {
	w := newWorld(t, object{})
	expect(t, w.Editor(object{"processId": 1<<22 + 1}).Shell("ls"), "allow", "read-only-shell")
}

func TestBadRequestsAreRefusedAndTheServerLives(t *testing.T) {
	e := newWorld(t, object{}).Editor()
	const call = `"sessionId":"s","tool":"run_shell_command"`
	for _, c := range [][2]string{
		{approve, ``},
		{approve, `[]`},
		{approve, `{"tool":"run_shell_command","input":{"command":"ls"}}`},
		{approve, `{"sessionId":"s","input":{"command":"ls"}}`},
		{approve, `{` + call + `}`},
		{approve, `{` + call + `,"input":null}`},
		{approve, `{` + call + `,"input":{"command":null}}`},
		{approve, `{` + call + `,"input":{"Command":"ls"}}`},
		{approve, `{` + call + `,"input":{"command":"rm -r src","command":"ls"}}`},
		{approve, `{` + call + `,"input":{"command":"rm -r src"},"input":{"command":"ls"}}`},
		{approve, `{` + call + `,"input":{"command":"ls \ud800"}}`},
		{approve, `{` + call + `,"input":{"command":"ls ` + "\xff" + `"}}`},
		{approve, `{` + call + `,"input":{"command":"ls"},"ask":""}`},
		{approve, `{` + call + `,"input":{"command":"ls"},"ask":1}`},
		{approve, `{` + call + `,"input":{"command":"ls"},"cwd":5}`},
		{approve, `{` + call + `,"input":{"command":"ls"},"shell":"fish!"}`},
		{approve, `{` + call + `,"input":{"command":"ls"},"agent":"` + strings.Repeat("a", 1025) + `"}`},
		{"automode/check", `{}`},
		{"automode/resolve", `{"id":"unknown","approved":true}`},
		{"automode/resolve", `{"id":"x"}`},
		{"automode/setMode", `{}`},
		{"automode/setMode", `{"mode":"turbo"}`},
		{"automode/setMode", `{"mode":"yolo","sessionId":""}`},
		{"automode/setTrust", `{}`},
		{"automode/setModel", `{"model":{"name":"m"}}`},
		{"automode/setModel", `{"model":{"baseUrl":"http://127.0.0.1/v1"}}`},
		{"automode/allowOnce", `{"id":"unknown"}`},
		{"automode/alwaysAllow", `{"id":"unknown","file":"/a"}`},
		{"workspace/executeCommand", `{"command":"other"}`},
		{"workspace/executeCommand", `{"command":"automode.setMode","arguments":["turbo"]}`},
		{"workspace/executeCommand", `{"command":"automode.trust","arguments":["/not/open"]}`},
		{"textDocument/hover", `{"position":"here"}`},
	} {
		t.Run(fmt.Sprintf("%s %.120s", c[0], c[1]), func(t *testing.T) {
			expectCode(t, e.Start(c[0], jsonrpc2.RawMessage(c[1])).Wait(nil), jsonrpc2.InvalidParams)
		})
	}
	expectCode(t, e.Start("automode/unheardOf", nil).Wait(nil), jsonrpc2.MethodNotFound)
	e.Notify("$/unheardOf", nil)
	e.Notify("$/cancelRequest", object{"id": 1e30})
	e.Notify("automode/userMessage", object{"text": 5})
	e.Notify("automode/setMode", object{"mode": "yolo"})
	e.Notify("textDocument/didChange", object{"contentChanges": 5})
	expect(t, e.Shell("ls"), "allow", "read-only-shell")
}

func TestTheMessageLimit(t *testing.T) {
	w := newWorld(t, object{})
	e := w.Editor()
	write := func(size int) *testbed.Pending {
		const before, after = `{"sessionId":"s","tool":"write_file","input":{"file_path":"a.txt","content":"`, `"}}`
		envelope := len(jsonrpc2.AppendCall(nil, jsonrpc2.NewNumberID(2), approve, []byte(before+after)))
		return e.Start(approve, jsonrpc2.RawMessage(before+strings.Repeat("x", size-envelope)+after))
	}

	err := write(wire.MaxMessage + 1).Wait(nil)
	expectCode(t, err, jsonrpc2.InvalidRequest)
	expectText(t, err.Error(), "64 MiB")
	if testbed.Race() {
		t.Skip("the race detector multiplies the memory that the rest needs and measures")
	}
	if _, peak := testbed.ResidentMiB(t, e.Process.Pid); peak > 40 {
		t.Errorf("refusing took %.0f MiB", peak)
	}

	expect(t, write(wire.MaxMessage).Result(), "allow", "workspace-edit")
	if _, peak := testbed.ResidentMiB(t, e.Process.Pid); peak > 6*64 {
		t.Errorf("judging took %.0f MiB", peak)
	}
	testbed.Eventually(t, "the memory is handed back", func() bool { now, _ := testbed.ResidentMiB(t, e.Process.Pid); return now < 40 })
}

func TestWithoutAUsableHome(t *testing.T) {
	for name, spoil := range map[string]func(w *testbed.World){
		"missing": func(w *testbed.World) { w.Env["HOME"] = filepath.Join(w.Root, "gone") },
		// Unlike a folder's mode, this stops root too.
		"unwritable": func(w *testbed.World) { w.Env["HOME"] = filepath.Join(w.Put("file", ""), "home") },
		"read-only":  func(w *testbed.World) { _ = os.Chmod(w.Home, 0o500) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			t.Cleanup(func() { _ = os.Chmod(w.Home, 0o700) })
			delete(w.Env, "XDG_STATE_HOME")
			spoil(w)
			w.Model.Always(scripted.Block)
			e := w.Editor()
			e.Reply(e.Next(askByMessage, nil), nil)
			expect(t, e.Shell("ls"), "allow", "read-only-shell")
			for range 3 {
				expect(t, e.Shell("./bad.sh"), "deny", "classifier")
			}
			expect(t, e.Shell("./bad.sh"), "ask", "block-limit")
			if name == "unwritable" && statusOf(e, "").JournalProblem == "" {
				t.Error("the status does not say that the journal fails")
			}
		})
	}
}
