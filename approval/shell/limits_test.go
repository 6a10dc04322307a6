package shell_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell"
)

func nest(before, inside, after string, depth int) string {
	return strings.Repeat(before, depth) + inside + strings.Repeat(after, depth)
}

func TestLimits(t *testing.T) {
	context := project(t)
	check := func(line, limit string) {
		t.Helper()
		_, err := shell.Analyze(line, context)
		if limit == "" && err != nil || limit != "" && (!errors.Is(err, shell.ErrTooLarge) || !strings.Contains(err.Error(), limit)) {
			t.Errorf("%.40q (%d bytes): got %v, want limit %q", line, len(line), err, limit)
		}
	}
	check("ls "+strings.Repeat("a", shell.MaxBytes-3), "")
	check("ls "+strings.Repeat("a", shell.MaxBytes-2), "256 KiB")
	for _, pair := range [][2]string{
		{"echo $(", ")"}, {"( ", " )"}, {"{ ", "; }"}, {"if ls; then ", "; fi"}, {"while ls; do ", "; done"},
		{"for a in b; do ", "; done"}, {"${a:-", "}"}, {"env ", ""}, {"eval ", ""},
	} {
		check(nest(pair[0], "ls", pair[1], shell.MaxDepth), "")
		check(nest(pair[0], "ls", pair[1], shell.MaxDepth+1), "64 deep")
		check(nest(pair[0], "ls", pair[1], 12_000), " over ")
	}
	check(nest("$(", "ls", ")", 20_000), "64 deep")
	check(strings.Repeat("$(", 100_000), "64 deep")
	check("echo $(("+nest("(", "1", ")", 5000)+"))", "64 deep")
}

// longLines fill the size limit with one construct each.
func longLines(size int) map[string]string {
	fill := func(start, unit, end string) string {
		return start + strings.Repeat(unit, (size-len(start)-len(end))/len(unit)) + end
	}
	return map[string]string{
		"list":        fill("", "ls;", "ls"),
		"and":         fill("", "ls&&", "ls"),
		"pipe":        fill("", "cat|", "cat"),
		"elif":        fill("if ls; then ls; ", "elif ls; then ls; ", "fi"),
		"arguments":   fill("cat", " a", ""),
		"options":     fill("grep", " -e a", ""),
		"unlisted":    fill("sort", " --zz", ""),
		"parts":       fill("echo ", `a"b"$c`, ""),
		"sum":         fill("echo", " $((1+1+1+1))", ""),
		"test":        fill("[[ a", " && a", " ]]"),
		"assignments": fill("a=b;", "a=$a$a;", "ls"),
		"cd":          fill("", "cd a;", "ls"),
		"git":         fill("", "git status;", "ls"),
		"globs":       fill("ls", " */*", ""),
		"braces":      fill("echo ", "{a,b}", ""),
		"find":        fill("find .", " -name a -o", " -print"),
		"document":    fill("python3 <<E\n", "open('a/b')\n", "E"),
		"sed":         fill("sed '", "s/[a]/b/;", "'"),
		"awk":         fill("awk '", "/[a]/||", "1'"),
		"unparsed":    fill(")", "a 'b;", ""),
		"redirects":   fill("ls", " <a", ""),
	}
}

func TestLongLinesAreJudged(t *testing.T) {
	context := project(t)
	for name, line := range longLines(shell.MaxBytes - 16) {
		set, err := shell.Analyze(line+"\nrm x", context)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if last := set.Commands[len(set.Commands)-1]; !last.Traits.Has(effect.Deletes) {
			t.Errorf("%s: the last command is %.40q", name, last.Source)
		}
	}
}

func TestLinesThatMultiplyThemselves(t *testing.T) {
	context := project(t)
	for _, line := range []string{
		"echo " + strings.Repeat("{a,b}", 30),
		"echo {1..999999999}",
		"cat " + strings.Repeat("*/../", 30) + "*",
		strings.Repeat("sudo -z ", 60) + "ls",
	} {
		if set, err := shell.Analyze(line, context); err == nil && set.ReadOnly() {
			t.Errorf("%.40q is read-only", line)
		}
	}
	if set := analyze(t, nest("for a in 1 2 3 4; do ", "echo $a", "; done", 40), context); !set.ReadOnly() {
		t.Errorf("nested loops: %s", objection(set))
	}
}

