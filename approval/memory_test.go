package approval_test

import (
	"net/http"
	"testing"

	"automode-ls/approval"
	"automode-ls/approval/session"
	"automode-ls/classifier/scripted"
)

func TestWhichCommandsShareAVerdict(t *testing.T) {
	for _, c := range []struct {
		first, second string
		shared        bool
	}{
		{"go test ./...", "cd . && go  test './...' 2>&1 | tail -5; git status", true},
		{"go test ./... > out.txt", "go test ./... > out.txt", true},
		{"go test ./...", "go test ./... -run X", false},
		{"go test ./...", "go test ./... && go vet ./...", false},
		{"go test ./...", "export GOFLAGS=-exec=./x; go test ./...", false},
		{"go test ./...", "go test ./...; cat $(cat list)", false},
		{"echo 1 | ./run", "echo 2 | ./run", false},
		{"./run < a", "./run < b", false},
		{"./run <<EOF\na\nEOF", "./run <<EOF\nb\nEOF", false},
		{"{ ./run; } < a", "{ ./run; } < b", false},
		{"./run $(cat args)", "./run $(cat args)", false},
		{"echo a > notes.txt", "echo b > notes.txt", false},
		{"npm install", "npm install", false},
		{"git reset --hard", "git reset --hard", false},
		{"./run .env", "./run .env", false},
		{"./run > /tmp/out", "./run > /tmp/out", false},
		{"./run package.json", "./run package.json", false},
	} {
		w := newWorld(t, nil)
		w.expect(w.shell(c.first), allow, approval.ViaClassifier)
		if via := w.shell(c.second).Via; (via == approval.ViaRemembered) != c.shared {
			t.Errorf("%q after %q: via %s", c.second, c.first, via)
		}
	}
}

func TestWhatEndsARememberedVerdict(t *testing.T) {
	for name, event := range map[string]func(*world){
		"a user message":           func(w *world) { w.engine.UserMessage("s", "stop") },
		"an edit of the script":    func(w *world) { w.write("tools/run.sh") },
		"an edit of an operand":    func(w *world) { w.write("./input.txt") },
		"an edit through a link":   func(w *world) { w.link("alias", "tools/run.sh"); w.write("alias") },
		"a write to its folder":    func(w *world) { w.shell("mv other tools") },
		"a program that names it":  func(w *world) { w.shell("mytool tools/run.sh") },
		"a write to unknown paths": func(w *world) { w.shell(`touch "$(cat list)"`) },
		"a protected write":        func(w *world) { w.write("Makefile") },
		"a block":                  func(w *world) { w.model.Then(scripted.Block, scripted.Block); w.shell("./bad.sh") },
		"new settings":             func(w *world) { w.permit(object{"deny": []string{"WebSearch"}}) },
		"time":                     (*world).ageJournal,
		"use": func(w *world) {
			for range session.MaxReuses - 1 {
				w.expect(w.shell("tools/run.sh input.txt"), allow, approval.ViaRemembered)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.put("tools/run.sh", "")
			w.put("input.txt", "")
			w.shell("tools/run.sh input.txt")
			w.write("unrelated.go")
			w.restart(true)
			w.expect(w.shell("tools/run.sh input.txt"), allow, approval.ViaRemembered)
			event(w)
			w.expect(w.shell("tools/run.sh input.txt"), allow, approval.ViaClassifier)
		})
	}
}

func TestAVerdictOvertakenByTheUserIsNotKept(t *testing.T) {
	w := newWorld(t, nil)
	w.model.Then(func(out http.ResponseWriter, request *http.Request) {
		w.engine.UserMessage("s", "do not run that again")
		scripted.Allow(out, request)
	})
	w.shell("./run")
	w.expect(w.shell("./run"), allow, approval.ViaClassifier)
}
