package settings

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"automode-ls/settings/jsonc"
)

func TestTheFourFilesMerge(t *testing.T) {
	w := newWorld(t, files{
		defaultsFile: `{"permissions": {"deny": ["A"], "autoMode": {"classifier": {"timeouts": {"stage1Ms": 1500, "stage2Ms": 2000}}}}}`,
		systemPath:   `{"permissions": {"deny": ["B", "A"], "autoMode": {"mcp": {"forwardArguments": false}}}}`,
		userFile: `{"permissions": {"allow": ["Bash(ls", " "],
			"deny": ["C"], "autoMode": {"hints": {"deny": ["old"], "softDeny": ["user"]}, "classifyAllShell": false}},
			"tools": {"allowed": ["Edit"], "exclude": ["E"]}, "context": {"fileName": "N.md"}, "ui": {"autoModeAcknowledged": true}}`,
		workspaceFile: `{"permissions": {"deny": ["D"], "allow": ["Read"], "autoMode": {"hints": {"softDeny": ["project", "old"]},
			"classifyAllShell": true, "mcp": {"forwardArguments": true}, "classifier": {"timeouts": {"stage2Ms": 999}}}},
			"context": {"fileName": ["M.md"], "includeDirectories": ["~/.qwen", "gone", "../../etc"]}, "ui": {"autoModeAcknowledged": false}}`,
	})
	s := w.load()
	equal(t, "deny", ruleTexts(s.Deny), "A B C D E")
	equal(t, "source", s.Deny[2].Source, Source{w.path(userFile), 2})
	equal(t, "allow", ruleTexts(s.Allow), "Read Edit")
	equal(t, "softDeny", entryTexts(s.AutoMode.SoftDeny), "user project old")
	equal(t, "classifyAllShell", s.AutoMode.ClassifyAllShell, true)
	equal(t, "forwardArguments", s.AutoMode.ForwardMCPArguments, false)
	equal(t, "stage 1", s.AutoMode.Stage1Timeout, 1500*time.Millisecond)
	equal(t, "stage 2", s.AutoMode.Stage2Timeout, 30*time.Second)
	equal(t, "context files", fmt.Sprint(s.ContextFiles), "[N.md M.md]")
	equal(t, "folders", fmt.Sprint(s.IncludeDirectories), fmt.Sprint([]string{w.path("home/.qwen"), w.path("etc")}))
	equal(t, "acknowledged", s.Acknowledged, true)
	equal(t, "unreadable", s.Unreadable, "")
	equal(t, "digest", w.load().Digest, s.Digest)
	w.put(defaultsFile, strings.Replace(w.read(defaultsFile), "deny", "ask", 1))
	equal(t, "same digest after a change", w.load().Digest == s.Digest, false)
}

func TestPlaces(t *testing.T) {
	w := newWorld(t, files{"home/.env": "not a line\nexport QWEN_HOME=~/q\n", "home/q/settings.json": denying("A"), userFile: denying("B")})
	s := w.load()
	equal(t, "deny", ruleTexts(s.Deny), "A")
	for _, name := range []string{"home/q/.env", "home/q/trustedFolders.json", "home/project/.qwen/.env", defaultsFile} {
		equal(t, name+" is an input", slices.Contains(s.Inputs, w.path(name)), true)
	}
	w.options.Root = w.env["HOME"]
	equal(t, "files when the workspace is the home folder", len(w.load().Files), 3)
	w.options.Root, w.env["HOME"] = "", ""
	s = w.load()
	equal(t, "files without a home", len(s.Files), 2)
	equal(t, "Acknowledge without a home", Acknowledge(s), errNoHome)
}

func TestFlatKeysCountWithoutAVersion(t *testing.T) {
	s := newWorld(t, files{userFile: `{"excludeTools": ["A"], "contextFileName": "N.md", "model": "m"}`, workspaceFile: `{"$version": 4, "allowedTools": ["B"]}`}).load()
	equal(t, "values", fmt.Sprint(ruleTexts(s.Deny), ruleTexts(s.Allow), s.ContextFiles, s.Endpoint.Model), "A[N.md]m")
}

