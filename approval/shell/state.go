package shell

import (
	"slices"

	"automode-ls/approval/shell/program"
)

// Bounds on a state, past which a directory or a value is simply not known.
const (
	maxDirs      = 8
	maxVariables = 64
	maxValue     = 4096
)

// state is what is known about a shell at one point. Its slices are shared, and never changed in place.
type state struct {
	// dirs holds each directory that the shell may be in. An empty string is one that is not known.
	dirs []string
	// variables holds those that the line has certainly assigned.
	variables []binding
	// unreachable is set after a command that ends the shell.
	unreachable bool
}

type binding struct {
	name  string
	value program.Arg
}

// anything is a value about which nothing is known.
var anything = program.Arg{Dynamic: true, Dashed: true}

// number is an integer that is known only at run time.
var number = program.Arg{Dynamic: true, Dashed: true, Kind: program.Numbers}

func (s state) lookup(name string) (program.Arg, bool) {
	for i := range s.variables {
		if s.variables[i].name == name {
			return s.variables[i].value, true
		}
	}
	return anything, false
}

func (s *state) bind(name string, value program.Arg) {
	if name == "_" {
		return // every command sets it
	}
	if len(value.Text) > maxValue {
		value = anything
	}
	variables := make([]binding, 0, len(s.variables)+1)
	for _, other := range s.variables[max(len(s.variables)-maxVariables+1, 0):] {
		if other.name != name {
			variables = append(variables, other)
		}
	}
	variables = append(variables, binding{name, value})
	s.variables = variables
}

// merge returns what holds whichever of two states the shell is in.
func merge(a, b state) state {
	switch {
	case b.unreachable:
		return a
	case a.unreachable:
		return b
	}
	merged := state{dirs: union(a.dirs, b.dirs)}
	if sameVariables(a.variables, b.variables) {
		merged.variables = a.variables
		return merged
	}
	for _, bound := range a.variables {
		switch other, found := b.lookup(bound.name); {
		case !found:
			continue
		case sameValue(&bound.value, &other):
		case bound.value.IsNumber() && other.IsNumber():
			bound.value = number
		default:
			bound.value = anything
		}
		merged.variables = append(merged.variables, bound)
	}
	return merged
}

// union keeps the first few directories, and stands an unknown one for the rest.
func union(a, b []string) []string {
	for _, dir := range b {
		if len(a) >= maxDirs && !slices.Contains(a, dir) {
			dir = ""
		}
		if !slices.Contains(a, dir) {
			a = append(slices.Clip(a), dir)
		}
	}
	return a
}

func (s state) equal(other state) bool {
	return slices.Equal(s.dirs, other.dirs) && sameVariables(s.variables, other.variables)
}

func sameVariables(a, b []binding) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] ||
		slices.EqualFunc(a, b, func(x, y binding) bool { return x.name == y.name && sameValue(&x.value, &y.value) }))
}

func sameValue(a, b *program.Arg) bool {
	if a.Dynamic || b.Dynamic {
		return a.Dynamic == b.Dynamic && a.Kind == b.Kind && a.Names == b.Names && a.Dashed == b.Dashed && a.Intact == b.Intact
	}
	return a.Text == b.Text
}
