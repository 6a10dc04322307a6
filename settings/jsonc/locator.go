package jsonc

import (
	"sort"
	"unicode/utf16"
	"unicode/utf8"
)

// Position is a place as editors count it: from 0, with columns in UTF-16 units.
type Position struct{ Line, Column int }

// Locator converts between offsets and positions, in a time that depends on no line's length.
type Locator struct {
	text  []byte
	marks []mark
}

type mark struct {
	offset int
	Position
}

// markEvery trades the index's size against the bytes that one conversion reads.
const markEvery = 64

// NewLocator indexes a text.
func NewLocator(text []byte) *Locator {
	l := &Locator{text, make([]mark, 1, len(text)/markEvery+1)}
	for m := (mark{}); m.offset+markEvery < len(text); {
		m = l.advance(m, m.offset+markEvery)
		l.marks = append(l.marks, m)
	}
	return l
}

// advance moves to the first character that starts at or after an offset.
func (l *Locator) advance(m mark, offset int) mark {
	for offset = min(offset, len(l.text)); m.offset < offset; {
		c := l.text[m.offset]
		switch m.offset++; {
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(l.text[m.offset-1:])
			m.offset += size - 1
			m.Column += utf16.RuneLen(r)
		case c == '\n', c == '\r' && (m.offset == len(l.text) || l.text[m.offset] != '\n'):
			m.Position = Position{Line: m.Line + 1}
		default:
			m.Column++
		}
	}
	return m
}

// Position returns the place of an offset.
func (l *Locator) Position(offset int) Position {
	after := sort.Search(len(l.marks), func(i int) bool { return l.marks[i].offset > offset })
	return l.advance(l.marks[max(after-1, 0)], offset).Position
}

// Offset returns the offset of a place. A column past its line's end stands for that end.
func (l *Locator) Offset(p Position) int {
	before := func(m mark) bool { return m.Line < p.Line || m.Line == p.Line && m.Column < p.Column }
	next := sort.Search(len(l.marks), func(i int) bool { return !before(l.marks[i]) })
	m := l.marks[max(next-1, 0)]
	for m.offset < len(l.text) && before(m) {
		if c := l.text[m.offset]; m.Line == p.Line && (c == '\n' || c == '\r') {
			break
		}
		m = l.advance(m, m.offset+1)
	}
	if m.offset > 0 && l.text[m.offset-1] == '\r' && m.Column > 0 {
		return m.offset - 1 // The mark fell between the two bytes of a line end.
	}
	return m.offset
}
