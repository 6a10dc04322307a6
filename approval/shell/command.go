package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/program"
	"automode-ls/approval/shell/variable"
)

// simple walks a simple command with its assignments and redirections.
func (w *walker) simple(stmt *syntax.Stmt) outcome {
	before, piped := w.state, w.input.Piped
	input := w.input
	// A substitution may take some of the input, and so may this command.
	w.input = program.Stream{Piped: piped}
	first := len(w.set.Commands)

	var args []program.Arg
	var assigns []*syntax.Assign
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		args, assigns = w.words(cmd.Args), cmd.Assigns
	case *syntax.DeclClause:
		args, assigns = w.declaration(cmd), cmd.Assigns
	}
	var result program.Result
	for _, assign := range assigns {
		w.assignment(&result, assign, args)
	}
	if len(w.set.Commands) > first {
		input = program.Stream{Piped: piped, Text: input.Text}
	}
	keepsOutput := w.redirections(&result, stmt, &input)
	after := w.run(args, w.commandSource(stmt), &result, input)
	if len(stmt.Redirs) > 0 {
		// A redirection that fails skips the command.
		after.failed = merge(after.failed, before)
	}
	if !keepsOutput {
		after.output = program.Stream{Text: after.output.Text}
	}
	return after
}

// commandSource returns a simple command as it is written, followed by its here-documents.
func (w *walker) commandSource(stmt *syntax.Stmt) string {
	var from, to syntax.Pos
	if stmt.Cmd != nil {
		from, to = stmt.Cmd.Pos(), stmt.Cmd.End()
	}
	documents := ""
	for _, redirect := range stmt.Redirs {
		if !from.IsValid() || from.After(redirect.Pos()) {
			from = redirect.Pos()
		}
		if !to.IsValid() || redirect.Word.End().After(to) {
			to = redirect.Word.End()
		}
		if redirect.Hdoc != nil && w.spend(len(documents)) {
			documents += "\n" + w.text(redirect.Hdoc)
		}
	}
	return w.between(from, to) + documents
}

// run reports a command, then the commands that it runs. The result holds the effects of its redirections.
func (w *walker) run(args []program.Arg, source string, result *program.Result, input program.Stream) outcome {
	after := w.unchanged()
	if !w.spend(len(args) * itemWork) {
		return after
	}
	command := effect.Command{Args: make([]effect.Word, len(args)), Source: source}
	for i := range args {
		command.Args[i] = effect.Word{Text: args[i].Text, Dynamic: args[i].Dynamic}
		if args[i].Dynamic {
			result.Traits |= effect.Opaque
		}
	}
	if len(args) == 0 || w.builtin(args, result, input, &after) {
		result.Traits |= effect.ReadOnly
	} else {
		program.Judge(result, args, w.site(), input)
		after.output = result.Output
	}
	for _, setting := range result.Settings {
		w.environment(result, setting)
	}
	if input.Piped && result.Why != "" {
		result.Traits |= effect.Opaque
	}
	index := w.emit(command, result)
	for _, child := range result.Children {
		if left, lasts := w.child(child, index); lasts {
			// zsh's "command" runs no builtin, so the state may also stay as it was.
			after.ok, after.failed = merge(after.ok, left), merge(after.failed, left)
		}
	}
	return after
}

// emit adds a command to the set, and returns its index.
func (w *walker) emit(command effect.Command, result *program.Result) int {
	if w.refusal != "" {
		result.Refuse(w.refusal)
	}
	command.Parent, command.Files, command.Extras = w.parent, result.Files, result.Extras
	if command.Traits, command.Why = result.Traits, result.Why; result.Why != "" {
		command.Traits &^= effect.ReadOnly
	}
	if len(w.state.dirs) == 1 {
		command.Dir = w.state.dirs[0]
	}
	for _, secret := range result.Secrets {
		w.secret(secret)
	}
	for _, file := range result.Files {
		w.spend(itemWork + len(file.Path)/4)
		changes := file.Access == effect.Write || file.Access == effect.Operand
		if changes && strings.HasPrefix(path.Base(file.Path), "-") || file.Access == effect.Write && (file.Path == "" || file.Tree != nil) {
			w.disk.Planted = true
		}
	}
	w.set.Hosts = append(w.set.Hosts, result.Hosts...)
	w.set.Commands = append(w.set.Commands, command)
	return len(w.set.Commands) - 1
}

