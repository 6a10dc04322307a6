//go:build unix

package approval_test

import (
	"os"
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
	search := func(via approval.Via, input object) {
		t.Helper()
		input["pattern"] = "A"
		w.expect(w.call("grep_search", input), allow, via)
	}
	w.put(".env", "A=1")
	w.put(".gitignore", "dist/\r\n.env*\r\n!.env.example\r\n")
	search(approval.ViaClassifier, object{})
	w.git("init", "-q")
	w.git("add", ".")
	search(approval.ViaSafeTool, object{})
	w.expect(w.shell("git diff && git grep A"), allow, approval.ViaReadOnlyShell)
	search(approval.ViaClassifier, object{"glob": "*"})
	search(approval.ViaClassifier, object{"no_ignore": true})
	w.expect(w.shell("rg -uu A"), allow, approval.ViaClassifier)
	w.expect(w.shell("git grep --no-index A"), allow, approval.ViaClassifier)
	w.git("add", "--force", ".env")
	w.expect(w.shell("git grep A"), allow, approval.ViaClassifier)
	w.git("update-index", "--index-version", "4")
	must(t, os.Rename(w.project+"/.env", w.project+"/.ENV"))
	w.expect(w.shell("git grep A"), allow, approval.ViaClassifier)
}

func TestASearchIsCheckedToItsBottom(t *testing.T) {
	w := newWorld(t, nil)
	for n := range 200 {
		w.put("packages/p"+strconv.Itoa(n)+"/src/a.go", "")
	}
	w.put("packages/p1/test/server.key", "")
	w.git("init", "-q")
	w.git("add", ".")
	w.expect(w.shell("grep -r KEY . ; git diff; git grep KEY"), allow, approval.ViaReadOnlyShell)
	w.expect(w.shell("cat packages/p1/test/server.key"), allow, approval.ViaClassifier)
	w.put("packages/p199/src/deep/er/.env", "KEY=1")
	w.expect(w.shell("grep -r KEY ."), allow, approval.ViaClassifier)
	w.expect(w.shell("git grep KEY"), allow, approval.ViaReadOnlyShell)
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
	w.expect(w.shell("find . -name '*.go'"), allow, approval.ViaReadOnlyShell)
	w.expect(w.shell("cat data/*"), allow, approval.ViaClassifier)
	waited := false
	w.expect(w.shell("grep -r x .", func(call *approval.Call) { call.BeforeWait = func() { waited = true } }), allow, approval.ViaClassifier)
	if !waited {
		t.Error("a long walk did not let other calls go on")
	}
	must(t, os.Rename(w.project+"/data", w.project+"/node_modules"))
	w.permit(object{"deny": []string{"Read(./plans/**)"}})
	w.expect(w.shell("grep -r x ."), allow, approval.ViaReadOnlyShell)
	w.permit(object{"deny": []string{"Read(*.private)"}})
	w.expect(w.shell("grep -r x ."), allow, approval.ViaClassifier)
}
