package program

import (
	"path/filepath"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/gitrepo"
	"automode-ls/approval/shell/table"
	"automode-ls/approval/shell/variable"
)

// git adds what depends on the repository: whether its own files make git run a program,
// and which of its files a subcommand shows.
func (j *judge) git(roles []value) {
	for _, v := range j.values {
		isFormat := v.option == "--format" || v.option == "--pretty" || v.option == "--sort"
		if isFormat && (!v.Known() || gitrepo.ChecksSignatures(v.Text)) {
			j.Refuse(v.Source + " may make git check signatures")
		}
	}
	if j.entry.Name == "git config" {
		j.gitConfig()
	}
	if !j.has(table.ReadOnly) {
		if j.name == "git clean" {
			j.marks |= table.Deletes // a setting can stand in for -f
		}
		if j.name == "git reset" && j.has(table.Deletes) {
			j.Files = append(j.Files, j.workTrees(effect.Write)...)
		}
		if j.has(table.Contents) {
			j.Files = append(j.Files, j.workTrees(effect.Read)...)
		}
		return
	}
	use := gitrepo.Pager
	if j.args[0].is("--no-pager") {
		use = 0
	}
	if j.has(table.Index) {
		use |= gitrepo.Index
	}
	if j.has(table.Diffs) {
		use |= gitrepo.Diffs
	}
	site, first, atTop := j.Site, len(j.Files), false
	for i, dir := range site.Dirs {
		report := j.repository(dir, use)
		if atTop = len(site.Dirs) == 1 && (report.Top == dir || report.Top == ""); report.Hazard != "" {
			j.Refuse(report.Hazard)
		}
		if j.Dirs = site.Dirs[i : i+1]; j.entry.Takes(table.Revision) {
			j.gitFiles(roles, report.Top)
		}
		if len(site.Dirs) == 1 && report.Top != "" && j.name == "git rev-parse" && len(j.args) == 2 && j.args[1].is("--show-toplevel") {
			if top, err := filepath.EvalSymlinks(report.Top); err == nil {
				j.Output.Names = &Names{places: []effect.File{{Path: top}}, dirs: j.Dirs, rooted: true, checked: true}
			}
		}
	}
	j.Site = site
	switch {
	case slices.Contains([]string{"branch --show-current", "rev-parse --abbrev-ref HEAD", "symbolic-ref --short HEAD"}, texts(j.args)):
		j.Output.Kind = Branch
	case !j.keepsLines():
	case j.has(table.PrintsNames):
		j.Output.Names = j.names(j.Files[first:], nil)
	case j.name == "git diff" && atTop && slices.ContainsFunc(j.args, func(arg Arg) bool { return arg.is("--name-only") }):
		// The names come from history, so the disk cannot show that they are plain.
		j.Output.Names = &Names{places: []effect.File{{Path: j.Dirs[0], Tree: &effect.Tree{SkipsIgnored: true}}}, dirs: j.Dirs, checked: true}
	case j.has(table.PrintsHashes) && j.beforeDashes < 0 && !slices.ContainsFunc(j.operands, func(arg Arg) bool { return !isPlainRevision(arg) }):
		// rev-parse prints a word that it cannot resolve as it is.
		j.Output.Kind = Hashes
	}
}

func isPlainRevision(arg Arg) bool {
	return arg.Kind == Hashes || arg.Known() && !isOdd(arg.Text) && !strings.ContainsAny(arg.Text, ":[") && strings.IndexAny(arg.Text, "./") != 0 && !strings.Contains(arg.Text, "/.")
}

// workTrees returns a use of the tracked files of each repository that the command may run in.
func (j *judge) workTrees(access effect.Access) []effect.File {
	files := make([]effect.File, len(j.Dirs))
	for i, dir := range j.Dirs {
		files[i] = effect.File{Path: j.repository(dir, 0).Top, Access: access, Tree: &effect.Tree{SkipsIgnored: true}}
	}
	return files
}

// comparesAnyPaths reports whether git diff may compare two paths on the disk, as it does
// outside a repository, or when one of them is outside it.
func (j *judge) comparesAnyPaths(top string) bool {
	if j.name != "git diff" || len(j.operands) != 2 && !slices.ContainsFunc(j.operands, func(arg Arg) bool { return arg.Many }) {
		return false
	}
	return top == "" && len(j.operands) == 2 || j.has(table.Ignored) || slices.ContainsFunc(j.operands, func(arg Arg) bool {
		if arg.Kind == Hashes {
			return strings.Contains(arg.Text, "..") && !strings.HasSuffix(arg.Text, "..HEAD") // the hashes may be empty
		}
		return filepath.IsAbs(arg.Text) || slices.Contains(strings.Split(arg.Text, "/"), "..") || arg.Matches != nil && arg.Text[0] == '.'
	})
}

