package jsonc

import (
	"bytes"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	space       = " \t\r\n"
	punctuation = "{}[]:,"
)

// A token is a punctuation mark, a string or a bare word. Past the last one, both offsets are the text's length.
type token struct{ start, end int }

// nextToken skips space and comments, and reads any text: an unclosed string ends with its line,
// and an unclosed comment is one last token.
func nextToken(text []byte, from int) token {
	start := skipSpace(text, from)
	for end := commentEnd(text, start); end > start; end = commentEnd(text, start) {
		start = skipSpace(text, end)
	}
	end := min(start+1, len(text))
	switch {
	case start == len(text) || strings.IndexByte(punctuation, text[start]) >= 0:
	case text[start] == '"':
		end, _ = stringEnd(text, start)
	case bytes.HasPrefix(text[start:], []byte("/*")):
		end = len(text)
	default:
		for end < len(text) && strings.IndexByte(space+punctuation+`"/`, text[end]) < 0 {
			end++
		}
	}
	return token{start, end}
}

func skipSpace(text []byte, from int) int {
	return len(text) - len(bytes.TrimLeft(text[from:], space))
}

// commentEnd returns the end of the comment that starts at an offset, or that offset if none does or it is never closed.
func commentEnd(text []byte, start int) int {
	switch rest := text[start:]; {
	case bytes.HasPrefix(rest, []byte("//")):
		if length := bytes.IndexAny(rest, "\r\n"); length >= 0 {
			return start + length
		}
		return len(text)
	case bytes.HasPrefix(rest, []byte("/*")):
		if length := bytes.Index(rest[2:], []byte("*/")); length >= 0 {
			return start + length + len("/**/")
		}
	}
	return start
}

func stringEnd(text []byte, start int) (end int, closed bool) {
	for end = start + 1; end < len(text) && text[end] != '\n' && text[end] != '\r'; end++ {
		switch {
		case text[end] == '"':
			return end + 1, true
		case text[end] == '\\' && end+1 < len(text) && text[end+1] >= ' ':
			end++
		}
	}
	return end, false
}

// Cursor is what is being typed at an offset.
type Cursor struct {
	// Keys leads to the object that a key is typed in, or to the member that a value or its list belongs to.
	Keys []string
	// AtKey is set where a member's name goes, and InList where an element goes.
	AtKey, InList bool
	// Word is the string or bare word to replace, with its quotes. It is empty between words.
	Word Span
	// Typed is the word up to the offset, without its quote.
	Typed string
	// HasValue is set when a colon follows the word.
	HasValue bool
	// Siblings holds the names of the other members, where a name goes.
	Siblings []string
}

// CursorAt works on text that does not parse. It reports false inside a comment and outside every bracket.
func CursorAt(text []byte, offset int) (Cursor, bool) {
	type level struct {
		start         int
		key           token
		isList, atKey bool
	}
	var levels []level
	t, previousEnd := nextToken(text, 0), 0
	for ; t.start < offset; t, previousEnd = nextToken(text, t.end), t.end {
		c, top := text[t.start], len(levels)-1
		if t.end >= offset && c != '/' && strings.IndexByte(punctuation, c) < 0 {
			break
		}
		switch {
		case c == '{' || c == '[':
			levels = append(levels, level{start: t.end, isList: c == '[', atKey: c == '{'})
		case top < 0:
		case c == '}' || c == ']':
			if levels = levels[:top]; top > 0 {
				levels[top-1].atKey = !levels[top-1].isList
			}
		case levels[top].isList:
		case c == ':':
			levels[top].atKey = false
		case levels[top].atKey && c != ',':
			levels[top].key = t
		default:
			levels[top].atKey = true
		}
		if c == '/' || len(levels) > MaxDepth {
			return Cursor{}, false
		}
	}
	if len(levels) == 0 || t.start >= offset && inComment(text, previousEnd, offset) {
		return Cursor{}, false
	}
	top := levels[len(levels)-1]
	cursor := Cursor{AtKey: top.atKey, InList: top.isList, Word: Span{offset, offset}}
	for i, l := range levels {
		if !l.isList && (i < len(levels)-1 || !l.atKey) {
			cursor.Keys = append(cursor.Keys, l.key.name(text))
		}
	}
	if t.start < offset {
		cursor.Word, cursor.Typed = Span{t.start, t.end}, strings.Trim(string(text[t.start:offset]), `"`)
		if _, closed := stringEnd(text, t.start); text[t.start] == '"' && !closed {
			cursor.Word.End = offset
		}
		cursor.HasValue = bytes.HasPrefix(text[nextToken(text, t.end).start:], []byte(":"))
	}
	if cursor.AtKey {
		cursor.Siblings = memberNames(text, top.start, cursor.Word)
	}
	return cursor, true
}

// memberNames returns the names, but for one, in the object whose inside starts at an offset.
func memberNames(text []byte, inside int, except Span) []string {
	var names []string
	var previous token
	for t, depth := nextToken(text, inside), 0; t.start < len(text) && depth >= 0; previous, t = t, nextToken(text, t.end) {
		switch text[t.start] {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ':':
			if depth == 0 && (Span{previous.start, previous.end}) != except {
				names = append(names, previous.name(text))
			}
		}
	}
	return names
}

func (t token) name(text []byte) string { return hujson.Literal(text[t.start:t.end]).String() }

func inComment(text []byte, from, offset int) bool {
	for start := skipSpace(text, from); start < offset; {
		end := commentEnd(text, start)
		if end == start || offset < end || offset == end && text[start+1] == '/' {
			return true
		}
		start = skipSpace(text, end)
	}
	return false
}
