package hook_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"automode-ls/approval"
	"automode-ls/rpc/hook"
)

// FuzzEvents checks that no event crashes a hook, and that none gets an approval from a judge who denies everything.
func FuzzEvents(f *testing.F) {
	for _, event := range []object{
		bash(pre, "ls"), bash(request, "cd a && "+hereDocument("*** Add File: a", "+a")), prompt("a"),
		call(pre, "Monitor", object{"ws": object{"url": "a"}}),
		call(request, "edit", object{"file_path": `/a\ b`}),
		call("BeforeTool", "read_many_files", object{"include": []string{"a/**"}}),
		call("BeforeTool", "replace", object{"file_path": "@/a%20"}),
		call(pre, "fetch_webpage", object{"urls": []string{"file:///a"}}),
		call(pre, "multi_replace_string_in_file", object{"replacements": []object{{"filePath": "a"}}}),
	} {
		text, _ := json.Marshal(with(event, "session_id", "s", "cwd", "/absent"))
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, event []byte) {
		options := hook.Options{Engine: approval.New(approval.Options{}), Forward: func(request hook.Request) (hook.Reply, error) {
			if request.Message == "" && !json.Valid(request.Call.Input) {
				t.Errorf("the input of %s is %q", request.Call.Tool, request.Call.Input)
			}
			return hook.Reply{Decision: approval.Deny}, nil
		}}
		for _, agent := range hook.Agents() {
			answer := string(agent.Run(bytes.NewReader(event), options))
			if answer != "" && !json.Valid([]byte(answer)) || strings.Contains(answer, `:"allow"`) || strings.Contains(answer, "call: internal error") {
				t.Errorf("%s answered %s", agent.Name, answer)
			}
		}
	})
}