func numbered(format string, count int) string {
	entries := make([]string, count)
	for i := range entries {
		entries[i] = jsonc.Quote(fmt.Sprintf(format, i))
	}
	return "[" + strings.Join(entries, ",\n") + "]"
}

func TestLimitsOfHints(t *testing.T) {
	long := strings.Repeat("😀", 200)
	a := newWorld(t, files{userFile: fmt.Sprintf(`{"permissions": {"autoMode": {"environment": %s, "hints": {"softDeny": %s, "deny": %s, "allow": ["%s", "%[4]sx"]}}}}`,
		numbered("e%d", 21), numbered("s%d", 49), numbered("d%d", 2), long)}).load().AutoMode
	equal(t, "facts", len(a.Environment), 20)
	equal(t, "last softDeny", entryTexts(a.SoftDeny[49:]), "d0")
	equal(t, "cut", entryTexts(a.Allow), long+" "+long+"…")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := "// é\n{\n\t\"permissions\": { /* 한 */\n\"deny\": [\"Read(é/😀)\",],},\n} // end"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "UTF-16LE": little, "UTF-16BE": big,
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
	} {
		if s := newWorld(t, files{userFile: text}).load(); ruleTexts(s.Deny) != "Read(é/😀)" || s.Deny[0].Source.Line != 4 {
			t.Errorf("%s: %+v %s", name, s.Deny, s.Unreadable)
		}
	}
	for _, text := range []string{"", " \n", "// only this", "{}", `{"tools": 1, "permissions": {"allow": 1}}`} {
		equal(t, text, newWorld(t, files{userFile: text}).load().Unreadable, "")
	}
}

func TestBrokenFilesNameTheCause(t *testing.T) {
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	sized := func(size int) string { return "{}" + strings.Repeat(" ", size-2) }
	for _, text := range []string{nested(jsonc.MaxDepth), sized(jsonc.MaxSize)} {
		equal(t, "just under a limit", newWorld(t, files{userFile: text}).load().Unreadable, "")
	}
	for text, cause := range map[string]string{
		`{"permissions": {"deny": [`:                      "settings.json:1: the text ends",
		"{\n\"apiKey\": \"sk-SECRET\\x\"}":                "settings.json:2: this string",
		`{"apiKey": sk-SECRET}`:                           "double quotes",
		"/* " + denying("A"):                              "the text ends",
		denying("Read(caf\xe9)"):                          "not UTF-8",
		"{\x00}\x00":                                      "not UTF-8",
		`[]`:                                              "must be an object",
		`{"permissions": ["Bash"]}`:                       "permissions must be an object",
		`{"permissions": {"deny": "Bash"}}`:               "permissions.deny must be a list",
		`{"permissions": {"ask": [1]}}`:                   "each entry of permissions.ask",
		`{"permissions": {"deny": {}, "deny": []}}`:       "permissions.deny must be a list",
		`{"tools": {"exclude": null}}`:                    "tools.exclude must be a list",
		nested(jsonc.MaxDepth + 1):                        "limit of 128",
		strings.Repeat("[", jsonc.MaxSize):                "limit of 128",
		"{" + strings.Repeat("/* [", 1_000_000):           "the text ends",
		"[" + strings.Repeat("1,", jsonc.MaxValues) + "]": "limit of 500000",
		sized(jsonc.MaxSize + 1):                          "limit of 4 MiB",
	} {
		s := newWorld(t, files{userFile: text}).load()
		holds(t, s.Unreadable, cause)
		equal(t, "shows a secret", strings.Contains(s.Unreadable, "SECRET"), false)
		equal(t, "severity", Problems(s, fileOf(s, User))[0].Severity, Error)
	}
}

