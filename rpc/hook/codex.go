package hook

import (
	"time"

	"automode-ls/rpc/hook/patch"
)

var codex = Agent{
	Name: "codex", Title: "Codex", Timeout: 10 * time.Minute,
	MessageEvent: userPromptSubmit, CallEvents: []string{preToolUse, permissionRequest},
	stage:     codexStage,
	translate: codexTool,
}

// codexStage follows Codex's order: PreToolUse, which can only stop a call, its sandbox policy, then PermissionRequest.
func codexStage(e *event) (stage, bool) {
	if e.Name == permissionRequest {
		return stage{second: true, approves: true, ownPrompt: true, format: permissionAnswer}, true
	}
	neverAsks := e.Mode == "bypassPermissions" || e.Mode == "dontAsk"
	return stage{first: true, rulesOnly: !neverAsks, format: preToolUseAnswer}, e.Name == preToolUse
}

func codexTool(t *translation) {
	switch t.Tool {
	case "Bash":
		codexShell(t)
	case "apply_patch":
		t.subject = t.patch(get[string](t, "command")).Call.Input
	case "view_image":
		t.as("read_file", "file_path=path")
	case "web_search":
		t.as("web_search", "query")
	case "read_mcp_resource":
		t.as("read_mcp_resource", "server_name=server", "uri")
	case "spawn_agent":
		t.as("agent", "prompt=message", "subagent_type=agent_type")
	case "send_input", "send_message", "followup_task":
		t.described("send_message")
	case "request_user_input":
		t.add("ask_user_question", t.Input)
	case "close_agent":
		t.add("task_stop", t.Input)
	case "tool_search":
		t.add("tool_search", t.Input)
	case "update_plan", "wait", "wait_agent", "list_agents", "get_goal", "update_goal", "list_mcp_resources", "list_mcp_resource_templates":
		t.bookkeeping()
	default:
		t.other()
	}
}

func codexShell(t *translation) {
	command := get[string](t, "command")
	embedded := patch.InCommand(command, t.Dir)
	if embedded.Alone {
		t.subject = t.patch(embedded.Text).Call.Input
		t.requests[0].Call.Dir = embedded.Dirs[len(embedded.Dirs)-1]
		return
	}
	// The command says nothing of what its patches touch, and any directory that it enters may be theirs.
	for _, dir := range embedded.Dirs {
		request := t.patch(embedded.Text)
		request.Call.Dir, request.RulesOnly = dir, true
	}
	// An approved command may run outside the sandbox, at once or after it has failed inside.
	t.shell("powershell", "command").LeavesSandbox = t.Name == permissionRequest
	t.mayEscalate, t.subject = true, []any{t.Dir, command}
}
