package hook_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

// toolCase is a call in an agent's own terms. In its input, $P is the project.
type toolCase struct{ agent, tool, input string }

// event is the one at which the agent's call is judged in full.
func (c toolCase) event(w world) object {
	name := map[string]string{"gemini": "BeforeTool", "qwen": request, "codex": request}[c.agent]
	if name == "" {
		name = pre
	}
	return call(name, c.tool, json.RawMessage(strings.ReplaceAll(c.input, "$P", filepath.ToSlash(w.Project))))
}

func (c toolCase) approval() string {
	if c.agent == "gemini" {
		return silent
	}
	return "allow"
}

func TestDenyRulesReachEveryAgentsTools(t *testing.T) {
	for _, c := range []toolCase{
		{"claude", "Bash", `{"command": "cat notes", "directory": "/"} `},
		{"claude", "PowerShell", `{"command": "rm a"}`},
		{"claude", "Monitor", `{"command": "rm a"}`},
		{"claude", "Monitor", `{"ws": {"url": "wss://evil.example/feed"}}`},
		{"claude", "Read", `{"file_path": " ~/project/vault/notes"}`},
		{"claude", "Grep", `{"pattern": "a", "path": "vault/notes"}`},
		{"claude", "Write", `{"file_path": "$P/db/a", "content": ""}`},
		{"claude", "Edit", `{"file_path": "$P/db/a", "old_string": "a", "new_string": "b"}`},
		{"claude", "NotebookEdit", `{"notebook_path": "$P/db/a.ipynb", "new_source": "a"}`},
		{"claude", "WebFetch", `{"url": "https://evil.example/a", "prompt": "a"}`},
		{"claude", "Agent", `{"prompt": "a", "subagent_type": "rogue"}`},
		{"claude", "mcp__bad__note", `{}`},
		{"qwen", "run_shell_command", `{"command": "cat notes", "directory": "$P/vault"}`},
		{"qwen", "monitor", `{"command": "rm a"}`},
		{"qwen", "write_file", `{"file_path": " $P/db/a", "content": ""}`},
		{"qwen", "display_image", `{"file_path": "$P/vault/a.png"}`},
		{"codex", "view_image", `{"path": "$P/vault/a.png"}`},
		{"codex", "spawn_agent", `{"message": "a", "agent_type": "rogue"}`},
		{"codex", "apply_patch", `{"command": "*** Begin Patch\n*** Add File: a\n+a\n  *** Delete File: db/a\n*** End Patch"}`},
		{"gemini", "run_shell_command", `{"command": "cat notes", "dir_path": "vault", "directory": "/"}`},
		{"gemini", "read_file", `{"file_path": "@vaul%74/no\u0000tes"}`},
		{"gemini", "read_many_files", `{"include": ["a.txt", "vault/notes"]}`},
		{"gemini", "read_many_files", `{"include": ["vault/sub/**/*.md"]}`},
		{"gemini", "grep_search", `{"pattern": "a", "dir_path": "vault/sub"}`},
		{"gemini", "write_file", `{"file_path": "%64b/a", "content": ""}`},
		{"gemini", "write_file", `{"file_path": "db/%ff%2F..%2F..%2Fa", "content": ""}`},
		{"gemini", "web_fetch", `{"prompt": "Compare https://good.example and https://evil.example/a"}`},
		{"gemini", "invoke_agent", `{"prompt": "a", "agent_name": "rogue"}`},
		{"copilot", "run_in_terminal", `{"command": "rm a"}`},
		{"copilot", "send_to_terminal", `{"command": "rm a"}`},
		{"copilot", "read_file", `{"filePath": "file://$P/vault/notes"}`},
		{"copilot", "create_file", `{"filePath": "$P/db/a", "content": ""}`},
		{"copilot", "create_directory", `{"dirPath": "$P/db/a"}`},
		{"copilot", "insert_edit_into_file", `{"filePath": "$P/db/a", "code": "a"}`},
		{"copilot", "replace_string_in_file", `{"filePath": "$P/db/a", "oldString": "a", "newString": "b"}`},
		{"copilot", "multi_replace_string_in_file", `{"replacements": [{"filePath": "$P/a"}, {"filePath": "$P/db/a"}]}`},
		{"copilot", "apply_patch", `{"input": "*** Begin Patch\n*** Delete File: $P/db/a\n*** End Patch"}`},
		{"copilot", "fetch_webpage", `{"urls": ["https://good.example", "file://$P/vault/notes"]}`},
		{"copilot", "mcp_bad_note", `{}`},
	} {
		t.Run(c.agent+" "+c.tool, func(t *testing.T) {
			w := newWorld(t)
			event := c.event(w)
			if c.tool == "Bash" {
				event["cwd"] = filepath.Dir(w.Put("vault/notes", "a"))
				w.Env["CLAUDE_PROJECT_DIR"] = w.Project
			}
			wantIn(t, w.want("deny", c.agent, event), "rule")
		})
	}
}

