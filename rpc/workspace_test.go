package rpc_test

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"automode-ls/classifier/scripted"
	"automode-ls/rpc/testbed"
)

func TestEachFolderHasItsOwnSettings(t *testing.T) {
	w := newWorld(t, askToPush)
	other := filepath.Join(w.Home, "other ü")
	w.Put(filepath.Join(other, ".qwen", "settings.json"), object{"permissions": object{"deny": []string{"Bash(ls *)"}}})
	change := func(e *testbed.Editor, added, removed []object) {
		e.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": added, "removed": removed}})
	}
	e := w.Editor()
	change(e, testbed.Folders(other, other), nil)
	expect(t, e.Shell("ls"), "allow", "read-only-shell")
	expect(t, e.Shell("ls", object{"cwd": other}), "deny", "deny-rule")
	startHook(t, w, other, "ls").expect(t, "deny")
	e.Start(approve, testbed.ShellCall("git push", inEditor))
	expectText(t, e.Prompt().Text, "(in project) git push")
	if entries := activityOf(e); len(entries) != 4 || entries[2].Folder != other {
		t.Errorf("the hook's call did not reach the new folder: %+v", entries)
	}

	change(e, nil, testbed.Folders(w.Project))
	expect(t, e.Shell("ls"), "deny", "deny-rule")
	change(e, nil, testbed.Folders(other))
	if folders := statusOf(e, "").Folders; len(folders) != 1 || folders[0].Path != "" {
		t.Errorf("got %+v", folders)
	}
}

func TestWithNoFolderTheUsersRulesApplyAndNoEditIsInsideTheWorkspace(t *testing.T) {
	w := newWorld(t, object{"deny": []string{"Bash(rm *)"}})
	for _, folders := range []any{nil, []object{}, []object{{"uri": "vscode-vfs://github/a/b", "name": "b"}}} {
		e := w.Editor(object{"workspaceFolders": folders})
		expect(t, e.Shell("rm a"), "deny", "deny-rule")
		expect(t, e.Shell("ls", object{"cwd": w.Project}), "allow", "read-only-shell")
		write := object{"sessionId": "s", "tool": "write_file", "input": object{"file_path": filepath.Join(w.Project, "a"), "content": ""}}
		expect(t, e.Start(approve, write).Result(), "allow", "classifier")
	}
	if s := statusOf(w.Editor(object{"workspaceFolders": nil, "rootUri": uri.File(w.Project)}), ""); s.Folders[0].Path != w.Project {
		t.Errorf("rootUri is not the workspace: %+v", s.Folders)
	}
}

func TestTrust(t *testing.T) {
	w := newWorld(t, object{})
	trust := object{"command": "automode.trust", "arguments": []string{w.Project}}
	w.Put(w.WorkspaceFile, object{"permissions": object{"allow": []string{"Bash(make deploy)"}}})
	e := w.Editor(options(object{"trusted": false, "mode": "default"}))
	expect(t, e.Shell("make deploy"), "ask", "mode")
	e.Call("automode/setTrust", object{"trusted": true}, nil)
	expect(t, e.Shell("make deploy"), "allow", "allow-rule")
	e.Call("automode/setTrust", object{"trusted": false}, nil)
	expect(t, e.Shell("make deploy"), "ask", "mode")

	silent := w.Editor(options(object{"mode": "default"}))
	expect(t, silent.Shell("make deploy"), "ask", "mode")
	silent.Call("workspace/executeCommand", trust, nil)
	expect(t, silent.Shell("make deploy"), "allow", "allow-rule")

	// The editor's no still holds, and the user is told why.
	e.Call("workspace/executeCommand", trust, nil)
	expectText(t, string(e.Next(showMessage, nil).Params), "held back", "editor")
	expect(t, e.Shell("make deploy"), "ask", "mode")
}

func TestTheEditorsModelIsKeptInMemoryOnly(t *testing.T) {
	w := newWorld(t, object{})
	const key = "key-from-the-secret-store"
	own := scripted.New(t)
	own.Always(func(rw http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); got != "Bearer "+key {
			t.Errorf("got the key %q", got)
		}
		scripted.Allow(rw, r)
	})
	model := object{"model": object{"baseUrl": own.URL, "name": "own", "key": key}}
	e := w.Editor(options(model))
	e.Shell("./a.sh")
	var policy, state json.RawMessage
	e.Call("automode/policy", nil, &policy)
	e.Call("automode/status", nil, &state)
	e.Call("automode/setModel", object{"model": nil}, nil)
	e.Shell("./b.sh")
	e.Call("automode/setModel", model, nil)
	e.Shell("./c.sh")
	if own.Count() != 2 || w.Model.Count() != 1 {
		t.Errorf("the editor's model got %d requests and the settings' %d", own.Count(), w.Model.Count())
	}

	e.Close()
	seen := string(policy) + string(state)
	_ = filepath.WalkDir(w.Root, func(path string, _ fs.DirEntry, _ error) error { seen += w.Read(path); return nil })
	if strings.Contains(seen, key) {
		t.Error("the key was stored or sent back")
	}
}

