package connect

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"automode-ls/rpc/hook"
	"automode-ls/settings"
)

// config is where and how one agent takes hooks.
type config struct {
	agent   *hook.Agent
	program program
	file    string
	// projectFile, relative to a project, can switch the user's hooks off.
	projectFile string
	// flat says that an event lists its hooks directly, not in groups.
	flat        bool
	timeoutUnit time.Duration
	// setsMode says that the agent has a classifier of its own, which its default mode switches off.
	setsMode bool
	// picksShell says that a hook may name its shell, which on Windows is otherwise not always PowerShell.
	picksShell bool
	advice     string
}

func configOf(agent *hook.Agent) (*config, error) {
	home, err := settings.Home()
	if err != nil {
		return nil, err
	}
	c := &config{agent: agent, timeoutUnit: time.Second, advice: "Start a new session for it to take effect."}
	switch agent.Name {
	case "qwen":
		for _, file := range settings.Load(settings.Options{}).Files {
			if file.Scope == settings.User {
				c.file = file.Path
			}
		}
		c.projectFile, c.setsMode, c.picksShell = ".qwen/settings.json", true, true
		c.advice += " It will be in Qwen Code's default mode, so that its own classifier does not run as well."
	case "claude":
		c.file = filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "settings.json")
		c.projectFile, c.picksShell = ".claude/settings.json", true
	case "codex":
		c.file = filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "hooks.json")
		c.advice = "One step is left: start `codex` and trust the three new hooks when it shows them. Until then it skips them."
	case "gemini":
		c.file = filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini", "settings.json")
		c.projectFile, c.timeoutUnit = ".gemini/settings.json", time.Millisecond
		c.advice += " Gemini CLI runs hooks only in folders that it trusts, and they cannot approve, so its own prompts stay."
	case "copilot":
		c.file, c.flat = filepath.Join(home, ".copilot", "hooks", "automode-ls.json"), true
		c.advice += " This hook follows VS Code's documentation and has not been run against the real Copilot."
	}
	c.program, err = findProgram()
	return c, err
}

func (c *config) events() []string {
	return append([]string{c.agent.MessageEvent}, c.agent.CallEvents...)
}

// handler is one hook in an agent's configuration.
type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`
	Shell   string `json:"shell,omitempty"`
}

func (c *config) handler(event string) handler {
	h := handler{Type: "command", Timeout: int64(c.agent.Timeout / c.timeoutUnit)}
	program, orBlock := quoteForPOSIX(c.program.path), " || exit 2"
	if runtime.GOOS == "windows" {
		program, orBlock = "& '"+strings.ReplaceAll(c.program.path, "'", "''")+"'", "; if (-not $?) { exit 2 }"
		if c.picksShell {
			h.Shell = "powershell"
		}
	}
	// If the program is gone or gets killed, only status 2 keeps the agent from running the call.
	if h.Command = program + c.arguments(); event != c.agent.MessageEvent {
		h.Command += orBlock
	}
	return h
}

func (c *config) arguments() string { return " hook " + c.agent.Name }

// programIn returns the program of a command, if the command is our hook, wherever that was installed.
func (c *config) programIn(command string) (string, bool) {
	quoted, _, found := strings.Cut(command, c.arguments())
	path := unquote(quoted)
	return path, found && (path == c.program.path || strings.HasPrefix(filepath.Base(path), "automode-ls"))
}

func quoteForPOSIX(path string) string {
	if strings.Trim(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-") == "" {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

func unquote(word string) string {
	return strings.NewReplacer(`'\''`, "'", "''", "'").Replace(strings.Trim(strings.TrimPrefix(word, "& "), `'"`))
}
