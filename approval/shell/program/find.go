package program

import (
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/table"
)

// selection is what is certain about the files that reach some point of find's expression.
type selection struct {
	names   []string // nil for any name
	regular bool
}

// maxNames bounds the globs that are kept for one selection.
const maxNames = 32

// or returns the union of two selections, of which the other may be nil.
func (s selection) or(other *selection) *selection {
	if other == nil {
		return &s
	}
	either := selection{regular: s.regular && other.regular}
	if s.names != nil && other.names != nil && len(s.names)+len(other.names) <= maxNames {
		either.names = slices.Concat(s.names, other.names)
	}
	return &either
}

// group is a parenthesis of find's expression, or the whole of it.
type group struct {
	outer, current selection
	// earlier is the union of the alternatives before the current one.
	earlier *selection
	negated bool
}

func (g *group) result() *selection { return g.current.or(g.earlier) }

// finder holds the work on one find command.
type finder struct {
	*judge
	roots   []Arg
	groups  []group
	negated bool
	// printed and deleted are the unions of what the actions select.
	printed, deleted *selection
}

func (j *judge) find() {
	f := finder{judge: j, groups: make([]group, 1)}
	args := f.takeRoots(j.args)
	for i := range args {
		if args[i].is("-follow") {
			j.marks |= table.Follows
		}
	}
	for len(args) > 0 {
		args = args[f.step(args):]
	}
	for _, root := range f.roots {
		j.use(root, effect.List, &effect.Tree{FollowsLinks: j.has(table.Follows)})
		if f.deleted != nil {
			j.use(root, effect.Write, &effect.Tree{Names: f.deleted.names})
		}
	}
	if f.printed == nil {
		f.printed = f.groups[0].result()
	}
	if !j.has(table.Counts) && len(f.groups) == 1 {
		j.Output.Names = f.selected(*f.printed)
	}
}

// takeRoots takes the leading options and the paths, and returns the expression.
func (f *finder) takeRoots(args []Arg) []Arg {
	for len(args) > 0 && len(args[0].Text) == 2 && args[0].looksLikeOption() {
		option, found := f.entry.Options[args[0].Text]
		if !found {
			break
		}
		f.marks, args = f.marks|option.Marks, args[1:]
	}
	for len(args) > 0 && !args[0].looksLikeOption() && !args[0].is("(") && !args[0].is("!") {
		if args[0].mayBeOption(false) {
			f.hiddenOption(&args[0])
		}
		f.roots, args = append(f.roots, args[0]), args[1:]
	}
	if f.roots == nil {
		f.roots = []Arg{Literal(".")}
	}
	return args
}

// step takes one operator, test or action, and returns how many words it has.
func (f *finder) step(args []Arg) int {
	top, negated := &f.groups[len(f.groups)-1], f.negated
	f.negated = false
	if !args[0].Known() {
		f.hiddenOption(&args[0])
		return 1
	}
	switch text := args[0].Text; {
	case text == "!" || text == "-not":
		f.negated = !negated
	case text == "(":
		f.groups = append(f.groups, group{outer: top.current, current: top.current, negated: negated})
	case text == ")" && len(f.groups) > 1:
		if f.groups = f.groups[:len(f.groups)-1]; !top.negated {
			f.groups[len(f.groups)-1].current = *top.result()
		}
	case text == "-o" || text == "-or":
		top.earlier, top.current = top.result(), top.outer
	default:
		return f.primary(args, top, negated)
	}
	return 1
}

func (f *finder) primary(args []Arg, top *group, negated bool) int {
	name := args[0].Text
	option, found := f.entry.Options[name]
	if !found {
		f.notListed(name)
		f.operand(args[0])
		return 1
	}
	f.marks |= option.Marks
	if slices.Contains(option.Values, table.Command) {
		return 1 + f.exec(name, args[1:], top.current)
	}
	if option.Marks.Has(table.PrintsNames) {
		if f.printed != nil && f.has(table.Null) {
			f.marks |= table.Counts // the two kinds of ending may be mixed
		}
		f.printed = top.current.or(f.printed)
	}
	if option.Marks.Has(table.Deletes) {
		f.Extras = append(f.Extras, name)
		f.deleted = top.current.or(f.deleted)
	}
	values := args[1:min(len(args), 1+len(option.Values))]
	for i, arg := range values {
		// Further matches of a glob make find stop with an error, unless they look like its own words.
		if arg.Many && (arg.Dynamic || arg.Dashed) {
			f.hiddenOption(&arg)
		}
		f.applyRole(&value{Arg: arg, role: option.Values[i], option: name})
		switch {
		case negated:
		case option.Values[i] == table.Glob && top.current.names == nil && !strings.Contains(arg.Text, "{"):
			top.current.names = baseGlobs(arg)
		case name == "-type" && arg.is("f"):
			top.current.regular = true
		}
	}
	return 1 + len(values)
}

