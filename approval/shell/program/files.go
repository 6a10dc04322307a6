package program

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/table"
)

// Resolve returns the absolute form of a path as a shell's command would take it, or an empty string if that is not known.
func Resolve(dir, name string) string {
	if runtime.GOOS == "windows" && strings.HasPrefix(name, "/") {
		// Git Bash spells C:\ as /c/, and keeps its other folders in a place of its own.
		if len(name) < 3 || !isLetter(name[1]) || name[2] != '/' {
			return ""
		}
		return name[1:2] + ":" + name[2:]
	}
	switch {
	case filepath.IsAbs(name):
		return name
	case dir == "" || filepath.VolumeName(name) != "":
		return ""
	case name == ".":
		return dir
	}
	return strings.TrimSuffix(dir, "/") + "/" + name
}

// Enter returns the directories that a program may be in after it changes to the one named.
func (s Site) Enter(arg Arg) []string {
	dirs := make([]string, len(s.Dirs))
	for i, dir := range s.Dirs {
		if arg.Known() {
			dirs[i] = Resolve(dir, arg.Text)
		}
	}
	return dirs
}

// Open adds the effects of a redirection to the result.
func (s Site) Open(result *Result, arg Arg, access effect.Access) {
	j := judge{Result: result, Site: s}
	if rest, found := strings.CutPrefix(arg.Text, "/dev/"); found && (strings.HasPrefix(rest, "tcp/") || strings.HasPrefix(rest, "udp/")) {
		j.Refuse(arg.Source + " is a connection")
		j.host(Literal(rest[len("tcp/"):]))
		return
	}
	if arg.Dynamic && arg.Names == nil && !arg.Pipe {
		j.Refuse(arg.Source + " may be a connection")
	}
	if arg.is("-") {
		arg.Text = "./-"
	}
	j.use(arg, access, nil)
}

// IsStream reports whether a path names no file, but a stream that any command may write to.
func IsStream(path string) bool {
	switch path {
	case "/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2":
		return true
	}
	return false
}

// maxFiles bounds the paths that are spelt out for one command.
const maxFiles = 1 << 18

// use reports an argument as a file, in every directory that the command may run in.
func (j *judge) use(arg Arg, access effect.Access, tree *effect.Tree) {
	switch {
	case arg.Pipe:
	case len(j.Files) > maxFiles:
		j.Files = append(j.Files, effect.File{Access: access, Tree: tree})
	case arg.Names != nil && slices.Equal(arg.Names.dirs, j.Dirs) && (j.showsNoContents() || arg.arrivesWhole()):
		j.Files = arg.Names.appendTo(j.Files, access, tree)
	case arg.Dynamic:
		j.Files = append(j.Files, effect.File{Access: access, Tree: tree})
	default:
		j.usePath(arg.Text, access, tree)
		for _, match := range arg.Matches {
			j.usePath(match, access, tree)
		}
	}
}

func (j *judge) showsNoContents() bool { return j.entry != nil && j.entry.Marks.Has(table.Counts) }

func (j *judge) usePath(name string, access effect.Access, tree *effect.Tree) {
	if name == "" || name == "-" && access == effect.Read || IsStream(name) || name == "/dev/stdin" && access == effect.Read {
		return
	}
	for _, dir := range j.Dirs {
		file := Resolve(dir, name)
		if isDevice(file) && access == effect.Read || strings.HasPrefix(filepath.VolumeName(name), `\\`) {
			j.Refuse(name + " is a device or on another machine")
		}
		j.Files = append(j.Files, effect.File{Path: file, Access: access, Tree: tree})
		if file == name {
			break
		}
	}
}

// isDevice reports whether reading a path may take input away from its owner, or show a whole disk.
func isDevice(file string) bool {
	if !strings.Contains(file, "/dev/") {
		return false
	}
	name, found := strings.CutPrefix(path.Clean(file), "/dev/")
	return found && name != "zero" && name != "random" && name != "urandom" && !strings.HasPrefix(name, "shm/")
}

// operand reports a word of a command whose effects are unknown.
func (j *judge) operand(arg Arg) {
	text := arg.Text
	if arg.looksLikeOption() || strings.HasPrefix(text, "@") || strings.Contains(text, "=") {
		if at := strings.IndexByte(arg.known(), '='); at >= 0 {
			j.operandValue(arg.from(at + 1))
		} else if !arg.Dynamic && text[0] == '@' {
			j.operandValue(arg)
		} else if !arg.Dynamic && text[0] == '-' && isLetter(text[1]) && strings.ContainsAny(text, "./") {
			j.operandValue(arg.from(2))
		}
		if arg.looksLikeOption() && !arg.Many {
			return
		}
	}
	if j.url(arg) || len(text) > maxPath || strings.Contains(text, "\n") && !arg.Dynamic {
		return
	}
	if file, _, found := strings.Cut(text, "::"); found && arg.Known() {
		arg.Text = file // a test inside a file
	}
	j.use(arg, effect.Operand, nil)
}

