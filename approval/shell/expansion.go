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
		w.secret("the variable " + name)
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

func (w *walker) subscript(index syntax.ArithmExpr) {
	if word, ok := index.(*syntax.Word); !ok || word.Lit() != "@" && word.Lit() != "*" {
		w.arithmetic(index, false)
	}
}

// arithmetic walks an expression. A shell evaluates a variable's value as an expression too, and runs
// any substitution in a subscript there, so every value must be known to be a number.
// certain is set when the expression is sure to be evaluated.
func (w *walker) arithmetic(expression syntax.ArithmExpr, certain bool) {
	// A long sum is a deep tree, so this loops down its left side.
	var rights []syntax.ArithmExpr
	for {
		binary, ok := expression.(*syntax.BinaryArithm)
		if !ok || isAssignment(binary.Op) {
			break
		}
		expression, rights = binary.X, append(rights, binary.Y)
	}
	switch node := expression.(type) {
	case nil:
	case *syntax.Word:
		w.arithmeticWord(node)
	default:
		w.nestedArithmetic(node, certain)
	}
	for i := len(rights) - 1; i >= 0; i-- {
		if word, ok := rights[i].(*syntax.Word); ok {
			w.arithmeticWord(word)
		} else if w.enter() {
			w.arithmetic(rights[i], false)
			w.leave()
		}
	}
}

func isAssignment(op syntax.BinAritOperator) bool {
	text := op.String()
	return strings.HasSuffix(text, "=") && text != "==" && text != "!=" && text != "<=" && text != ">="
}

func (w *walker) nestedArithmetic(expression syntax.ArithmExpr, certain bool) {
	if !w.enter() {
		return
	}
	defer w.leave()
	switch node := expression.(type) {
	case *syntax.ParenArithm:
		w.arithmetic(node.X, certain)
	case *syntax.UnaryArithm:
		if w.arithmetic(node.X, false); node.Op == syntax.Inc || node.Op == syntax.Dec {
			w.assignNumber(node.X, false)
		}
	case *syntax.BinaryArithm:
		if w.arithmetic(node.Y, false); node.Op != syntax.Assgn {
			w.arithmetic(node.X, false)
		}
		word, simple := node.Y.(*syntax.Word)
		w.assignNumber(node.X, certain && simple && len(word.Lit()) > 0 && strings.Trim(word.Lit(), "01234567") == "")
	default:
		w.unfamiliar(node)
	}
}

// assignNumber sets the variable that an expression names. Unless that is certain, the old value may stay.
func (w *walker) assignNumber(target syntax.ArithmExpr, certain bool) {
	word, ok := target.(*syntax.Word)
	if !ok || !syntax.ValidName(word.Lit()) {
		w.unfamiliar(target)
		return
	}
	value := anything
	if old, _ := w.variable(word.Lit()); certain || old.IsNumber() {
		value = number
	}
	w.assign(word.Lit(), value)
}

func (w *walker) arithmeticWord(word *syntax.Word) {
	value := w.value(word)
	if value.Known() && syntax.ValidName(value.Text) {
		value, _ = w.variable(value.Text)
	}
	if !value.IsNumber() {
		w.unknown("arithmetic may run code in " + w.text(word))
		if value.Known() && strings.Contains(value.Text, "[") {
			w.unparsed(value.Text)
		}
	}
}

// test walks the inside of [[ ]].
func (w *walker) test(expression syntax.TestExpr) {
	for pending := []syntax.TestExpr{expression}; len(pending) > 0; {
		last := len(pending) - 1
		expression, pending = pending[last], pending[:last]
		switch node := expression.(type) {
		case *syntax.Word:
			w.value(node)
		case *syntax.ParenTest:
			pending = append(pending, node.X)
		case *syntax.UnaryTest:
			if word, ok := node.X.(*syntax.Word); ok && node.Op == syntax.TsFdTerm {
				w.arithmeticWord(word)
				continue
			} else if (node.Op == syntax.TsVarSet || node.Op == syntax.TsRefVar) && (!ok || !syntax.ValidName(word.Lit())) {
				w.unknown("[[ -v ]] may run code")
			}
			pending = append(pending, node.X)
		case *syntax.BinaryTest:
			pending = w.binaryTest(node, pending)
		default:
			w.unfamiliar(node)
		}
	}
}

func (w *walker) binaryTest(node *syntax.BinaryTest, pending []syntax.TestExpr) []syntax.TestExpr {
	switch node.Op {
	case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
		for _, side := range [...]syntax.TestExpr{node.X, node.Y} {
			if word, ok := side.(*syntax.Word); ok {
				w.arithmeticWord(word)
			} else {
				w.unfamiliar(side)
			}
		}
		return pending
	case syntax.TsReMatch:
		for _, name := range [...]string{"match", "mbegin", "mend"} {
			w.state.bind(name, anything) // zsh sets them
		}
	}
	return append(pending, node.Y, node.X)
}
