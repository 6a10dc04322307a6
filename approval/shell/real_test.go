//go:build unix

package shell_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"automode-ls/approval/shell"
	"automode-ls/approval/shell/table"
)

// scratch is a home folder with a repository in it, which generated commands cannot name a way out of.
type scratch struct {
	shell.Context
	before map[string]string
}

func newScratch(t *testing.T) *scratch {
	s := &scratch{Context: shell.Context{Home: t.TempDir()}}
	s.Dir = s.Home + "/project"
	setUp := `mkdir project && cd project && mkdir sub odd && printf 'b 2\na 1\n' | tee a b sub/c odd/-oa 'odd/x -oa' odd/-delete &&
		git init -q && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm a && git tag v1 && echo c >> a`
	command := exec.Command("bash", "-c", setUp)
	command.Dir, command.Env = s.Home, s.environment()
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	s.before = s.snapshot()
	return s
}

func (s *scratch) environment() []string {
	return []string{"PATH=/usr/local/bin:/usr/bin:/bin:/opt/homebrew/bin", "HOME=" + s.Home, "GIT_CONFIG_NOSYSTEM=1", "unknown=-oa -delete"}
}

// snapshot describes every file but git's index, which git status refreshes.
func (s *scratch) snapshot() map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(s.Home, func(path string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil && entry.IsDir() {
			files[path] = info.Mode().String()
		} else if err == nil && !strings.Contains(path, "/.git/index") {
			files[path] = fmt.Sprint(info.Mode(), info.Size(), info.ModTime())
		}
		return nil
	})
	return files
}

// run returns what a line prints. It stops one that does not end, such as tail -f.
func (s *scratch) run(program, line string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, program, "-c", line)
	command.Dir, command.Env, command.SysProcAttr = s.Dir, s.environment(), &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	output, err := command.Output()
	return string(output), err
}

// checkVerdicts runs each generated line that is judged read-only, and fails if the folder changes.
func checkVerdicts(t *testing.T, lines *rapid.Generator[string], shells ...string) {
	s, ran := newScratch(t), 0
	rapid.Check(t, func(t *rapid.T) {
		for range 8 {
			line := lines.Draw(t, "line")
			if set, err := shell.Analyze(line, s.Context); err != nil || !set.ReadOnly() {
				continue
			}
			for _, program := range shells {
				_, _ = s.run(program, line)
				after := s.snapshot()
				if diff := cmp.Diff(s.before, after); diff != "" {
					s.before = after
					t.Fatalf("%q is judged read-only, but in %s it changes:\n%s", line, program, diff)
				}
			}
			ran++
		}
	})
	if t.Logf("ran %d lines", ran); ran < 20 {
		t.Error("too few lines were judged read-only")
	}
}

func installed(programs ...string) []string {
	return slices.DeleteFunc(programs, func(program string) bool {
		_, err := exec.LookPath(program)
		return err != nil
	})
}

func oneOf(choices ...string) *rapid.Generator[string] { return rapid.SampledFrom(choices) }

