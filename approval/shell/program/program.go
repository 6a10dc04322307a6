// Package program works out what one program does with its arguments. Most of that comes from
// the table; the few programs whose arguments form a language of their own have code here.
package program

import (
	"path/filepath"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/table"
)

// Kind is what is known about the characters of a value that is known only at run time.
type Kind uint8

// The kinds of value.
const (
	// Anything may be any text at all.
	Anything Kind = iota
	// Numbers holds only numbers, which may be negative.
	Numbers
	// Hashes holds only words that do not start with a dash and are not paths.
	Hashes
	// Branch is one word without blanks or wildcards, which may start with a dash.
	Branch
)

// Arg is an argument after the shell's expansions.
type Arg struct {
	// Text is as in effect.Word, and Source is the word as written.
	Text, Source string
	// Matches holds what a glob matches on the disk.
	Matches []string
	// Names is set when a dynamic word holds paths from a known place.
	Names *Names
	// Fixed is the length of the start of a dynamic word's Text that is known.
	Fixed int
	Kind  Kind
	// Dynamic is set when the value is known only at run time.
	Dynamic bool
	// Many is set when the word may become no argument or several.
	Many bool
	// Dashed is set when the word may turn out to start with a dash.
	Dashed bool
	// Intact is set when each of Names arrives whole, whatever characters it holds.
	Intact bool
	// Pipe is set for a process substitution, which names no file.
	Pipe bool
}

// Literal returns the argument with exactly this text.
func Literal(text string) Arg { return Arg{Text: text, Source: text} }

// Known reports whether Text is exactly what the program receives.
func (a *Arg) Known() bool { return !a.Dynamic && a.Matches == nil && !a.Dashed }

// is reports whether the argument is known to be the text.
func (a *Arg) is(text string) bool { return a.Text == text && a.Known() }

// from returns the part of the argument from a byte offset in its known start.
func (a Arg) from(offset int) Arg {
	a.Text, a.Fixed, a.Matches, a.Dashed = a.Text[offset:], max(a.Fixed-offset, 0), nil, false
	return a
}

// Stream is what is known about a command's input or output. Its zero value claims nothing.
type Stream struct {
	// Text is what the stream holds, as far as is known. Exact is set when that is all of it.
	Text  string
	Exact bool
	// Piped is set for input from a pipe or a here-document.
	Piped bool
	Kind  Kind
	// Names is set when each line is a path from a known place.
	Names *Names
}

// Site is where a command runs.
type Site struct {
	// Dirs holds each directory that the command may run in. An empty string is one that is not known.
	Dirs []string
	Home string
	*Disk
}

// Result is what one command does.
type Result struct {
	Files  []effect.File
	Hosts  []string
	Extras []string
	// Traits holds ReadOnly once the program itself is proven so. Any Why overrules that.
	Traits effect.Trait
	Why    string
	// Secrets names what the command shows that is secret and not in a file.
	Secrets []string
	// Settings holds the NAME=value words that go into the environment of Children.
	Settings []Arg
	Children []Child
	Output   Stream
}

// Child is a command, or else a script, that a wrapper runs.
type Child struct {
	Args   []Arg
	Script string
	Dirs   []string
	Input  Stream
	// SameShell is set when it may run in the calling shell.
	SameShell bool
	// Posix is set when the shell that runs Script may lack bash's extensions.
	Posix bool
	// Foreign is set when Script is for cmd or PowerShell.
	Foreign bool
}

// Refuse records why the command is not read-only. The first reason stands.
func (r *Result) Refuse(why string) {
	if r.Why == "" {
		r.Why = why
	}
}

// RefuseAsCode is Refuse for a word that may run code or set a variable, which no wildcard covers.
func (r *Result) RefuseAsCode(why, source string) {
	r.Refuse(why)
	r.Extras = append(r.Extras, source)
}

// judge holds the work on one command.
type judge struct {
	*Result
	Site
	input Stream
	args  []Arg // after the program's name
	name  string
	parsed
}

// Judge adds the effects of a command, which has at least one word, to the result.
func Judge(result *Result, args []Arg, site Site, input Stream) {
	j := judge{Result: result, Site: site, input: input, args: args[1:]}
	if j.identify(args[0]); j.entry == nil {
		j.unknown()
		return
	}
	if j.isQuery() {
		j.prove()
		return
	}
	switch j.entry.Name {
	case "find":
		j.find()
	case "fd":
		j.fd()
	case "sh", "ksh":
		j.shell()
	case "cmd":
		j.foreignShell()
	case "echo":
		j.echo()
	case "printf":
		j.printf()
	case "test":
		j.test()
	case "dd":
		j.dd()
	case "tar":
		j.tar()
	default:
		j.parse(j.args)
		j.apply()
	}
	j.conclude()
}

