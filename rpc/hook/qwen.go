package hook

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"automode-ls/rpc/hook/parent"
)

var qwen = Agent{
	// Qwen Code drops a later answer, whatever the hook's timeout says.
	Name: "qwen", Title: "Qwen Code", Timeout: time.Minute,
	MessageEvent: userPromptSubmit, CallEvents: []string{preToolUse, permissionRequest},
	projectVariable: "QWEN_PROJECT_DIR",
	stage:           qwenStage,
	translate:       qwenTool,
	typed:           qwenTyped,
}

// qwenStage follows Qwen Code's order: PermissionRequest, its dialog, and only then PreToolUse.
func qwenStage(e *event) (stage, bool) {
	if e.Name == permissionRequest {
		// A subagent's request never reaches a stream-json client, and waits for ever.
		hangs := e.Subagent != "" && parent.Find().HasOption("--input-format")
		return stage{first: true, approves: true, ownPrompt: !hangs, format: permissionAnswer}, true
	}
	return stage{second: true, ownPrompt: parent.Find().Interactive(), format: preToolUseAnswer}, e.Name == preToolUse
}

// qwenTool has little to do, since our tools are Qwen Code's.
func qwenTool(t *translation) {
	confirmQwenMessages(t.handler)
	switch t.Tool {
	case "run_shell_command", "monitor":
		t.shell("cmd", "command", "directory").Call.Tool = t.Tool
		t.subject = []any{t.Dir, t.requests[0].Call}
	case "edit", "write_file", "notebook_edit", "read_file", "zoom_image", "grep_search", "glob", "list_directory":
		t.add(t.Tool, t.Input)
		t.subject = []any{t.Dir, t.Tool, qwenTarget(t), get[string](t, "pattern"), get[string](t, "glob")}
		t.newText = []any{t.args["content"], t.args["old_string"], t.args["new_string"], t.args["new_source"]}
		t.amended = get[bool](t, "modified_by_user")
	case "display_image":
		t.as("read_file", "file_path")
	case "ask_user_question", "exit_plan_mode":
		t.add(t.Tool, t.Input)
		t.subject = t.Tool
	case "lsp", "web_fetch", "web_search", "read_mcp_resource", "agent", "skill", "todo_write", "enter_plan_mode",
		"tool_search", "structured_output", "cron_list", "task_stop":
		t.add(t.Tool, t.Input)
	case "task_list", "list_agents", "get_goal", "update_goal", "record_source", "record_artifact", "report_findings":
		t.bookkeeping()
	default:
		if inCatalog(t.Tool) && t.Tool != "multi_edit" {
			t.described(t.Tool)
		} else {
			t.other()
		}
	}
}

// qwenTarget is the file or folder of a call. Qwen Code trims and unescapes a path between the two events.
func qwenTarget(t *translation) string {
	path := get[string](t, "file_path") + get[string](t, "notebook_path") + get[string](t, "path")
	return strings.ReplaceAll(strings.TrimSpace(path), `\`, "")
}

const unconfirmedKey = "unconfirmed-prompt"

// qwenTyped returns the submitted prompt. Without one, the text may be the user's (typed mid-turn,
// or sent over ACP) or the machine's, and only the transcript, which is written later, can tell.
func qwenTyped(h *handler) string {
	e := h.event
	if text := typedPart(e.Prompt); text != "" && e.SubmittedPrompt == "" {
		_ = h.Engine.Mark(e.Session, unconfirmedKey, digest(text))
	}
	return strings.TrimSpace(e.SubmittedPrompt)
}

// confirmQwenMessages passes on the waiting prompts that the transcript shows to be the user's.
func confirmQwenMessages(h *handler) {
	var typed []string
	for {
		waiting := h.Engine.TakeMark(h.Session, unconfirmedKey)
		if waiting == "" {
			return
		}
		if typed == nil {
			typed = recentQwenMessages(h.Transcript)
		}
		if i := slices.IndexFunc(typed, func(text string) bool { return digest(text) == waiting }); i >= 0 {
			h.say(typed[i])
		}
	}
}

// transcriptTail is how much of a transcript's end is searched. A prompt is confirmed at the very next call.
const transcriptTail = 4 << 20

func recentQwenMessages(transcript string) []string {
	info, err := os.Stat(transcript)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(transcript)
	if err != nil {
		return nil
	}
	defer file.Close()
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-transcriptTail), transcriptTail))
	var messages []string
	for line := range bytes.Lines(tail) {
		var record struct {
			Type       string `json:"type"`
			Provenance string `json:"provenance"`
			Message    struct {
				Parts []struct {
					Text string `json:"text"`
				} `json:"parts"`
			} `json:"message"`
		}
		if json.Unmarshal(line, &record) == nil && record.Type == "user" && record.Provenance == "real_user" && len(record.Message.Parts) > 0 {
			messages = append(messages, typedPart(record.Message.Parts[0].Text))
		}
	}
	return messages
}
