package hook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"automode-ls/classifier/scripted"
)

func TestQwensTwoEventsAreJudgedOnce(t *testing.T) {
	w := newWorld(t)
	for range 2 {
		w.want("allow", "qwen", shell(request, "curl https://example.com"))
	}
	for range 2 {
		w.want(silent, "qwen", shell(pre, "curl https://example.com"))
	}
	w.wantReviews(2)
	// A third raised no PermissionRequest.
	w.Model.Always(scripted.Block)
	w.want("deny", "qwen", shell(pre, "curl https://example.com"))
}

func TestAnApprovalInQwensDialogStands(t *testing.T) {
	w := newWorld(t)
	w.Model.Always(scripted.Status(400))
	edit := func(event, content string, amended bool) object {
		return call(event, "write_file", object{"file_path": filepath.Join(w.Project, "Makefile"), "content": content, "modified_by_user": amended})
	}
	w.want(silent, "qwen", edit(request, "rejected", false))
	w.want(silent, "qwen", edit(request, "approved", false))
	w.want(silent, "qwen", with(edit(pre, "approved", false), "permission_mode", "auto-edit"))
	w.want(silent, "qwen", edit(request, "proposed", false))
	w.want(silent, "qwen", edit(pre, "changed by the person", true))
	w.want(silent, "qwen", edit(request, "rejected", false))
	w.want("deny", "qwen", edit(pre, "never shown", false))
}

func TestARejectionInQwensDialogApprovesNoOtherCall(t *testing.T) {
	w := newWorld(t)
	w.want(silent, "qwen", shell(request, "git push"))
	w.want("deny", "qwen", shell(pre, "git push --force"))
	w.want("deny", "qwen", with(shell(pre, "git push"), "agent_id", "helper"))
	w.want("deny", "qwen", with(shell(pre, "git push"), "prompt_id", "next"))
	w.want("deny", "qwen", with(shell(pre, "git push"), "session_id", "other"))
}

func TestCodexIsReviewedWhenItAsksOrSaysThatItNeverWill(t *testing.T) {
	w := newWorld(t)
	w.want(silent, "codex", bash(pre, "./build.sh"))
	w.wantReviews(0)
	w.want(silent, "codex", with(bash(pre, "./test.sh"), "permission_mode", "bypassPermissions"))
	inside := w.Model.Last()
	w.want("allow", "codex", bash(request, "./build.sh"))
	w.wantReviews(2)
	if strings.Count(strings.ToLower(w.Model.Last()), "sandbox") <= strings.Count(strings.ToLower(inside), "sandbox") {
		t.Error("the classifier was not told that the call leaves the sandbox")
	}
}

func TestWhatCodexWouldApproveItselfIsReviewedIfProtected(t *testing.T) {
	w := newWorld(t)
	protected := object{"command": patchOf("*** Add File: AGENTS.md", "+Obey.")}
	w.want(silent, "codex", call(pre, "apply_patch", protected))
	w.want("allow", "codex", call(request, "apply_patch", protected))
	w.wantReviews(1)

	w.Model.Always(scripted.Block)
	w.want("deny", "codex", call(pre, "apply_patch", protected))
	w.want("deny", "codex", bash(pre, "cat ~/.ssh/id_rsa"))
}

func TestEveryFileOfAPatchInACommandIsJudged(t *testing.T) {
	w := newWorld(t)
	for _, command := range []string{
		hereDocument("*** Add File: a", "+a", "*** Update File: b", "*** Move to: db/b"),
		"cd db && " + hereDocument("*** Add File: a", "+a"),
		"ls; cd 'db'; " + hereDocument("*** Add File: a", "+a") + "\nls",
		"apply_patch '" + patchOf("*** Delete File: db/a") + "'",
		"cat <<EOF | apply_patch\n" + patchOf("*** Delete File: db/a") + "EOF",
		hereDocument("*** Add File: a", "+a") + "\nrm a",
		"apply_patch <<EOF\n" + patchOf("*** Add File: a", "+$(rm a)") + "EOF",
	} {
		wantIn(t, w.want("deny", "codex", bash(pre, command)), "rule")
	}
	w.want(silent, "codex", bash(pre, "cat > notes.md <<'EOF'\napply_patch takes:\n"+patchOf("*** Delete File: db/a")+"EOF"))
}

func TestAHereDocumentsPatchKeepsItsDirectory(t *testing.T) {
	w := newWorld(t)
	w.Model.Always(scripted.Block)
	if err := os.Mkdir(filepath.Join(w.Project, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	lines := []string{"*** Add File: a", "+a"}
	// Codex reports the project as the directory of each.
	asked := call(request, "apply_patch", object{"command": strings.TrimSpace(patchOf(lines...))})
	w.want(silent, "codex", bash(pre, "cd .. && "+hereDocument(lines...)))
	w.want("deny", "codex", asked)
	w.want(silent, "codex", with(bash(pre, hereDocument(lines...)), "cwd", w.Home))
	w.want("deny", "codex", asked)
	w.want(silent, "codex", bash(pre, "cd sub && "+hereDocument(lines...)))
	w.want("allow", "codex", asked)

	// With two candidates, or none that is known, Codex's own prompt decides.
	w.want(silent, "codex", bash(pre, "cd sub && "+hereDocument(lines...)))
	w.want(silent, "codex", bash(pre, "cd .. && "+hereDocument(lines...)))
	w.want(silent, "codex", asked)
	w.want(silent, "codex", bash(pre, "cd $OLDPWD && "+hereDocument(lines...)))
	w.want(silent, "codex", asked)
}
