package jsonc

import (
	"bytes"
	"sort"

	"github.com/tailscale/hujson"
)

// Kind is a value's JSON type.
type Kind byte

// The kinds of value. Absent is the zero Node's.
const (
	Absent Kind = 0
	Object Kind = '{'
	List   Kind = '['
	String Kind = '"'
	Number Kind = '0'
	True   Kind = 't'
	False  Kind = 'f'
	Null   Kind = 'n'
)

// Span is a range of offsets, without its End.
type Span struct{ Start, End int }

// Touches reports whether the offset is in the span or at its end.
func (s Span) Touches(offset int) bool { return s.Start <= offset && offset <= s.End }

// Node is a value in a parsed text, with its key when it is a member of an object.
// The zero Node is an absent value, on which every method works.
type Node struct{ key, value *hujson.Value }

// Kind returns the value's type.
func (n Node) Kind() Kind {
	if n.value == nil {
		return Absent
	}
	return Kind(n.value.Value.Kind())
}

// Key returns the member's name.
func (n Node) Key() string { return Node{value: n.key}.Text() }

// Text returns a string's value, and nothing for other kinds.
func (n Node) Text() string {
	if n.Kind() != String {
		return ""
	}
	literal := n.value.Value.(hujson.Literal)
	if bytes.IndexByte(literal, '\\') < 0 {
		return string(literal[1 : len(literal)-1])
	}
	return literal.String()
}

// Float returns a number's value, and 0 for other kinds.
func (n Node) Float() float64 {
	if n.Kind() != Number {
		return 0
	}
	return n.value.Value.(hujson.Literal).Float()
}

// Span returns where the value is.
func (n Node) Span() Span {
	if n.value == nil {
		return Span{}
	}
	return Span{n.value.StartOffset, n.value.EndOffset}
}

// KeySpan returns where the member's name is, or else the value.
func (n Node) KeySpan() Span {
	if n.key == nil {
		return n.Span()
	}
	return Node{value: n.key}.Span()
}

// Len returns the number of members or elements.
func (n Node) Len() int {
	switch n.Kind() {
	case Object:
		return len(n.value.Value.(*hujson.Object).Members)
	case List:
		return len(n.value.Value.(*hujson.Array).Elements)
	}
	return 0
}

// Child returns the member or element at an index, or the zero Node.
func (n Node) Child(index int) Node {
	switch {
	case index < 0 || index >= n.Len():
		return Node{}
	case n.Kind() == Object:
		member := &n.value.Value.(*hujson.Object).Members[index]
		return Node{&member.Name, &member.Value}
	}
	return Node{value: &n.value.Value.(*hujson.Array).Elements[index]}
}

// Children yields the members or elements in order, duplicate keys included.
func (n Node) Children(yield func(Node) bool) {
	for i := range n.Len() {
		if !yield(n.Child(i)) {
			return
		}
	}
}

// Get follows a path of keys (strings) and indexes (ints). Of duplicate keys the last counts.
func (n Node) Get(path ...any) Node {
	for _, step := range path {
		n = n.Child(n.indexOf(step))
	}
	return n
}

func (n Node) indexOf(step any) int {
	if index, ok := step.(int); ok && index < n.Len() {
		return index
	}
	if key, ok := step.(string); ok && n.Kind() == Object {
		for i := n.Len() - 1; i >= 0; i-- {
			if n.Child(i).Key() == key {
				return i
			}
		}
	}
	return -1
}

// PathTo returns the indexes that lead to the innermost member or element at an offset.
func (n Node) PathTo(offset int) []any {
	var path []any
	for {
		index := sort.Search(n.Len(), func(i int) bool { return n.Child(i).Span().End >= offset })
		if n = n.Child(index); n.Kind() == Absent || offset < n.KeySpan().Start {
			return path
		}
		path = append(path, index)
	}
}
