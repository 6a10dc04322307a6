package hook

import (
	"fmt"
	"slices"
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
		codexPatch(t, get[string](t, "command"), t.Dir)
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
	case "update_plan", "wait", "wait_agent", "list_agents", "get_goal", "create_goal", "update_goal", "list_mcp_resources", "list_mcp_resource_templates":
		t.bookkeeping()
	default:
		t.other()
	}
}

func codexShell(t *translation) {
	command := get[string](t, "command")
	embedded := patch.InCommand(command, t.Dir)
	if embedded.Alone {
		codexPatch(t, embedded.Text, embedded.Dirs[len(embedded.Dirs)-1])
		return
	}
	if len(embedded.Dirs) > 0 {
		// The command says nothing of what its patches touch, and any directory that it enters may be theirs.
		changes := t.parsePatch(embedded.Text)
		for _, dir := range embedded.Dirs {
			request := t.edits(changes...)
			request.Call.Dir, request.RulesOnly = dir, true
		}
		notePatchDir(t, changes, unknownDir)
	}
	// An approved command may run outside the sandbox, at once or after it has failed inside.
	t.shell("powershell", "command").LeavesSandbox = t.Name == permissionRequest
	t.mayEscalate, t.subject = true, []any{t.Dir, command}
}

// codexPatch appends a patch whose paths are relative to dir. For one that was sent as a here-document,
// only PreToolUse shows that directory: PermissionRequest names the project's, wherever the files are.
func codexPatch(t *translation, text, dir string) {
	changes := t.parsePatch(text)
	if t.Name == preToolUse {
		notePatchDir(t, changes, dir)
	} else if noted := takePatchDirs(t, changes); len(noted) == 1 && noted[0] != unknownDir {
		dir = noted[0]
	} else {
		t.guessed = len(noted) > 0
	}
	t.edits(changes...).Call.Dir = dir
	t.subject = []any{dir, changes}
}

const unknownDir = "?"

func notePatchDir(t *translation, changes []patch.Change, dir string) {
	if t.Name != preToolUse {
		return
	}
	if err := t.Engine.Mark(t.Session, patchKey(t, changes), dir); err != nil && t.Tool == "Bash" {
		t.fail(fmt.Errorf("the patch's directory cannot be recorded: %w", err))
	}
}

// takePatchDirs returns more than one directory if patches to the same names were made in several.
func takePatchDirs(t *translation, changes []patch.Change) (dirs []string) {
	for key := patchKey(t, changes); ; {
		dir := t.Engine.TakeMark(t.Session, key)
		if dir == "" {
			return slices.Compact(dirs)
		}
		dirs = append(dirs, dir)
	}
}

func patchKey(t *translation, changes []patch.Change) string {
	var names []string
	for _, change := range changes {
		names = append(names, change.Path)
	}
	return "patch:" + digest(t.Subagent, t.TurnID, names)
}