const maxPath = 4096

// operandValue reports part of a word, in which the program itself may expand a tilde.
func (j *judge) operandValue(arg Arg) {
	arg.Text = j.expandHome(strings.TrimPrefix(arg.Text, "@"))
	if !j.url(arg) && len(arg.Text) <= maxPath && !strings.Contains(arg.Text, "\n") {
		j.use(arg, effect.Operand, nil)
	}
}

func (j *judge) expandHome(text string) string {
	if strings.HasPrefix(text, "~/") {
		return j.Home + text[1:]
	}
	return text
}

// maxCodePaths bounds the paths that are taken from one piece of inline code.
const maxCodePaths = 512

// code reports the strings in inline code that look like paths or URLs.
func (j *judge) code(text string) {
	const separators = " \t\r\n'\"`()[]{}<>,;|&=+\\"
	seen := map[string]bool{}
	for at := 0; at < len(text); at++ {
		length := strings.IndexAny(text[at:], separators)
		if length < 0 {
			length = len(text) - at
		}
		token := text[at : at+length]
		opens := at > 0 && strings.IndexByte(`'"`, text[at-1]) >= 0
		at += length
		closes := at < len(text) && strings.IndexByte(`'"\`, text[at]) >= 0
		dotted := strings.HasPrefix(token, ".") && at-length > 0 && text[at-length-1] == ' '
		pathLike := opens && closes || closes && strings.Contains(token, ".") || dotted || strings.Contains(token, "/")
		if !pathLike || strings.Trim(token, "/.:*") == "" || seen[token] {
			continue
		}
		if seen[token] = true; len(seen) > maxCodePaths {
			j.Files = append(j.Files, effect.File{Access: effect.Operand})
			return
		}
		j.operandValue(Literal(token))
	}
}

// tree describes what a recursive call takes in. It is nil for any other call.
func (j *judge) tree() *effect.Tree {
	if !j.has(table.Recursive) {
		return nil
	}
	tree := &effect.Tree{
		SkipsHidden:  j.has(table.Skips) && !j.has(table.Hidden) && !j.unlisted,
		SkipsIgnored: j.has(table.Skips) && !j.has(table.Ignored) && !j.unlisted,
		FollowsLinks: j.has(table.Follows),
	}
	narrows := !j.unlisted
	for _, v := range j.values {
		if v.role != table.Glob || j.has(table.Skips) && strings.HasPrefix(v.known(), "!") {
			continue
		}
		// A file that matches a glob is searched even if it is hidden or ignored.
		tree.SkipsHidden, tree.SkipsIgnored = false, false
		names := baseGlobs(v.Arg)
		narrows = narrows && names != nil && (tree.Names != nil || !v.earlier.Has(table.Excludes))
		tree.Names = append(tree.Names, names...)
	}
	if !narrows {
		tree.Names = nil
	}
	return tree
}

// baseGlobs returns globs of which the base name of any match of a pattern matches one,
// using only "*" and "?". It is nil if there are none.
func baseGlobs(pattern Arg) []string {
	text := pattern.Text
	base := text[strings.LastIndexByte(text, '/')+1:]
	if !pattern.Known() || base == "" || strings.Contains(base, "**") || strings.ContainsAny(text, "[]\\ \t") {
		return nil
	}
	before, rest, hasChoice := strings.Cut(base, "{")
	choices, after, closed := strings.Cut(rest, "}")
	if hasChoice != closed || strings.ContainsAny(text[:len(text)-len(base)]+before+choices+after, "{}") || len(base) > 255 {
		return nil
	}
	var globs []string
	for choice := range strings.SplitSeq(choices, ",") {
		globs = append(globs, before+choice+after)
	}
	return globs
}

// transfer reports the files that a program copies, moves, links, unpacks or downloads.
func (j *judge) transfer(roles []value, tree *effect.Tree) {
	if !j.entry.Takes(table.Source) && !j.has(table.Saves|table.Extracts) {
		return
	}
	target, sources := Literal("."), j.operandsWith(roles, table.Source)
	for _, v := range roles {
		if v.role == table.Target {
			target = v.Arg
		}
	}
	if j.has(table.Extracts) && !j.has(table.Lists) {
		j.use(target, effect.Write, &effect.Tree{})
	}
	if j.has(table.Saves) && !j.has(table.Diverts) {
		for _, url := range j.operandsWith(roles, table.Host) {
			url.Text, _, _ = strings.Cut(url.Text, "?")
			j.place(url, target, nil)
		}
	}
	if sources == nil {
		return
	}
	reaches := j.entry.Marks.Has(table.Network)
	sends := reaches && j.remote(target)
	intoFolder := len(sources) > 1 || sources[0].Many || strings.HasSuffix(target.Text, "/") || j.isFolder(target)
	for _, source := range sources {
		if !reaches || !j.remote(source) {
			j.use(source, effect.Read, tree)
			if j.has(table.InPlace) {
				j.use(source, effect.Write, tree)
			}
		}
		if intoFolder && !sends {
			j.place(source, target, tree)
		}
	}
	if intoFolder && !j.unlistedLetter('T') && (j.entry.Name != "rsync" || !strings.HasSuffix(sources[0].Text, "/")) {
		tree = nil
	}
	if !sends {
		j.use(target, effect.Write, tree)
	}
}

// unlistedLetter reports whether the call may have the option that makes a target no folder to copy into.
func (j *judge) unlistedLetter(letter rune) bool {
	return j.unlisted && slices.ContainsFunc(j.args, func(arg Arg) bool {
		return arg.looksLikeOption() && (strings.ContainsRune(arg.Text, letter) || strings.HasPrefix(arg.Text, "--no-t"))
	})
}

// place reports the file that a source becomes inside a folder.
func (j *judge) place(source, folder Arg, tree *effect.Tree) {
	if source.Dynamic || folder.Dynamic {
		j.Files = append(j.Files, effect.File{Access: effect.Write, Tree: tree})
		return
	}
	if len(folder.Matches) > 0 {
		folder.Text = folder.Matches[len(folder.Matches)-1]
	}
	for _, name := range append([]string{source.Text}, source.Matches...) {
		base := path.Base(name[strings.LastIndexByte(name, ':')+1:])
		j.usePath(strings.TrimSuffix(folder.Text, "/")+"/"+base, effect.Write, tree)
	}
}

// isFolder reports whether a word may name a folder when the command runs.
func (j *judge) isFolder(arg Arg) bool {
	return !arg.Known() || slices.ContainsFunc(j.Dirs, func(dir string) bool {
		info, err := os.Stat(Resolve(dir, arg.Text))
		// An earlier command may make it, unless its name says that it is a file.
		return err == nil && info.IsDir() || err != nil && path.Ext(arg.Text[min(1, len(arg.Text)):]) == ""
	})
}

// dd names its files in key=value operands.
func (j *judge) dd() {
	for _, arg := range j.args {
		switch {
		case strings.HasPrefix(arg.known(), "if="):
			j.use(arg.from(len("if=")), effect.Read, nil)
		case strings.HasPrefix(arg.known(), "of="):
			j.use(arg.from(len("of=")), effect.Write, nil)
		case !arg.Known():
			j.operand(arg)
		}
	}
}

// tar takes its first word for options even without a dash, and then their values in order.
func (j *judge) tar() {
	args := j.args
	if len(args) > 0 && args[0].Known() && !args[0].looksLikeOption() && len(args[0].Text) <= maxCluster {
		rest := args[1:]
		args = nil
		for _, letter := range j.args[0].Text {
			option := Literal("-" + string(letter))
			if args = append(args, option); j.entry.Options[option.Text].Values != nil && len(rest) > 0 {
				args, rest = append(args, rest[0]), rest[1:]
			}
		}
		args = append(args, rest...)
	}
	j.parse(args)
	archive, local := effect.Read, false
	if j.has(table.Recursive | table.Deletes) {
		archive = effect.Write
	}
	for i, v := range j.values {
		if v.role == table.Data {
			j.values[i].role, local = table.Text, !j.remote(v.Arg) && v.Known() && !strings.Contains(v.Text, ":")
			if j.use(v.Arg, archive, nil); !local {
				j.Refuse(v.Source + " may be on another machine")
			}
		}
	}
	if j.has(table.Extracts) {
		for _, member := range j.operands {
			j.use(member, effect.Write, &effect.Tree{})
		}
	}
	if j.apply(); local && j.has(table.Lists) && !j.has(table.Extracts) {
		j.marks |= table.ReadOnly
	}
}
