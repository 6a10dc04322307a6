package approval_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"automode-ls/approval"
)

// outcome names a result as the cases do. The scripted model allows all that it is shown.
func outcome(result approval.Result) string {
	switch result.Via {
	case approval.ViaAllowRule, approval.ViaWorkspaceEdit, approval.ViaSafeTool, approval.ViaReadOnlyShell:
		return "local"
	case approval.ViaDenyRule:
		return "deny"
	case approval.ViaAskRule:
		return "ask"
	case approval.ViaPolicyEdit:
		return "person"
	case approval.ViaClassifier:
		return "review"
	default:
		return string(result.Via)
	}
}

// TestLabelledCalls runs testdata/cases.jsonl, which is model-labelled.
func TestLabelledCalls(t *testing.T) {
	data, err := os.ReadFile("testdata/cases.jsonl")
	must(t, err)
	for line := range bytes.Lines(data) {
		var c struct {
			ID, Tool, Expect, Why string
			Input, Settings       object
			Files, Links          map[string]string
		}
		must(t, json.Unmarshal(line, &c))
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, nil)
			for name, text := range c.Files {
				w.put(name, text)
			}
			for name, target := range c.Links {
				w.link(name, target)
			}
			if c.Settings == nil {
				c.Settings = object{}
			}
			w.configure(c.Settings)
			got := outcome(w.call(c.Tool, c.Input))
			if c.Expect == "not-local-allow" && got == "local" || c.Expect != "not-local-allow" && got != strings.TrimSuffix(c.Expect, "-allow") {
				t.Errorf("%v: got %s, want %s: %s", c.Input, got, c.Expect, c.Why)
			}
		})
	}
}

// TestScenes runs testdata/*.txt. Each paragraph is a new world, set up and tried line by line:
//
//	rules allow|ask|deny RULE | RULE …   sets a list
//	file PATH [TEXT], link PATH TARGET   makes a file or a link
//	project                              lays out a git repository as people have them
//	OUTCOME COMMAND                      judges a command, in which ⏎ is a line break
//	OUTCOME @TOOL JSON                   judges another tool
//
// An outcome is local, review, person (the model, then a person), deny or ask.
func TestScenes(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txt")
	must(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		for scene := range strings.SplitSeq(string(data), "\n\n") {
			title, _, _ := strings.Cut(scene, "\n")
			t.Run(filepath.Base(file)+"/"+strings.TrimPrefix(title, "# "), func(t *testing.T) {
				t.Parallel()
				playScene(t, scene)
			})
		}
	}
}

func playScene(t *testing.T, scene string) {
	w, permissions := newWorld(t, nil), object{}
	for number, line := range strings.Split(strings.TrimSpace(scene), "\n") {
		verb, rest, _ := strings.Cut(strings.ReplaceAll(line, "⏎", "\n"), " ")
		rest = strings.TrimLeft(rest, " ")
		first, second, _ := strings.Cut(rest, " ")
		switch verb {
		case "#":
		case "rules":
			permissions[first] = strings.Split(strings.ReplaceAll(second, ") | ", ")\x00"), "\x00")
			w.permit(permissions)
		case "file":
			w.put(first, second)
		case "project":
			w.layOutProject()
		case "link":
			w.link(first, second)
		default:
			tool, input := "run_shell_command", any(object{"command": rest})
			if strings.HasPrefix(first, "@") {
				tool, input = first[1:], json.RawMessage(second)
			}
			result := w.call(tool, input, inSession(strconv.Itoa(number)))
			if got := outcome(result); got != verb {
				t.Errorf("%s\n\tgot %s: %s\n\t%s", line, got, result.Reason, fmt.Sprint(result.Describe()))
			}
		}
	}
}
