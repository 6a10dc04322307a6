package shell_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell"
)

// TestMain fixes the seed of the property tests, unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

// project makes a home with a repository in it. A name that ends with a slash is a folder.
func project(t testing.TB, names ...string) shell.Context {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(home, "project")
	standard := []string{"README.md", ".env", "src/a.go", "src/b.go", "src/deep/c.go", "docs/x.md", ".git/objects/", ".git/refs/", ".git/HEAD"}
	for _, name := range append(standard, names...) {
		path := dir + "/" + name
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(name, "/") {
			if err := os.WriteFile(path, []byte("ref: refs/heads/main\n"), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	return shell.Context{Dir: dir, Home: home, Dialect: "bash"}
}

func analyze(t testing.TB, line string, context shell.Context) *effect.Set {
	t.Helper()
	set, err := shell.Analyze(line, context)
	if err != nil {
		t.Fatalf("%q: %v", line, err)
	}
	return set
}

// cases returns the lines of a file in testdata, in which "⏎" stands for a newline.
func cases(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for line := range strings.SplitSeq(string(data), "\n") {
		if line != "" && !strings.HasPrefix(line, "##") {
			lines = append(lines, strings.ReplaceAll(line, "⏎", "\n"))
		}
	}
	return lines
}

// objection says why a line would not be approved unseen, whatever its known files are.
func objection(set *effect.Set) string {
	for _, command := range set.Commands {
		if command.Why != "" {
			return command.Why
		}
	}
	for file := range set.AllFiles {
		if file.Path == "" && file.Access == effect.Read {
			return "it reads a file known only at run time"
		}
	}
	return set.Unknown + set.Secret
}

func TestReadOnly(t *testing.T) {
	context := project(t)
	for _, line := range cases(t, "read-only.txt") {
		set := analyze(t, line, context)
		if why := objection(set); why != "" || !set.ReadOnly() {
			t.Errorf("%q: %s", line, why)
		}
	}
}

func TestNotReadOnly(t *testing.T) {
	context := project(t, "odd/--pre=x", "odd/a --output=b", "pinned/rust-toolchain", "pinned/package.json")
	if err := os.WriteFile(context.Dir+"/pinned/go.mod", []byte("module m\n\ngo 1.999\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, line := range append(cases(t, "not-read-only.txt"), "echo a\r# ; touch x", "ls\x00 x", "echo \xff") {
		if analyze(t, line, context).ReadOnly() {
			t.Errorf("%q is read-only", line)
		}
	}
}

// facts spells out a set in the notation of testdata/effects.txt.
func facts(set *effect.Set, context shell.Context) []string {
	var facts []string
	add := func(format string, args ...any) { facts = append(facts, fmt.Sprintf(format, args...)) }
	short := strings.NewReplacer(context.Dir+"/", "", context.Dir, ".", context.Home, "~").Replace
	for _, command := range set.Commands {
		var words []string
		for _, word := range command.Args {
			words = append(words, word.Text)
		}
		add("runs %s", short(strings.Join(words, " ")))
		add("in %s", or(short(command.Dir), "?"))
		for _, extra := range command.Extras {
			add("extra %s", extra)
		}
		for trait, name := range map[effect.Trait]string{effect.Deletes: "deletes", effect.Network: "network", effect.Privileged: "privileged", effect.Opaque: "opaque"} {
			if command.Traits.Has(trait) {
				add("%s", name)
			}
		}
	}
	for file := range set.AllFiles {
		add("%s %s%s", [...]string{"writes", "operand", "reads", "lists"}[file.Access], or(short(file.Path), "?"), treeNotation(file.Tree))
	}
	for _, host := range set.Hosts {
		add("host %s", host)
	}
	for _, pipeline := range set.Pipelines {
		add("pipeline %v", pipeline)
	}
	if set.Secret != "" {
		add("secret %s", set.Secret)
	}
	if set.Unknown != "" {
		add("unknown")
	}
	return facts
}

func or(text, otherwise string) string {
	if text == "" {
		return otherwise
	}
	return text
}

func treeNotation(tree *effect.Tree) string {
	if tree == nil {
		return ""
	}
	words := slices.Clone(tree.Names)
	for i, set := range []bool{tree.SkipsHidden, tree.SkipsIgnored, tree.OnlyTracked, tree.FollowsLinks} {
		if set {
			words = append(words, []string{"-hidden", "-ignored", "-untracked", "+links"}[i])
		}
	}
	return " (" + strings.Join(words, " ") + ")"
}

func TestEffects(t *testing.T) {
	context := project(t, "odd/a .env", "odd/-r")
	if err := os.Symlink("src/deep", context.Dir+"/link"); err != nil {
		t.Skip(err)
	}
	for _, text := range cases(t, "effects.txt") {
		line, wanted, _ := strings.Cut(text, " ⇒ ")
		context := context
		if rest, found := strings.CutPrefix(line, "PS> "); found {
			line, context.Dialect = rest, "powershell"
		}
		got := facts(analyze(t, line, context), context)
		for want := range strings.SplitSeq(wanted, " · ") {
			fact, absent := strings.CutPrefix(want, "no ")
			found := slices.ContainsFunc(got, func(have string) bool { return have == fact || absent && strings.HasPrefix(have, fact+" ") })
			if found == absent {
				t.Errorf("%q: want %q, got %q", line, want, got)
			}
		}
	}
}

func TestWrappersComeFirst(t *testing.T) {
	set := analyze(t, `CI=1 timeout 5 bash -c 'ls && make' >/dev/null`, project(t))
	var got []string
	for _, command := range set.Commands {
		got = append(got, fmt.Sprint(command.Source, " ", command.Parent, " ", command.Traits.Has(effect.ReadOnly)))
	}
	want := []string{`CI=1 timeout 5 bash -c 'ls && make' >/dev/null -1 true`, `bash -c 'ls && make' 0 true`, "ls 1 true", "make 1 false"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestExportedVariableIsNotOrdinary(t *testing.T) {
	context := project(t)
	if !analyze(t, "tool_options=x; ls", context).ReadOnly() {
		t.Error("a new variable is harmless")
	}
	t.Setenv("tool_options", "")
	if analyze(t, "tool_options=x; ls", context).ReadOnly() {
		t.Error("an exported variable reaches ls")
	}
}

func TestGitConfigurationIsReadForEachLine(t *testing.T) {
	context := project(t)
	for config, want := range map[string]bool{"[core]\n\tfsmonitor = false\n": true, "[core]\n\tfsmonitor = ./x.s\n": false} {
		if err := os.WriteFile(context.Dir+"/.git/config", []byte(config), 0o644); err != nil {
			t.Fatal(err)
		}
		for _, line := range []string{"git status", "cd src && git status", "cd / && git -C " + context.Dir + " status", "cd /nowhere; git status"} {
			if analyze(t, line, context).ReadOnly() != want {
				t.Errorf("%q with %q: want read-only %t", line, config, want)
			}
		}
	}
}

func TestGoVersionInAModule(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	context := project(t)
	for text, want := range map[string]bool{"go 1.20\n": true, "go 1.20\ntoolchain go1.999.0\n": false, "go 2\n": false} {
		if err := os.WriteFile(context.Dir+"/go.mod", []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		if analyze(t, "cd src && go version", context).ReadOnly() != want {
			t.Errorf("%q: want read-only %t", text, want)
		}
	}
}
