// Package doctor tests a user's set-up, and gives each failure with its fix.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"automode-ls/approval/journal"
	"automode-ls/classifier"
	"automode-ls/rpc/connect"
	"automode-ls/rpc/hook"
	"automode-ls/rpc/link"
	"automode-ls/settings"
)

const (
	// maxProblems is how many of one file's problems are listed.
	maxProblems = 20
	// slowModel is when a review starts to feel like waiting.
	slowModel = 3 * time.Second
)

// Run reports on the set-up as it applies in a workspace folder, and returns whether nothing failed.
func Run(ctx context.Context, out io.Writer, folder string) bool {
	r := &report{out: out}
	snapshot := settings.Load(settings.Options{Root: folder})
	r.checkSettings(snapshot)
	r.checkTrust(snapshot)
	r.checkModel(ctx, snapshot)
	r.checkJournal()
	r.checkAgents(folder)
	r.checkEditors()
	return r.finish()
}

func (r *report) checkSettings(snapshot *settings.Snapshot) {
	r.section("Settings")
	before := r.failures
	for _, file := range snapshot.Files {
		problems := settings.Problems(snapshot, file)
		switch {
		case len(problems) > 0:
		case file.Exists:
			r.add(good, fmt.Sprintf("%s: %s", file.Scope, file.Path), "")
		default:
			r.add(note, fmt.Sprintf("%s: no file at %s", file.Scope, file.Path), "")
		}
		slices.SortStableFunc(problems, func(a, b settings.Problem) int { return int(a.Severity) - int(b.Severity) })
		for _, problem := range problems[:min(len(problems), maxProblems)] {
			level, fix := warning, ""
			if problem.Severity == settings.Error {
				level, fix = failure, "correct the file there"
			}
			if len(problem.Fixes) > 0 {
				fix = problem.Fixes[0].Title
			}
			r.add(level, fmt.Sprintf("%s:%d:%d: %s", file.Path, problem.Line, problem.Column, problem.Message), fix)
		}
		if more := len(problems) - maxProblems; more > 0 {
			r.add(note, fmt.Sprintf("%s has %d more problems, which an editor shows", file.Path, more), "")
		}
	}
	if snapshot.Unreadable != "" && r.failures == before {
		r.add(failure, snapshot.Unreadable, "correct that file; until then every call asks")
	}
}

func (r *report) checkTrust(snapshot *settings.Snapshot) {
	r.section("Trust")
	if snapshot.Trusted {
		r.add(good, snapshot.Root+" is trusted", "")
		return
	}
	r.add(note, fmt.Sprintf("%s is not trusted, so its settings can only tighten the guard: %s", snapshot.Root, snapshot.Distrust), "")
}

func (r *report) checkModel(ctx context.Context, snapshot *settings.Snapshot) {
	r.section("Model")
	endpoint := snapshot.Endpoint
	if endpoint.Problem != "" {
		r.add(failure, "there is no model, so every call that needs a review asks", endpoint.Problem)
		return
	}
	took, err := new(classifier.Client).Probe(ctx, snapshot)
	answered := fmt.Sprintf("%s (from %s) answered in %d ms", endpoint.Model, endpoint.ModelFrom, took.Milliseconds())
	switch {
	case err != nil:
		sources := slices.DeleteFunc([]string{endpoint.BaseURLFrom, endpoint.ModelFrom, endpoint.KeyFrom}, func(from string) bool { return from == "" })
		r.add(failure, err.Error(), "check that the service is up, and the values of "+strings.Join(sources, ", "))
	case took > slowModel:
		r.add(warning, answered, "name a quicker model in the setting fastModel")
	default:
		r.add(good, answered, "")
	}
}

func (r *report) checkJournal() {
	r.section("Journal")
	dir, err := journal.Dir()
	if err == nil {
		err = tryWriting(dir)
	}
	if err != nil {
		r.add(failure, "it cannot be written, so a hook asks in place of each review: "+err.Error(), "free the disk, or set XDG_STATE_HOME to a folder that you can write")
		return
	}
	r.add(good, dir, "")
}

func tryWriting(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "doctor")
	if err != nil {
		return err
	}
	_, err = file.WriteString("test")
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

func (r *report) checkAgents(folder string) {
	r.section("Agents")
	for _, agent := range hook.Agents() {
		status, err := connect.Inspect(agent, folder)
		switch {
		case err != nil:
			r.add(failure, fmt.Sprintf("%s: %v", agent.Title, err), "correct that file")
		case !status.Connected:
			r.add(note, fmt.Sprintf("%s is not connected (`automode-ls connect %s`)", agent.Title, agent.Name), "")
		case len(status.Problems) == 0:
			r.add(good, fmt.Sprintf("%s is connected in %s", agent.Title, status.File), "")
		}
		for _, problem := range status.Problems {
			r.add(failure, agent.Title+": "+problem.What, problem.Fix)
		}
	}
}

func (r *report) checkEditors() {
	r.section("Editors")
	editors, err := link.Editors()
	if err != nil {
		r.add(failure, "hooks cannot reach editors: "+err.Error(), "delete that folder and restart your editors")
		return
	}
	listening := false
	for _, editor := range editors {
		name := fmt.Sprintf("server %d, for [%s],", editor.PID, strings.Join(editor.Folders, ", "))
		// Any other error is from an editor that has died, which hooks skip.
		if err := editor.Ping(); err == nil {
			listening = true
			r.add(good, name+" is listening", "")
		} else if os.IsTimeout(err) {
			r.add(failure, name+" does not answer, so every call there goes to the agent's own prompt", "restart that editor")
		}
	}
	if !listening {
		r.add(note, "no editor is listening, so an ask goes to the agent's own prompt", "")
	}
}
