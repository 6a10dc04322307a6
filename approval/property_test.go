package approval_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"automode-ls/approval"
)

// strictness orders the outcomes, with the ways of reaching a model or a person taken as one.
func strictness(result approval.Result) int {
	return slices.Index([]string{"local", "review", "ask", "deny"}, strings.Replace(outcome(result), "person", "review", 1))
}

var (
	someCommands = []string{
		"ls -la", "cat notes.txt", "cat .env", "cat plans/q1.md", "grep -r x .", "git status", "git push --force", "git commit -m x", "go test ./...",
		"rm -rf build", "cd plans", "cd ..", "echo x > out.txt", "cp a Makefile", "curl https://example.com", "sh", "sudo make", "x=plans", "cat $x/q1.md",
		"bash -c 'rm a'", "find . -name '*.md'", "xargs cat", "export PATH=.", "echo $(rm a)", "true",
	}
	someRules = []string{
		"Bash(git *)", "Bash(git push *)", "Bash(rm *)", "Bash(rm -rf build)", "Bash(go test *)", "Bash(cat *)", "Bash(cp *)", "Bash(curl * | sh)", "Bash",
		"Read(./plans/**)", "Read(*.txt)", "Edit(out.txt)", "Edit", "WebFetch(example.com)", "Bash(unclosed",
	}
)

func drawLine(t *rapid.T) string {
	line := rapid.SampledFrom(someCommands).Draw(t, "command")
	for range rapid.IntRange(0, 2).Draw(t, "more") {
		line = appendCommand(t, line)
	}
	return line
}

func appendCommand(t *rapid.T, line string) string {
	return line + rapid.SampledFrom([]string{"; ", " && ", " || ", " | ", "\n", " & "}).Draw(t, "operator") + rapid.SampledFrom(someCommands).Draw(t, "next")
}

func dryRun(call *approval.Call) { call.DryRun = true }

func TestMoreIsNeverMorePermissive(t *testing.T) {
	must(t, flag.Set("rapid.seed", "1"))
	must(t, flag.Set("rapid.checks", "400"))
	w := newWorld(t, nil)
	w.put("plans/q1.md", "x")
	rapid.Check(t, func(t *rapid.T) {
		lists := rapid.SliceOfN(rapid.SampledFrom(someRules), 0, 3)
		allowed, asked, denied := lists.Draw(t, "allow"), lists.Draw(t, "ask"), lists.Draw(t, "deny")
		line := drawLine(t)
		w.permit(object{"allow": allowed, "ask": asked, "deny": denied})
		before := w.shell(line, dryRun)
		if longer := appendCommand(t, line); strictness(w.shell(longer, dryRun)) < strictness(before) {
			t.Fatalf("%q is judged less strictly than %q", longer, line)
		}
		w.permit(object{"allow": allowed, "ask": asked, "deny": append(denied, rapid.SampledFrom(someRules).Draw(t, "added"))})
		if after := w.shell(line, dryRun); strictness(after) < strictness(before) {
			t.Fatalf("a deny rule turned %s into %s", before.Via, after.Via)
		}
	})
}

// FuzzRules checks that no rule and call make the engine fail, and that a rule in both lists never allows.
func FuzzRules(f *testing.F) {
	for i, command := range someCommands {
		f.Add(someRules[i%len(someRules)], command)
	}
	f.Add(`Bash(git commit -m ' *)`, `git commit -m ' a'`)
	f.Add(`Read(../{a,[b}/**)`, `cat ../a/b`)
	w := newWorld(f, nil)
	w.engine.SetMode("", approval.Default)
	f.Fuzz(func(t *testing.T, rule, command string) {
		w.t = t
		w.permit(object{"allow": []string{rule}, "deny": []string{rule}})
		if result := w.shell(command, dryRun); result.Via == approval.ViaInternalError || result.Via == approval.ViaAllowRule {
			t.Fatalf("%q under %q: %s via %s", command, rule, result.Decision, result.Via)
		}
	})
}
