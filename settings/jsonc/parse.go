// Package jsonc reads and edits JSON files with comments and trailing commas, as people write them.
// All offsets count bytes of the text as UTF-8, without a byte order mark.
package jsonc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

const (
	// MaxDepth bounds nesting, because the parser recurses.
	MaxDepth = 128
	// MaxValues bounds memory, since the parser spends some 400 bytes on a value of two. MaxSize of short rules stays under it.
	MaxValues = 500_000
)

// SyntaxError says where a text stops parsing. It never quotes a string of the text, which may be a key.
type SyntaxError struct {
	Offset int
	// Line counts from 1.
	Line  int
	Cause string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Parse returns the top-level value, or the zero Node for a text of only space and comments. Its error is a *SyntaxError.
func Parse(text []byte) (Node, error) {
	fail := func(offset int, cause string) (Node, error) {
		offset = min(offset, len(text))
		return Node{}, &SyntaxError{offset, NewLocator(text).Position(offset).Line + 1, cause}
	}
	if offset := firstNonText(text); offset >= 0 {
		return fail(offset, "the file is not UTF-8 text; save it as UTF-8")
	}
	source := withLineFeeds(text)
	if nextToken(source, 0).start == len(source) {
		return Node{}, nil
	}
	if offset, cause := overLimit(source); cause != "" {
		return fail(offset, cause)
	}
	value, err := hujson.Parse(source)
	if err != nil {
		return fail(explain(source, err))
	}
	return Node{value: &value}, nil
}

func firstNonText(text []byte) int {
	if utf8.Valid(text) {
		return bytes.IndexByte(text, 0)
	}
	return bytes.IndexRune(text, utf8.RuneError)
}

// withLineFeeds ends every line with a line feed, which alone ends a comment for the parser, and keeps every offset.
func withLineFeeds(text []byte) []byte {
	source := slices.Concat(text, []byte("\n"))
	for i, c := range text {
		if c == '\r' && source[i+1] != '\n' {
			source[i] = '\n'
		}
	}
	return source
}

// overLimit returns where the text passes a limit, and which one. The cause is empty when it passes none.
func overLimit(text []byte) (offset int, cause string) {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) <= MaxDepth && len(text) < MaxValues {
		return 0, ""
	}
	depth, values := 0, 0
	for t := nextToken(text, 0); t.start < len(text); t = nextToken(text, t.end) {
		switch text[t.start] {
		case '[', '{':
			depth, values = depth+1, values+1
		case ']', '}':
			depth--
		case ',', ':':
		default:
			values++
		}
		if depth > MaxDepth {
			return t.start, fmt.Sprintf("the text is nested deeper than the limit of %d", MaxDepth)
		}
		if values > MaxValues {
			return t.start, fmt.Sprintf("the text has more keys and values than the limit of %d", MaxValues)
		}
	}
	return 0, ""
}

// explain recovers the offset from the parser's message, and words the usual mistakes.
func explain(text []byte, err error) (offset int, cause string) {
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &line, &column)
	for range line - 1 {
		offset += bytes.IndexByte(text[offset:], '\n') + 1
	}
	offset += max(column-1, 0)
	cause = errors.Unwrap(err).Error()
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return len(bytes.TrimRight(text, space)), "the text ends before a bracket, a string or a comment is closed"
	case strings.HasPrefix(cause, `invalid literal: "`):
		return offset, `this string lacks its closing quote, or holds a tab or a lone backslash (write \\ for one)`
	case strings.HasPrefix(cause, "invalid literal"), strings.HasPrefix(cause, `invalid character '\''`):
		return offset, "keys and strings need double quotes; other values are numbers, true, false and null"
	}
	return offset, cause
}
