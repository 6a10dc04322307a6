package script

import "strings"

// Sed returns the effects of a sed script, whose parts are joined by newlines.
func Sed(text string) Effects {
	p := sed{scanner: scanner{text: text}, brackets: true}
	understood := p.commands()
	// Versions differ on whether a line goes on after a label, or after several backslashes.
	if !understood || p.sharedLabel && strings.Contains(text, "\\\n") || strings.Contains(text, "\\\\\n") {
		p.Unproven = "is not understood"
	}
	if strings.Contains(text, "[") {
		// Some versions end a pattern inside brackets, and open files before they find a mistake.
		p.at, p.brackets = 0, false
		p.commands()
	}
	return p.Effects
}

type sed struct {
	scanner
	Effects
	brackets    bool // whether a bracket expression may hold the delimiter
	sharedLabel bool // whether something follows a label on its line
}

func (p *sed) commands() bool {
	for {
		p.while(func(c byte) bool { return strings.IndexByte(" \t\n;", c) >= 0 })
		if p.done() {
			return true
		}
		if !p.address() || p.accept(',') && !p.address() {
			return false
		}
		for p.accept('!') {
			p.blanks()
		}
		if !p.command() {
			return false
		}
	}
}

func (p *sed) address() bool {
	p.blanks()
	defer p.blanks()
	if p.accept('\\') || p.peek() == '/' {
		_, ok := p.pattern(p.brackets)
		p.while(func(c byte) bool { return c == 'I' || c == 'M' })
		return ok
	}
	p.while(func(c byte) bool { return isDigit(c) || c == '$' || c == '~' || c == '+' })
	return true
}

// pattern consumes a delimiter and the regular expression that it encloses.
func (p *sed) pattern(brackets bool) (delimiter byte, ok bool) {
	delimiter = p.next()
	if delimiter < ' ' || delimiter > '~' || strings.IndexByte(`\[]`, delimiter) >= 0 {
		return 0, false
	}
	_, ok = p.delimited(delimiter, brackets)
	return delimiter, ok
}

func (p *sed) command() bool {
	switch c := p.next(); c {
	case '{':
		return true
	case '}', '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
	case 'l', 'q', 'Q':
		p.blanks()
		p.while(isDigit)
	case '#':
		p.restOfLine()
	case ':', 'b', 't', 'T':
		p.blanks()
		p.while(isWord)
		if p.peek() == '#' {
			return false // only some versions end a label here
		}
		p.sharedLabel = p.sharedLabel || !p.done() && p.peek() != '\n'
	case 'a', 'i', 'c':
		for !p.done() && p.peek() != '\n' {
			if p.next() == '\\' {
				p.next()
			}
		}
	case 'r', 'R':
		p.blanks()
		p.Reads = append(p.Reads, p.restOfLine())
	case 'w', 'W':
		p.write()
	case 'e':
		p.Unproven = "runs a command"
		p.Runs = append(p.Runs, p.restOfLine())
	case 's':
		return p.substitute()
	case 'y':
		delimiter, ok := p.pattern(false)
		if _, closed := p.delimited(delimiter, false); !ok || !closed {
			return false
		}
	default:
		return false
	}
	return p.ended()
}

func (p *sed) substitute() bool {
	delimiter, ok := p.pattern(p.brackets)
	if !ok {
		return false
	}
	replacement, ok := p.delimited(delimiter, false)
	if !ok {
		return false
	}
	flags := p.while(func(c byte) bool { return isDigit(c) || strings.IndexByte("gpiImMe \t", c) >= 0 })
	if strings.Contains(flags, "e") {
		p.Unproven = "runs a command"
		p.Runs = append(p.Runs, replacement)
	}
	if p.accept('w') {
		p.write()
	}
	return p.ended()
}

func (p *sed) write() {
	p.blanks()
	if name := p.restOfLine(); name != "/dev/stdout" && name != "/dev/stderr" {
		p.Writes = append(p.Writes, name)
	}
}

func (p *sed) ended() bool {
	p.blanks()
	return p.done() || strings.IndexByte(";\n}#", p.peek()) >= 0
}
