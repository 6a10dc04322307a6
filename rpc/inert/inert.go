// Package inert makes text from agents and models safe to show in a prompt or a terminal.
package inert

import (
	"strconv"
	"strings"
	"unicode"
)

// Line returns text as one line in which nothing acts or hides: control, bidi and invisible
// characters become visible escapes, and no Markdown link is live.
func Line(text string) string { return escape(text, false) }

// Block is Line for a place that shows line breaks and tabs as they are.
func Block(text string) string { return escape(text, true) }

func escape(text string, keepLayout bool) string {
	var out strings.Builder
	out.Grow(len(text))
	var previous rune
	for _, r := range text {
		switch {
		case r == '(' && previous == ']':
			out.WriteString(" (")
		case keepLayout && (r == '\n' || r == '\t'), visible(r):
			out.WriteRune(r)
		default:
			quoted := strconv.QuoteRuneToASCII(r)
			out.WriteString(quoted[1 : len(quoted)-1])
		}
		previous = r
	}
	return out.String()
}

func visible(r rune) bool {
	return unicode.IsPrint(r) && (r < unicode.MaxASCII || !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r))
}