// child walks what a wrapper runs. It returns the state that this leaves, and whether that lasts.
func (w *walker) child(child program.Child, parent int) (left state, lasts bool) {
	if !w.enter() {
		return w.state, false
	}
	before, outer := w.state, w.scope
	defer func() {
		w.state, w.scope = before, outer
		w.leave()
	}()
	if !child.SameShell {
		w.state, w.posix, w.jumps = state{dirs: child.Dirs}, child.Posix, nil
	}
	w.parent, w.input = parent, child.Input
	switch {
	case child.Args != nil:
		source := program.Sources(child.Args)
		w.spend(len(source))
		result := w.run(child.Args, source, &program.Result{}, child.Input)
		w.state = result.either()
	case child.Foreign:
		w.foreign(child.Script)
	default:
		w.script(child.Script)
	}
	return w.state, child.SameShell
}

// assignment handles NAME=value, alone or before the command with these arguments.
func (w *walker) assignment(result *program.Result, assign *syntax.Assign, args []program.Arg) {
	value, source := w.assignedValue(assign), w.text(assign)
	name := assign.Name.Value
	switch {
	case len(args) == 0:
		if !w.assign(name, value) {
			result.RefuseAsCode("it sets "+name, source)
		}
	case name == "IFS" && args[0].Text == "read" && value.Known() && strings.Trim(value.Text, "\n\t ,:;=|") == "":
	default:
		value.Fixed, value.Text, value.Source = value.Fixed+len(name)+1, name+"="+value.Text, source
		result.Settings = append(result.Settings, value)
	}
}

func (w *walker) assignedValue(assign *syntax.Assign) program.Arg {
	value := program.Literal("")
	if assign.Value != nil {
		value = w.value(assign.Value)
	}
	w.subscript(assign.Index)
	if assign.Array != nil {
		w.bashOnly("an array")
		for _, element := range assign.Array.Elems {
			if w.subscript(element.Index); element.Value != nil {
				w.words([]*syntax.Word{element.Value})
			}
		}
	}
	if assign.Append || assign.Index != nil || assign.Array != nil {
		return anything
	}
	return value
}

// assign sets a shell variable, and reports whether that leaves later commands as they were.
func (w *walker) assign(name string, value program.Arg) bool {
	value.Dashed = value.Dashed || value.Dynamic && strings.HasPrefix(value.Text, "-")
	w.state.bind(name, value)
	w.spend(len(w.state.variables))
	harmless := variable.Ordinary(name) || value.Known() && variable.Harmless(name, value.Text)
	if !harmless {
		w.unknown("setting " + name + " may change what later commands do")
	}
	return harmless
}

// environment handles a NAME=value word that goes into a command's environment, and reports whether it is harmless.
func (w *walker) environment(result *program.Result, setting program.Arg) bool {
	name, value, _ := strings.Cut(setting.Text, "=")
	if setting.Known() && variable.Harmless(name, value) {
		return true
	}
	result.RefuseAsCode("it sets "+name, setting.Source)
	namesCommand := slices.ContainsFunc([]string{"_COMMAND", "PAGER", "EDITOR", "VISUAL", "_DIFF", "ASKPASS", "BROWSER"},
		func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	if namesCommand {
		result.Children = append(result.Children, program.Child{Script: value, Dirs: w.state.dirs})
	}
	return false
}

// declaration returns the words of export and its kin, which the parser treats as assignments.
func (w *walker) declaration(clause *syntax.DeclClause) []program.Arg {
	args := []program.Arg{program.Literal(clause.Variant.Value)}
	for _, assign := range clause.Args {
		switch {
		case assign.Name == nil:
			args = append(args, w.words([]*syntax.Word{assign.Value})...)
		case assign.Naked:
			w.subscript(assign.Index)
			args = append(args, program.Literal(w.text(assign)))
		default:
			value, name := w.assignedValue(assign), assign.Name.Value
			args = append(args, program.Arg{
				Text: name + "=" + value.Text, Source: w.text(assign), Dynamic: value.Dynamic, Fixed: len(name) + 1 + value.Fixed,
			})
		}
	}
	return args
}
