package preview

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"automode-ls/rpc/inert"
)

const (
	// lineBreak stands for a newline. Unlike `\n`, it cannot be taken for part of a word.
	lineBreak = " ⏎ "
	// A longer run of blanks is shown as its length: in a line, and in a block, where indentation is welcome.
	linePadding, blockPadding = 8, 64
	// cutNoteWidth is room for the note that stands for a cut.
	cutNoteWidth = len(" [... 1000000000 characters cut ...] ")
)

// Fit returns text as one inert line of at most width UTF-16 units, which is how editors count.
// It cuts from the middle and says so, because a command's end matters as much as its start.
func Fit(text string, width int) (line string, cut bool) {
	text = countBlanks(text, linePadding)
	if prefixWithin(text, width) == len(text) {
		return oneLine(text), false
	}
	room := max(0, width-cutNoteWidth)
	head, tail := prefixWithin(text, room-room/3), suffixWithin(text, room/3)
	note := " [… " + strconv.Itoa(utf8.RuneCountInString(text[head:tail])) + " characters cut …] "
	return oneLine(text[:head]) + note + oneLine(text[tail:]), true
}

// Width returns the length of text in UTF-16 units.
func Width(text string) (width int) {
	for _, r := range text {
		width += utf16.RuneLen(r)
	}
	return width
}

func oneLine(text string) string { return inert.Line(strings.ReplaceAll(text, "\n", lineBreak)) }

// shownWidth is the most that r can take up in oneLine's result.
func shownWidth(r rune) int {
	switch {
	case r == ']':
		return len("] ") // as when it would start a link
	case ' ' <= r && r <= '~':
		return 1
	}
	return Width(oneLine(string(r)))
}

// prefixWithin returns where the longest start of text that fits ends.
func prefixWithin(text string, width int) int {
	for i, r := range text {
		if width -= shownWidth(r); width < 0 {
			return i
		}
	}
	return len(text)
}

// suffixWithin returns where the longest end of text that fits starts.
func suffixWithin(text string, width int) int {
	for end := len(text); end > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:end])
		if width -= shownWidth(r); width < 0 {
			return end
		}
		end -= size
	}
	return 0
}

// countBlanks replaces each run of more than most spaces and tabs, which could push what follows out of sight.
func countBlanks(text string, most int) string {
	var out strings.Builder
	copied, run := 0, 0
	for i := 0; i <= len(text); i++ {
		if i < len(text) && (text[i] == ' ' || text[i] == '\t') {
			run++
			continue
		}
		if run > most {
			out.WriteString(text[copied : i-run])
			out.WriteString(" [" + strconv.Itoa(run) + " spaces] ")
			copied = i
		}
		run = 0
	}
	if copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}