// exec takes the command of an -exec action, and returns how many words it has.
func (f *finder) exec(action string, args []Arg, reached selection) int {
	end := 0
	for end < len(args) && !args[end].is(";") && (!args[end].is("+") || end == 0 || !args[end-1].is("{}")) {
		// Such a word could end the command, and make the rest find's own.
		if arg := &args[end]; arg.Dynamic || slices.Contains(arg.Matches, ";") || slices.Contains(arg.Matches, "+") || arg.is("+") {
			f.hiddenOption(arg)
		}
		end++
	}
	found := Arg{Dynamic: true, Intact: true, Names: f.selected(reached), Many: end < len(args) && args[end].is("+")}
	child := Child{Args: substitute(args[:end], "{}", found), Dirs: f.Dirs}
	if strings.HasSuffix(action, "dir") {
		child.Dirs = []string{""}
	}
	if end > 0 {
		f.Children = append(f.Children, child)
	}
	return min(end+1, len(args))
}

// selected describes the paths of the files in a selection.
func (f *finder) selected(s selection) *Names {
	if !f.allListed() || len(f.Children) > maxNames {
		return nil
	}
	places := judge{Result: &Result{}, Site: f.Site}
	tree := &effect.Tree{Names: s.names, FollowsLinks: f.has(table.Follows)}
	for _, root := range f.roots {
		places.use(root, effect.List, tree)
	}
	names := f.names(places.Files, f.roots)
	if names != nil {
		names.regular = s.regular
	}
	return names
}

// substitute returns the words with each use of a placeholder standing for a value.
func substitute(args []Arg, placeholder string, with Arg) []Arg {
	args = slices.Clone(args)
	for i, arg := range args {
		switch at := strings.Index(arg.Text, placeholder); {
		case arg.is(placeholder):
			args[i] = with
			args[i].Text, args[i].Source, args[i].Dashed = arg.Text, arg.Source, true
		case at >= 0 || !arg.Known():
			at = min(max(at, 0), len(arg.known()))
			args[i] = Arg{Text: arg.Text, Source: arg.Source, Dynamic: true, Fixed: at, Many: arg.Many, Dashed: at == 0 || arg.Dashed}
		}
	}
	return args
}

// fd runs the words after -x or -X for what it finds.
func (j *judge) fd() {
	at := slices.IndexFunc(j.args, func(arg Arg) bool {
		short := arg.looksLikeOption() && arg.Text[1] != '-' && strings.ContainsAny(arg.Text[len(arg.Text)-1:], "xX")
		return short && !strings.ContainsAny(arg.Text, "eEtdSoc") || strings.HasPrefix(arg.Text, "--exec")
	})
	if at < 0 {
		j.parse(j.args)
		j.apply()
		return
	}
	j.parse(j.args[:at])
	j.apply()
	j.Refuse(j.name + " runs a command")
	command := j.args[at+1:]
	if _, attached, found := strings.Cut(j.args[at].Text, "="); found {
		command = append([]Arg{Literal(attached)}, command...)
	}
	if end := slices.IndexFunc(command, func(arg Arg) bool { return arg.is(";") }); end >= 0 {
		command = command[:end]
	}
	if len(command) > 0 {
		if !strings.Contains(texts(command), "{") {
			command = append(slices.Clip(command), Literal("{}"))
		}
		found := Arg{Dynamic: true, Many: true, Intact: true, Names: j.Output.Names}
		j.Children = append(j.Children, Child{Args: substitute(command, "{}", found), Dirs: j.Dirs})
	}
	j.Output = Stream{}
}
