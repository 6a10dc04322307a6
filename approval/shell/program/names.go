package program

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/table"
)

// Names says where the paths come from that one command prints and another receives.
type Names struct {
	// places holds the files and trees that the paths lie in.
	places []effect.File
	// dirs is what the paths are relative to.
	dirs []string
	disk *Disk
	// rooted is set when no path can start with a dash.
	rooted bool
	// regular is set when no path is a folder or a symbolic link.
	regular bool
	// null is set when each path ends with a zero byte.
	null bool
	// checked is set once plain is known.
	checked, plain bool
}

// OneOf returns what is known about a variable that takes each of the words in turn.
func (s Site) OneOf(args []Arg) Arg {
	if len(args) == 1 && args[0].Dynamic {
		return Arg{Dynamic: true, Kind: args[0].Kind, Names: args[0].Names, Dashed: args[0].Kind != Hashes}
	}
	one := Arg{Dynamic: true, Dashed: true}
	if !slices.ContainsFunc(args, func(arg Arg) bool { return !arg.IsNumber() }) {
		one.Kind = Numbers
	} else if !slices.ContainsFunc(args, func(arg Arg) bool { return arg.Dynamic || strings.HasPrefix(arg.Text, "/dev/") }) {
		j := judge{Result: &Result{}, Site: s}
		for _, arg := range args {
			j.use(arg, effect.List, nil)
		}
		one.Names, one.Intact = j.names(j.Files, args), true
	}
	return one
}

// Item returns what is known about one line of a stream, or one piece that ends with a zero byte.
func (s Stream) Item(null bool) Arg {
	item := Arg{Dynamic: true, Dashed: s.Kind != Hashes, Kind: s.Kind}
	if s.Names != nil && s.Names.null == null {
		item.Names = s.Names
	}
	return item
}

// Folder returns the one path that the word holds unless it is empty, if that is known.
func (a *Arg) Folder() (string, bool) {
	if a.Names == nil || a.Many || len(a.Names.places) != 1 || a.Names.places[0].Tree != nil || !a.Names.rooted {
		return "", false
	}
	return a.Names.places[0].Path, true
}

// names describes paths that lie in the places, and start with the roots as they were given.
func (j *judge) names(places []effect.File, roots []Arg) *Names {
	names := &Names{places: slices.Clone(places), dirs: j.Dirs, disk: j.Disk, rooted: len(roots) > 0, null: j.marks.Has(table.Null)}
	for _, root := range roots {
		if root.Dynamic {
			return nil
		}
		for _, name := range append([]string{root.Text}, root.Matches...) {
			if strings.HasPrefix(name, "/dev") || strings.HasPrefix(name, "/inet") || name == "/" {
				return nil
			}
			names.rooted = names.rooted && !root.Dashed && !strings.HasPrefix(name, "-")
			names.checked = names.checked || root.Dashed || isOdd(name) && (name != root.Text || root.Matches == nil)
		}
	}
	names.checked = names.checked || j.Planted
	return names
}

// appendTo reports the paths as used by a command, which itself descends into them if tree is set.
func (n *Names) appendTo(files []effect.File, access effect.Access, tree *effect.Tree) []effect.File {
	for _, place := range n.places {
		used := effect.File{Path: place.Path, Access: access, Tree: tree}
		if place.Tree != nil {
			both := *place.Tree
			if tree != nil && !n.regular {
				both = effect.Tree{FollowsLinks: both.FollowsLinks || tree.FollowsLinks}
			}
			both.FollowsLinks = both.FollowsLinks || !n.regular && access != effect.List
			used.Tree = &both
		}
		files = append(files, used)
	}
	return files
}

// arrivesWhole reports whether a command receives the paths as they were printed.
// A file named "a --output=b" or "a .env" would otherwise become two words.
func (a *Arg) arrivesWhole() bool {
	n := a.Names
	if a.Intact && n.rooted {
		return true
	}
	if !n.checked {
		n.checked, n.plain = true, !slices.ContainsFunc(n.places, func(place effect.File) bool {
			return place.Path == "" || place.Tree != nil && (place.Tree.FollowsLinks || !n.disk.plainBelow(place.Path, place.Tree, false))
		})
	}
	return n.plain
}

// plainBelow reports whether no path in a tree is odd. odd says whether the path so far is.
func (d *Disk) plainBelow(dir string, tree *effect.Tree, odd bool) bool {
	entries, ok := d.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if tree.SkipsIgnored && name == ".git" {
			continue
		}
		odd := odd || isOdd(name)
		if odd && matchesAny(tree.Names, name) || entry.IsDir() && !d.plainBelow(dir+"/"+name, tree, odd) {
			return false
		}
	}
	return ok
}

// isOdd reports whether a shell or xargs could turn a name into another, or a program take it for an option.
func isOdd(name string) bool {
	return strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || strings.ContainsRune(`'"\*?`, c) }) ||
		strings.HasPrefix(name, "-") || strings.HasPrefix(name, ".") && strings.Contains(name, "[")
}

func matchesAny(globs []string, name string) bool {
	return globs == nil || slices.ContainsFunc(globs, func(glob string) bool {
		matches, _ := path.Match(strings.ToLower(glob), strings.ToLower(name))
		return matches
	})
}

// describeOutput records what the command prints, given the files that it was found to use.
func (j *judge) describeOutput(roles []value, used []effect.File, filters bool) {
	switch name := j.entry.Name; {
	case j.name == "pwd" && len(j.args) == 0 && len(j.Dirs) == 1 && j.Dirs[0] != "":
		j.Output = Stream{Text: filepath.ToSlash(j.Dirs[0]) + "\n", Exact: true}
	case name == "cat" && len(j.args) == 0:
		j.Output = j.input
	case name == "wc" && len(j.operands) == 0, j.name == "nproc" && len(j.args) == 0,
		name == "seq" && !slices.ContainsFunc(j.args, func(arg Arg) bool { return !arg.IsNumber() }):
		j.Output.Kind = Numbers
	case name == "basename" || name == "dirname":
		if len(j.args) == 1 && j.args[0].Known() && j.args[0].Text != "" && !j.args[0].looksLikeOption() {
			j.Output = Stream{Text: pathPart(name, j.args[0].Text) + "\n", Exact: true}
		}
	case !j.keepsLines():
	case name == "ls":
		if len(j.operands) > 0 && !slices.ContainsFunc(used, isFolderFile) {
			j.Output.Names = j.names(used, j.operands)
		}
	case j.has(table.PrintsNames):
		if !filters && len(used) > 0 && !strings.HasPrefix(name, "git") {
			j.Output.Names = j.names(used, append(j.operandsWith(roles, table.Read), j.operandsWith(roles, table.List)...))
			if j.Output.Names != nil {
				j.Output.Names.regular = name != "fd"
			}
		}
	case filters && (j.input.Names == nil || !j.input.Names.null):
		j.Output = Stream{Names: j.input.Names, Kind: j.input.Kind}
	}
}

func isFolderFile(file effect.File) bool {
	info, err := os.Stat(file.Path)
	return err == nil && info.IsDir()
}

// pathPart returns what basename or dirname prints.
func pathPart(program, name string) string {
	if program == "basename" {
		return path.Base(name)
	}
	dir, _ := path.Split(strings.TrimRight(name, "/"))
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		return trimmed
	}
	if name[0] == '/' {
		return "/"
	}
	return "."
}
