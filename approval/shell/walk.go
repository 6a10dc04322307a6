package shell

import (
	"fmt"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/program"
)

// outcome is the shell's state after a command succeeds and after it fails, and what the command prints.
type outcome struct {
	ok, failed state
	output     program.Stream
}

func (o *outcome) either() state { return merge(o.ok, o.failed) }

// unchanged is the outcome of a command that leaves the shell in its present state.
func (w *walker) unchanged() outcome { return outcome{ok: w.state, failed: w.state} }

// list walks statements in order, and leaves the walker in the state after them.
func (w *walker) list(stmts []*syntax.Stmt) outcome {
	result := w.unchanged()
	for _, stmt := range stmts {
		result = w.stmt(stmt)
		w.state = result.either()
	}
	if len(stmts) != 1 {
		result.output = program.Stream{}
	}
	return result
}

// subshell walks statements whose changes to the shell do not last, and returns what they print.
func (w *walker) subshell(stmts []*syntax.Stmt) program.Stream {
	if !w.enter() {
		return program.Stream{}
	}
	defer w.leave()
	before := w.state
	result := w.list(stmts)
	w.state = before
	return result.output
}

func (w *walker) stmt(stmt *syntax.Stmt) (result outcome) {
	if !w.spend(itemWork) {
		return w.unchanged()
	}
	before, refusal := w.state, w.refusal
	detached := stmt.Background || stmt.Coprocess || stmt.Disown
	if detached {
		w.refusal = "it runs in the background"
	}
	switch cmd := stmt.Cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause:
		result = w.simple(stmt)
	case *syntax.BinaryCmd:
		w.compoundRedirections(stmt)
		result = w.binary(cmd)
	default:
		result = w.compound(stmt)
	}
	if w.refusal = refusal; detached {
		return outcome{ok: before, failed: before}
	}
	if stmt.Negated {
		result.ok, result.failed = result.failed, result.ok
	}
	return result
}

// binary walks a chain of &&, || or pipes. It loops, because a long chain is a deep tree.
func (w *walker) binary(cmd *syntax.BinaryCmd) outcome {
	isPipe := func(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }
	chain := append(make([]*syntax.BinaryCmd, 0, 8), cmd)
	for {
		left := chain[len(chain)-1].X
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(inner) != isPipe(cmd) || left.Negated || len(left.Redirs) > 0 {
			break
		}
		chain = append(chain, inner)
	}
	slices.Reverse(chain)
	if isPipe(cmd) {
		return w.pipeline(chain)
	}
	result := w.stmt(chain[0].X)
	for _, link := range chain {
		if link.Op == syntax.AndStmt {
			w.state = result.ok
			next := w.stmt(link.Y)
			result = outcome{ok: next.ok, failed: merge(result.failed, next.failed)}
		} else {
			w.state = result.failed
			next := w.stmt(link.Y)
			result = outcome{ok: merge(result.ok, next.ok), failed: next.failed}
		}
	}
	return result
}

func (w *walker) pipeline(chain []*syntax.BinaryCmd) outcome {
	before, input := w.state, w.input
	stages := make([][]int, 0, len(chain)+1)
	stage := func(stmt *syntax.Stmt) outcome {
		first := len(w.set.Commands)
		w.state = before
		result := w.stmt(stmt)
		stages = append(stages, w.indexesFrom(first))
		return result
	}
	result := stage(chain[0].X)
	for _, link := range chain {
		if w.input = result.output; link.Op == syntax.PipeAll {
			w.input = program.Stream{Text: result.output.Text}
		}
		w.input.Piped = true
		result = stage(link.Y)
	}
	w.set.Pipelines = append(w.set.Pipelines, stages)
	w.input = program.Stream{Piped: input.Piped}
	// zsh runs the last stage in the shell itself.
	w.state = merge(before, result.either())
	return outcome{ok: w.state, failed: w.state, output: result.output}
}

