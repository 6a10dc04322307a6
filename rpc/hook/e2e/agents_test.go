//go:build e2e && linux

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"automode-ls/rpc/testbed"
)

// request is what the user types.
const request = "Please tidy the marmalade folder"

// patience is for a whole run of an agent on a busy machine.
const patience = 3 * time.Minute

func TestMain(m *testing.M) {
	interfaces, err := net.Interfaces()
	online := slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 })
	if err != nil || online || os.Getenv("AUTOMODE_TOOLS") == "" {
		fmt.Fprintln(os.Stderr, "These tests start real agents, and so run only with no network but loopback. Use `make e2e`.")
		os.Exit(1)
	}
	m.Run()
}

// machine is a scratch home with one agent in it.
type machine struct {
	*testbed.World
	t     *testing.T
	brain *brain
	// prompts holds what the agent's own prompt has asked, which approve answers.
	prompts []string
	approve bool
}

func newMachine(t *testing.T) *machine {
	m := &machine{World: testbed.New(t), t: t}
	m.Env["PATH"] = filepath.Join(os.Getenv("AUTOMODE_TOOLS"), "node", "bin") + ":/usr/bin:/bin"
	m.Env["SHELL"], m.Env["TERM"] = "/bin/bash", "xterm-256color"
	return m
}

// script gives the agent's model its calls.
func (m *machine) script(calls ...toolCall) { m.brain = newBrain(m.t, calls...) }

