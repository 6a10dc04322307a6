package rule

import (
	"strings"
	"testing"
)

func must(t *testing.T, text string) Rule {
	t.Helper()
	r, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return r
}

func TestParse(t *testing.T) {
	for _, want := range []Rule{
		{"Bash", "run_shell_command", "", WholeTool},
		{"Bash()", "run_shell_command", "", WholeTool},
		{"ShellTool(git log:*)", "run_shell_command", "git log *", Command},
		{"Bash(rm\u00a0*)", "run_shell_command", "rm *", Command},
		{"Bash(echo (a) )", "run_shell_command", "echo (a)", Command},
		{"Read(./docs/**)", "read_file", "./docs/**", Path},
		{"LS(src)", "list_directory", "src", Path},
		{"MultiEdit", "multi_edit", "", WholeTool},
		{"WebFetch(domain:Example.COM.)", "web_fetch", "example.com", Domain},
		{"WebFetch([::1])", "web_fetch", "::1", Domain},
		{"WebFetch(*)", "web_fetch", "*", Never},
		{"WebFetch(domain:)", "web_fetch", "domain:", Never},
		{"WebFetch(https://a.b/c)", "web_fetch", "https://a.b/c", Never},
		{"Task(coder)", "agent", "coder", Argument},
		{"Agent(model:op*)", "agent", "model:op*", Argument},
		{"Agent(*)", "agent", "*", Never},
		{"WebSearch(go)", "web_search", "go", Never},
		{"mcp__db__*", "mcp__db__*", "", MCP},
		{"mcp__*__drop", "mcp__*__drop", "", Never},
		{"mcp__db(x)", "mcp__db", "x", Never},
		{"custom", "custom", "", WholeTool},
		{"bash(ls)", "bash", "ls", Never},
		{"git status", "git status", "", Never},
		{"*", "*", "", Never},
	} {
		if got := must(t, " "+want.Text+"\t"); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	for _, text := range []string{"", " ", "(ls)", "Bash(rm *", "Bash(", "Bash(ls) x"} {
		if r, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %+v, want an error", text, r)
		}
	}
}

func TestAppliesTo(t *testing.T) {
	for _, c := range []struct{ rule, yes, no string }{
		{"Bash(ls)", "run_shell_command monitor", "edit"},
		{"Monitor", "monitor", "run_shell_command"},
		{"Read", "read_file glob grep_search list_directory zoom_image", "edit lsp"},
		{"Grep", "grep_search", "read_file"},
		{"Edit", "edit write_file notebook_edit multi_edit", "read_file"},
		{"Write", "write_file multi_edit", "edit"},
		{"mcp__db", "mcp__db__query", "mcp__db2__query mcp__d__b"},
		{"mcp__db__query", "mcp__db__query", "mcp__db__query2 mcp__db__query__x"},
		{"mcp__db__get_*", "mcp__db__get_row", "mcp__db__set"},
		{"mcp__my.db", "mcp__my_db__q mcp__my.db__q", "mcp__mydb__q"},
		{"mcp__my.db__q", "mcp__my_db__q mcp__my_db__q_0tydfby", "mcp__my_db__q_0000000"},
		{"mcp__*", "mcp__a__b", "edit"},
		{"WebFetch(*)", "", "web_fetch"},
	} {
		for want, tools := range map[bool]string{true: c.yes, false: c.no} {
			for tool := range strings.FieldsSeq(tools) {
				if must(t, c.rule).AppliesTo(tool) != want {
					t.Errorf("%s on %s: want %v", c.rule, tool, want)
				}
			}
		}
	}
}

func TestNoNameIsInTheCatalogTwice(t *testing.T) {
	for _, tool := range Tools() {
		for _, name := range append([]string{tool.Name}, tool.Aliases...) {
			if got := Canonical(name); got != tool.Name {
				t.Errorf("%s is %s, want %s", name, got, tool.Name)
			}
		}
	}
}

