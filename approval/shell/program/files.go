package program

import (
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
	if name == "" || name == "-" && access == effect.Read || IsStream(name) || name == "/dev/stdin" && access == effect.Read && tree == nil {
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
		Names:        slices.Clip(j.entry.Names),
		SkipsHidden:  j.has(table.Skips) && !j.has(table.Hidden) && j.allListed(),
		SkipsIgnored: j.has(table.Skips) && !j.has(table.Ignored) && j.allListed(),
		FollowsLinks: j.has(table.Follows),
	}
	narrows := j.allListed()
	for _, v := range j.values {
		if v.role != table.Glob || j.has(table.Skips) && strings.HasPrefix(v.known(), "!") {
			continue
		}
		if at := strings.LastIndexAny(v.Text, "*?"); at >= 0 && !j.has(table.Skips) {
			v.Text = "*" + v.Text[at+1:] // BSD grep matches the whole path too
		}
		names := baseGlobs(v.Arg)
		narrows = narrows && names != nil && (tree.Names != nil || !v.earlier.Has(table.Excludes))
		tree.Names = append(tree.Names, names...)
	}
	if !narrows {
		// A file that matches a glob is searched even if it is hidden or ignored.
		tree.Names, tree.SkipsHidden, tree.SkipsIgnored = nil, false, false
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
