package script

import "strings"

// Jq returns the effects of a jq filter, which can load modules and read the environment.
func Jq(text string) Effects {
	var effects Effects
	s := scanner{text: text}
	var interpolates []bool // for each open parenthesis, whether a string goes on after it
	// Versions differ on where a comment ends, so after one everything counts as code.
	commented := false
	for !s.done() {
		start := s.at
		switch word := s.while(isWord); {
		case word == "":
		case start > 0 && text[start-1] == '.':
			continue
		case word == "env" || word == "ENV":
			effects.Environment = true
			continue
		case word == "import" || word == "include" || word == "modulemeta":
			effects.Unproven = "loads a module"
			continue
		default:
			continue
		}
		c, inString := s.next(), false
		switch last := len(interpolates) - 1; {
		case commented || c == '#':
			commented = true
		case c == '"':
			inString = true
		case c == '(':
			interpolates = append(interpolates, false)
		case c == ')' && last >= 0:
			inString, interpolates = interpolates[last], interpolates[:last]
		}
		if inString && jqString(&s) {
			interpolates = append(interpolates, true)
		}
	}
	return effects
}

// jqString consumes the rest of a string, and reports whether it stopped at an interpolation.
func jqString(s *scanner) bool {
	for !s.done() {
		if c := s.next(); c == '"' {
			break
		} else if c == '\\' && s.next() == '(' {
			return true
		}
	}
	return false
}

// Yq returns the effects of a yq expression. Its operators need no space between them,
// so only a plain path into the document is proven harmless.
func Yq(text string) Effects {
	s := scanner{text: text}
	if s.peek() == '.' {
		s.while(func(c byte) bool { return isWord(c) || c == '.' || c == '-' || c == '[' || c == ']' })
	}
	for part := range strings.SplitSeq(strings.ReplaceAll(text, "]", "["), "[") {
		if part != "" && part[0] != '.' && strings.Trim(part, "0123456789") != "" {
			s.at = 0
		}
	}
	if text == "" || !s.done() {
		return Effects{Unproven: "is more than a path"}
	}
	return Effects{}
}