// identify finds the table's entry for a program. One that may not be the usual program
// of that name keeps the entry's effects, and is not read-only.
func (j *judge) identify(program Arg) {
	if !program.Known() {
		j.name = program.Source
		j.Refuse("the program is known only at run time")
		j.guessProgram(program)
		return
	}
	cut := strings.LastIndexAny(program.Text, `/\`) + 1
	j.name = program.Text[cut:]
	switch program.Text[:cut] {
	case "", "/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/local/bin/", "/opt/homebrew/bin/":
	default:
		j.Refuse(program.Text + " is not a system program")
		j.use(program, effect.Read, nil)
	}
	if strings.ContainsAny(j.name, " @") {
		return // the table's names for subcommands and groups
	}
	if j.entry = table.Lookup(j.name); j.entry != nil {
		return
	}
	plain := j.name
	if unversioned := strings.TrimRight(plain, "0123456789."); unversioned == "python" || unversioned == "pip" {
		plain = unversioned
	} else {
		// Other systems ignore letter case and this ending, and zsh expands =name to its path.
		plain = strings.TrimSuffix(strings.ToLower(strings.TrimPrefix(plain, "=")), ".exe")
		j.Refuse(j.name + " is not known to be read-only")
	}
	if j.entry = table.Lookup(plain); j.entry != nil {
		j.name = plain
	}
}

// unknown handles a program that the table does not list.
func (j *judge) unknown() {
	j.Refuse(j.name + " is not known to be read-only")
	for _, arg := range j.args {
		if arg.mayBeOption(false) {
			j.Extras = append(j.Extras, arg.Source)
		}
		j.operand(arg)
	}
}

func (j *judge) isQuery() bool {
	if len(j.args) != 1 || !j.args[0].Known() {
		return false
	}
	text := j.args[0].Text
	return j.entry.Options[text].Marks.Has(table.Query) ||
		j.entry.Marks.Has(table.ReadOnly) && (text == "--version" || text == "--help")
}

// conclude turns the marks of the entry and its options into traits.
func (j *judge) conclude() {
	marks := j.allMarks()
	switch {
	case !marks.Has(table.ReadOnly), !j.entry.Marks.Has(table.ReadOnly) && (j.late || j.beforeDashes >= 0):
		j.Refuse(j.name + " is not known to be read-only")
	case marks.Has(table.Unsafe | table.Runs | table.Deletes | table.Network | table.Privileged | table.InPlace):
		j.Refuse(j.name + " has an option that does more than read")
	case j.unlisted != "":
		j.Refuse(j.name + " " + j.unlisted + " is not known to be harmless")
	default:
		j.prove()
	}
	if marks.Has(table.Deletes) {
		j.Traits |= effect.Deletes
	}
	if marks.Has(table.Network) {
		j.Traits |= effect.Network
	}
	if marks.Has(table.Privileged) {
		j.Traits |= effect.Privileged
	}
	if marks.Has(table.Secret) {
		j.Secrets = append(j.Secrets, "what "+j.name+" shows")
	}
	switch {
	case !j.entry.Marks.Has(table.Runs):
	case j.entry.Marks.Has(table.Subcommands) && len(j.operands) > 0:
		j.Extras = append(j.Extras, j.operands[0].Source)
	default:
		j.Extras = append(j.Extras, j.name)
	}
}

// prove marks the program read-only, unless a file in or above the working directory may redirect it.
func (j *judge) prove() {
	j.Traits |= effect.ReadOnly
	if j.entry.PinnedBy == nil {
		return
	}
	if slices.Contains(j.Dirs, "") || !j.Spend(lookupCost) {
		j.Refuse("the working directory is not known")
		return
	}
	for _, dir := range j.Dirs {
		physical, _ := filepath.EvalSymlinks(dir)
		for _, start := range [...]string{filepath.Clean(dir), physical} {
			if file := findPin(start, j.entry.PinnedBy); file != "" {
				j.Refuse(file + " can choose what " + j.name + " runs")
			}
		}
	}
}
