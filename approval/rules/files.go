package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/paths"
	"automode-ls/settings"
)

// File is a file effect and where it leads.
type File struct {
	effect.File
	// Location is zero when the path is known only at run time.
	Location paths.Location
	// Command has the effect. It is nil for a tool other than the shell.
	Command *effect.Command
	// Secret is set when the use may reveal a credential.
	Secret bool
	// guarded is set by Touches for a bare word that also names a folder under a deny or ask rule.
	guarded bool
}

// Sweeps reports whether a write to a tree is sure to change every file in it. Unpacking an archive,
// copying into a folder, formatting one or having git restore it may change none.
func (f *File) Sweeps() bool {
	if f.Access != effect.Write || f.Command == nil || len(f.Command.Args) == 0 {
		return false
	}
	program := programName(f.Command.Args[0].Text)
	if program == "git" {
		// The subcommand and its options come first, and the paths may be thousands.
		c := readCall(&effect.Command{Args: f.Command.Args[:min(len(f.Command.Args), 32)]})
		return c.subcommand == "rm" || c.subcommand == "mv" || c.subcommand == "clean" && (c.hasSpelling("-x") || c.hasSpelling("-X"))
	}
	return f.Command.Traits.Has(effect.Deletes) || slices.Contains([]string{"mv", "chmod", "chown", "chgrp"}, program)
}

// isBareWord reports whether an operand is more likely a subcommand or a target than a path, as `build` is in `npm run build`.
func (f *File) isBareWord() bool {
	name := path.Base(f.Path)
	return f.Access == effect.Operand && !f.Location.File && !strings.Contains(name, ".") &&
		(f.Command.Dir == "" || f.Path == paths.Native.Join(f.Command.Dir, name)) &&
		!slices.ContainsFunc(f.Command.Args, func(w effect.Word) bool {
			return strings.HasSuffix(w.Text, "/"+name) || w.Text == "-r" || w.Text == "-R" || w.Text == "--recursive"
		})
}

// isGlobbed reports whether a path only came out of a glob. `ls *` then shows no more than `ls -R` does.
func (f *File) isGlobbed() bool {
	name := path.Base(f.Path)
	return slices.ContainsFunc(f.Command.Args, func(w effect.Word) bool { return w.Text == "*" || w.Text == ".*" }) &&
		f.Path == paths.Native.Join(f.Command.Dir, name) && !strings.Contains(name, "*") &&
		!slices.ContainsFunc(f.Command.Args, func(w effect.Word) bool { return strings.Contains(w.Text, name) })
}

// toolFor names the tool whose rules apply to each kind of access.
func toolFor(access effect.Access) string {
	switch access {
	case effect.Write:
		return "write_file"
	case effect.List:
		return "list_directory"
	default:
		return "read_file"
	}
}

// bearing reports whether rules concern a use of a file, and whether that is certain:
// an operand of an unknown program is as good as read, but may well not be written.
func (m *match) bearing(p *pathRules, access effect.Access) (concerns, certain bool) {
	if p.appliesTo(toolFor(access)) || p.appliesTo(m.Tool) {
		return true, true
	}
	return access == effect.Operand && p.appliesTo(toolFor(effect.Write)), false
}

// touchFiles matches deny or ask rules against the call's paths, and only then, since that reads the disk, against what lies below them.
func (m *match) touchFiles(byTool []*pathRules) {
	for _, touch := range []func(*pathRules, *File, bool){m.touchPath, m.touchTree} {
		for _, p := range byTool {
			for i := range m.Files {
				if concerns, certain := m.bearing(p, m.Files[i].Access); concerns && !m.settled() {
					touch(p, &m.Files[i], certain)
				}
			}
		}
	}
}

func (m *match) touchPath(p *pathRules, file *File, certain bool) {
	for form := range file.Location.Forms {
		switch matching, _ := m.guarding(p, form); {
		case matching == nil:
		case file.Access == effect.Operand && m.spend(len(file.Command.Args)) && file.isBareWord():
			file.guarded = file.guarded || file.Location.Folder
		case file.Access == effect.List && file.Command != nil && m.spend(len(file.Command.Args)) && file.isGlobbed():
		default:
			m.note(matching, certain)
		}
	}
	if (file.Path == "" || file.Location.Unsure) && file.Access != effect.List {
		m.note(p.written[0], false)
	}
	m.hit.Unfinished = m.hit.Unfinished || !m.spend(0)
}

// touchTree looks for an existing file under a rule among those that a recursive use takes in.
// Sweeping one away is a match. Anything less is a doubt, since the agent did not ask for that file.
func (m *match) touchTree(p *pathRules, file *File, certain bool) {
	if file.Tree == nil || !file.Location.Folder || file.Access == effect.List {
		return
	}
	if certain = certain && file.Sweeps(); !certain && m.hit.Doubt != nil {
		return
	}
	top := file.Location.Real[0]
	matching, concerned := m.guarding(p, top)
	if concerned = cmp.Or(matching, concerned); concerned == nil && !file.Tree.FollowsLinks {
		return
	}
	finished := m.Search.Walk(top, file.Tree, func(name string, folder bool) paths.Step {
		matching, below := m.guarding(p, name)
		switch {
		case !m.spend(0):
			return paths.Stop
		case folder && (matching != nil || below != nil || file.Tree.FollowsLinks):
			return paths.Enter
		case folder || matching == nil || m.Search.PassesBy(file.Tree, name):
			return paths.Skip
		}
		m.note(matching, certain)
		return paths.Stop
	})
	if !finished || !m.spend(0) {
		m.note(cmp.Or(concerned, p.written[0]), false)
	}
}

// coverFiles returns an allow rule when each file of a call has one for every place that it may lead to.
func (m *match) coverFiles(byTool []*pathRules) (first *settings.Rule) {
	for _, file := range m.Files {
		if file.Location.Unsure || file.Path == "" {
			return nil
		}
		for _, resolved := range file.Location.Real {
			var covering *settings.Rule
			for _, p := range byTool {
				if covering == nil && p.appliesTo(m.Tool) {
					covering = m.allowing(p, resolved, file.Tree != nil && file.Location.Folder)
				}
			}
			if covering == nil || !m.spend(0) {
				return nil
			}
			first = cmp.Or(first, covering)
		}
	}
	return first
}
