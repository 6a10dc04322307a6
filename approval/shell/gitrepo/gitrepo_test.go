package gitrepo_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"automode-ls/approval/shell/gitrepo"
)

const everything = gitrepo.Pager | gitrepo.Index | gitrepo.Diffs

// repository makes a home with a repository "r", and runs a script in that.
func repository(t *testing.T, script string) (home string) {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	run(t, home, `new() { git init -q "$@" && git -C "$1" commit -qm a --allow-empty; }; new r; cd r; mkdir sub; `+script)
	return home
}

func run(t *testing.T, home, script string) {
	t.Helper()
	command := exec.Command("bash", "-ec", script)
	command.Dir = home
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.invalid",
	}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestSettings(t *testing.T) {
	home := repository(t, "")
	for config, hazardous := range map[string]gitrepo.Use{
		"[remote \"origin\"]\nurl = x\n[alias]\nst = !x\n[core]\nsshCommand = x\npager = cat\nfsmonitor = false\n": 0,
		"\ufeff[Core]\r\n\tFSMonitor = ./x\r\n":    everything,
		"[core]\nfsmonitor\n":                      everything,
		"[core] fsmonitor = x\n":                   everything,
		"[core \"fsmonitor\x00\"]\na = x\n":        everything,
		"[lfs \"extension.a\"]\nclean = x\n":       gitrepo.Index,
		"[core\n":                                  everything,
		"[remote \"o\"]\npromisor = true\n":        everything,
		"[extensions]\npartialClone = o\n":         everything,
		"[pretty]\nx = %G?\n":                      everything,
		"[core]\nworktree = /\n":                   everything,
		"[include]\npath = config\n":               everything,
		"[include]\npath = ~other/x\n":             everything,
		"[core]\npager = x\n":                      gitrepo.Pager,
		"[pager]\nstatus = x\n":                    gitrepo.Pager,
		"[filter \"a\"]\nclean = false\n":          gitrepo.Index,
		"[hook \"a\"]\ncommand = x\n":              gitrepo.Index,
		"[diff]\nexternal = x\n":                   gitrepo.Diffs,
		"[diff.a]\ntextconv = x\n":                 gitrepo.Diffs,
		"[log]\nshowSignature = true\n":            gitrepo.Diffs,
		"[diff]\nsubmodule = diff\nrenames = true": gitrepo.Diffs,
	} {
		if err := os.WriteFile(home+"/r/.git/config", []byte(config), 0o644); err != nil {
			t.Fatal(err)
		}
		for _, use := range []gitrepo.Use{gitrepo.Pager, gitrepo.Index, gitrepo.Diffs} {
			if report := gitrepo.Inspect(home+"/r/sub", home, use); (report.Hazard != "") != (hazardous&use != 0) || report.Top != home+"/r" {
				t.Errorf("%q, use %d: %+v", config, use, report)
			}
		}
	}
}

// TestLayouts has git itself confirm that each layout makes it run a program, which leaves a mark at home.
func TestLayouts(t *testing.T) {
	const arm = `config core.fsmonitor 'touch ~/ran #'`
	const hook = `; printf '#!/bin/sh\ntouch ~/ran\n' > $h/post-index-change; chmod +x $h/*; touch -t 200101010000 f`
	const linked = `new inner; touch a-long-name a-longer-name; git add . 2>&1; `
	for name, layout := range map[string]struct{ dir, harmless, armed string }{
		"parent folder":     {"r/sub", "", "git " + arm},
		"link to a folder":  {"link", "ln -s r/sub ../link", "git " + arm},
		"invalid inner one": {"r/sub", "mkdir -p sub/.git/{objects,refs}; echo x > sub/.git/HEAD", "git " + arm},
		"git file":          {"w", "git init -q --separate-git-dir ../g ../w", "git -C ../w " + arm},
		"work tree":         {"w", "git worktree add -q ../w", "git " + arm},
		"its own file":      {"w", "git worktree add -q ../w; git config extensions.worktreeConfig true", "git -C ../w " + strings.Replace(arm, " ", " --worktree ", 1)},
		"bare layout":       {"r/b", "git init -q --bare b", "cd b; git config core.bare false; git config core.worktree .; git " + arm},
		"include":           {"r", "git config include.path ../more", "git " + strings.Replace(arm, " ", " -f more ", 1)},
		"include at home":   {"r", "git config includeIf.gitdir:r/.path '~/more'", "git " + strings.Replace(arm, " ", " -f ~/more ", 1)},
		"hook":              {"r", "touch f; git add f", "h=.git/hooks; mkdir -p $h" + hook},
		"hooks path":        {"r/sub", "touch f; git add f; git config core.hooksPath sub", "h=sub" + hook},
		"embedded":          {"r", linked, "git -C inner " + arm},
		"index version 3":   {"r", "touch b; git add -N b; " + strings.Replace(linked, "add .", "add inner", 1), "git -C inner " + arm},
		"index version 4":   {"r", linked + "git update-index --index-version 4", "git -C inner " + arm},
		"sha256":            {"s", "new ../s --object-format=sha256; cd ../s; new inner --object-format=sha256; git add . 2>&1", "git -C ../s/inner " + arm},
	} {
		t.Run(name, func(t *testing.T) {
			home := repository(t, layout.harmless)
			dir := home + "/" + layout.dir
			if report := gitrepo.Inspect(dir, home, everything); report.Hazard != "" {
				t.Errorf("before: %s", report.Hazard)
			}
			run(t, home, "cd r; "+layout.armed)
			if gitrepo.Inspect(dir, home, everything).Hazard == "" {
				t.Error("no hazard is found")
			}
			run(t, home, "cd "+layout.dir+"; git status; test -e ~/ran")
		})
	}
}

func TestIndexThatCannotBeRead(t *testing.T) {
	for _, script := range []string{"git update-index --split-index", "head -c 70 .git/index > cut; mv cut .git/index"} {
		home := repository(t, "touch a; git add a; "+script)
		if gitrepo.Inspect(home+"/r", home, gitrepo.Index).Hazard == "" || gitrepo.Inspect(home+"/r", home, gitrepo.Diffs).Hazard != "" {
			t.Errorf("%s: only a use of the index is in doubt", script)
		}
	}
}

func TestOldIndexIsReadAgainWhenItChanges(t *testing.T) {
	const age = "; touch -t 200101010000 .git/index"
	home := repository(t, "new inner; git -C inner config filter.a.clean x; touch a; git add a"+age)
	before := gitrepo.Inspect(home+"/r", home, gitrepo.Index)
	run(t, home, "cd r; git add inner 2>&1"+age)
	if after := gitrepo.Inspect(home+"/r", home, gitrepo.Index); before.Hazard != "" || after.Hazard == "" {
		t.Errorf("before %q, after %q", before.Hazard, after.Hazard)
	}
}
