package jsonc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Set returns the text with the value at a path, as Node.Get follows it, adding the objects that lead there.
// The value is anything that encoding/json takes, laid out like its neighbours.
func Set(text []byte, value any, path ...any) ([]byte, error) {
	e, err := newEditor(text)
	if err != nil {
		return nil, err
	}
	return e.set(value, path)
}

// Append returns the text with the value at the end of the list at a path, adding the list if there is none.
func Append(text []byte, value any, path ...any) ([]byte, error) {
	e, err := newEditor(text)
	if err != nil {
		return nil, err
	}
	switch list := e.root.Get(path...); list.Kind() {
	case Absent:
		return e.set([]any{value}, path)
	case List:
		return e.add(list, "", value)
	}
	return nil, fmt.Errorf("%s is not a list", spell(path))
}

// Remove returns the text without the member or element at a path, if there is one. Comments around it stay.
// Removing the outermost value that Set or Append added restores the text.
func Remove(text []byte, path ...any) ([]byte, error) {
	e, err := newEditor(text)
	if err != nil {
		return nil, err
	}
	if len(path) == 0 || e.root.Get(path...).Kind() == Absent {
		return text, nil
	}
	parent := e.root.Get(path[:len(path)-1]...)
	return e.remove(parent, parent.indexOf(path[len(path)-1])), nil
}

// MoveElements returns the text with the elements of one list, and the comments among them, at the end of another.
// The emptied list, which must be a member of an object, is removed.
func MoveElements(text []byte, from, to []any) ([]byte, error) {
	e, err := newEditor(text)
	if err != nil {
		return nil, err
	}
	source, target := e.root.Get(from...), e.root.Get(to...)
	if source.Kind() != List || target.Kind() != List {
		return nil, fmt.Errorf("%s and %s must be lists", spell(from), spell(to))
	}
	inside := string(e.text[source.Span().Start+1 : source.Span().End-1])
	closing := target.Span().End - 1
	joint := Span{e.afterComments(target.Span().Start + 1), closing}
	var kept string
	if last := target.Child(target.Len() - 1); last.Kind() != Absent {
		comma, hasComma := e.commaAfter(last)
		if joint.Start = e.afterComments(comma.End); !hasComma {
			joint.Start = last.Span().End
			kept = "," + string(e.text[joint.Start:e.afterComments(joint.Start)])
		}
	}
	// The space before the bracket stays unless the moved text brings its own line break, which a // comment needs.
	if gap := e.text[len(bytes.TrimRight(e.text[:closing], space)):closing]; !strings.HasPrefix(inside, e.newline) {
		kept += cmp.Or(string(gap), " ")
	}
	return Remove(Replace(e.text, joint, kept+inside), from...)
}

// Replace returns the text with a span replaced.
func Replace(text []byte, span Span, with string) []byte {
	return slices.Concat(text[:span.Start], []byte(with), text[span.End:])
}

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := encode(text, "", "")
	return quoted
}

func encode(value any, margin, step string) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(margin, step)
	err := encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func spell(path []any) string {
	if len(path) == 0 {
		return "the top-level value"
	}
	steps := make([]string, len(path))
	for i, step := range path {
		steps[i] = fmt.Sprint(step)
	}
	return strings.Join(steps, ".")
}

// An editor makes one change to a text, in that text's style.
type editor struct {
	text []byte
	root Node
	// newline and step are the text's line end and unit of indentation.
	newline, step string
}

func newEditor(text []byte) (*editor, error) {
	root, err := Parse(text)
	if err != nil {
		return nil, err
	}
	e := &editor{text: text, root: root, newline: "\n", step: "  "}
	if bytes.Contains(text, []byte("\r\n")) {
		e.newline = "\r\n"
	}
	if root.Kind() == Absent {
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			return newEditor(slices.Concat(text, []byte(e.newline)))
		}
		return newEditor(slices.Concat(text, []byte("{}"+e.newline)))
	}
	if margin, ownLine := e.margin(root.Child(0)); ownLine && margin != "" {
		e.step = margin
	}
	return e, nil
}

// margin returns the indentation of the line that a node starts on, and whether the node is the first thing on it.
func (e *editor) margin(n Node) (margin string, ownLine bool) {
	start := n.KeySpan().Start
	line := e.text[bytes.LastIndexByte(e.text[:start], '\n')+1 : start]
	rest := bytes.TrimLeft(line, " \t")
	return string(line[:len(line)-len(rest)]), len(rest) == 0
}

