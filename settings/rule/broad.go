package rule

import (
	"slices"
	"strings"
)

// OverBroad reports whether, as an allow rule, r leaves open what code runs.
func (r Rule) OverBroad() bool {
	switch {
	case r.Tool == "agent" || r.Tool == "skill":
		return true
	case r.Kind == Command:
		return slices.ContainsFunc(commandsOf(r.Specifier), func(words []string) bool { return (&search{maxSteps}).commandIsOpen(words) })
	}
	return r.Kind == WholeTool && lookup(r.Tool).Takes == Command
}

// commandsOf splits a pattern into commands and those into words, without their quotes.
// A pattern is not shell syntax (`do *` is one), and its backslashes are usually Windows paths.
func commandsOf(pattern string) [][]string {
	commands := [][]string{nil}
	var word []byte
	var quote byte
	for i, c := range []byte(pattern + "\n") {
		inWord := quote != 0 && i < len(pattern)
		switch {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case inWord || !strings.ContainsRune(" \t\n|&;()`", rune(c)) || c == '&' && i > 0 && pattern[i-1] == '>':
			word = append(word, c)
		default:
			if last := &commands[len(commands)-1]; len(word) > 0 {
				*last, word = append(*last, string(word)), word[:0]
			}
			if c != ' ' && c != '\t' && i < len(pattern) {
				commands = append(commands, nil)
			}
		}
	}
	return commands
}

// A search tries the ways to read one command. It counts down its steps, and a command that uses them up is open.
type search struct{ stepsLeft int }

// maxSteps is several times what a real chain of wrappers needs.
const maxSteps = 64

// maxSubcommands is the most that an entry of launchers has.
const maxSubcommands = 2

func (s *search) commandIsOpen(words []string) bool {
	if s.stepsLeft--; s.stepsLeft < 0 {
		return true
	}
	for len(words) > 0 && isAssignment(words[0]) && !isWild(words[0]) {
		words = words[1:]
	}
	switch {
	case len(words) == 0:
		return false
	case isWild(words[0]):
		return true
	case strings.Contains(words[0], "$"):
		return slices.ContainsFunc(words, isWild)
	}
	return s.argumentsAreOpen(programName(words[0]), words[1:])
}

// argumentsAreOpen judges what follows a program, or a program and its subcommands.
func (s *search) argumentsAreOpen(name string, args []string) bool {
	if s.stepsLeft--; s.stepsLeft < 0 {
		return true
	}
	for i, longer := 0, name; i < min(len(args), maxSubcommands); i++ {
		if longer += ":" + args[i]; launcherOf(longer) != plain {
			return s.argumentsAreOpen(longer, args[i+1:])
		}
	}
	subcommandIsOpen := func(rest []string) bool {
		return isWild(rest[0]) || s.argumentsAreOpen(name+":"+rest[0], rest[1:])
	}
	switch launcherOf(name) {
	case anything:
		return slices.ContainsFunc(args, isWild)
	case interpreter:
		return s.scriptIsOpen(args)
	case wrapper:
		return anyFirstOperand(args, s.commandIsOpen)
	case wrapperAfterOperand:
		return anyFirstOperand(args, func(rest []string) bool { return isWild(rest[0]) || anyFirstOperand(rest[1:], s.commandIsOpen) })
	case dispatcher:
		return anyFirstOperand(args, subcommandIsOpen)
	case dispatcherOrWrapper:
		return anyFirstOperand(args, subcommandIsOpen) ||
			slices.ContainsFunc(args, isWild) && anyFirstOperand(args, s.commandIsOpen)
	}
	return false
}

// anyFirstOperand tries each place where the operands may start: the word after an option may be its value.
func anyFirstOperand(args []string, isOpen func(rest []string) bool) bool {
	for i, word := range args {
		switch {
		case isOption(word) && !isWild(word):
			continue
		case isOpen(args[i:]):
			return true
		case i == 0 || !mayTakeValue(args[i-1]):
			return false
		}
	}
	return false
}

// scriptIsOpen judges an interpreter's arguments, which are safe once they have named the script.
func (s *search) scriptIsOpen(args []string) bool {
	for i, word := range args {
		switch {
		case isWild(word), word == "-", word == "-s", word == "/dev/stdin":
			return true
		case word == "-m":
			return s.commandIsOpen(args[i+1:])
		case !isOption(word):
			return false
		case mayTakeValue(word) && word != "-u" && word != "-x" && word != "-B":
			return slices.ContainsFunc(args, isWild)
		}
	}
	return true // The code comes from standard input.
}

func isWild(word string) bool { return strings.Contains(word, "*") }

func isOption(word string) bool { return strings.HasPrefix(word, "-") || strings.HasPrefix(word, "+") }

func mayTakeValue(word string) bool {
	return isOption(word) && word != "--" && !strings.Contains(word, "=")
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && isIdentifier(name)
}

// programName drops the folder, letter case, Windows extension and version: `C:\x\Python3.12.exe` is `python`.
func programName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\@`)+1:])
	if at := strings.LastIndexByte(word, '@'); at > 0 && !strings.ContainsAny(word[at:], `/\`) {
		return programName(word[:strings.IndexByte(word[1:], '@')+1]) // A package's version, as in tsx@latest.
	}
	for _, extension := range []string{".exe", ".cmd", ".bat", ".com", ".ps1"} {
		name = strings.TrimSuffix(name, extension)
	}
	if digit := strings.IndexFunc(name, isDigit); digit > 0 && launcherOf(name) == plain {
		if bare := strings.TrimSuffix(name[:digit], "-"); launcherOf(bare) != plain {
			return bare
		}
	}
	return name
}
