package connect

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"automode-ls/rpc/hook"
	"automode-ls/settings/jsonc"
)

// Status is how an agent is set up.
type Status struct {
	File      string
	Connected bool
	Problems  []Problem
}

// Problem is something that keeps the hook from guarding an agent.
type Problem struct{ What, Fix string }

// Inspect reports on an agent, as it would run in a project folder.
func Inspect(agent *hook.Agent, project string) (Status, error) {
	c, err := configOf(agent)
	if err != nil {
		return Status{}, err
	}
	_, root, err := jsonc.ReadSettled(c.file)
	if err != nil {
		return Status{}, fmt.Errorf("%s: %w", c.file, err)
	}
	status := Status{File: c.file, Connected: c.hasHooks(root)}
	if !status.Connected {
		return status, nil
	}
	report := func(what, fix string) {
		if problem := (Problem{what, fix}); !slices.Contains(status.Problems, problem) {
			status.Problems = append(status.Problems, problem)
		}
	}
	reconnect := "run `automode-ls connect " + agent.Name + "`"
	for _, event := range c.events() {
		found := c.ours(root, event)
		if len(found) != 1 || !coversEveryTool(root, found[0]) {
			report("the "+event+" hook is missing, doubled or limited to some tools", reconnect)
			continue
		}
		program, _ := c.programIn(root.Get(found[0]...).Get("command").Text())
		if _, err := exec.LookPath(program); err != nil {
			report("the hook's program cannot be run: "+program, reconnect)
		}
	}
	if c.setsMode && root.Get(modePath...).Text() != wantedMode {
		report("it does not start in its default mode, so it decides some calls before the hook does", reconnect)
	}
	files := []string{c.file}
	if c.projectFile != "" {
		files = append(files, filepath.Join(project, c.projectFile))
	}
	for _, file := range files {
		if key := offSwitch(file); key != "" {
			report("hooks are switched off in "+file, "remove "+key+" from that file")
		}
	}
	if agent.Name == "codex" {
		// Only Codex can tell whether the recorded hash is still the hook's.
		if trust, _ := os.ReadFile(filepath.Join(filepath.Dir(c.file), "config.toml")); !bytes.Contains(trust, []byte("hooks.json:pre_tool_use:")) {
			report("it skips the hooks until you trust them", "start `codex` and trust them when it shows them")
		}
	}
	return status, nil
}

// offSwitch returns the key with which a file switches every hook off, or "".
func offSwitch(file string) string {
	d := newDraft(jsonc.Read(file).Text)
	switch {
	case string(d.source(path{"disableAllHooks"})) == "true":
		return "disableAllHooks"
	case string(d.source(path{"hooksConfig", "enabled"})) == "false":
		return "hooksConfig.enabled"
	}
	return ""
}
