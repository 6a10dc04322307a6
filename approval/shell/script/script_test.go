package script_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"automode-ls/approval/shell/script"
)

// TestMain fixes the seed of the property tests, unless -rapid.seed gives another.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func describe(effects script.Effects) string {
	var parts []string
	for i, names := range [][]string{effects.Reads, effects.Writes, effects.Runs} {
		for _, name := range names {
			parts = append(parts, fmt.Sprint([]string{"reads ", "writes ", "runs "}[i], strings.TrimSpace(name)))
		}
	}
	if effects.Environment {
		parts = append(parts, "environment")
	}
	if effects.Unproven != "" {
		parts = append(parts, "unproven")
	}
	return strings.Join(parts, ", ")
}

func check(t *testing.T, analyze func(string) script.Effects, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := describe(analyze(text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

var sedCases = map[string]string{
	"1,5p;$=":                "",
	`/w f/I,+2!{s|e|w f|2g}`: "",
	`\,a,d;y/we/ew/;q5`:      "",
	"s/[^/]*$//":             "",
	":a;N;$!ba;s/\\n/ /g":    "",
	"1a w f\\\nw g":          "",
	"# w f\np":               "",
	"w /dev/stdout":          "",
	"1r f":                   "reads f",
	"p;w f;p":                "writes f;p",
	"s/a/b/ gw f":            "writes f",
	"a x\nW f":               "writes f",
	"s/[/]/w f/":             "writes f/",
	"1e ls":                  "runs ls, unproven",
	"s/a/ls/e":               "runs ls, unproven",
	":a w f":                 "unproven",
	":a;a\\\nw f":            "unproven",
	"s/a/b":                  "unproven",
	"v":                      "unproven",
}

func TestSed(t *testing.T) { check(t, script.Sed, sedCases) }

var awkCases = map[string]string{
	`$1 > 5 || /system|>/ {print "|", ($2 > 1)}`: "",
	`{print $1; if (a > b) n = (a + b) / 2}`:     "",
	"{print $1\n a > b}":                         "",
	`{print filesystem > "/dev/stderr"}`:         "",
	`{sub(/[^/]+/, ""); print}`:                  "",
	`BEGIN {print ENVIRON["A"]}`:                 "environment",
	`{print > "f"}`:                              "writes f, unproven",
	"{printf(\"a\"),\n 1 >> $2}":                 "unproven",
	`{print > "/dev/stderr" $1}`:                 "writes /dev/stderr, unproven",
	`{print | "ls"}`:                             "runs ls, unproven",
	`{a = b /system("ls")/ 1}`:                   "runs ls, unproven",
	`{getline a < "f"}`:                          "unproven",
	`BEGIN {ARGV[1] = "f"}`:                      "unproven",
	`{f = "sys" "tem"; @f("ls")}`:                "unproven",
	`{if (a) /"/; b > 1} #"`:                     "unproven",
	`/[/"]/ {print > f} #"`:                      "unproven",
}

func TestAwk(t *testing.T) { check(t, script.Awk, awkCases) }

func TestJq(t *testing.T) {
	check(t, script.Jq, map[string]string{
		`.env.include | "env \(.a) import"`: "",
		`$ENV.A`:                            "environment",
		`"\("\(1)" | env)"`:                 "environment",
		"# \"\nenv # \"":                    "environment",
		`include "a"; .`:                    "unproven",
	})
	check(t, script.Yq, map[string]string{".a.b[0].c[]": "", ".a[env]": "unproven", "load(.a)": "unproven", "eval": "unproven"})
}

// againstReal runs each generated script that is found harmless, in an empty folder that must stay so.
func againstReal(t *testing.T, programs []string, analyze func(string) script.Effects, scripts *rapid.Generator[string]) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			text := scripts.Draw(t, "script")
			if effects := analyze(text); effects.Unproven != "" || effects.Writes != nil {
				continue
			}
			for _, program := range programs {
				ctx, cancel := context.WithTimeout(context.Background(), time.Second)
				command := exec.CommandContext(ctx, program, "--", text)
				command.Dir, command.Stdin = dir, strings.NewReader("a\n")
				_ = command.Run() // most scripts are not valid, and the program may be absent
				cancel()
				if entries, _ := os.ReadDir(dir); len(entries) > 0 {
					_ = os.Remove(dir + "/" + entries[0].Name())
					t.Fatalf("%s %q wrote a file", program, text)
				}
			}
		}
	})
}

func around(marks []string, pieces ...string) *rapid.Generator[string] {
	side := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5)
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Join(side.Draw(t, "before"), "") + rapid.SampledFrom(marks).Draw(t, "mark") + strings.Join(side.Draw(t, "after"), "")
	})
}

func TestSedAgainstSed(t *testing.T) {
	againstReal(t, []string{"sed"}, script.Sed, around([]string{"w new\n", "\nw new\n", ";w new\n"},
		"s,", "s,a,", ",", ",,", "y,", "[", "]", "[,]", "[:a:]", "^", `\`, `\`, "\n", ";", " ", "a", "i", "{", "}", "#", ":x", "p", "1", "!"))
}

func TestAwkAgainstAwk(t *testing.T) {
	body := around([]string{`;print >"new";`, `system("touch new")`, `>"new"`},
		"print ", "a", "1", "/", "/", `"`, `"`, "#", "\n", "(", ")", "[", "]", `\`, ";", ",", "++", "$", "length", "if(1)", " ", "=", "/a/", "1.", "}{")
	againstReal(t, []string{"awk", "mawk"}, script.Awk, rapid.Map(body, func(text string) string { return "{" + text + "\n}" }))
}

// fuzz checks that nothing that is found harmless can hide a write on a later line.
func fuzz(f *testing.F, analyze func(string) script.Effects, seeds map[string]string, write string) {
	for text := range seeds {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if effects := analyze(text + "\n\n" + write); effects.Unproven == "" && effects.Writes == nil {
			t.Fatal("the write is hidden")
		}
	})
}

func FuzzSed(f *testing.F) { fuzz(f, script.Sed, sedCases, "w f") }

func FuzzAwk(f *testing.F) { fuzz(f, script.Awk, awkCases, `{print > "f"}`) }
