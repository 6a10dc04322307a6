package testbed

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"

	"go.lsp.dev/uri"
)

// Editor starts a server on the project, which it trusts, and completes the handshake.
// Each of overrides replaces members of the initialize params.
func (w *World) Editor(overrides ...Object) *Editor {
	w.t.Helper()
	params := Object{
		"processId":             os.Getpid(),
		"workspaceFolders":      Folders(w.Project),
		"capabilities":          Object{"window": Object{"showDocument": Object{"support": true}}},
		"initializationOptions": Object{"trusted": true},
	}
	for _, override := range overrides {
		maps.Copy(params, override)
	}
	e := w.Serve()
	e.Call("initialize", params, nil)
	e.Notify("initialized", Object{})
	return e
}

// Folders returns these paths as LSP workspace folders.
func Folders(paths ...string) []Object {
	folders := []Object{}
	for _, path := range paths {
		folders = append(folders, Object{"uri": uri.File(path), "name": filepath.Base(path)})
	}
	return folders
}

// Result is the reply to automode/approve.
type Result struct{ ID, Decision, Via, Message, Rule string }

// ShellCall returns automode/approve's params for a command in session "s", with any ask left to
// the caller. Each of overrides replaces members.
func ShellCall(command string, overrides ...Object) Object {
	params := Object{"sessionId": "s", "tool": "run_shell_command", "input": Object{"command": command}, "ask": "caller"}
	for _, override := range overrides {
		maps.Copy(params, override)
	}
	return params
}

// Shell has a ShellCall judged.
func (e *Editor) Shell(command string, overrides ...Object) Result {
	e.t.Helper()
	return e.Start("automode/approve", ShellCall(command, overrides...)).Result()
}

// Result waits for the reply to automode/approve, which must not be an error.
func (p *Pending) Result() (result Result) {
	p.editor.t.Helper()
	must(p.editor.t, p.Wait(&result))
	return result
}

// Prompt is a standard prompt about a call.
type Prompt struct {
	Request Message
	// Type is the LSP message type.
	Type   int
	Text   string
	Titles []string

	editor *Editor
}

// Prompt waits for the next standard prompt about a call.
func (e *Editor) Prompt() Prompt {
	e.t.Helper()
	request := e.NextWhere("window/showMessageRequest", func(m Message) bool { return bytes.Contains(m.Params, []byte(`"title":"Reject"`)) })
	var params struct {
		Type    int
		Message string
		Actions []struct{ Title string }
	}
	must(e.t, json.Unmarshal(request.Params, &params))
	prompt := Prompt{Request: request, Type: params.Type, Text: params.Message, editor: e}
	for _, action := range params.Actions {
		prompt.Titles = append(prompt.Titles, action.Title)
	}
	return prompt
}

// Press answers the prompt.
func (p Prompt) Press(title string) { p.editor.Reply(p.Request, Object{"title": title}) }