func TestTestingAModel(t *testing.T) {
	w := newWorld(t, object{})
	delete(w.Env, "OPENAI_BASE_URL")
	delete(w.Env, "OPENAI_API_KEY")
	delete(w.Env, "OPENAI_MODEL")
	e := w.Editor()
	test := func(params any) (result struct {
		OK             bool
		Model, Problem string
	},
	) {
		e.Call("automode/testModel", params, &result)
		return result
	}
	if result := test(nil); result.OK || !strings.Contains(result.Problem, "OPENAI_") {
		t.Errorf("with no model: %+v", result)
	}
	candidate := object{"model": object{"baseUrl": w.Model.URL, "name": "candidate"}}
	if result := test(candidate); !result.OK || result.Model != "candidate" {
		t.Errorf("got %+v", result)
	}
	w.Model.Always(scripted.Status(http.StatusUnauthorized))
	if result := test(candidate); result.OK || result.Problem == "" {
		t.Errorf("got %+v", result)
	}
	if state := statusOf(e, "").Model.State; state != "unset" {
		t.Errorf("a test made the model %s", state)
	}
}

func TestThePolicyNamesEachSource(t *testing.T) {
	w := newWorld(t, object{"allow": []string{"Bash(make)", "Bash(*)"}})
	w.Put(w.WorkspaceFile, object{"permissions": object{"autoMode": object{"hints": object{"hardDeny": []string{"Dropping tables"}}}}})
	w.Env["OPENAI_BASE_URL"] = strings.Replace(w.Model.URL, "//", "//me:password@", 1)
	var policy struct {
		Folders []struct {
			Path             string
			Allow, Suspended []place
			Hints            struct{ HardDeny []place }
			Model            struct{ BaseURL, KeyFrom string }
		}
	}
	w.Editor().Call("automode/policy", nil, &policy)
	got := policy.Folders[0]
	if got.Path != w.Project || !slices.Equal(got.Allow, []place{{"Bash(make)", w.UserFile, 4}}) ||
		!slices.Equal(got.Suspended, []place{{"Bash(*)", w.UserFile, 5}}) ||
		!slices.Equal(got.Hints.HardDeny, []place{{"Dropping tables", w.WorkspaceFile, 6}}) || got.Model.BaseURL != w.Model.URL {
		t.Errorf("got %+v", got)
	}
	expectText(t, got.Model.KeyFrom, "OPENAI_API_KEY")
}

func TestSettingsAreALanguage(t *testing.T) {
	w := newWorld(t, object{})
	e := w.Editor()
	file := uri.File(w.UserFile)
	at := func(character int) object {
		return object{"textDocument": object{"uri": file}, "position": object{"line": 0, "character": character}}
	}
	type published struct {
		URI         uri.URI
		Diagnostics []object
	}
	e.Notify("textDocument/didOpen", object{"textDocument": object{"uri": file, "languageId": "jsonc", "version": 1, "text": `{"permissions": {"": []}}`}})
	var reply json.RawMessage
	e.Call("textDocument/hover", at(4), &reply)
	expectText(t, string(reply), "contents")
	e.Call("textDocument/completion", at(18), &reply)
	expectText(t, string(reply), "autoMode")

	e.Notify("textDocument/didChange", object{"textDocument": object{"uri": file, "version": 2}, "contentChanges": []object{{"text": `{"permissions": {"denny": []}}`}}})
	problem := next(e, "textDocument/publishDiagnostics", func(p published) bool {
		return p.URI == file && len(p.Diagnostics) == 1 && strings.Contains(p.Diagnostics[0]["message"].(string), "denny")
	}).Diagnostics[0]
	e.Call("textDocument/codeAction", object{"textDocument": object{"uri": file}, "range": problem["range"], "context": object{"diagnostics": []object{problem}}}, &reply)
	expectText(t, string(reply), "newText", "deny")

	elsewhere := object{"textDocument": object{"uri": uri.File(w.Put("a.json", "{}"))}, "position": object{}, "range": problem["range"], "context": object{}}
	for _, method := range []string{"textDocument/hover", "textDocument/completion", "textDocument/codeAction"} {
		if e.Call(method, elsewhere, &reply); len(reply) > len(`{"isIncomplete":false,"items":[]}`) {
			t.Errorf("%s in another file: %s", method, reply)
		}
	}

	e.Take("textDocument/publishDiagnostics")
	e.Notify("textDocument/didClose", object{"textDocument": object{"uri": file}})
	next(e, "textDocument/publishDiagnostics", func(p published) bool { return p.URI == file && len(p.Diagnostics) == 0 })
}
