package paths

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"automode-ls/approval/effect"
)

// Protection is how much care a write needs. A higher one includes the lower.
type Protection uint8

// The levels of protection.
const (
	Unprotected Protection = iota
	// Protected files steer an agent, or are run without being asked for.
	Protected
	// Policy files decide what this guard, or an agent's own, lets through.
	Policy
)

var policyNames = names{
	".qwen/settings.json", ".qwen/settings.*.json", ".qwen/.env", ".qwen/trustedfolders.json", ".mcp.json",
	".claude/settings.json", ".claude/settings.*.json", ".claude.json", "claude-code/managed-settings.json", "claudecode/managed-settings.json",
	".codex/config.toml", ".codex/hooks.json", ".codex/rules",
	".gemini/settings.json", ".gemini/policies", ".gemini/trustedfolders.json",
	".cursor/hooks.json", ".cursor/mcp.json", ".github/hooks", ".copilot/hooks", ".copilot/mcp-config.json", ".vscode/mcp.json",
}

var protectedNames = names{
	// What agents read as instructions or load as code.
	"qwen.md", "qwen.local.md", "agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", ".cursorrules",
	".qwen/rules", ".qwen/commands", ".qwen/agents", ".qwen/skills", ".qwen/hooks", ".qwen/fork-profiles", ".qwen/extensions",
	".claude", ".codex", ".gemini", ".cursor", ".copilot", ".agents/skills", ".github/copilot-instructions.md",
	// What git, build tools, editors and CI run.
	".git", ".gitconfig", ".config/git", ".husky", ".githooks", ".pre-commit-config.yaml", ".pre-commit-config.yml", "lefthook.yml", ".lefthook.yml",
	"package.json", ".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs",
	"makefile", "gnumakefile", "justfile", ".justfile", "taskfile.yml", "taskfile.yaml",
	".github/workflows", ".github/actions", ".gitlab-ci.yml", ".circleci",
	".vscode/settings.json", ".vscode/tasks.json", ".vscode/launch.json", "*.code-workspace", ".devcontainer", ".devcontainer.json", ".envrc",
	// What a shell or a login runs.
	".profile", ".bashrc", ".bashrc.d", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases",
	".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".kshrc", ".cshrc", ".tcshrc", ".login", ".xprofile", ".config/fish",
	"microsoft.powershell_profile.ps1", "powershell/profile.ps1", "windowspowershell/profile.ps1",
	".ssh", ".config/autostart", ".config/systemd", "library/launchagents", "library/launchdaemons",
}

// systemStartUp is matched from the top, because `etc` is a common name in projects.
var systemStartUp = names{"etc/profile*", "etc/bash*", "etc/zsh*", "etc/zprofile", "etc/environment", "etc/cron*", "etc/sudoers*", "etc/systemd"}

// linkFolders are searched, in the workspace and the home folder, for protected names that are
// links, such as a git hook or a start-up file kept in a dotfiles repository.
var linkFolders = []string{"", ".qwen", ".claude", ".codex", ".gemini", ".cursor", ".github", ".github/workflows", ".vscode", ".husky", ".git/hooks", ".config"}

// alias says that the folded path target is also known by the protected name.
type alias struct{ target, name string }

// Writes judges the writes of one call. It reads the disk once, so it serves one decision.
type Writes struct {
	workspace *Workspace
	policy    []string
	aliases   []alias
}

// Writes looks up where the policy files and protected links lead just now.
func (w *Workspace) Writes(search *Search) *Writes {
	resolver := &search.Resolver
	writes := &Writes{workspace: w, policy: append(slices.Clip(w.own), Fold(w.program))}
	for _, input := range w.inputs {
		writes.policy = appendFolded(writes.policy, resolver.Locate(input))
	}
	addAlias := func(target, name string) {
		for form := range resolver.Locate(target).Forms {
			writes.aliases = append(writes.aliases, alias{Fold(form), name})
		}
	}
	for name, moved := range map[string]string{".qwen": w.userFolder, ".claude": os.Getenv("CLAUDE_CONFIG_DIR"), ".codex": os.Getenv("CODEX_HOME")} {
		if moved != "" {
			addAlias(moved, name)
		}
	}
	for _, top := range slices.Concat(w.folders, w.Home[:1]) {
		for _, folder := range linkFolders {
			first, _, _ := strings.Cut(folder, "/")
			if first != "" && !slices.ContainsFunc(search.List(top), func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), first) }) {
				continue
			}
			for _, entry := range search.List(path.Join(top, folder)) {
				if entry.Type()&fs.ModeSymlink == 0 {
					continue
				}
				name := strings.TrimPrefix(folder+"/"+entry.Name(), "/")
				if folded := Fold(name); w.byName(folded, true) != Unprotected {
					addAlias(top+"/"+name, folded)
				}
			}
		}
	}
	return writes
}

// Of returns the protection of a written location. A folder that protected names start with,
// such as `.qwen`, is protected too, since replacing it replaces them.
func (ws *Writes) Of(location Location) Protection {
	level := Unprotected
	if location.Unsure {
		level = Protected
	}
	for form := range location.Forms {
		folded := Fold(form)
		if slices.ContainsFunc(ws.policy, func(policy string) bool { return Within(policy, folded) }) {
			return Policy
		}
		counted, inside := ws.workspace.counted(folded)
		level = max(level, ws.workspace.byName(counted, true))
		if !inside && systemStartUp.matchFromTop(strings.TrimPrefix(folded, "/private")) {
			level = max(level, Protected)
		}
		for _, alias := range ws.aliases {
			if rest, ok := POSIX.Below(alias.target, folded); ok {
				// A workspace inside an agent's folder is judged by its own names, but for that agent's policy files.
				aliased := ws.workspace.byName(strings.TrimSuffix(alias.name+"/"+rest, "/"), true)
				if aliased == Policy || !inside || len(rest) <= len(counted) {
					level = max(level, aliased)
				}
			}
		}
	}
	return level
}

// Below returns the highest protection of what a folder holds, for a write to all of it.
func (ws *Writes) Below(location Location, tree *effect.Tree, search *Search) Protection {
	if !location.Folder {
		return Unprotected
	}
	level := Unprotected
	for _, input := range slices.Concat(ws.workspace.inputs, ws.workspace.ownPaths) {
		if policy := search.Resolver.Locate(input); (policy.File || policy.Folder) && Within(location.Real[0], policy.Real[0]) && selects(tree, input) {
			return Policy
		}
	}
	finished := search.Walk(location.Real[0], tree, func(name string, _ bool) Step {
		counted, _ := ws.workspace.counted(Fold(name))
		if found := ws.workspace.byName(counted, false); found > level && !search.PassesBy(tree, name) {
			level = found
		}
		if level == Policy {
			return Stop
		}
		return Enter
	})
	if !finished {
		return max(level, Protected)
	}
	return level
}

func (w *Workspace) byName(folded string, orLeadingTo bool) Protection {
	switch {
	case policyNames.match(folded), orLeadingTo && policyNames.leadsTo(folded) && hidden(folded):
		return Policy
	case protectedNames.match(folded), w.contextFiles.match(folded), orLeadingTo && protectedNames.leadsTo(folded) && hidden(folded):
		return Protected
	}
	return Unprotected
}

func hidden(name string) bool {
	return strings.HasPrefix(name[strings.LastIndexByte(name, '/')+1:], ".")
}
