package shell

import (
	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/shell/program"
)

// maxUnrolled bounds the values for which a loop's body is walked one by one.
const maxUnrolled = 128

// repeat walks a loop's body from a state that holds at the start of every round. It finds
// that state by walking again, in place of the last walk, for as long as a round leaves less known.
// round returns the state at the end of the body.
func (w *walker) repeat(round func() state) {
	set, input, outer := *w.set, w.input, w.jumps
	for start := w.state; ; {
		jumps, planted := start, w.disk.Planted
		w.state, w.input, w.jumps = start, input, &jumps
		end := round()
		next := merge(start, merge(jumps, end))
		if w.err != nil || start.unreachable || next.equal(start) && planted == w.disk.Planted {
			w.state, w.jumps = next, outer
			break
		}
		start = next
		w.set.Commands, w.set.Pipelines, w.set.Hosts = set.Commands, set.Pipelines, set.Hosts
	}
	w.jump() // "break 2" leaves the outer loop too
}

// jump notes that the enclosing loop may go on, or end, in the present state.
func (w *walker) jump() {
	if w.jumps != nil {
		*w.jumps = merge(*w.jumps, w.state)
	}
}

func (w *walker) whileLoop(loop *syntax.WhileClause) {
	w.repeat(func() state {
		condition := w.list(loop.Cond)
		if w.jump(); !loop.Until {
			w.state = condition.ok
		}
		w.list(loop.Do)
		return w.state
	})
}

func (w *walker) forLoop(loop *syntax.ForClause) {
	if loop.Select {
		w.unknown("it asks for a choice")
	}
	switch header := loop.Loop.(type) {
	case *syntax.WordIter:
		values := w.loopValues(header)
		w.repeat(func() state {
			start, end := w.state, w.state
			for _, value := range values {
				w.state = start
				w.assign(header.Name.Value, value)
				w.list(loop.Do)
				end = merge(end, w.state)
			}
			return end
		})
	case *syntax.CStyleLoop:
		w.bashOnly("((")
		w.arithmetic(header.Init, true)
		w.repeat(func() state {
			w.arithmetic(header.Cond, false)
			w.list(loop.Do)
			w.state = merge(w.state, *w.jumps)
			w.arithmetic(header.Post, false)
			return w.state
		})
	default:
		w.unfamiliar(loop)
	}
}

// loopValues returns the values of a loop's variable, or one that stands for them all.
func (w *walker) loopValues(header *syntax.WordIter) []program.Arg {
	items := w.words(header.Items)
	if len(items) == 0 {
		return []program.Arg{anything}
	}
	var values []program.Arg
	for _, item := range items {
		switch {
		case item.Dynamic || item.Dashed && w.disk.Planted:
			item.Dynamic = true
			values = append(values, w.site().OneOf([]program.Arg{item}))
		case item.Matches == nil:
			values = append(values, program.Literal(item.Text))
		}
		for _, match := range item.Matches[:min(len(item.Matches), maxUnrolled+1)] {
			values = append(values, program.Literal(match))
		}
		if len(values) > maxUnrolled || len(values) > 1 && w.work > unrollWork {
			return []program.Arg{w.site().OneOf(items)}
		}
	}
	return values
}