// indexesFrom returns the indexes of the commands from the first one given.
func (w *walker) indexesFrom(first int) []int {
	indexes := make([]int, len(w.set.Commands)-first)
	for i := range indexes {
		indexes[i] = first + i
	}
	w.spend(len(indexes))
	return indexes
}

func (w *walker) compound(stmt *syntax.Stmt) outcome {
	before, input := w.state, w.input
	w.compoundRedirections(stmt)
	result := w.unchanged()
	if cmd, ok := stmt.Cmd.(*syntax.Subshell); ok {
		w.subshell(cmd.Stmts)
	} else if w.enter() {
		result = w.construct(stmt.Cmd)
		w.leave()
	}
	if len(stmt.Redirs) > 0 {
		// A redirection that fails skips the command.
		result.failed, w.input = merge(result.failed, before), program.Stream{Piped: input.Piped}
	}
	result.output = program.Stream{}
	return result
}

func (w *walker) construct(cmd syntax.Command) outcome {
	switch cmd := cmd.(type) {
	case *syntax.Block:
		return w.list(cmd.Stmts)
	case *syntax.IfClause:
		w.ifClause(cmd)
	case *syntax.CaseClause:
		w.caseClause(cmd)
	case *syntax.WhileClause:
		w.whileLoop(cmd)
	case *syntax.ForClause:
		w.forLoop(cmd)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return w.stmt(cmd.Stmt)
		}
	case *syntax.TestClause:
		w.bashOnly("[[")
		w.test(cmd.X)
		w.keyword("[[", cmd)
	case *syntax.ArithmCmd:
		w.bashOnly("((")
		w.arithmetic(cmd.X, true)
		w.keyword("((", cmd)
	case *syntax.FuncDecl:
		w.unknown("it defines a function")
		w.perhaps(cmd.Body)
	case *syntax.CoprocClause:
		w.unknown("it starts a coprocess")
		w.perhaps(cmd.Stmt)
	default:
		w.unfamiliar(cmd)
	}
	return w.unchanged()
}

// perhaps walks a statement that may run at any later time, or never.
func (w *walker) perhaps(stmt *syntax.Stmt) {
	before := w.state
	result := w.stmt(stmt)
	w.state = merge(before, result.either())
}

// unfamiliar gives up on a node, but still finds the commands in it.
func (w *walker) unfamiliar(node syntax.Node) {
	w.unknown(fmt.Sprintf("%.40q is not understood", w.text(node)))
	syntax.Walk(node, func(inner syntax.Node) bool {
		stmt, ok := inner.(*syntax.Stmt)
		if ok {
			w.subshell([]*syntax.Stmt{stmt})
		}
		return !ok
	})
}

func (w *walker) bashOnly(what string) {
	if w.posix {
		w.unknown("sh may read " + what + " differently")
	}
}

// keyword reports a construct that stands for a command but runs none.
func (w *walker) keyword(name string, node syntax.Node) {
	w.emit(effect.Command{Args: []effect.Word{{Text: name}}, Source: w.text(node)}, &program.Result{Traits: effect.ReadOnly})
}

func (w *walker) ifClause(clause *syntax.IfClause) {
	after := state{unreachable: true, dirs: w.state.dirs}
	for ; clause != nil; clause = clause.Else {
		condition := w.list(clause.Cond)
		w.state = condition.ok
		w.list(clause.Then)
		after, w.state = merge(after, w.state), condition.failed
		if len(clause.Cond) == 0 {
			w.state = after
		}
	}
	w.state = merge(w.state, after)
}

func (w *walker) caseClause(clause *syntax.CaseClause) {
	w.value(clause.Word)
	for _, item := range clause.Items {
		for _, pattern := range item.Patterns {
			w.value(pattern)
		}
		// A branch may fall through to the next, so each starts from what the earlier ones may leave.
		before := w.state
		w.list(item.Stmts)
		w.state = merge(before, w.state)
	}
}
