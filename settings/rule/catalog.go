package rule

import (
	"slices"
	"strings"
	"sync"
)

// Tool is a built-in tool that rules can name.
type Tool struct {
	// Name is the canonical name.
	Name string
	// Aliases holds the other names, the usual one first. Each is also valid with the suffix `Tool`.
	Aliases []string
	// Takes is the kind of specifier that its rules take.
	Takes Kind
	// Subject is the argument that a plain Argument specifier must equal, if there is one.
	Subject string
	// Does completes "The tool …".
	Does string
}

// Tools returns the catalog, the most used tools first. Callers must not change it.
func Tools() []Tool { return catalog }

// Canonical returns the canonical name for a tool's name or alias, and other names unchanged.
func Canonical(name string) string {
	if tool := lookup(name); tool.Name != "" {
		return tool.Name
	}
	if tool := lookup(strings.TrimSuffix(name, "Tool")); tool.Name != "" {
		return tool.Name
	}
	return name
}

// lookup returns the tool with this name or alias, or the zero Tool.
func lookup(name string) Tool {
	if tool := toolsByName()[name]; tool != nil {
		return *tool
	}
	return Tool{}
}

var toolsByName = sync.OnceValue(func() map[string]*Tool {
	byName := make(map[string]*Tool, 3*len(catalog))
	for i := range catalog {
		tool := &catalog[i]
		byName[tool.Name] = tool
		for _, alias := range tool.Aliases {
			byName[alias] = tool
		}
	}
	return byName
})

// families lists the other tools that a rule for the head also covers.
var families = []struct {
	head    string
	members []string
}{
	{"run_shell_command", []string{"monitor"}},
	{"read_file", []string{"zoom_image", "grep_search", "glob", "list_directory"}},
	{"edit", []string{"write_file", "multi_edit", "notebook_edit"}},
	{"write_file", []string{"multi_edit"}},
}

func familyOf(head string) []string {
	for _, family := range families {
		if family.head == head {
			return family.members
		}
	}
	return nil
}

func inFamily(head, tool string) bool { return slices.Contains(familyOf(head), tool) }