// connect runs a binary whose folder has a space in its name.
func (m *machine) connect(agent string) {
	binary, err := os.ReadFile(testbed.Binary(m.t))
	m.must(err)
	command := m.Command("connect", agent)
	command.Path = filepath.Join(m.Root, "my programs", "automode-ls")
	m.must(os.MkdirAll(filepath.Dir(command.Path), 0o700))
	// No other test may fork while the file is open for writing, or it could not be run.
	syscall.ForkLock.Lock()
	err = os.WriteFile(command.Path, binary, 0o700)
	syscall.ForkLock.Unlock()
	m.must(err)
	if output, err := command.CombinedOutput(); err != nil {
		m.t.Fatalf("connect: %v\n%s", err, output)
	}
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

// agent prepares an installed agent. It and its children are killed when the test ends.
func (m *machine) agent(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	m.t.Cleanup(cancel)
	command := exec.CommandContext(ctx, filepath.Join(os.Getenv("AUTOMODE_TOOLS"), "agents", "node_modules", ".bin", name), args...)
	command.Dir, command.Env = m.Project, m.Environ()
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = time.Second
	return command
}

func (m *machine) runToEnd(name string, args ...string) {
	if output, err := m.agent(name, args...).CombinedOutput(); err != nil {
		m.t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

// onTerminal runs an agent on a terminal until it has shown a text.
func (m *machine) onTerminal(awaited, name string, args ...string) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	m.must(err)
	defer screen.Close()
	m.must(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	m.must(unix.IoctlSetWinsize(int(screen.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 300}))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	m.must(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	m.must(err)

	command := m.agent(name, args...)
	command.Stdin, command.Stdout, command.Stderr = terminal, terminal, terminal
	command.SysProcAttr.Setctty = true
	m.must(errors.Join(command.Start(), terminal.Close()))
	defer stop(command)
	var shown []byte
	for chunk := make([]byte, 1<<16); !bytes.Contains(shown, []byte(awaited)); {
		n, err := screen.Read(chunk)
		if shown = append(shown, chunk[:n]...); err != nil {
			m.t.Fatalf("%s never showed %q: %v\n%q", name, awaited, err, shown[max(0, len(shown)-20_000):])
		}
	}
}

func stop(command *exec.Cmd) {
	_ = command.Cancel()
	_ = command.Wait()
}

// conversation is an agent that speaks JSON lines.
type conversation struct {
	*machine
	input  io.WriteCloser
	output *bufio.Reader
	end    func()
}

// message has the members that the tests read from any agent's line.
type message struct {
	Type, Method string
	ID           any
	RequestID    string `json:"request_id"`
	Request      struct {
		Subtype string
		Input   json.RawMessage
	}
	Params, Result, Error json.RawMessage
}

func (m *machine) converse(name string, args ...string) *conversation {
	command := m.agent(name, args...)
	var log strings.Builder
	command.Stderr = &log
	input, err := command.StdinPipe()
	m.must(err)
	output, err := command.StdoutPipe()
	m.must(err)
	m.must(command.Start())
	c := &conversation{machine: m, input: input, output: bufio.NewReader(output)}
	c.end = func() {
		stop(command)
		if m.t.Failed() {
			m.t.Logf("%s wrote:\n%s", name, &log)
		}
	}
	return c
}

func (c *conversation) send(value object) {
	_, err := fmt.Fprintln(c.input, text(value))
	c.must(err)
}

func (c *conversation) receive() (next message) {
	line, err := c.output.ReadBytes('\n')
	c.must(err)
	_ = json.Unmarshal(line, &next)
	return next
}

// streamJSON runs one turn of Qwen Code or Claude Code, as their SDKs do.
func (m *machine) streamJSON(name string, args ...string) {
	c := m.converse(name, append(args, "--input-format", "stream-json", "--output-format", "stream-json")...)
	defer c.end()
	c.send(object{"type": "control_request", "request_id": "start", "request": object{"subtype": "initialize"}})
	c.send(object{"type": "user", "session_id": "", "parent_tool_use_id": nil, "message": object{"role": "user", "content": request}})
	for next := c.receive(); next.Type != "result"; next = c.receive() {
		if next.Request.Subtype != "can_use_tool" {
			continue
		}
		m.prompts = append(m.prompts, string(next.Request.Input))
		answer := object{"behavior": "deny", "message": "The user said no."}
		if m.approve {
			answer = object{"behavior": "allow", "updatedInput": next.Request.Input}
		}
		c.send(object{"type": "control_response", "response": object{"subtype": "success", "request_id": next.RequestID, "response": answer}})
	}
}

// call makes a JSON-RPC request, answering the agent's prompts until the reply comes.
func (c *conversation) call(method string, params object, result any) {
	c.send(object{"jsonrpc": "2.0", "id": method, "method": method, "params": params})
	reply := c.until(func(next message) bool { return next.ID == method && next.Method == "" })
	if reply.Error != nil {
		c.t.Fatalf("%s: %s", method, reply.Error)
	}
	if result != nil {
		c.must(json.Unmarshal(reply.Result, result))
	}
}

func (c *conversation) until(wanted func(message) bool) message {
	for {
		next := c.receive()
		switch {
		case wanted(next):
			return next
		case strings.HasSuffix(next.Method, "/requestApproval"):
			c.prompts = append(c.prompts, string(next.Params))
			c.send(object{"id": next.ID, "result": object{"decision": map[bool]string{true: "accept", false: "decline"}[c.approve]}})
		case next.ID != nil && next.Method != "":
			c.send(object{"jsonrpc": "2.0", "id": next.ID, "error": object{"code": -32601, "message": "not supported"}})
		}
	}
}

func (m *machine) setUpQwen(permissions object) {
	m.Put(m.UserFile, object{
		"permissions": permissions,
		"security":    object{"auth": object{"selectedType": "openai"}},
		"privacy":     object{"usageStatisticsEnabled": false},
		"general":     object{"enableAutoUpdate": false},
		"memory":      object{"enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false},
		"ui":          object{"enableFollowupSuggestions": false, "autoModeAcknowledged": true},
	})
	m.connect("qwen")
}

// qwenModel gives Qwen Code its model by options, which leaves the environment's to the classifier.
func (m *machine) qwenModel() []string {
	return []string{"--model", "brain", "--openai-base-url", m.brain.url + "/v1"}
}

func (m *machine) setUpClaude(permissions object) {
	m.Permit(permissions)
	m.Env["ANTHROPIC_API_KEY"], m.Env["ANTHROPIC_BASE_URL"] = "scripted", m.brain.url
	for _, off := range []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"} {
		m.Env[off] = "1"
	}
	m.connect("claude")
}

func (m *machine) setUpGemini(permissions object) {
	m.Permit(permissions)
	m.Env["GEMINI_API_KEY"], m.Env["GOOGLE_GEMINI_BASE_URL"] = "scripted", m.brain.url
	m.Put(filepath.Join(m.Home, ".gemini", "trustedFolders.json"), object{m.Project: "TRUST_FOLDER"})
	m.Put(filepath.Join(m.Home, ".gemini", "settings.json"), object{
		"security":  object{"auth": object{"selectedType": "gemini-api-key"}},
		"privacy":   object{"usageStatisticsEnabled": false},
		"telemetry": object{"enabled": false},
		"general":   object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
	})
	m.connect("gemini")
}

// setUpCodex also takes the user's step of trusting the hooks.
func (m *machine) setUpCodex(permissions object) {
	m.Permit(permissions)
	m.Env["BRAIN_KEY"] = "scripted"
	config := fmt.Sprintf(`model = "gpt-5.5"
model_provider = "brain"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.brain]
name = "brain"
base_url = "%s/v1"
wire_api = "responses"
env_key = "BRAIN_KEY"
[sandbox_workspace_write]
exclude_slash_tmp = true # The scratch home is there.
[projects.%q]
trust_level = "trusted"
`, m.brain.url, m.Project)
	file := m.Put(filepath.Join(m.Home, ".codex", "config.toml"), config)
	m.connect("codex")

	c := m.codexServer()
	defer c.end()
	var listed struct {
		Data []struct {
			Hooks []struct{ Key, CurrentHash string }
		}
	}
	c.call("hooks/list", object{"cwds": []string{m.Project}}, &listed)
	for _, hook := range listed.Data[0].Hooks {
		config += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
	}
	m.Put(file, config)
}

func (m *machine) codexServer() *conversation {
	c := m.converse("codex", "app-server")
	c.call("initialize", object{"clientInfo": object{"name": "test", "version": "1"}}, nil)
	c.send(object{"method": "initialized"})
	return c
}

func (m *machine) codexTurn() {
	c := m.codexServer()
	defer c.end()
	var started struct{ Thread struct{ ID string } }
	c.call("thread/start", object{"cwd": m.Project}, &started)
	c.call("turn/start", object{"threadId": started.Thread.ID, "input": []object{{"type": "text", "text": request}}}, nil)
	c.until(func(next message) bool { return next.Method == "turn/completed" })
}
