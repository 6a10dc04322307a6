package mask

import "strings"

const digits = "0123456789"

// span returns the end of the run of accepted bytes that begins at start.
func span(text string, start int, accept func(byte) bool) int {
	for start < len(text) && accept(text[start]) {
		start++
	}
	return start
}

func only(text string, accept func(byte) bool) bool { return span(text, 0, accept) == len(text) }

func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }

// isLiteral reports whether a byte in the middle of a word means only itself to a shell.
func isLiteral(c byte) bool { return isWord(c) || strings.IndexByte("+/=.:@%^!#", c) >= 0 }

// isScrambled tells base64 from a name or a path: it has many capitals, and keeps changing between kinds of character.
func isScrambled(text string) bool {
	capitals, changes := 0, 0
	for i := range len(text) {
		c := text[i]
		if isUpper(c) {
			capitals++
		}
		if i > 0 && isAlnum(c) && isAlnum(text[i-1]) && c>>5 != text[i-1]>>5 { // Digits, capitals and small letters lie 32 apart.
			changes++
		}
	}
	return len(text) >= 16 && only(text, isBase64) && capitals*6 >= len(text) && changes*4 >= len(text)
}

// isPlace reports whether a value could be a path, a file name, a URL or a host.
func isPlace(value string) bool {
	if strings.Contains(value, "/") {
		return !isScrambled(value)
	}
	labels := strings.Split(value, ".")
	for _, label := range labels[1:] {
		label = label[:span(label, 0, isAlnum)]
		if only(label, isLower) || only(label, isUpper) || len(labels) == 4 && only(label, isDigit) {
			return true
		}
	}
	return labels[0] == "" || strings.HasPrefix(value, "localhost")
}

// isAssignment tells NAME=value from base64 with its padding.
func isAssignment(word string) bool { return strings.Contains(strings.TrimRight(word, "="), "=") }

// isName reports whether a value could be the name of a program or a folder.
func isName(value string) bool {
	return len(value) < 20 && only(value, func(c byte) bool { return isWord(c) || c == '.' }) &&
		(len(value) < 12 || !strings.ContainsAny(value, digits))
}
