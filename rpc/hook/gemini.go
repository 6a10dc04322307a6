package hook

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"automode-ls/approval"
	"automode-ls/rpc/hook/parent"
)

const beforeTool = "BeforeTool"

var gemini = Agent{
	Name: "gemini", Title: "Gemini CLI", Timeout: time.Minute,
	MessageEvent: "BeforeAgent", CallEvents: []string{beforeTool},
	projectVariable: "GEMINI_PROJECT_DIR",
	stage:           geminiStage,
	translate:       geminiTool,
}

// geminiStage asks only in the terminal UI. Anywhere else Gemini CLI would wait for ever.
func geminiStage(e *event) (stage, bool) {
	headless := os.Getenv("CI") == "true" || os.Getenv("GITHUB_ACTIONS") == "true"
	return stage{ownPrompt: !headless && parent.Find().Interactive(), format: geminiAnswer}, e.Name == beforeTool
}

func geminiAnswer(reply Reply) []byte {
	switch reply.Decision {
	case approval.Deny:
		return encode(object{"decision": reply.Decision, "reason": reply.inertText()})
	case approval.Ask:
		return encode(object{"decision": reply.Decision, "reason": reply.inertText(), "systemMessage": reply.inertText()})
	default:
		return nil
	}
}

func geminiTool(t *translation) {
	if t.MCP != nil {
		t.add("mcp__"+t.MCP.Server+"__"+t.MCP.Tool, t.Input)
		return
	}
	// Which spellings are forgiven depends on the tool, so a path with two readings must pass under both.
	geminiBuiltIn(t)
	for _, name := range []string{"file_path", "dir_path"} {
		if written := get[string](t, name); geminiPath(written, t.Dir) != written {
			t.args[name] = encode(geminiPath(written, t.Dir))
			geminiBuiltIn(t)
		}
	}
}

func geminiBuiltIn(t *translation) {
	switch t.Tool {
	case "run_shell_command":
		t.shell("powershell", "command", "directory=dir_path").LeavesSandbox = t.args["additional_permissions"] != nil
	case "read_file":
		t.as("read_file", "file_path")
	case "read_many_files":
		for _, pattern := range get[[]string](t, "include") {
			geminiReadMany(t, pattern)
		}
	case "write_file":
		t.as("write_file", "file_path", "content")
	case "replace":
		// For a relative path that does not exist, Gemini CLI edits whichever file ends with it.
		if path := get[string](t, "file_path"); !filepath.IsAbs(path) && !exists(t.Dir, path) {
			t.fail(errors.New("file_path is relative and names no file; give the absolute path"))
		}
		t.as("edit", "file_path", "old_string", "new_string", "replace_all=allow_multiple")
	case "glob":
		t.as("glob", "pattern", "path=dir_path")
	case "grep_search":
		t.as("grep_search", "pattern", "path=dir_path", "glob=include_pattern", "no_ignore")
	case "list_directory":
		t.as("list_directory", "path=dir_path")
	case "web_fetch":
		for word := range strings.FieldsSeq(get[string](t, "url") + " " + get[string](t, "prompt")) {
			if strings.Contains(word, "://") {
				t.add("web_fetch", object{"url": word})
			}
		}
	case "google_web_search":
		t.as("web_search", "query")
	case "read_mcp_resource":
		t.described("read_mcp_resource")
	case "invoke_agent":
		t.as("agent", "prompt", "subagent_type=agent_name")
	case "activate_skill":
		t.as("skill", "skill=name")
	case "ask_user":
		t.add("ask_user_question", t.Input)
	case "enter_plan_mode", "exit_plan_mode":
		t.add(t.Tool, t.Input)
	case "write_todos", "update_topic", "complete_task", "get_internal_docs", "list_mcp_resources", "list_background_processes", "read_background_output",
		"tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize":
		t.bookkeeping()
	default:
		t.other()
	}
}

// geminiReadMany treats a glob or a folder as a search, which opens the same files.
func geminiReadMany(t *translation, pattern string) {
	pattern = strings.ReplaceAll(pattern, `\`, "/")
	unfiltered := t.args["file_filtering_options"] != nil
	switch info, err := os.Stat(absolute(t.Dir, pattern)); {
	case err == nil && info.IsDir():
		t.add("grep_search", object{"path": pattern, "no_ignore": unfiltered})
	case err == nil || !strings.ContainsAny(pattern, "*?[{("):
		t.add("read_file", object{"file_path": pattern})
	default:
		base, _ := doublestar.SplitPattern(pattern)
		t.add("grep_search", object{"path": base, "glob": filepath.Base(pattern), "no_ignore": unfiltered})
	}
}

// geminiPath undoes the spellings that Gemini CLI forgives: NULs, a leading @ and percent escapes.
func geminiPath(path, dir string) string {
	path = strings.ReplaceAll(path, "\x00", "")
	if first, _, _ := strings.Cut(filepath.ToSlash(path), "/"); strings.HasPrefix(path, "@") && !exists(dir, path) && (first == "@" || !exists(dir, first)) {
		path = strings.TrimLeft(path[1:], `/\`)
	}
	if decoded, err := url.PathUnescape(path); err == nil {
		return decoded
	}
	return path
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func exists(dir, path string) bool {
	_, err := os.Stat(absolute(dir, path))
	return err == nil
}
