package approval_test

import (
	"fmt"
	"strings"
	"testing"

	"automode-ls/approval"
)

func numbered(count int, format string) []string {
	texts := make([]string, count)
	for n := range texts {
		texts[n] = fmt.Sprintf(format, n)
	}
	return texts
}

func TestRulesAreFoundAmongThousands(t *testing.T) {
	var denied []string
	for _, format := range []string{"Bash(git push remote%d *)", "Read(./dir%d/**)", "Read(*.ext%d)", "WebFetch(host%d.invalid)"} {
		denied = append(denied, numbered(2000, format)...)
	}
	w := newWorld(t, object{"deny": denied, "allow": numbered(2000, "Bash(git fetch remote%d *)")})
	w.put("vault/a", "x")
	w.link("dir7", "vault")
	for _, command := range []string{"git -C . push -u remote1999 main", "cat dir1999/a", "cat a/b.ext1999", "curl a.host1999.invalid", "cat vault/a"} {
		w.expect(w.shell(command), deny, approval.ViaDenyRule)
	}
	w.expect(w.shell(strings.Join(numbered(2000, "git fetch remote%d"), ";")), allow, approval.ViaAllowRule)
}

func TestRulesThatCannotAllBeTriedAsk(t *testing.T) {
	w := newWorld(t, object{"deny": numbered(2000, "Bash(* --flag%d)")})
	w.engine.SetMode("", approval.Yolo)
	w.expect(w.shell("ls"), allow, approval.ViaMode)
	w.expect(w.shell("echo "+strings.Repeat("a ", 5000)), ask, approval.ViaTooLarge)
}

func TestAVerdictOnACommandThatNeverRunsIsNotReused(t *testing.T) {
	for _, line := range []string{"false && ./x.sh", "true || ./x.sh", "exit; ./x.sh", "case a in b) ./x.sh;; esac", "! echo && ./x.sh"} {
		w := newWorld(t, nil)
		w.expect(w.shell(line), allow, approval.ViaClassifier)
		w.expect(w.shell(line), allow, approval.ViaRemembered)
		w.expect(w.shell("./x.sh"), allow, approval.ViaClassifier)
	}
}

// BenchmarkDecide judges everyday calls in a git repository with everyday rules.
func BenchmarkDecide(b *testing.B) {
	w := newWorld(b, object{"deny": []string{"Read(./.env)", "Read(./.env.local)", "Read(*.pem)", "Read(~/.ssh/**)", "Bash(git push --force *)"}})
	w.layOutProject()
	for name, call := range map[string]func(){
		"read-only": func() { w.shell("cat README.md | head -5", dryRun) },
		"edit":      func() { w.call("write_file", object{"file_path": "src/main.ts", "content": "x"}, dryRun) },
		"search":    func() { w.call("grep_search", object{"pattern": "x"}, dryRun) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				call()
			}
		})
	}
}

// BenchmarkLarge judges lines near the size limit against 10,000 rules.
func BenchmarkLarge(b *testing.B) {
	for _, c := range []struct{ name, rule, line string }{
		{"one program", "Bash(git push remote%d *)", strings.Join(numbered(10_000, "git push other%d"), ";")},
		{"no index", "Bash(*secret%d*)", strings.Join(numbered(10_000, "ls file%d"), ";")},
		{"paths", "Read(./dir%d/**)", "cat " + strings.Join(numbered(10_000, "other%d/a"), " ")},
		{"names", "Read(*.ext%d)", "cat " + strings.Join(numbered(10_000, "a/b%d.txt"), " ")},
		{"searches", "Read(*.ext%d)", strings.Join(numbered(10_000, "rg -g '*.e%d' x"), ";")},
		{"deep paths", "Read(**/a/b%d)", "touch " + strings.Repeat(strings.Repeat("a/", 15_000)+" ", 8) + "; cat " + strings.Repeat("a/", 5000)},
		{"hosts", "WebFetch(host%d.invalid)", "curl " + strings.Join(numbered(10_000, "other%d.invalid"), " ")},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := newWorld(b, object{"deny": numbered(10_000, c.rule), "allow": numbered(10_000, c.rule)})
			w.engine.SetMode("", approval.Default)
			for b.Loop() {
				w.shell(c.line, dryRun)
			}
		})
	}
}

// BenchmarkSearch is a search of a whole project of 10,000 files, each of which is looked at in case it is a secret.
func BenchmarkSearch(b *testing.B) {
	w := newWorld(b, nil)
	for n := range 10_000 {
		w.put(fmt.Sprintf("packages/p%d/src/part%d/file%d.go", n/500, n/20, n), "")
	}
	for b.Loop() {
		w.expect(w.shell("grep -rn word .", dryRun), allow, approval.ViaReadOnlyShell)
	}
}
