package shell

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/shell/program"
	"automode-ls/approval/shell/variable"
)

// expansion adds the first of the parts, which is neither text nor quotes.
func (w *walker) expansion(b *builder, parts []syntax.WordPart, quoted bool) {
	if !w.spend(itemWork) {
		return
	}
	value := anything
	switch part := parts[0].(type) {
	case *syntax.ParamExp:
		if value = w.parameter(part); part.Short && len(parts) > 1 && w.extendsParameter(parts[1]) {
			value = anything
		}
	case *syntax.CmdSubst:
		value = w.substitution(part)
	case *syntax.ArithmExp:
		if part.Bracket {
			w.bashOnly("$[")
		}
		if w.enter() {
			w.arithmetic(part.X, false)
			w.leave()
		}
		value, quoted = number, true
	case *syntax.ProcSubst:
		if w.subshell(part.Stmts); part.Op != syntax.CmdIn {
			w.unknown("it writes to a process")
		}
		value = program.Arg{Dynamic: true, Pipe: true}
	case *syntax.ExtGlob:
		// To zsh this is a glob qualifier, which can run code.
		w.unknown("shells differ on " + w.text(part))
		w.unparsed(part.Pattern.Value)
	default:
		w.unfamiliar(part)
	}
	w.spend(len(value.Text))
	b.addValue(value, w.text(parts[0]), quoted)
}

// extendsParameter reports whether some shell takes the text after $name as part of the expansion.
func (w *walker) extendsParameter(next syntax.WordPart) bool {
	lit, ok := next.(*syntax.Lit)
	switch {
	case !ok || lit.Value == "":
		return false
	case lit.Value[0] == '[' || isNameByte(lit.Value[0]):
		w.unknown("shells differ on " + lit.Value + " after a variable")
		return true
	}
	// zsh's modifiers, such as $file:h
	return len(lit.Value) > 1 && lit.Value[0] == ':' && strings.IndexByte("aAcefFghlpPqQrsStuwWx&", lit.Value[1]) >= 0
}

func (w *walker) substitution(part *syntax.CmdSubst) program.Arg {
	source := w.text(part)
	if part.TempFile || part.ReplyVar || part.Backquotes && strings.ContainsAny(strings.Trim(source, "`"), "\\#\n`") {
		w.unknown("shells differ on " + source)
	}
	output := w.subshell(part.Stmts)
	if output.Exact {
		return program.Literal(strings.TrimRight(output.Text, "\n"))
	}
	return output.Item(false)
}

// variable returns the value of a variable, and whether it comes from the line itself or is well known.
func (w *walker) variable(name string) (program.Arg, bool) {
	if value, found := w.state.lookup(name); found {
		return value, true
	}
	switch name {
	case "HOME":
		return program.Literal(filepath.ToSlash(w.home)), true
	case "PWD":
		if dirs := w.state.dirs; len(dirs) == 1 && dirs[0] != "" {
			return program.Literal(filepath.ToSlash(dirs[0])), true
		}
	case "?", "#", "$", "!", "RANDOM", "SECONDS", "LINENO", "UID", "EUID", "PPID":
		return program.Arg{Dynamic: true, Kind: program.Numbers}, true
	case "@":
		return program.Arg{Dynamic: true, Dashed: true, Many: true}, true
	}
	return anything, false
}

func (w *walker) parameter(part *syntax.ParamExp) program.Arg {
	if part.Param == nil || part.Flags != nil || part.NestedParam != nil || part.Modifiers != nil || part.Subscripts != nil {
		w.unfamiliar(part)
		return anything
	}
	name := part.Param.Value
	value, known := w.variable(name)
	if !known && variable.Secret(name) {
		w.secret(name)
	}
	if part.Excl || part.Names != 0 {
		// The name in the variable may hold a subscript.
		w.unknown(w.text(part) + " is an indirect expansion")
		w.secret("a variable whose name is known only at run time")
		value = anything
	}
	if part.Index == nil && part.Slice == nil && part.Repl == nil && part.Exp == nil {
		if part.Length {
			return program.Arg{Dynamic: true, Kind: program.Numbers}
		}
		return value
	}
	if !w.enter() {
		return anything
	}
	defer w.leave()
	before := w.state
	w.operators(part)
	w.state = merge(before, w.state)
	return program.Arg{Dynamic: true, Dashed: true, Many: value.Many || part.Index != nil}
}

// operators walks what follows the name in ${name...}.
func (w *walker) operators(part *syntax.ParamExp) {
	w.subscript(part.Index)
	if part.Slice != nil {
		w.arithmetic(part.Slice.Offset, false)
		w.arithmetic(part.Slice.Length, false)
	}
	if part.Repl != nil {
		w.operatorWord(part.Repl.Orig)
		w.operatorWord(part.Repl.With)
	}
	if part.Exp != nil {
		w.operatorWord(part.Exp.Word)
		switch part.Exp.Op {
		case syntax.AssignUnset, syntax.AssignUnsetOrNull:
			w.assign(part.Param.Value, anything)
		case syntax.OtherParamOps:
			w.unknown(w.text(part) + " may run code")
		}
	}
}

func (w *walker) operatorWord(word *syntax.Word) {
	if word == nil {
		return
	}
	w.value(word)
	// Whether single quotes count here depends on the shell and on the quotes outside,
	// and a parenthesis may start a process substitution or a glob qualifier.
	for _, part := range word.Parts {
		text := ""
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text = "'" + part.Value
		case *syntax.Lit:
			text = part.Value
		}
		if strings.ContainsAny(text, "'({") {
			w.unknown("shells differ on " + w.text(word))
			w.unparsed(text)
		}
	}
}
