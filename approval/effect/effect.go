// Package effect describes what a tool call does, whichever tool makes it.
// Rules, protected paths and secrets see only these values.
package effect

// Set is everything that one call does.
type Set struct {
	// Commands lists every simple command, at any depth: in lists, loops, functions,
	// substitutions and wrappers. A wrapper comes before the commands that it runs.
	Commands []Command
	// Pipelines holds, for each pipeline of two or more stages, the indexes in Commands of each stage's commands.
	Pipelines [][][]int
	// Files holds the file effects of a tool other than the shell. AllFiles adds the commands'.
	Files []File
	// Hosts are the lower-case names, without a port, that the call is known to reach.
	Hosts []string
	// Unknown says why part of the call has effects that no Command accounts for: a parse error,
	// a function definition, an assignment that changes what later commands do. No allow rule
	// with a wildcard covers such a call. It is empty when the whole call was understood.
	Unknown string
	// Secret names the secrets that the call reads other than through a file, separated by ", ".
	// Each is a variable's name, or a few words.
	Secret string
}

// Command is one simple command of a shell line.
type Command struct {
	// Args is the argument vector. It is empty for a bare assignment or redirection, and a
	// redirection on a compound command is reported as such a Command.
	Args []Word
	// Source is the command as written, with its assignments and redirections.
	Source string
	// Dir is the absolute working directory, or empty when it is not known.
	Dir string
	// Parent is the index of the wrapper that runs this command, or -1.
	Parent int
	// Files holds what the command and its redirections touch.
	Files []File
	// Traits is what is known about the command.
	Traits Trait
	// Extras holds the source text of each part that a wildcard must not cover: a redirection
	// to a file, an assignment that is not known to be harmless, an option or subcommand that
	// runs other code, and a dynamic word that could expand to such an option.
	Extras []string
	// Why says why the command is not read-only.
	Why string
}

// Word is one argument.
type Word struct {
	// Text is the value after quote removal and the expansion of braces, tildes and known
	// variables. A glob stays as written. A Dynamic word keeps its expansions' source text.
	Text string
	// Dynamic is set when the value is known only at run time.
	Dynamic bool
}

// Trait is a set of facts about a command. The zero value claims nothing.
type Trait uint16

// The traits of a command.
const (
	// ReadOnly is proof that the command itself, with its redirections and assignments, changes
	// nothing, runs no workspace code and opens no connection. The commands that it wraps or
	// substitutes have their own entries, so a plain `timeout 5 make` is ReadOnly and its `make` is not.
	ReadOnly Trait = 1 << iota
	// Deletes marks a command known to delete or discard data.
	Deletes
	// Network marks a command known to use the network.
	Network
	// Privileged marks a command known to raise privilege or to act on other processes or the system.
	Privileged
	// Opaque marks a command whose meaning its text does not fix: it has a dynamic word, or runs code from its input.
	Opaque
)

// Has reports whether t holds any of the given traits.
func (t Trait) Has(traits Trait) bool { return t&traits != 0 }

// Access is how a file is used.
type Access uint8

// The kinds of access, the most harmful being the zero value.
const (
	// Write also stands for deleting, moving, linking and changing mode.
	Write Access = iota
	// Operand is an argument of a command whose effects are unknown: it may be read or written.
	Operand
	// Read opens the contents.
	Read
	// List sees only names and metadata.
	List
)

// File is one use of a path.
type File struct {
	// Path is absolute but not cleaned, because `link/..` is not lexical. Globs are expanded
	// against the disk, and also reported as written. Path is empty when it is known only at run time.
	Path   string
	Access Access
	// Tree is set when everything below Path is used too.
	Tree *Tree
}

// Tree narrows a recursive use. Its zero value takes in every file and follows no link below the top.
type Tree struct {
	// Names, when set, holds globs one of which a file's base name must match, in any letter case.
	// A file or folder that matches one is not skipped for being hidden or ignored.
	Names []string
	// SkipsHidden is set when files and folders whose names start with a dot are left out.
	SkipsHidden bool
	// SkipsIgnored is set when only files that git tracks or does not ignore are used.
	SkipsIgnored bool
	// OnlyTracked is set when no file on the disk is used unless it is in git's index.
	OnlyTracked bool
	// FollowsLinks is set when symbolic links below the top are followed.
	FollowsLinks bool
}

// ReadOnly reports whether the set is a shell line proven to change nothing.
func (s *Set) ReadOnly() bool {
	for i := range s.Commands {
		if !s.Commands[i].Traits.Has(ReadOnly) {
			return false
		}
	}
	return s.Unknown == "" && len(s.Commands) > 0
}

// AllFiles yields every file effect of the set.
func (s *Set) AllFiles(yield func(File) bool) {
	for _, file := range s.Files {
		if !yield(file) {
			return
		}
	}
	for i := range s.Commands {
		for _, file := range s.Commands[i].Files {
			if !yield(file) {
				return
			}
		}
	}
}