func TestOtherThingsInAFilesPlace(t *testing.T) {
	for cause, create := range map[string]func(path string) error{
		"folder":         func(path string) error { return os.Mkdir(path, 0o755) },
		"symbolic links": func(path string) error { return os.Symlink(path, path) },
		"pipe":           func(path string) error { return exec.Command("mkfifo", path).Run() },
	} {
		w := newWorld(t, files{trustFile: "{}"})
		if create(w.path(userFile)) != nil || create(w.path("home/.qwen/.env")) != nil {
			continue
		}
		s := w.watch(nil).Snapshot()
		holds(t, s.Unreadable, cause)
		holds(t, fmt.Sprint(Acknowledge(s)), cause)
	}
	equal(t, "a file in the folder's place", newWorld(t, files{"home/project/.qwen": "x"}).load().Unreadable, "")
}

func TestADuplicateKeyLosesNoDenyOrAskRule(t *testing.T) {
	s := newWorld(t, files{userFile: `{
		"permissions": {"deny": ["A"], "ask": ["B"], "allow": ["C"], "deny": ["D"], "autoMode": {"hints": {"hardDeny": ["h"], "allow": ["a"]}}},
		"permiss\u0069ons": {"deny": [], "allow": ["E"]}}`}).load()
	equal(t, "lists", fmt.Sprint(ruleTexts(s.Deny), "|", ruleTexts(s.Ask), "|", ruleTexts(s.Allow)), "A D|B|E")
	equal(t, "hints", entryTexts(s.AutoMode.HardDeny)+entryTexts(s.AutoMode.Allow), "h")
}

func TestVariables(t *testing.T) {
	w := newWorld(t, files{
		"home/.qwen/.env": "TEAM=blue\nAPI_KEY=SECRET\nDB=postgres://u:SECRET@db\nGH=ghp_SECRET0123456789abc",
		userFile: `{"permissions": {"allow": ["Bash($RUN *)"], "deny": ["Bash(echo $API_KEY)", "Read(${VAULT}/**)"],
			"autoMode": {"environment": ["$TEAM ${TEAM}s $NONE ${TEAM $ $API_KEY $DB $GH"]}}}`,
	})
	w.env["RUN"], w.env["VAULT"] = "python", "/vault"
	s := w.load()
	equal(t, "hint", entryTexts(s.AutoMode.Environment), "blue blues $NONE ${TEAM $ $API_KEY $DB $GH")
	equal(t, "over-broad", s.Allow[0].OverBroad(), true)
	var specifiers []string
	for _, r := range s.Deny {
		specifiers = append(specifiers, r.Specifier)
	}
	equal(t, "specifiers", strings.Join(specifiers, ", "), "echo SECRET, echo $API_KEY, /vault/**, //vault/**")
	equal(t, "shows a secret", strings.Contains(ruleTexts(s.Deny), "SECRET"), false)

	w.env["BIG"] = strings.Repeat("x", 100_000)
	w.put(userFile, denying("Bash("+strings.Repeat("$BIG", 100_000)+")"))
	holds(t, w.load().Unreadable, "limit of 4 MiB")
}

func TestAnUntrustedWorkspaceOnlyTightens(t *testing.T) {
	w := newWorld(t, files{
		userFile:                  `{"permissions": {"autoMode": {"classifyAllShell": true}}}`,
		"home/project/.qwen/.env": "OPENAI_MODEL=theirs",
		workspaceFile: `{"permissions": {"allow": ["A"], "ask": ["B"], "deny": ["C"], "autoMode": {"classifyAllShell": false,
			"hints": {"hardDeny": ["h"]}, "mcp": {"forwardArguments": true}}}, "tools": {"allowed": ["D"], "exclude": ["E"]},
			"context": {"includeDirectories": ["/"]}, "fastModel": "theirs", "env": {"OPENAI_BASE_URL": "http://localhost"}}`,
	})
	w.options.EditorTrust = nil
	s := w.load()
	equal(t, "rules", fmt.Sprint(ruleTexts(s.Allow), "|", ruleTexts(s.Ask), "|", ruleTexts(s.Deny)), "|B|C E")
	equal(t, "the rest", fmt.Sprint(s.AutoMode.ClassifyAllShell, s.AutoMode.ForwardMCPArguments, s.AutoMode.HardDeny, s.IncludeDirectories), "true false [] []")
	equal(t, "endpoint", s.Endpoint.Model+s.Endpoint.BaseURL, "")
	w.put(workspaceFile, w.read(userFile))
	w.put(userFile, "{}")
	equal(t, "classifyAllShell", w.load().AutoMode.ClassifyAllShell, true)
}