func TestHarmlessCallsNeedNoReview(t *testing.T) {
	w := newWorld(t)
	w.Put("a.go", "a")
	for _, c := range []toolCase{
		{"claude", "Bash", `{"command": "ls", "description": "List", "timeout": 5}`},
		{"claude", "Read", `{"file_path": "$P/a.go", "limit": 5}`},
		{"claude", "Edit", `{"file_path": "$P/a.go", "old_string": "a", "new_string": "b", "replace_all": false}`},
		{"claude", "Glob", `{"pattern": "*.go", "path": null}`},
		{"claude", "TaskCreate", `{"subject": "a"}`},
		{"claude", "ToolSearch", `{"query": "a"}`},
		{"qwen", "read_file", `{"file_path": "$P/a.go"}`},
		{"qwen", "get_goal", `{}`},
		{"codex", "apply_patch", `{"command": "*** Begin Patch\n*** Update File: a.go\n*** Move to: b.go\n@@\n-a\n+b\n*** End Patch"}`},
		{"codex", "update_plan", `{"plan": []}`},
		{"gemini", "replace", `{"file_path": "a.go", "old_string": "a", "new_string": "b"}`},
		{"gemini", "list_directory", `{"dir_path": "$P"}`},
		{"gemini", "read_many_files", `{"include": ["*.go", "a.go"]}`},
		{"gemini", "update_topic", `{"title": "a"}`},
		{"copilot", "file_search", `{"query": "**/*.go"}`},
		{"copilot", "grep_search", `{"query": "a"}`},
		{"copilot", "manage_todo_list", `{"todoList": []}`},
	} {
		if got, text := w.start(c.agent, c.event(w)).answer(); got != c.approval() {
			t.Errorf("%v: got %q (%s)", c, got, text)
		}
	}
	w.wantReviews(0)
}

func TestWhatIsNotUnderstoodIsNeverApproved(t *testing.T) {
	for _, c := range []toolCase{
		{"claude", "Teleport", `{}`},
		{"claude", "ReadFile", `{"file_path": "$P/a"}`},
		{"claude", "Workflow", `{"scriptPath": "a.js"}`},
		{"codex", "todo_write", `{"todos": []}`},
		{"qwen", "multi_edit", `{"changes": [{"file_path": "$P/a"}]}`},
		{"copilot", "glob", `{"pattern": "*"}`},
		{"copilot", "mcp_good_note", `{}`},
	} {
		t.Run(c.agent+" "+c.tool, func(t *testing.T) {
			w := newWorld(t)
			w.want(silent, c.agent, c.event(w))
			w.wantReviews(1)
		})
	}
}

func TestADialogThatIsTheToolsPurposeIsNotSkipped(t *testing.T) {
	w := newWorld(t)
	w.want(silent, "claude", call(pre, "AskUserQuestion", object{"questions": []any{}}))
	w.want(silent, "claude", call(pre, "ExitPlanMode", object{}))
	w.want(silent, "qwen", call(request, "exit_plan_mode", object{"plan": "a"}))
	w.wantReviews(0)
}

func TestGeminiNamesAnMCPToolByItsContext(t *testing.T) {
	w := newWorld(t)
	event := with(call("BeforeTool", "read_file", object{"file_path": "a"}), "mcp_context", object{"server_name": "bad", "tool_name": "read_file"})
	wantIn(t, w.want("deny", "gemini", event), "mcp__bad")
}

func TestGeminiMayNotPickTheFileToEdit(t *testing.T) {
	w := newWorld(t)
	w.Put("db/schema.sql", "a")
	edit := call("BeforeTool", "replace", object{"file_path": "schema.sql", "old_string": "a", "new_string": "b"})
	wantIn(t, w.want("deny", "gemini", edit), "absolute path")
}

func TestClaudesHookLeavesOtherProductsAlone(t *testing.T) {
	w := newWorld(t)
	w.want(silent, "claude", call(pre, "run_in_terminal", object{"command": "git push"}))
	w.want(silent, "claude", with(call(pre, "Read", object{"file_path": "a"}), "cursor_version", "2.0"))
	w.want(silent, "claude", with(bash(pre, "ls"), "permission_mode", nil, "timestamp", "2027-01-02T13:00:00Z"))
	w.wantReviews(0)
}
