package rpc_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"automode-ls/classifier/scripted"
	"automode-ls/rpc/testbed"
)

func TestTheFirstRunNoticeWaitsForAutoAndDelaysNothing(t *testing.T) {
	w := newWorld(t, nil)
	w.Put(w.UserFile, "{\n  // keep me\n}\n")
	e := w.Editor(rich, options(object{"mode": "default"}))
	nextStatus(e, func(status) bool { return true })
	expect(t, e.Shell("./build.sh"), "ask", "mode")
	if notices := e.Take(askByMessage); notices != nil {
		t.Fatalf("outside auto: %s", notices)
	}

	e.Call("automode/setMode", object{"mode": "auto"}, nil)
	var notice struct{ Type int }
	request := e.Next(askByMessage, &notice)
	expect(t, e.Shell("ls"), "allow", "read-only-shell")
	if notice.Type != 3 || strings.Contains(w.Read(w.UserFile), "autoModeAcknowledged") {
		t.Errorf("type %d, or acknowledged with no answer", notice.Type)
	}
	e.Reply(request, nil)
	testbed.Eventually(t, "it is acknowledged", func() bool { return strings.Contains(w.Read(w.UserFile), "autoModeAcknowledged") })
	expectText(t, w.Read(w.UserFile), "// keep me")
}

func TestANoticeThatNobodyAnsweredIsNotAcknowledged(t *testing.T) {
	w := newWorld(t, nil)
	e := w.Editor()
	e.Next(askByMessage, nil)
	e.Close()
	if text := w.Read(w.UserFile); text != "" {
		t.Errorf("wrote %q", text)
	}
}

func TestSuspendedRulesAreListedOnEnteringAutoAndWhenOneIsNew(t *testing.T) {
	w := newWorld(t, object{"allow": []string{"Bash(python:*)", "Bash(go test *)"}})
	e := w.Editor()
	notice := string(e.Next(showMessage, nil).Params)
	if !strings.Contains(notice, "Bash(python:*)") || strings.Contains(notice, "go test") {
		t.Errorf("got %s", notice)
	}
	w.Permit(object{"allow": []string{"Bash(python:*)", "Agent([x](command:y))"}})
	expectText(t, string(e.Next(showMessage, nil).Params), "Bash(python:*)", "Agent([x] (command:y))")

	e.Call("automode/setMode", object{"mode": "default"}, nil)
	if rules := statusOf(e, "").SuspendedRules; len(rules) != 0 {
		t.Errorf("outside auto: %q", rules)
	}
	e.Call("automode/setMode", object{"mode": "auto"}, nil)
	expectText(t, string(e.Next(showMessage, nil).Params), "Bash(python:*)")
}

func TestTheRichNoticePlacesEachRule(t *testing.T) {
	w := newWorld(t, object{"allow": []string{"Bash(go test *)", "Bash(node*)"}})
	var notice struct{ Rules []place }
	w.Editor(rich, object{"workspaceFolders": testbed.Folders(w.Project, w.State)}).Next("automode/suspendedRules", &notice)
	if !slices.Equal(notice.Rules, []place{{"Bash(node*)", w.UserFile, 5}}) {
		t.Errorf("got %+v", notice)
	}
}

func TestStatusChangesArePushed(t *testing.T) {
	w := newWorld(t, object{})
	e := w.Editor(rich)
	first := nextStatus(e, func(status) bool { return true })
	if first.Mode != "auto" || first.Model.State != "ready" || !first.Trusted || first.Folders[0].Path != w.Project || len(first.Folders[0].Files) != 4 {
		t.Errorf("got %+v", first)
	}

	w.Model.Always(scripted.Status(http.StatusUnauthorized))
	e.Shell("./build.sh")
	expectText(t, nextStatus(e, func(s status) bool { return s.Model.State == "down" }).Model.Problem, "401")
	w.Model.Always(scripted.Allow)
	e.Shell("./build.sh")
	nextStatus(e, func(s status) bool { return s.Model.State == "ready" })

	// A failure is forgotten once another model is set, or a test of this one passes.
	w.Model.Then(scripted.Status(http.StatusUnauthorized))
	e.Shell("./other.sh")
	e.Call("automode/setModel", object{"model": object{"baseUrl": w.Model.URL, "name": "other"}}, nil)
	nextStatus(e, func(s status) bool { return s.Model.Name == "other" && s.Model.State == "ready" })
	e.Call("automode/setModel", nil, nil)
	before := statusOf(e, "").Model.State
	if e.Call("automode/testModel", nil, nil); before != "down" || statusOf(e, "").Model.State != "ready" {
		t.Errorf("the model went from %s to %s", before, statusOf(e, "").Model.State)
	}

	w.Put(w.WorkspaceFile, "{ broken")
	nextStatus(e, func(s status) bool { return slices.Equal(s.BrokenFiles, []string{w.WorkspaceFile}) })
	e.Call("automode/setMode", object{"mode": "plan"}, nil)
	nextStatus(e, func(s status) bool { return s.Mode == "plan" })
}

func TestModesSurviveARestartThroughTheOptions(t *testing.T) {
	e := newWorld(t, object{}).Editor(options(object{"mode": "plan", "sessionModes": object{"s": "default"}}))
	if statusOf(e, "s").Mode != "default" || statusOf(e, "t").Mode != "plan" {
		t.Errorf("got %+v", statusOf(e, ""))
	}
	e.Call("automode/setMode", object{"mode": "auto"}, nil)
	if s := statusOf(e, "s"); s.Mode != "auto" || len(s.Sessions) != 0 {
		t.Errorf("got %+v", s)
	}
}

func TestTheModeCommand(t *testing.T) {
	e := newWorld(t, object{}).Editor()
	e.Call("workspace/executeCommand", object{"command": "automode.setMode", "arguments": []string{"plan"}}, nil)
	for _, c := range []struct {
		answers []any
		want    string
	}{
		{[]any{nil}, "plan"},
		{[]any{object{"title": "auto-edit"}}, "auto-edit"},
		{[]any{object{"title": "yolo"}, nil}, "auto-edit"},
		{[]any{object{"title": "yolo"}, object{"title": "Switch to yolo"}}, "yolo"},
	} {
		pending := e.Start("workspace/executeCommand", object{"command": "automode.setMode"})
		for _, answer := range c.answers {
			e.Reply(e.Next(askByMessage, nil), answer)
		}
		if err := pending.Wait(nil); err != nil || statusOf(e, "").Mode != c.want {
			t.Errorf("after %v: %v, in %s", c.answers, err, statusOf(e, "").Mode)
		}
	}
}
