package approval

import (
	"path"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/paths"
	"automode-ls/approval/rules"
	"automode-ls/settings"
)

// findings is what a call's effects come to once its paths are resolved.
type findings struct {
	// protection is the highest among the call's writes, and protected names that write.
	protection paths.Protection
	protected  string
	// secret names a secret that the call reads.
	secret string
	// readsUnknown is set when the call opens a file that cannot be told in advance.
	readsUnknown bool
	// outside names a write outside the workspace.
	outside string
	// doubt is a deny or ask rule that the call may match.
	doubt *settings.Rule
}

// needsReview reports whether a call that looks ordinary has something that the model or a person must see.
func (f *findings) needsReview() bool {
	return f.protection != paths.Unprotected || f.secret != "" || f.doubt != nil
}

// concern is a sentence, after a space, on why the call needs review, or "".
func (f *findings) concern() string {
	switch {
	case f.protection == paths.Policy:
		return " It changes the guard's own policy: " + f.protected + "."
	case f.protection == paths.Protected:
		return " It may write a protected path: " + f.protected + "."
	case f.secret != "":
		return " It may read a secret: " + f.secret + "."
	case f.doubt != nil:
		return " It may reach what the rule " + f.doubt.Text + " guards."
	case f.outside != "":
		return " It writes outside the workspace: " + f.outside + "."
	}
	return ""
}

func (t *trial) examine() {
	t.secret = t.Effects.Secret
	for _, file := range t.Effects.Files {
		t.Files = append(t.Files, rules.File{File: file})
	}
	for i := range t.Effects.Commands {
		command := &t.Effects.Commands[i]
		for _, file := range command.Files {
			t.Files = append(t.Files, rules.File{File: file, Command: command})
		}
		if t.steersGuard(command) {
			t.protect(paths.Policy, "an automode-ls command")
		}
	}
	writes, copies := map[*policy]*paths.Writes{}, map[*effect.Command]bool{}
	for i := range t.Files {
		file := &t.Files[i]
		if file.Path == "" {
			t.examineUnknown(file.Access)
			continue
		}
		file.Location = t.Search.Resolver.Locate(file.Path)
		owner := t.ownerOf(file.Location)
		if file.Access != effect.Write {
			t.examineRead(file, owner.workspace)
		}
		if _, known := copies[file.Command]; !known && file.Access == effect.Read && file.Tree != nil {
			copies[file.Command] = copiesTree(file.Command)
		}
		if file.Access == effect.Write || file.Access == effect.Operand || file.Tree != nil && copies[file.Command] {
			if writes[owner] == nil {
				writes[owner] = owner.workspace.Writes(t.Search)
			}
			t.examineWrite(file, owner.workspace, writes[owner])
		}
	}
}

// copiesTree reports whether a command writes a tree other than those it reads, which then holds what they hold.
func copiesTree(command *effect.Command) bool {
	if command == nil || command.Traits.Has(effect.ReadOnly) {
		return false
	}
	files := command.Files
	source := slices.IndexFunc(files, func(f effect.File) bool { return f.Access != effect.Write && f.Tree != nil })
	return slices.ContainsFunc(files, func(f effect.File) bool {
		return f.Access == effect.Write && f.Tree != nil && f.Path != files[source].Path
	})
}

func (t *trial) examineUnknown(access effect.Access) {
	switch access {
	case effect.Write:
		t.protect(paths.Protected, "one known only at run time")
	case effect.Read:
		t.readsUnknown = true
	default:
	}
}

func (t *trial) examineRead(file *rules.File, workspace *paths.Workspace) {
	if workspace.Own(file.Location) {
		t.protect(paths.Policy, file.Location.Written)
	}
	t.readsUnknown = t.readsUnknown || file.Location.Unsure && file.Access != effect.Operand
	if file.Secret = workspace.Secret(file.Location, file.File, t.Search); file.Secret && t.secret == "" {
		t.secret = whereTo(file.Location)
	}
}

func (t *trial) examineWrite(file *rules.File, workspace *paths.Workspace, writes *paths.Writes) {
	if file.Access == effect.Write && !workspace.Contains(file.Location) {
		t.outside = whereTo(file.Location)
	}
	if file.Access != effect.Read {
		t.protect(writes.Of(file.Location), whereTo(file.Location))
	}
	if file.Tree != nil && file.Access != effect.Operand {
		level := writes.Below(file.Location, file.Tree, t.Search)
		if file.Access == effect.Write && !file.Sweeps() {
			level = min(level, paths.Protected)
		}
		t.protect(level, "something in "+file.Location.Written)
	}
}

// whereTo names a location, and where it leads if that is elsewhere.
func whereTo(location paths.Location) string {
	if location.Real[0] == location.Written {
		return location.Written
	}
	return location.Written + ", which leads to " + location.Real[0]
}

func (t *trial) protect(level paths.Protection, name string) {
	if level > t.protection {
		t.protection, t.protected = level, name
	}
}

// written returns the folded paths that the call may change, or says that they are protected or too many to list.
func (t *trial) written() (names []string, anything bool) {
	const maxNames = 32
	for _, file := range t.Files {
		if len(names) <= maxNames && (file.Access == effect.Write || file.Access == effect.Operand && file.Location.File) {
			for _, resolved := range file.Location.Real {
				names = append(names, journalPath(resolved))
			}
		}
	}
	if t.protection != paths.Unprotected || len(names) > maxNames {
		return nil, true
	}
	return names, false
}

// guardChanges are the subcommands that change settings, trust, hooks or sessions.
var guardChanges = []string{"trust", "connect", "disconnect", "hook", "serve"}

// steersGuard reports whether a command runs one of guardChanges, directly or from inside another program's arguments.
func (t *trial) steersGuard(command *effect.Command) bool {
	if command.Traits.Has(effect.ReadOnly) || len(command.Args) == 0 {
		return false
	}
	program := command.Args[0].Text
	if strings.Contains(program, "/") && command.Dir != "" {
		program = t.Search.Resolver.Locate(paths.Native.Join(command.Dir, program)).Real[0]
	}
	named := isGuard(program) || t.Workspace.IsProgram(program) || isGuard(command.Args[0].Text)
	if named && slices.ContainsFunc(command.Args[1:min(2, len(command.Args))], func(w effect.Word) bool { return w.Dynamic }) {
		return true
	}
	for _, word := range command.Args[1:] {
		for field := range strings.FieldsFuncSeq(word.Text, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`,;()[]", r) }) {
			if named && slices.Contains(guardChanges, field) {
				return true
			}
			named = isGuard(field) || named && strings.HasPrefix(field, "-")
		}
	}
	return false
}

func isGuard(program string) bool {
	return len(program) >= len("automode-ls") && strings.TrimSuffix(path.Base(paths.Fold(program)), ".exe") == "automode-ls"
}
