//go:build unix

package approval_test

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"automode-ls/approval"
)

func TestSpecialFilesDoNotHoldUpADecision(t *testing.T) {
	w := newWorld(t, object{"deny": []string{"Read(*.private)"}})
	for _, name := range []string{"package.json", ".npmrc", ".gitignore", ".husky", "src/pipe"} {
		must(t, syscall.Mkfifo(w.path(name), 0o600))
	}
	w.link("src/loop", ".")
	w.expect(w.write("package.json"), allow, approval.ViaClassifier)
	w.expect(w.shell("grep -R x src"), allow, approval.ViaReadOnlyShell)
	w.expect(w.call("grep_search", object{"pattern": "x"}), allow, approval.ViaSafeTool)
}

func TestASearchPassesAnIgnoredFileBy(t *testing.T) {
	w := newWorld(t, object{"deny": []string{"Read(./.env)"}})
	git := func(args ...string) {
		command := exec.Command("git", args...)
		command.Dir, command.Env = w.project, []string{"HOME=" + w.home, "GIT_CONFIG_NOSYSTEM=1"}
		must(t, command.Run())
	}
	search := func(via approval.Via, input object) {
		t.Helper()
		input["pattern"] = "A"
		w.expect(w.call("grep_search", input), allow, via)
	}
	w.put(".env", "A=1")
	w.put(".gitignore", "dist/\r\n.env*\r\n!.env.example\r\n")
	search(approval.ViaClassifier, object{})
	git("init", "-q")
	git("add", ".")
	search(approval.ViaSafeTool, object{})
	w.expect(w.shell("git diff && git grep A"), allow, approval.ViaReadOnlyShell)
	search(approval.ViaClassifier, object{"glob": "*"})
	search(approval.ViaClassifier, object{"no_ignore": true})
	w.expect(w.shell("rg -uu A"), allow, approval.ViaClassifier)
	w.expect(w.shell("git grep --no-index A"), allow, approval.ViaClassifier)
	git("add", "--force", ".env")
	w.expect(w.shell("git grep A"), allow, approval.ViaClassifier)
	git("update-index", "--index-version", "4")
	must(t, os.Rename(w.project+"/.env", w.project+"/.ENV"))
	w.expect(w.shell("git grep A"), allow, approval.ViaClassifier)
}

// TestAHugeFolder makes hugeFolder files, which is more than any walk or glob will look at.
func TestAHugeFolder(t *testing.T) {
	w := newWorld(t, nil)
	for n := range hugeFolder {
		if n%50_000 == 0 {
			w.put("data/seed"+strconv.Itoa(n/50_000), "")
		}
		must(t, os.Link(w.project+"/data/seed"+strconv.Itoa(n/50_000), w.project+"/data/"+strconv.Itoa(n)))
	}
	w.expect(w.shell("grep -r x ."), allow, approval.ViaReadOnlyShell)
	w.expect(w.shell("cat data/*"), allow, approval.ViaClassifier)
	w.permit(object{"deny": []string{"Read(./plans/**)"}})
	w.expect(w.shell("grep -r x ."), allow, approval.ViaReadOnlyShell)
	w.permit(object{"deny": []string{"Read(*.private)"}})
	waited := false
	w.expect(w.shell("grep -r x .", func(call *approval.Call) { call.BeforeWait = func() { waited = true } }), allow, approval.ViaClassifier)
	if !waited {
		t.Error("a long walk did not let other calls go on")
	}
}
