// Package table holds what is known about programs: their options, their operands and what
// each of those does. The knowledge is in the text files beside this one; docs/shell.md
// describes their format. An entry is parsed when it is first looked up.
package table

import (
	_ "embed" // The table is part of the binary.
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed readers.txt
	readers string
	//go:embed git.txt
	git string
	//go:embed wrappers.txt
	wrappers string
	//go:embed writers.txt
	writers string
	//go:embed tools.txt
	tools string
)

// Entry describes a program, or a subcommand such as "git log". It must not be changed.
type Entry struct {
	// Name is the first of the entry's names.
	Name  string
	Marks Mark
	// Options is keyed by spelling, dashes included. "-#" stands for a dash and a number.
	Options map[string]Option
	// PinnedBy names files which, in the working directory or above it, can make the program run another one.
	PinnedBy []string
	// Names holds globs for the only files that the program reads in a folder.
	Names []string

	operands []Role
	repeated int // the index in operands of the role that takes any number of them, or -1
}

// Option describes one option.
type Option struct {
	Marks Mark
	// Values holds the role of each value that the option takes.
	Values []Role
	// Attached is set when the value is optional, and so never the next word.
	Attached bool
}

// Role returns the role of operand i out of n.
func (e *Entry) Role(i, n int) Role {
	switch {
	case e.repeated < 0 && i >= len(e.operands):
		return Unexpected
	case e.repeated < 0 || i < e.repeated:
		return e.operands[i]
	default:
		return e.operands[max(e.repeated, len(e.operands)-(n-i))]
	}
}

// Takes reports whether some operand has the role.
func (e *Entry) Takes(role Role) bool { return slices.Contains(e.operands, role) }

// Lookup returns the entry with a name, or nil. It is safe for concurrent use.
func Lookup(name string) *Entry {
	if found := index()[name]; found != nil {
		return found.load()
	}
	return nil
}

// Names returns the name of every entry, in order.
func Names() []string { return slices.Sorted(maps.Keys(index())) }

// paragraph is the text of one entry.
type paragraph struct {
	names, marks, body string

	once  sync.Once
	entry *Entry
}

var index = sync.OnceValue(buildIndex)

func buildIndex() map[string]*paragraph {
	byName := make(map[string]*paragraph, 1200)
	for _, file := range [...]string{readers, git, wrappers, writers, tools} {
		for text := range strings.SplitSeq(file, "\n\n") {
			for strings.HasPrefix(text, "#") {
				_, text, _ = strings.Cut(text, "\n")
			}
			if names, rest, found := strings.Cut(text, ":"); found {
				p := &paragraph{names: names}
				p.marks, p.body, _ = strings.Cut(rest, "\n")
				for name := range strings.SplitSeq(names, ",") {
					byName[strings.TrimSpace(name)] = p
				}
			}
		}
	}
	return byName
}

// load panics on a mistake in the table, which a test of every entry rules out.
func (p *paragraph) load() *Entry {
	p.once.Do(func() {
		name, _, _ := strings.Cut(p.names, ",")
		p.entry = &Entry{Name: name, Options: map[string]Option{}, operands: []Role{Operand}}
		for word := range strings.FieldsSeq(p.marks) {
			p.entry.Marks |= parseMark(word)
		}
		if p.entry.Marks.Has(ReadOnly) {
			p.entry.operands, p.entry.repeated = nil, -1
		}
		p.entry.addLines(p.body)
	})
	return p.entry
}

func (e *Entry) addLines(body string) {
	for line := range strings.Lines(body) {
		words := strings.Fields(line)
		switch words[0] {
		case "#":
		case "like":
			for _, group := range words[1:] {
				e.addLines(index()[group].body)
			}
		case "pinned-by":
			e.PinnedBy = words[1:]
		case "names":
			e.Names = words[1:]
		case "operands":
			e.setOperands(words[1:])
		default:
			e.addOptions(words)
		}
	}
}

func (e *Entry) setOperands(words []string) {
	e.operands, e.repeated = nil, -1
	for i, word := range words {
		name, repeats := strings.CutSuffix(word, "...")
		if repeats {
			e.repeated = i
		}
		e.operands = append(e.operands, parseRole(name))
	}
}

// addOptions reads a line of marks followed by the options that carry them.
func (e *Entry) addOptions(words []string) {
	var marks Mark
	for _, word := range words {
		if word[0] != '-' {
			marks |= parseMark(word)
			continue
		}
		option := Option{Marks: marks}
		name, roles, takesValue := strings.Cut(word, "=")
		if takesValue {
			name, option.Attached = strings.CutSuffix(name, "[")
			for role := range strings.SplitSeq(strings.TrimSuffix(roles, "]"), ",") {
				option.Values = append(option.Values, parseRole(role))
			}
		}
		e.Options[name] = option
	}
}

func parseMark(word string) Mark {
	if word == "harmless" {
		return 0
	}
	return 1 << position(markNames[:], word)
}

func parseRole(word string) Role {
	if word == "" {
		return Text
	}
	return Role(position(roleNames[:], word))
}

func position(names []string, word string) int {
	i := slices.Index(names, word)
	if i < 0 {
		panic(fmt.Sprintf("the program table has an unknown word %q", word))
	}
	return i
}