func TestLoopOverManyFiles(t *testing.T) {
	var names []string
	for i := range 200 {
		names = append(names, fmt.Sprintf("many/%d", i))
	}
	context := project(t, names...)
	set := analyze(t, `for f in many/*; do sed -n 1p "$f"; done`, context)
	if why := objection(set); why != "" || !slices.Contains(facts(set, context), "reads many/199") {
		t.Errorf("not every file is reported: %s", why)
	}
}

// checkAppending fails if adding a command makes a line more read-only or loses one of its effects.
func checkAppending(t interface{ Fatalf(string, ...any) }, context shell.Context, line, more string) {
	first, err := shell.Analyze(line, context)
	both, errBoth := shell.Analyze(line+more, context)
	if err != nil || errBoth != nil {
		return
	}
	if both.ReadOnly() && !first.ReadOnly() && len(first.Commands) > 0 && !strings.Contains(first.Unknown, "does not parse") {
		t.Fatalf("%q is read-only, and its start is not", line+more)
	}
	if strings.Contains(first.Unknown+both.Unknown, "does not parse") {
		return
	}
	after := facts(both, context)
	for _, fact := range facts(first, context) {
		if !slices.Contains(after, fact) {
			t.Fatalf("%q loses %q", line+more, fact)
		}
	}
}

func allCases(t testing.TB) []string {
	lines := slices.Concat(cases(t, "read-only.txt"), cases(t, "not-read-only.txt"), cases(t, "effects.txt"))
	for i := range lines {
		lines[i], _, _ = strings.Cut(lines[i], " ⇒ ")
	}
	return lines
}

func TestAppendingKeepsEveryEffect(t *testing.T) {
	context, lines := project(t), rapid.SampledFrom(allCases(t))
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			line, separator := lines.Draw(t, "line"), "\n"
			if !strings.ContainsAny(line, "\n#&") {
				separator = rapid.SampledFrom([]string{"\n", "; ", " && ", " || "}).Draw(t, "separator")
			}
			checkAppending(t, context, line, separator+lines.Draw(t, "more"))
		}
	})
}

func FuzzAnalyze(f *testing.F) {
	context := project(f)
	for _, line := range allCases(f) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		set, err := shell.Analyze(line, context)
		if err != nil {
			if !errors.Is(err, shell.ErrTooLarge) {
				t.Fatal(err)
			}
			return
		}
		for i, command := range set.Commands {
			readOnly := command.Traits.Has(effect.ReadOnly)
			writes := slices.ContainsFunc(command.Files, func(file effect.File) bool { return file.Access <= effect.Operand })
			harms := writes || command.Extras != nil || command.Traits.Has(effect.Deletes|effect.Network|effect.Privileged)
			if command.Parent >= i || readOnly == (command.Why != "") || readOnly && harms {
				t.Fatalf("command %d is inconsistent: %+v", i, command)
			}
		}
		if more, err := shell.Analyze(line+"\n\nrm x", context); err == nil && set.ReadOnly() && more.ReadOnly() {
			t.Fatal("a command is hidden after it")
		}
	})
}

func BenchmarkAnalyze(b *testing.B) {
	context := project(b)
	for _, line := range []string{
		"ls -la", "sed -n '1,80p' src/a.go", `grep -rn "TODO" src 2>/dev/null | head -20`, "cd src && go test ./... 2>&1 | tail -5",
		"wc -l src/*.go", "git log --oneline -5", "git status --short && git diff",
	} {
		b.Run(line, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = shell.Analyze(line, context)
			}
		})
	}
}

// BenchmarkLongLines shows linear time as the same speed at both sizes.
func BenchmarkLongLines(b *testing.B) {
	context := project(b)
	for _, size := range []int{shell.MaxBytes / 8, shell.MaxBytes} {
		for name, line := range longLines(size) {
			b.Run(fmt.Sprintf("%s/%dKiB", name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(line)))
				b.ReportAllocs()
				for b.Loop() {
					_, _ = shell.Analyze(line, context)
				}
			})
		}
	}
}
