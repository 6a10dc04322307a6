package main

import (
	"errors"
	"flag"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"automode-ls/classifier/scripted"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"automode-ls": main})
}

// TestScripts runs testdata/script. Each script has HOME at $WORK/home, no model, and these commands:
//
//	status N PROGRAM ARG...   runs a program, which must exit with N
//	model [ANSWER...]         selects a scripted model and queues answers: allow, block or an HTTP status
//	model-saw TEXT            checks the latest request
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Setenv("HOME", home)
			env.Setenv("USERPROFILE", home)
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
			env.Setenv("QWEN_CODE_SYSTEM_SETTINGS_PATH", filepath.Join(env.WorkDir, "etc", "settings.json"))
			env.Values["model"] = scripted.New(t)
			return os.MkdirAll(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus, "model": useModel, "model-saw": modelSaw},
	})
}

func expectStatus(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func useModel(ts *testscript.TestScript, _ bool, args []string) {
	model := ts.Value("model").(*scripted.Model)
	for name, value := range model.Env() {
		ts.Setenv(name, value)
	}
	for _, arg := range args {
		answer := map[string]http.HandlerFunc{"allow": scripted.Allow, "block": scripted.Block}[arg]
		if answer == nil {
			code, err := strconv.Atoi(arg)
			ts.Check(err)
			answer = scripted.Status(code)
		}
		model.Then(answer)
	}
}

func modelSaw(ts *testscript.TestScript, negated bool, args []string) {
	if last := ts.Value("model").(*scripted.Model).Last(); strings.Contains(last, args[0]) == negated {
		ts.Fatalf("looking for %q in the model's latest request: %s", args[0], last)
	}
}
