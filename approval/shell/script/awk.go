package script

import "strings"

// Awk returns the effects of an awk program.
func Awk(text string) Effects {
	p := awk{scanner: scanner{text: text}}
	if strings.Contains(text, "\\\n") {
		p.Unproven = "continues a line"
	}
	// Without these there is nothing to find, however the program is split into tokens.
	if strings.ContainsAny(text, "|>@") || awkHazard(text) != "" {
		for !p.done() {
			p.token()
		}
	}
	return p.Effects
}

// awkHazard returns a name in text that runs commands, chooses files or reads the environment.
func awkHazard(text string) string {
	for _, name := range [...]string{"system", "getline", "ARGV", "ARGC", "SYMTAB", "FUNCTAB", "extension", "ENVIRON"} {
		if strings.Contains(text, name) {
			return name
		}
	}
	return ""
}

// slash is what a slash would mean after the last token.
type slash uint8

const (
	startsPattern slash = iota
	divides
	disputed // implementations differ
)

type awk struct {
	scanner
	Effects
	slash      slash
	word       string // the last token, if it was a word
	conditions []bool // for each open parenthesis, whether it follows if, for or while
	printing   bool
	printDepth int // the number of open parentheses where the print statement began
}

func (p *awk) token() {
	if p.blanks(); p.done() {
		return
	}
	if isWord(p.peek()) {
		p.name(p.while(isWord))
		return
	}
	before, word := p.slash, p.word
	p.slash, p.word = startsPattern, ""
	switch c := p.next(); c {
	case '"':
		p.at--
		p.literal()
		p.slash = divides
	case '/':
		p.afterSlash(before)
	case '#':
		p.restOfLine()
		p.slash = before
	case '(':
		p.conditions = append(p.conditions, word == "if" || word == "for" || word == "while" || word == "switch")
		if word == "system" {
			p.Runs = append(p.Runs, p.literal())
		}
	case ')':
		p.slash = disputed
		if last := len(p.conditions) - 1; last >= 0 {
			if !p.conditions[last] {
				p.slash = divides
			}
			p.conditions = p.conditions[:last]
		}
	case ']', '.':
		p.slash = divides
	case '+', '-':
		if p.accept(c) {
			p.slash = disputed
		}
	case '$':
		p.slash = disputed
	case '\n':
		p.printing = p.printing && (before == startsPattern || len(p.conditions) > p.printDepth)
	case ';', '}':
		p.printing = false
	case '|':
		if !p.accept('|') {
			p.Unproven = "runs a command"
			p.Runs = append(p.Runs, p.literal())
		}
	case '>':
		if p.printing && len(p.conditions) <= p.printDepth {
			p.redirection()
		}
	case '{', '[', ',', '*', '%', '^', '!', '<', '=', '~', '?', ':', '&':
	default:
		p.Unproven = "is not understood"
	}
}

func (p *awk) name(word string) {
	p.word, p.slash = word, divides
	switch hazard := awkHazard(word); {
	case hazard == "ENVIRON":
		p.Environment = true
	case hazard != "" && (hazard == word || isDigit(word[0])):
		p.Unproven = "uses " + hazard
	}
	switch word {
	case "print", "printf":
		p.printing, p.printDepth, p.slash = true, len(p.conditions), startsPattern
	case "return", "else", "do", "exit", "case", "in", "length", "getline", "next", "nextfile", "break", "continue", "delete":
		p.slash = disputed
	default:
		if isDigit(word[0]) && strings.Trim(word, "0123456789eE") != "" {
			p.Unproven = "is not understood"
		}
	}
}

func (p *awk) afterSlash(meaning slash) {
	switch meaning {
	case divides:
	case startsPattern:
		plain := p.scanner
		plain.delimited('/', false)
		pattern, ok := p.delimited('/', true)
		if !ok || plain.at != p.at || strings.Contains(pattern, `\]`) && strings.Count(pattern, "[") > strings.Count(pattern, `\[`) {
			p.Unproven, p.at = "has a pattern whose end is disputed", len(p.text)
		}
		p.slash = disputed
	default:
		p.Unproven = "has a slash that may start a pattern"
	}
}

// literal consumes a string if one comes next.
func (p *awk) literal() string {
	if p.blanks(); !p.accept('"') {
		return ""
	}
	text, ok := p.delimited('"', false)
	if !ok {
		p.Unproven = "is not understood"
	}
	return text
}

func (p *awk) redirection() {
	p.accept('>')
	name := p.literal()
	p.blanks()
	if (name == "/dev/stderr" || name == "/dev/stdout") && strings.IndexByte(";}\n", p.peek()) >= 0 {
		return
	}
	p.Unproven = "writes a file"
	if name != "" {
		p.Writes = append(p.Writes, name)
	}
}
