package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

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
