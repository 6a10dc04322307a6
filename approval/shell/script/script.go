// Package script finds what the small programs given to sed, awk and jq do besides printing.
// Where implementations read a script differently, it reports what any of them would do.
package script

// Effects is what a script does besides reading its input and printing.
type Effects struct {
	// Reads and Writes are files that the script names.
	Reads, Writes []string
	// Runs holds the shell commands that the script spells out.
	Runs []string
	// Unproven says why the script may do more than is listed here. It is empty when it cannot.
	Unproven string
	// Environment is set when the script reads environment variables.
	Environment bool
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool { return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// scanner is a position in a script.
type scanner struct {
	text string
	at   int
}

func (s *scanner) done() bool { return s.at >= len(s.text) }

// peek returns the next byte, or zero at the end.
func (s *scanner) peek() byte {
	if s.done() {
		return 0
	}
	return s.text[s.at]
}

func (s *scanner) next() byte {
	c := s.peek()
	s.at = min(s.at+1, len(s.text))
	return c
}

func (s *scanner) accept(c byte) bool {
	found := !s.done() && s.peek() == c
	if found {
		s.at++
	}
	return found
}

// while consumes and returns the bytes for which keep holds.
func (s *scanner) while(keep func(byte) bool) string {
	start := s.at
	for !s.done() && keep(s.peek()) {
		s.at++
	}
	return s.text[start:s.at]
}

func (s *scanner) blanks() { s.while(func(c byte) bool { return c == ' ' || c == '\t' }) }

func (s *scanner) restOfLine() string { return s.while(func(c byte) bool { return c != '\n' }) }

// delimited consumes text through the next unescaped delimiter on the line, and returns what
// came before it. With brackets, a delimiter inside a bracket expression does not count.
func (s *scanner) delimited(delimiter byte, brackets bool) (string, bool) {
	for start := s.at; !s.done(); {
		switch c := s.next(); {
		case c == delimiter:
			return s.text[start : s.at-1], true
		case c == '\\':
			s.next()
		case c == '\n', c == '[' && brackets && !s.bracket():
			return "", false
		}
	}
	return "", false
}

// bracket consumes the rest of a POSIX bracket expression.
func (s *scanner) bracket() bool {
	s.accept('^')
	s.accept(']')
	for !s.done() {
		switch c := s.next(); {
		case c == ']':
			return true
		case c == '\n':
			return false
		case c == '[' && (s.peek() == '.' || s.peek() == '='):
			return false
		case c == '[' && s.accept(':'):
			if s.while(isWord); !s.accept(':') || !s.accept(']') {
				return false
			}
		}
	}
	return false
}