func TestOverBroad(t *testing.T) {
	for _, text := range []string{"Bash", "Bash()", "Monitor", "Monitor(*)", "Agent", "Agent(coder)", "Task", "Skill(pdf)"} {
		if !must(t, text).OverBroad() {
			t.Errorf("%s is not over-broad", text)
		}
	}
	for _, text := range []string{"Edit", "Read(**)", "WebFetch", "mcp__*", "custom"} {
		if must(t, text).OverBroad() {
			t.Errorf("%s is over-broad", text)
		}
	}
	for want, patterns := range map[bool][]string{
		true: {
			"*", "**", "* *", ":*", "* --version", "py*", "node*", "./scripts/*", "$CC *", "python:*", "python3.12 *", "python3.13t *",
			"/usr/bin/python3 *", `C:\Py\Python.EXE *`, `"c:\program files\node.exe" *`, "python -c *", "python -m *",
			"python -W ignore *", "python -m pip *", "python *.py", "node -r ./a.js *", "bash -c 'ls *'", "awk -F, *", "source *",
			"python", "sh", "bash -s", "python3 -", "curl * | sh", "cd a && npm run *", "FOO=* ls", "FOO=1 node *",
			"sudo *", "sudo -u bob *", "sudo -u bob python *", "sudo env nice bash *", "env *", "env A=1 *", "xargs *", "xargs -n 1 *",
			"timeout *", "timeout 5 *", "timeout -k 1 5 *", "nohup *", "ssh host *", "do *", "then *", "for *", "eval *",
			"npx *", "npx -y *", "npx tsx *", "npx tsx@latest *", "uv *", "uv run *", "uv run python *", "uv tool run *",
			"npm *", "npm run *", "npm run test*", "npm --prefix web *", "npm --prefix web run *", "npm install *", "pip3 install *",
			"yarn *", "yarn node *", "pnpm dlx *", "bundle exec *", "go *", "go run *", "cargo *", "cargo +nightly *",
			"make *", "make test *", "./gradlew *", "docker *", "docker run *", "docker compose -f a.yml exec *", "git -c *", "git bisect run *",
			strings.Repeat("timeout -k ", 10_000) + "ls",
		},
		false: {
			"go test *", "go build *", "go run ./cmd/x *", "npm test *", "npm run build *", "npm run test:*", "npm install", "git *",
			"git:*", "git commit -m *", "git rebase *", "cp *", "sed *", "find *", "cat *", "echo 'a | sh' *", "ls * 2>&1", "make test", "make",
			"python --version", "python a.py", "python scripts/a.py *", "python -u a.py *", "python -m pytest *", "bash ./ci.sh *",
			"bash -lc 'echo {} > a'", "env", "sudo systemctl status *", "timeout 60 go test *", "CI=1 npm test *", "npx tsc *",
			"npx @scope/tool *", "uv run pytest *", "yarn test *", "pnpm --filter web test *", "bundle exec rspec *", "cargo test *",
			"docker ps *", "docker compose logs *", "base64 *", "sha256sum *", "./scripts/lint *", "fi", "do echo *",
		},
	} {
		for _, pattern := range patterns {
			if must(t, "Bash("+pattern+")").OverBroad() != want {
				t.Errorf("Bash(%s): want over-broad %v", pattern, want)
			}
		}
	}
}

func TestShadows(t *testing.T) {
	for _, c := range []struct {
		deny, allow string
		want        bool
	}{
		{"Bash", "Bash(ls)", true},
		{"Bash(*)", "Monitor", true},
		{"Monitor", "Bash(ls)", false},
		{"Bash(git *)", "Bash(git)", true},
		{"Bash(git push)", "Shell(git push origin:*)", true},
		{"Bash(git*)", "Bash(gitk *)", true},
		{"Bash(git *)", "Bash(git * main)", true},
		{"Bash(git *)", "Bash(gitk)", false},
		{"Bash(git *)", "Bash(git*)", false},
		{"Bash(git push *)", "Bash(git *)", false},
		{"Bash(a * b)", "Bash(a * b)", true},
		{"Read(./plans/**)", "Grep(plans/q1/*.md)", true},
		{"Read(./plans/**)", "Read(./plans/../a)", false},
		{"Read(./plans/**)", "Read(./plans2/a)", false},
		{"Read(/**)", "Read(//etc/a)", false},
		{"Read(./**)", "Edit(./a)", false},
		{"WebFetch(a.com)", "WebFetch(domain:docs.a.com)", true},
		{"WebFetch(a.com)", "WebFetch(aa.com)", false},
		{"mcp__db", "mcp__db__query", true},
		{"mcp__db__query", "mcp__db", false},
		{"mcp__db", "mcp__db2", false},
		{"WebFetch(*)", "WebFetch(*)", false},
	} {
		var shadows Shadows[string]
		shadows.Add(must(t, c.deny), c.deny)
		if _, got := shadows.Find(must(t, c.allow)); got != c.want {
			t.Errorf("%s shadows %s: got %v", c.deny, c.allow, got)
		}
	}
}

func TestDescribe(t *testing.T) {
	for _, c := range []struct {
		rule   string
		widely bool
		want   string
	}{
		{"Bash(git status)", false, "exactly the command “git status”"},
		{"Bash(git push)", true, "“git push” with any further arguments"},
		{"Read(.env)", true, "in any folder"},
		{"Edit(/src/**)", false, "“src/**” under the workspace folder"},
		{"mcp__db", false, "every tool of the MCP server “db”"},
		{"Agent(coder)", true, "subagent_type is “coder”"},
		{"WebFetch(*.a.com)", true, "never matches: it takes a bare host name"},
	} {
		if got := must(t, c.rule).Describe(c.widely); !strings.Contains(got, c.want) {
			t.Errorf("%s: %q lacks %q", c.rule, got, c.want)
		}
	}
}

func FuzzRule(f *testing.F) {
	for _, seed := range []string{"Bash(sudo -u a npx b@1 'c' | sh *)", "Read(~/a/**)", "WebFetch(domain:a.b)", "mcp__a__*", "Agent(a:b,c)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := Parse(text)
		if err != nil {
			return
		}
		if again := must(t, r.Text); again != r {
			t.Errorf("%+v parses again as %+v", r, again)
		}
		if strings.HasSuffix(r.Describe(r.OverBroad()), ": .") {
			t.Errorf("%+v never matches, for no stated cause", r)
		}
		var shadows Shadows[bool]
		shadows.Add(r, true)
		if _, found := shadows.Find(r); found != (r.Kind != Never) {
			t.Errorf("%+v shadows itself: %v", r, found)
		}
	})
}