var catalog = []Tool{
	{"run_shell_command", []string{"Bash", "Shell"}, Command, "", "runs a shell command"},
	{"monitor", []string{"Monitor"}, Command, "", "runs a shell command and follows its output"},
	{"read_file", []string{"Read", "ReadFile"}, Path, "", "reads a file"},
	{"edit", []string{"Edit", "replace"}, Path, "", "changes a file"},
	{"write_file", []string{"Write", "WriteFile"}, Path, "", "writes a whole file"},
	{"multi_edit", []string{"MultiEdit"}, Path, "", "makes several edits in one call"},
	{"notebook_edit", []string{"NotebookEdit"}, Path, "", "changes a notebook's cell"},
	{"zoom_image", []string{"ZoomImage"}, Path, "", "reads part of an image"},
	{"grep_search", []string{"Grep", "SearchFiles", "search_file_content"}, Path, "", "searches the contents of files"},
	{"glob", []string{"Glob", "FindFiles"}, Path, "", "finds files by name"},
	{"list_directory", []string{"ListFiles", "ReadFolder", "LS"}, Path, "", "lists a folder"},
	{"web_fetch", []string{"WebFetch"}, Domain, "", "fetches a URL"},
	{"web_search", []string{"WebSearch"}, Argument, "", "searches the web"},
	{"agent", []string{"Agent", "Task", "task"}, Argument, "subagent_type", "starts a subagent"},
	{"skill", []string{"Skill"}, Argument, "skill", "loads a skill"},
	{"read_mcp_resource", []string{"ReadMcpResource"}, Argument, "server_name", "reads a resource of an MCP server"},
	{"lsp", []string{"Lsp", "LSP"}, Argument, "", "queries a language server"},
	{"todo_write", []string{"TodoWrite", "TodoList"}, Argument, "", "updates the to-do list"},
	{"ask_user_question", []string{"AskUserQuestion"}, Argument, "", "asks the user a question"},
	{"enter_plan_mode", []string{"EnterPlanMode"}, Argument, "", "enters plan mode"},
	{"exit_plan_mode", []string{"ExitPlanMode"}, Argument, "", "leaves plan mode"},
	{"tool_search", []string{"ToolSearch"}, Argument, "", "looks up a tool"},
	{"tool_call", []string{"ToolCall"}, Argument, "", "calls another tool by name"},
	{"structured_output", []string{"StructuredOutput"}, Argument, "", "returns a structured answer"},
	{"exec", []string{"Exec"}, Argument, "", "runs a script that calls tools"},
	{"send_message", []string{"SendMessage"}, Argument, "", "sends a message to another agent"},
	{"list_agents", []string{"ListAgents"}, Argument, "", "lists running agents"},
	{"create_sub_session", []string{"CreateSubSession"}, Argument, "", "starts another session"},
	{"cron_create", []string{"CronCreate"}, Argument, "", "schedules a prompt"},
	{"cron_list", []string{"CronList"}, Argument, "", "lists scheduled prompts"},
	{"cron_delete", []string{"CronDelete"}, Argument, "", "cancels a scheduled prompt"},
	{"loop_wakeup", []string{"LoopWakeup"}, Argument, "", "resumes the session after a delay"},
	{"task_create", []string{"TaskCreate"}, Argument, "", "adds a task"},
	{"task_update", []string{"TaskUpdate"}, Argument, "", "changes a task"},
	{"task_list", []string{"TaskList"}, Argument, "", "lists tasks"},
	{"task_stop", []string{"TaskStop"}, Argument, "", "stops a task"},
	{"team_create", []string{"TeamCreate"}, Argument, "", "forms a team of agents"},
	{"team_delete", []string{"TeamDelete"}, Argument, "", "dissolves a team of agents"},
	{"team_plan_approval", []string{"TeamPlanApproval"}, Argument, "", "answers a teammate's plan"},
	{"request_shutdown", []string{"RequestShutdown"}, Argument, "", "asks a teammate to stop"},
	{"enter_worktree", []string{"EnterWorktree"}, Argument, "", "moves into a git worktree"},
	{"exit_worktree", []string{"ExitWorktree"}, Argument, "", "leaves or removes a git worktree"},
	{"workflow", []string{"Workflow"}, Argument, "", "runs a workflow script"},
	{"artifact", []string{"Artifact"}, Argument, "", "publishes a file as an artifact"},
	{"record_artifact", []string{"RecordArtifact"}, Argument, "", "records an artifact"},
	{"record_source", []string{"RecordSource"}, Argument, "", "records a source"},
	{"report_findings", []string{"ReportFindings"}, Argument, "", "reports a review's findings"},
	{"get_goal", []string{"GetGoal", "Goal"}, Argument, "", "reads the session's goal"},
	{"update_goal", []string{"UpdateGoal"}, Argument, "", "updates the session's goal"},
	{"propose_goal", []string{"ProposeGoal"}, Argument, "", "proposes a goal"},
	{"image_gen", []string{"ImageGen"}, Argument, "", "generates an image"},
	{"display_image", []string{"DisplayImage"}, Argument, "", "shows an image"},
	{"save_memory", []string{"SaveMemory"}, Argument, "", "saves a fact for later sessions"},
	{"omni_downsample_image", []string{"DownsampleImage"}, Argument, "", "shrinks an image"},
	{"omni_downscale_video", []string{"DownscaleVideo"}, Argument, "", "shrinks a video"},
	{"omni_downsample_audio", []string{"DownsampleAudio"}, Argument, "", "shrinks a recording"},
	{"omni_extract_keyframes", []string{"ExtractKeyframes"}, Argument, "", "extracts a video's key frames"},
	{"omni_extract_audio", []string{"ExtractAudio"}, Argument, "", "extracts a video's sound"},
	{"omni_clip_video", []string{"ClipVideo"}, Argument, "", "cuts a video"},
	{"omni_clip_image", []string{"ClipImage"}, Argument, "", "crops an image"},
	{"omni_clip_audio", []string{"ClipAudio"}, Argument, "", "cuts a recording"},
	{"omni_convert_image", []string{"ConvertImage"}, Argument, "", "converts an image"},
	{"omni_transcribe_audio", []string{"TranscribeAudio"}, Argument, "", "transcribes a recording"},
	{"omni_caption_image", []string{"CaptionImage"}, Argument, "", "describes an image"},
	{"omni_caption_audio", []string{"CaptionAudio"}, Argument, "", "describes a recording"},
	{"omni_ocr_image", []string{"OcrImage"}, Argument, "", "reads the text in an image"},
	{"omni_understand_video_segments", []string{"UnderstandVideoSegments"}, Argument, "", "describes parts of a video"},
	{"omni_recall_media_memory", []string{"RecallMediaMemory"}, Argument, "", "recalls earlier media"},
}