func (e *editor) render(value any, margin string, ownLine bool) (string, error) {
	if !ownLine {
		return encode(value, "", "")
	}
	rendered, err := encode(value, margin, e.step)
	return strings.ReplaceAll(rendered, "\n", e.newline), err
}

func (e *editor) set(value any, path []any) ([]byte, error) {
	if node := e.root.Get(path...); node.Kind() != Absent {
		margin, ownLine := e.margin(node)
		rendered, err := e.render(value, margin, ownLine)
		return Replace(e.text, node.Span(), rendered), err
	}
	above := path[:len(path)-1]
	key, isKey := path[len(above)].(string)
	switch parent := e.root.Get(above...); {
	case !isKey:
		return nil, fmt.Errorf("%s does not exist", spell(path))
	case parent.Kind() == Absent:
		return e.set(map[string]any{key: value}, above)
	case parent.Kind() == Object:
		return e.add(parent, Quote(key)+": ", value)
	}
	return nil, fmt.Errorf("%s is not an object", spell(above))
}

// add puts a value, after its label, at the end of an object or a list.
func (e *editor) add(parent Node, label string, value any) ([]byte, error) {
	if parent.Len() == 0 {
		return e.addFirst(parent, label, value)
	}
	last := parent.Child(parent.Len() - 1)
	margin, ownLine := e.margin(last)
	rendered, err := e.render(value, margin, ownLine)
	end := last.Span().End
	comma, hasComma := e.commaAfter(last)
	at, gap := end, " "
	if hasComma {
		at = comma.End
	}
	if ownLine {
		at, gap = e.afterComments(at), e.newline+margin
	}
	if hasComma {
		return Replace(e.text, Span{at, at}, gap+label+rendered+","), err
	}
	return Replace(e.text, Span{end, at}, ","+string(e.text[end:at])+gap+label+rendered), err
}

func (e *editor) addFirst(parent Node, label string, value any) ([]byte, error) {
	margin, ownLine := e.margin(parent)
	rendered, err := e.render(value, margin+e.step, ownLine)
	inside := parent.Span().Start + 1
	at := e.afterComments(inside)
	switch opening := e.newline + margin + e.step; {
	case at > inside:
		return Replace(e.text, Span{at, at}, opening+label+rendered), err
	case ownLine:
		return Replace(e.text, Span{at, at}, opening+label+rendered+e.newline+margin), err
	}
	return Replace(e.text, Span{at, at}, label+rendered), err
}

// afterComments returns the end of the comments that follow an offset, or that offset.
func (e *editor) afterComments(offset int) int {
	for {
		start := skipSpace(e.text, offset)
		end := commentEnd(e.text, start)
		if end == start {
			return offset
		}
		offset = end
	}
}

func (e *editor) commaAfter(n Node) (Span, bool) {
	t := nextToken(e.text, n.Span().End)
	return Span{t.start, t.end}, e.text[t.start] == ','
}

func (e *editor) remove(parent Node, index int) []byte {
	node := parent.Child(index)
	cut := Span{node.KeySpan().Start, node.Span().End}
	comma, hasComma := e.commaAfter(node)
	text := e.text
	if hasComma {
		text = Replace(text, comma, "")
	}
	before := len(bytes.TrimRight(text[:cut.Start], space))
	after := skipSpace(text, cut.End)
	startsLine := bytes.ContainsAny(text[before:cut.Start], "\r\n")
	endsLine := bytes.ContainsAny(text[cut.End:after], "\r\n")
	isFirst := before == parent.Span().Start+1
	margin, _ := e.margin(parent)
	switch closing := e.newline + margin; {
	case isFirst && parent.Len() == 1 && startsLine && after == nextToken(text, after).start && bytes.HasPrefix(text[cut.End:], []byte(closing)):
		cut = Span{before, cut.End + len(closing)}
	case !endsLine && (index < parent.Len()-1 && (isFirst || startsLine) || startsLine && text[after] == '/'):
		cut.End = after
	case endsLine || !e.endsLineComment(parent, index, before):
		cut.Start = before
	}
	text = Replace(text, cut, "")
	if !hasComma && index > 0 {
		comma, _ = e.commaAfter(parent.Child(index - 1))
		text = Replace(text, comma, "")
	}
	return text
}

// endsLineComment reports whether a // comment before a child ends at the offset, so that the line break there must stay.
func (e *editor) endsLineComment(parent Node, index, offset int) bool {
	from := parent.Span().Start + 1
	if index > 0 {
		comma, _ := e.commaAfter(parent.Child(index - 1))
		from = comma.End
	}
	return inComment(e.text, from, offset)
}