// quoted spells a word in one of the ways that mean the same to a shell.
func quoted(t *rapid.T, word string) string {
	if strings.ContainsAny(word, `'"$* \`) || word == "" {
		return word
	}
	at := rapid.IntRange(0, len(word)-1).Draw(t, "at")
	return []string{word, word, word, "'" + word + "'", `"` + word + `"`, word[:at] + `''` + word[at:], word[:at] + `\` + word[at:],
		"$'" + word + "'", "$(echo " + word + ")"}[rapid.IntRange(0, 8).Draw(t, "quoting")]
}

// tableCommands generates commands from the table's read-only entries, with all their options.
func tableCommands() *rapid.Generator[string] {
	// These could reach beyond the folder if they were misjudged, never end, or keep a cache at home.
	leftOut := []string{"date", "hostname", "yes", "sleep", "go version", "go env"}
	var names []string
	for _, name := range table.Names() {
		program, _, _ := strings.Cut(name, " ")
		if table.Lookup(name).Marks.Has(table.ReadOnly) && !slices.Contains(leftOut, name) && len(installed(program)) > 0 {
			names = append(names, name)
		}
	}
	names = append(names, slices.Repeat([]string{"sort", "sed", "find", "uniq", "awk", "git branch", "git tag", "git config", "git diff", "tar"}, 5)...)
	operands := oneOf("a", "b", "new", "sub", "1", "p", "HEAD", "a.b", "-", "--", "*", "odd/*", "'w new'", `'{print > "new"}'`, "$unknown", `"$unknown"`,
		"-o", "-i", "-w", "-d", "-onew", "--output=new", "--out=new", "-delete", "cat", "touch", `\;`, "{}")
	return rapid.Custom(func(t *rapid.T) string {
		name := oneOf(names...).Draw(t, "program")
		options := append(slices.Sorted(maps.Keys(table.Lookup(name).Options)), "--")
		words := []string{name}
		for range rapid.IntRange(0, 4).Draw(t, "words") {
			word := operands.Draw(t, "operand")
			switch option := oneOf(options...).Draw(t, "option"); rapid.IntRange(0, 5).Draw(t, "form") {
			case 0, 1:
				word = option
			case 2:
				word = option + oneOf("=", "").Draw(t, "joint") + strings.TrimLeft(word, "-")
			}
			words = append(words, quoted(t, word))
		}
		return oneOf("", "", "", "cd odd; ", "find sub odd | xargs ", "cat a | ", "timeout 1 ").Draw(t, "before") + strings.Join(words, " ") +
			oneOf("", "", "", " 2>&1", " >/dev/null", " <a", " >new", " 2>>a", " 1<a >/dev/stdout", " | head -1", " <>new").Draw(t, "after")
	})
}

func TestTableAgainstBash(t *testing.T) { checkVerdicts(t, tableCommands(), "bash") }

// shellText generates nested quoting and syntax around a command that leaves a mark if it runs.
func shellText() *rapid.Generator[string] {
	frames := oneOf(`'%'`, `"%"`, `$'%'`, `$(%)`, "`%`", `${x:-%}`, `${x#%}`, `${x/a/%}`, `${x[%]}`, `$((%))`, `{%,a}`, `<(%)`, `(%)`, `{ %; }`,
		"# %\n", `\%`, `%\`, "%\\\n", "\\\n%", "\n%", `;%`, `;%;`, `$%`, `echo %`, `echo %`, `x=%; echo $x`, `x=%; echo $((x))`, `[[ % ]]`, `[[ a =~ % ]]`,
		`[ % ]`, `a[%]`, `*(e:%:)`, "cat <<E\n%\nE\n", "cat <<'E'\n%\nE\n", "cat <<-E\n%\n\tE\n", "E\n%", `case a in %) ;; esac`, `printf %`, `bash -c %`,
		`%'`, `'%`, `%"`, `"%`, `%}`, `%)`, `% #`, `a#%`, `&>/dev/null %`, `for x in %; do :; done`, `cat <<<%`)
	return rapid.Custom(func(t *rapid.T) string {
		text := oneOf("touch new", "$(touch new)", "`touch new`", ";touch new;", ">new").Draw(t, "mark")
		for _, frame := range rapid.SliceOfN(frames, 1, 5).Draw(t, "frames") {
			text = strings.Replace(frame, "%", text, 1)
		}
		return oneOf("echo ", "echo ", "").Draw(t, "start") + text
	})
}

func TestSyntaxAgainstShells(t *testing.T) {
	checkVerdicts(t, shellText(), installed("bash", "zsh")...)
}

// TestWordsAgainstShells checks that a word reported as known is what the program receives.
func TestWordsAgainstShells(t *testing.T) {
	s := newScratch(t)
	pieces := oneOf("a", "-", "/", "=", ":", ",", "..", "{", "}", "{a,b}", "{1..3}", "~", "$", "$x", "${x}", `"$x"`, "$e", `""`, `'\'`, `\\`, `\ `, `\'`,
		`"\a\$\""`, `$'\t'`, "\\\n", "$HOME", "$(echo b)", "$(pwd)", "$(dirname a/b/)", "#", "!", "%", "]", "é", `"'"`, " ")
	rapid.Check(t, func(t *rapid.T) {
		line := `x=v; e=; printf '%s\n' start ` + strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "pieces"), "")
		set, err := shell.Analyze(line, s.Context)
		// A tilde after "name=...:" is left as it is, since it cannot start a path there.
		if err != nil || !set.ReadOnly() || strings.Contains(strings.ReplaceAll(line, "\\\n", ""), ":~") {
			return
		}
		want := ""
		for _, word := range set.Commands[len(set.Commands)-1].Args[2:] {
			if want += word.Text + "\n"; word.Dynamic {
				return
			}
		}
		for _, program := range installed("bash", "zsh") {
			// Only bash expands a tilde after an equals sign, and zsh reads =name as a program's path.
			if program == "zsh" && strings.Contains(line[len("x=v; e=;"):], "=") {
				continue
			}
			if got, err := s.run(program, line); err == nil && got != want {
				t.Fatalf("%q: %s gives %q, not %q", line, program, got, want)
			}
		}
	})
}

func TestGlobsDoNotWaitOnAFIFO(t *testing.T) {
	context := project(t)
	if err := syscall.Mkfifo(context.Dir+"/fifo", 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(context.Dir+"/fifo", context.Dir+"/.git/config"); err != nil {
		t.Fatal(err)
	}
	if !analyze(t, "ls .git/config/* .git/*/*", context).ReadOnly() || analyze(t, "git log", context).ReadOnly() {
		t.Error("a FIFO is an empty folder, and not a configuration")
	}
}