// gitFiles reports what a subcommand shows of the repository whose work tree is top.
func (j *judge) gitFiles(roles []value, top string) {
	access := effect.List
	if j.has(table.Patch) || j.has(table.Contents) && !j.has(table.Summary) {
		access = effect.Read
	}
	if j.comparesAnyPaths(top) {
		for _, arg := range j.operands {
			j.use(arg, access, &effect.Tree{})
		}
	}
	if top == "" {
		top = j.Dirs[0]
	}
	tree := &effect.Tree{SkipsIgnored: !j.has(table.Ignored), OnlyTracked: !j.has(table.Ignored | table.Untracked)}
	// A path narrows what revisions show, and revision:path shows only itself.
	paths, revisions, objects, operands := 0, 0, 0, 0
	for _, v := range roles {
		if v.option == "" {
			operands++
		}
		afterDashes := j.beforeDashes >= 0 && operands > j.beforeDashes
		revision, path, hasColon := cutRevision(v.Text)
		switch {
		case v.role != table.Revision:
		case v.Kind == Hashes && !afterDashes:
			revisions++
		case v.Dynamic && j.has(table.Contents):
			j.use(v.Arg, effect.Read, tree)
		case v.Dynamic:
			j.use(v.Arg, access, tree)
		case v.option != "": // -L range:path
			j.usePath(v.Text[strings.LastIndexByte(v.Text, ':')+1:], effect.Read, nil)
			paths++
		case hasColon && !afterDashes && (revision != "" || strings.IndexAny(path, "/!^(") != 0):
			j.gitObject(revision, path, top, tree)
			objects++
		case strings.HasPrefix(v.Text, ":") || strings.ContainsAny(v.Text, `*?[\`):
			j.pathspec(v.Arg, top, access, tree)
			paths++
		case afterDashes || j.beforeDashes < 0 && exists(Resolve(j.Dirs[0], v.Text)):
			j.use(v.Arg, access, tree)
			paths++
		default:
			revisions++
		}
	}
	if j.name == "git grep" || j.name == "git ls-files" {
		top = j.Dirs[0]
	}
	if paths == 0 && (objects == 0 || revisions > 0) && (access == effect.Read || j.has(table.PrintsNames)) {
		j.Files = append(j.Files, effect.File{Path: top, Access: access, Tree: tree})
	}
}

// gitObject reports the file in revision:path, or :stage:path.
func (j *judge) gitObject(revision, path, top string, tree *effect.Tree) {
	if revision == "" && len(path) > 2 && path[1] == ':' {
		path = path[2:]
	}
	if !strings.HasPrefix(path, "./") && !strings.HasPrefix(path, "../") {
		path = Resolve(top, path)
	}
	if j.name == "git show" || j.name == "git cat-file" {
		tree = nil // they only list a folder
	}
	j.usePath(path, effect.Read, tree)
}

// cutRevision splits revision:path at the first colon outside braces.
func cutRevision(text string) (revision, path string, found bool) {
	depth := 0
	for i := range len(text) {
		switch {
		case text[i] == '{':
			depth++
		case text[i] == '}' && depth > 0:
			depth--
		case text[i] == ':' && depth == 0:
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

// pathspec reports a pattern, in which "*" also matches a slash, or one with magic.
func (j *judge) pathspec(arg Arg, top string, access effect.Access, tree *effect.Tree) {
	if strings.HasPrefix(arg.Text, ":") {
		j.Files = append(j.Files, effect.File{Path: top, Access: access, Tree: tree})
		return
	}
	if j.use(arg, access, tree); arg.Matches != nil {
		return // the shell has expanded it
	}
	narrow := *tree
	if ending := arg.Text[strings.LastIndexByte(arg.Text, '*')+1:]; ending != "" && !strings.ContainsAny(ending, `/?[]\{}`) {
		narrow.Names = []string{"*" + ending}
	}
	fixed := arg.Text[:strings.IndexAny(arg.Text, `*?[\`)]
	j.usePath(fixed[:strings.LastIndexByte(fixed, '/')+1]+".", access, &narrow)
}

// gitConfig tells a read of the configuration from a change to it.
func (j *judge) gitConfig() {
	operands := j.operands
	lists := j.has(table.Lists)
	if len(operands) > 0 && (operands[0].is("get") || operands[0].is("list")) {
		operands, lists = operands[1:], true
	}
	one := len(operands) == 1 && operands[0].Known() && strings.Contains(operands[0].Text, ".")
	if !j.late && j.allListed() && !j.has(table.Runs) && (lists || one) {
		if key := strings.ToLower(texts(operands)); variable.Secret(key) || strings.Contains(key, "extraheader") {
			j.Secrets = append(j.Secrets, key)
		}
		return
	}
	j.RefuseAsCode("git config changes the configuration", "config "+Sources(j.operands[:min(1, len(j.operands))]))
	switch at := slices.IndexFunc(j.values, func(v value) bool { return v.role == table.Load }); {
	case at >= 0:
		j.use(j.values[at].Arg, effect.Write, nil)
	case slices.ContainsFunc(j.args, func(arg Arg) bool { return arg.is("--global") }):
		j.usePath(j.Home+"/.gitconfig", effect.Write, nil)
	default:
		for i, tree := range j.workTrees(effect.Write) {
			if tree.Path == "" {
				tree.Path = j.Dirs[i]
			}
			j.Files = append(j.Files, effect.File{Path: Resolve(tree.Path, ".git/config"), Access: effect.Write})
		}
	}
}

// harmlessGitSetting reports whether a setting given with -c changes only how output looks.
func harmlessGitSetting(key, text string) bool {
	switch key {
	case "core.quotepath", "core.abbrev", "diff.renames", "diff.noprefix", "diff.context", "log.decorate", "log.date":
		return true
	case "core.pager":
		return text == "cat" || text == ""
	case "core.fsmonitor":
		return text == "false"
	}
	return strings.HasPrefix(key, "color.") || strings.HasPrefix(key, "advice.")
}
