package rules

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell"
)

// A pattern is read by the same parser as commands, so that quoting and `~` mean the same in both.
// Its wildcards go through the parser as these private-use characters.
const (
	// anything stands for a bare `*`, which may span words.
	anything = "\uE000"
	// inWord stands for a quoted `*`, which stays inside its word.
	inWord = "\uE001"
	// gap joins words, so that one word holding a space never passes for two.
	gap = "\x00"
)

// pattern is a shell rule's specifier, read.
type pattern struct {
	// text is the specifier with single spaces.
	text string
	// parts holds each command that the pattern spells, in order. There is at least one.
	parts []part
	// piped is set when the parts form one pipeline.
	piped bool
	// exact is set when the specifier has no `*` at all, and open when it has one outside quotes.
	exact, open bool
	overBroad   bool
}

type part struct {
	words []string
	// trimmings holds the assignments and redirections that a command must have as well.
	trimmings []string
}

// operators holds the characters that make a pattern more than plain words.
const operators = "\"'\\$`~|&;<>(){}#=\n"

func parsePattern(specifier, home string) pattern {
	marked := markWildcards(specifier)
	p := pattern{text: squeeze(specifier), exact: !strings.Contains(specifier, "*"), open: strings.Contains(marked, anything)}
	if strings.ContainsAny(specifier, operators) && isSimpleList(marked) {
		// The folder holds nothing, so `?` and `[` stay as they are.
		if set, err := shell.Analyze(marked, shell.Context{Dir: "/dev/null", Home: home, Dialect: "bash"}); err == nil {
			p.takeCommands(set)
		}
	}
	if len(p.parts) == 0 {
		p.parts = []part{{words: strings.Fields(marked)}}
	}
	return p
}

// isSimpleList reports whether parts can stand for all of a text. Any other pattern, such as `* &`, is matched as it is written.
func isSimpleList(text string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return false
	}
	simple := true
	syntax.Walk(file, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Stmt:
			simple = simple && !n.Background && !n.Negated && n.Cmd != nil
		case *syntax.Redirect:
			simple = simple && n.Hdoc == nil
		case *syntax.CallExpr:
			simple = simple && len(n.Args) > 0
		case *syntax.BinaryCmd, *syntax.DeclClause, *syntax.TimeClause:
		case syntax.Command, *syntax.CmdSubst, *syntax.ProcSubst:
			simple = false
		}
		return simple
	})
	return simple
}

func (p *pattern) takeCommands(set *effect.Set) {
	for _, command := range set.Commands {
		if command.Parent >= 0 || len(command.Args) == 0 {
			continue
		}
		words := make([]string, len(command.Args))
		for i, word := range command.Args {
			words[i] = word.Text
		}
		p.parts = append(p.parts, part{words, trimmingsOf(command.Source)})
	}
	p.piped = len(set.Pipelines) == 1 && len(set.Pipelines[0]) == len(p.parts)
}

// trimmingsOf returns a simple command's assignments and redirections, without quotes or the space after an operator.
func trimmingsOf(source string) (trimmings []string) {
	if !strings.ContainsAny(source, "=<>") {
		return nil
	}
	file, _ := syntax.NewParser().Parse(strings.NewReader(source), "")
	if file == nil || len(file.Stmts) == 0 {
		return nil
	}
	text := func(from, to syntax.Pos) string { return unquote(source[from.Offset():to.Offset()]) }
	if call, isCall := file.Stmts[0].Cmd.(*syntax.CallExpr); isCall {
		for _, assign := range call.Assigns {
			trimmings = append(trimmings, text(assign.Pos(), assign.End()))
		}
	}
	for _, redirect := range file.Stmts[0].Redirs {
		if redirect.Word != nil {
			trimmings = append(trimmings, strings.TrimSpace(text(redirect.Pos(), redirect.Word.Pos()))+text(redirect.Word.Pos(), redirect.Word.End()))
		}
	}
	return trimmings
}

func unquote(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `"`, ""), "'", "")
}

func markWildcards(specifier string) string {
	var marked strings.Builder
	var quote rune
	escaped := false
	for _, c := range specifier {
		switch {
		case c == '*' && quote == 0 && !escaped:
			marked.WriteString(anything)
		case c == '*':
			marked.WriteString(inWord)
		default:
			marked.WriteRune(c)
		}
		switch {
		case escaped:
			escaped = false
		case c == '\\' && quote != '\'':
			escaped = true
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		}
	}
	// A rule such as `git commit -m ' *` opens a quote that the command closes.
	if quote != 0 {
		marked.WriteRune(quote)
	}
	return marked.String()
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && !strings.ContainsAny(name, " -./<>")
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// matchWord matches one word, whichever wildcards the pattern has.
func matchWord(pattern, word string) bool {
	return pattern == word || wildcard(strings.ReplaceAll(pattern, inWord, anything), word, anything)
}

// matchWords matches a command's words against a pattern's, to the end of both.
func matchWords(pattern []string, args []effect.Word) bool {
	// Up to the first bare wildcard, and after the last, words pair off.
	for len(pattern) > 0 && !strings.Contains(pattern[0], anything) {
		if len(args) == 0 || !matchWord(pattern[0], args[0].Text) {
			return false
		}
		pattern, args = pattern[1:], args[1:]
	}
	for len(pattern) > 0 && !strings.Contains(pattern[len(pattern)-1], anything) {
		if len(args) == 0 || !matchWord(pattern[len(pattern)-1], args[len(args)-1].Text) {
			return false
		}
		pattern, args = pattern[:len(pattern)-1], args[:len(args)-1]
	}
	if len(pattern) == 0 || len(pattern) == 1 && pattern[0] == anything {
		return len(pattern) == 1 || len(args) == 0
	}
	// Each word gets a gap of its own on both sides, so a lone wildcard can match no word at all.
	var glob, text strings.Builder
	for _, word := range pattern {
		if word == anything {
			glob.WriteString(anything)
		} else {
			glob.WriteString(gap + strings.ReplaceAll(word, inWord, "*") + gap)
		}
	}
	for _, word := range args {
		text.WriteString(gap + word.Text + gap)
	}
	return wildcard(glob.String(), text.String(), anything)
}

// programName is a program's name without its folder, letter case or Windows extension.
func programName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	for _, extension := range []string{".exe", ".cmd", ".bat"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}
