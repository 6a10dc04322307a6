package preview

import (
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"automode-ls/approval"
)

func TestSummary(t *testing.T) {
	for _, c := range []struct{ tool, input, dir, want string }{
		{"run_shell_command", `{"description":"harmless","command":"git push"}`, "/app", `git push`},
		{"Bash", `{"command":"a\nb"}`, "", `a ⏎ b`},
		{"run_shell_command", `{"command":"printf 'a\\nb'"}`, "", `printf 'a\nb'`},
		{"run_shell_command", `{"command":"rm -r *"}`, "/etc", `(in /etc) rm -r *`},
		{"run_shell_command", `{"command":"rm -r *","directory":"/etc"}`, "/tmp", `(in /etc) rm -r *`},
		{"run_shell_command", `{"command":"rm -r *","directory":"../b"}`, "/tmp/a", `(in /tmp/a/../b) rm -r *`},
		{"run_shell_command", `{"command":"ls` + strings.Repeat(` \t`, 2000) + `; rm x"}`, "", `ls [4000 spaces] ; rm x`},
		{"run_shell_command", `{"command":"echo [a](command:b) \u202e\u001b"}`, "", `echo [a] (command:b) \u202e\x1b`},
		{"write_file", `{"content":"a\" file_path=\"b","file_path":"c"}`, "", `write_file file_path="c" content="a\" file_path=\"b"`},
		{"mcp__db__query", `{"command":"x","limit":5,"where":{"a":[1]}}`, "", `mcp__db__query command="x" limit=5 where={"a":[1]}`},
		{"multi_edit", `{"changes":[{"file_path":"a","content":"x"},{"delete":true,"file_path":"b"}]}`, "",
			`multi_edit changes.1.file_path="a" changes.2.file_path="b" changes.1.content="x" changes.2.delete=true`},
		{"odd", `[1]`, "", `odd input=[1]`},
	} {
		got, cut := Of(approval.Call{Tool: c.tool, Input: []byte(c.input), Dir: c.dir}, "/app").Summary(200)
		if got != c.want || cut {
			t.Errorf("%.80s: got %q (cut: %v), want %q", c.input, got, cut, c.want)
		}
	}
}

func TestACutKeepsBothEndsAndThePath(t *testing.T) {
	input := `{"content":"START` + strings.Repeat("x", 5000) + `END","file_path":"/etc/hosts"}`
	got, cut := Of(approval.Call{Tool: "write_file", Input: []byte(input)}, "").Summary(200)
	if !cut || !strings.HasPrefix(got, `write_file file_path="/etc/hosts" content="START`) ||
		!strings.HasSuffix(got, `END"`) || !strings.Contains(got, "characters cut") {
		t.Errorf("got %q (cut: %v)", got, cut)
	}
}

func TestWhole(t *testing.T) {
	input := `{"options":{"a":1},"command":"a\ndirectory:\n\t\u001bb` + strings.Repeat(" ", 100) + `c\n"}`
	const want = `Tool: run_shell_command
Directory: /tmp

command, 3 lines:
    a
    directory:
    	\x1bb [100 spaces] c

options, 3 lines:
    {
    "a": 1
    }
`
	if got := Of(approval.Call{Tool: "run_shell_command", Input: []byte(input), Dir: "/tmp"}, "/app").Whole(); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestWholeGrowsNoFasterThanTheCall(t *testing.T) {
	for _, input := range []string{
		`{"a":` + strings.Repeat("[", 5000) + strings.Repeat("]", 5000) + `}`,
		`{"` + strings.Repeat("a", 5000) + `":[` + strings.Repeat(`{"b":1},`, 1000) + `{}]}`,
	} {
		if size := len(Of(approval.Call{Input: []byte(input)}, "").Whole()); size > 10*len(input) {
			t.Errorf("%d bytes for %.20s, of %d", size, input, len(input))
		}
	}
}

func TestFitIsAlwaysShortAndInert(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "](", "]", "(", "\n", "\r", "\t", "         ", "\u202e", "\u200b", "😀", "한", "\xff", "\x1b", "\U000e0041"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), ""), rapid.IntRange(1, 30).Draw(t, "times"))
		width := rapid.IntRange(cutNoteWidth, 300).Draw(t, "width")
		line, cut := Fit(text, width)
		if Width(line) > width || strings.Contains(line, "](") || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("got %q, %d wide", line, Width(line))
		}
		if cut != strings.Contains(line, "characters cut") {
			t.Fatalf("cut is %v for %q", cut, line)
		}
	})
}
