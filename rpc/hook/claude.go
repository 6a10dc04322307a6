package hook

import (
	"fmt"
	"strings"
	"time"

	"automode-ls/settings/rule"
)

var claude = Agent{
	Name: "claude", Title: "Claude Code", Timeout: 10 * time.Minute,
	MessageEvent: userPromptSubmit, CallEvents: []string{preToolUse},
	projectVariable: "CLAUDE_PROJECT_DIR",
	stage:           preToolUseDecides,
	translate:       claudeTool,
	isForeign:       notFromClaude,
	typed:           claudeTyped,
}

func preToolUseDecides(e *event) (stage, bool) {
	return stage{approves: true, ownPrompt: true, format: preToolUseAnswer}, e.Name == preToolUse
}

// notFromClaude spots Cursor and VS Code, which run Claude Code's hooks with their own tools.
// VS Code's calls are left to the copilot hook, so that none is judged twice.
func notFromClaude(e *event) bool {
	if e.CursorVersion != nil || e.Timestamp != nil && e.Mode == "" {
		return true
	}
	// Claude Code's own tools start with a capital.
	return e.Tool != "" && e.Tool[0] >= 'a' && e.Tool[0] <= 'z' && !strings.HasPrefix(e.Tool, "mcp__")
}

func claudeTool(t *translation) {
	switch t.Tool {
	case "Bash":
		t.shell("bash", "command").LeavesSandbox = get[bool](t, "dangerouslyDisableSandbox")
	case "PowerShell":
		t.as("run_shell_command", "command").Call.Shell = "powershell"
	case "Monitor":
		if t.args["command"] != nil {
			t.as("monitor", "command")
		}
		if socket := get[struct {
			URL string `json:"url"`
		}](t, "ws"); socket.URL != "" {
			t.add("web_fetch", object{"url": socket.URL})
		}
	case "Read":
		t.as("read_file", "file_path")
	case "Write":
		t.as("write_file", "file_path", "content")
	case "Edit":
		t.as("edit", "file_path", "old_string", "new_string", "replace_all")
	case "NotebookEdit":
		t.as("notebook_edit", "notebook_path", "new_source", "edit_mode")
	case "Glob":
		t.as("glob", "pattern", "path")
	case "Grep":
		t.as("grep_search", "pattern", "path", "glob")
	case "LSP":
		t.as("lsp", "operation", "filePath")
	case "WebFetch":
		t.as("web_fetch", "url")
	case "WebSearch":
		t.as("web_search", "query")
	case "ReadMcpResourceTool":
		t.as("read_mcp_resource", "server_name=server", "uri")
	case "Agent", "Task", "Skill", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ToolSearch", "StructuredOutput", "CronList", "TaskStop":
		t.add(rule.Canonical(t.Tool), t.Input)
	case "TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "ListAgents", "ListMcpResourcesTool", "ReadNotifications", "ReportFindings":
		t.bookkeeping()
	case "ScheduleWakeup":
		schedule(t, "loop_wakeup")
	case "CronCreate":
		schedule(t, "cron_create")
	case "CronDelete", "SendMessage", "EnterWorktree", "ExitWorktree":
		t.described(rule.Canonical(t.Tool))
	case "Workflow", "Artifact": // Their arguments may only name the file that matters.
		t.described(rule.Canonical(t.Tool))
		t.guessed = true
	default:
		t.other()
	}
}

func claudeTyped(h *handler) string {
	if h.Source != "" && h.Source != "user" && h.Source != "sdk" || h.Engine.Kept(scheduledPrompts, promptKey(h.Prompt)) {
		return ""
	}
	return typedPart(h.Prompt)
}

// scheduledPrompts is the journal's session for the prompts that a model has scheduled for itself.
// One may come back in any session, looking like the user's unless its event has a source.
const scheduledPrompts = "claude's scheduled prompts"

func schedule(t *translation, tool string) {
	t.described(tool)
	if err := t.Engine.Keep(scheduledPrompts, promptKey(get[string](t, "prompt"))); err != nil {
		t.fail(fmt.Errorf("the scheduled prompt cannot be recorded: %w", err))
	}
}

func promptKey(prompt string) string { return digest(strings.TrimSpace(prompt)) }
