package hook

import (
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"automode-ls/rpc/hook/patch"
)

// copilot is VS Code's agent mode. It is written from the documentation and has not been run against the real one.
var copilot = Agent{
	Name: "copilot", Title: "VS Code Copilot", Timeout: 30 * time.Second,
	MessageEvent: userPromptSubmit, CallEvents: []string{preToolUse},
	stage:     preToolUseDecides,
	translate: copilotTool,
}

func copilotTool(t *translation) {
	switch t.Tool {
	case "run_in_terminal":
		t.shell("powershell", "command").LeavesSandbox = get[bool](t, "requestUnsandboxedExecution")
	case "send_to_terminal":
		// The text goes to whatever runs there, which need not be a shell.
		t.shell("powershell", "command")
		t.guessed = true
	case "read_file", "view_image", "copilot_getNotebookSummary", "read_notebook_cell_output":
		t.as("read_file", "file_path=filePath")
	case "list_dir":
		t.as("list_directory", "path")
	case "file_search":
		t.as("glob", "pattern=query")
	case "grep_search":
		base, glob := doublestar.SplitPattern(get[string](t, "includePattern"))
		t.add("grep_search", object{"pattern": get[string](t, "query"), "path": base, "glob": glob, "no_ignore": get[bool](t, "includeIgnoredFiles")})
	case "semantic_search", "search_workspace_symbols", "list_code_usages", "get_changed_files":
		t.add("grep_search", object{"pattern": "."})
	case "create_file":
		t.as("write_file", "file_path=filePath", "content")
	case "create_directory":
		t.edits(patch.Change{Path: get[string](t, "dirPath")})
	case "replace_string_in_file":
		t.as("edit", "file_path=filePath", "old_string=oldString", "new_string=newString")
	case "insert_edit_into_file":
		t.edits(patch.Change{Path: get[string](t, "filePath"), New: get[string](t, "code")})
	case "multi_replace_string_in_file":
		var changes []patch.Change
		for _, replacement := range get[[]map[string]string](t, "replacements") {
			changes = append(changes, patch.Change{Path: replacement["filePath"], Old: replacement["oldString"], New: replacement["newString"]})
		}
		t.edits(changes...)
	case "edit_notebook_file":
		t.as("notebook_edit", "notebook_path=filePath")
	case "apply_patch":
		t.edits(t.parsePatch(get[string](t, "input"))...)
	case "fetch_webpage":
		for _, address := range get[[]string](t, "urls") {
			t.add("web_fetch", object{"url": address})
		}
	case "runSubagent":
		t.as("agent", "prompt", "subagent_type=agentName")
	case "manage_todo_list", "get_errors", "get_terminal_output", "get_task_output", "test_failure", "testFailure":
		t.bookkeeping()
	default:
		if rest, ok := strings.CutPrefix(t.Tool, "mcp_"); ok && rest != "" && rest[0] != '_' {
			// Nothing marks where the server's name ends.
			t.add("mcp__"+strings.Replace(rest, "_", "__", 1), t.Input)
			t.guessed = true
		} else {
			t.other()
		}
	}
}