func TestTrust(t *testing.T) {
	yes, no := new(true), new(false)
	for _, c := range []struct {
		editor  *bool
		entries string
		want    bool
	}{
		{nil, ``, false},
		{yes, ``, true},
		{nil, `"@TOP/home/project/": "TRUST_FOLDER"`, true},
		{nil, `"@TOP/home": "TRUST_FOLDER"`, true},
		{nil, `"@TOP/home/other": "TRUST_PARENT"`, true},
		{nil, `"@TOP/home/proj": "TRUST_FOLDER", ".": "TRUST_FOLDER", "@TOP": "yes"`, false},
		{nil, `"@TOP": "DO_NOT_TRUST", "@TOP/home": "TRUST_FOLDER"`, true},
		{nil, `"@TOP/home/project": "DO_NOT_TRUST", "@TOP/home/project/a": "TRUST_PARENT"`, false},
		{no, `"@TOP": "TRUST_FOLDER"`, false},
		{yes, `"@TOP": "DO_NOT_TRUST"`, false},
		{yes, `"`, false},
	} {
		w := newWorld(t, files{trustFile: "{" + c.entries + "}"})
		w.options.EditorTrust = c.editor
		s := w.load()
		equal(t, c.entries, s.Trusted, c.want)
		equal(t, "has no reason to distrust", s.Distrust == "", c.want)
	}
}

func TestTrustFollowsLinksAndIsRevoked(t *testing.T) {
	w := newWorld(t, files{trustFile: `{"@TOP/home": "TRUST_FOLDER"} // mine`, "clone/a": ""})
	w.options.Root, w.options.EditorTrust = w.path("home/link"), nil
	w.check(os.Symlink(w.path("clone"), w.options.Root))
	equal(t, "through a link", w.load().Trusted, false)
	for _, root := range []string{"home/link", "home/project"} {
		for _, trusted := range []bool{true, false, true} {
			w.options.Root = w.path(root)
			w.check(Trust(w.options, trusted))
			equal(t, root, w.load().Trusted, trusted)
		}
	}
	holds(t, w.read(trustFile), "// mine")
}

func TestAddAllowRules(t *testing.T) {
	w := newWorld(t, nil)
	w.check(AddAllowRules(w.path(workspaceFile), []string{"Edit", " Bash(a > b)", "Edit"}))
	w.check(AddAllowRules(w.path(workspaceFile), []string{"Edit", "Read"}))
	holds(t, fmt.Sprint(AddAllowRules(w.path(workspaceFile), []string{"Glob", "Bash("})), "malformed")
	holds(t, fmt.Sprint(AddAllowRules(w.path(workspaceFile), []string{"WebFetch(*)"})), "never matches")
	equal(t, "text", w.read(workspaceFile), "{\n  \"permissions\": {\n    \"allow\": [\n      \"Edit\",\n      \"Bash(a > b)\",\n      \"Read\"\n    ]\n  }\n}\n")
}

func BenchmarkLoad(b *testing.B) {
	for _, count := range []int{100, 1000, 10_000} {
		w := newWorld(b, files{userFile: `{"permissions": {"allow": ` + numbered("Bash(tool%d run *)", count) + "}}"})
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				w.load()
			}
		})
	}
}
