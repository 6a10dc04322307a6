package settings

import (
	"errors"
	"fmt"
	"strings"

	"automode-ls/settings/jsonc"
)

// A document is one version of one settings file, with our keys picked out. It never changes.
type document struct {
	path  string
	scope Scope
	text  []byte
	lines *jsonc.Locator
	root  jsonc.Node
	// values holds each key's well-typed values in the order written; a list gives its elements.
	values [keyCount][]jsonc.Node
	// faults holds each reason why this version cannot be put in force.
	faults []Problem
	// misfits holds the other values of a wrong type.
	misfits []misfit
}

type misfit struct {
	node jsonc.Node
	at   *branch
	// isElement is set when the node is an element of the key's list.
	isElement bool
}

func (m misfit) message() string {
	if m.isElement {
		return fmt.Sprintf("each entry of %s must be a string", m.at.path)
	}
	return fmt.Sprintf("%s must be %s", m.at.path, m.at.shape())
}

// newDocument takes a text and the outcome of parsing it.
func newDocument(file File, text []byte, root jsonc.Node, err error) *document {
	d := &document{path: file.Path, scope: file.Scope, text: text, lines: jsonc.NewLocator(text), root: root}
	syntax, malformed := errors.AsType[*jsonc.SyntaxError](err)
	switch {
	case malformed:
		d.fail(codeSyntax, jsonc.Span{Start: syntax.Offset, End: min(syntax.Offset+1, len(text))}, syntax.Cause)
	case err != nil:
		d.fail(codeUnreadable, jsonc.Span{}, err.Error())
	case root.Kind() == jsonc.Object:
		d.collect(root, keyTree(), false)
	case root.Kind() != jsonc.Absent:
		d.fail(codeWrongType, root.Span(), "settings must be an object")
	}
	return d
}

func (d *document) fail(code string, span jsonc.Span, cause string) {
	if len(d.faults) < maxProblems {
		d.faults = append(d.faults, Problem{Severity: Error, Code: code, Span: span, Message: cause})
	}
}

func (d *document) broken() bool { return len(d.faults) > 0 }

// blank reports whether the file is missing, or holds only space and comments.
func (d *document) blank() bool { return d.root.Kind() == jsonc.Absent && !d.broken() }

// cause names a document that is not in force, and why.
func (d *document) cause() string {
	if !d.broken() {
		return d.path + ": the file is being saved"
	}
	fault := d.faults[0]
	if fault.Code == codeUnreadable {
		return fmt.Sprintf("%s: %s", d.path, fault.Message)
	}
	return fmt.Sprintf("%s:%d: %s", d.path, d.source(fault.Span).Line, fault.Message)
}

func (d *document) source(span jsonc.Span) Source {
	return Source{File: d.path, Line: d.lines.Position(span.Start).Line + 1}
}

// collect walks an object. What a later duplicate key overrides is dropped, as in JSON, unless it restricts.
func (d *document) collect(object jsonc.Node, at *branch, overridden bool) {
	members, last := make([]*branch, object.Len()), map[*branch]int{}
	isFlat := at == keyTree() && d.isFlat()
	for i := range members {
		if members[i] = branchOf(object.Child(i), at, isFlat); members[i] != nil {
			last[members[i]] = i
		}
	}
	for i, member := range members {
		node := object.Child(i)
		switch {
		case member == nil:
		case !member.shape().admits(node.Kind()):
			d.reject(misfit{node: node, at: member})
		case !member.isKey():
			d.collect(node, member, overridden || last[member] != i)
		case !overridden && last[member] == i || keys[member.id].is(restricts):
			d.keep(node, member)
		}
	}
}

// isFlat reports whether the file may use the top-level names of Qwen Code's first format.
func (d *document) isFlat() bool { return d.root.Get("$version").Kind() == jsonc.Absent }

// branchOf returns what a member stands for, or nil when it is not ours.
func branchOf(member jsonc.Node, parent *branch, isFlat bool) *branch {
	name := member.Key()
	if isFlat && name != "" && member.Kind() != jsonc.Object {
		for id := range keyCount {
			if keys[id].flatName == name {
				return find(strings.Split(keys[id].path, ".")...)
			}
		}
	}
	return parent.child(name)
}

func (d *document) keep(value jsonc.Node, at *branch) {
	if value.Kind() != jsonc.List {
		d.values[at.id] = append(d.values[at.id], value)
		return
	}
	for element := range value.Children {
		if element.Kind() == jsonc.String {
			d.values[at.id] = append(d.values[at.id], element)
		} else {
			d.reject(misfit{element, at, true})
		}
	}
}

// reject breaks the document when the value may hide a deny or ask rule.
func (d *document) reject(m misfit) {
	switch {
	case len(d.faults)+len(d.misfits) >= maxProblems && d.broken():
	case m.at.path == "permissions" || m.at.isKey() && keys[m.at.id].is(guards):
		d.fail(codeWrongType, m.node.Span(), m.message())
	case m.at.isKey() || m.at.isOurs():
		if len(d.misfits) < maxProblems {
			d.misfits = append(d.misfits, m)
		}
	}
}
