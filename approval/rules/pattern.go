package rules

import (
	"slices"
	"strings"
	"sync"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell"
	"automode-ls/settings"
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

// commandRule is a shell rule. Its pattern is parsed on first use.
type commandRule struct {
	*settings.Rule
	// order is the rule's place in its list.
	order   int
	home    string
	once    sync.Once
	pattern pattern
}

type pattern struct {
	// text is the specifier with single spaces.
	text string
	// parts holds the words of each command that the pattern spells, in order.
	parts [][]string
	// piped is set when the parts form one pipeline.
	piped bool
	// extras holds the assignments and redirections that a command must have as well.
	extras    []string
	exact     bool
	overBroad bool
}

func (r *commandRule) parsed() *pattern {
	r.once.Do(func() {
		r.pattern = parsePattern(r.Specifier, r.home)
		r.pattern.overBroad = r.OverBroad()
	})
	return &r.pattern
}

// syntax holds the characters that make a pattern more than plain words.
const syntax = "\"'\\$`~|&;<>(){}#=\n"

func parsePattern(specifier, home string) pattern {
	p := pattern{text: squeeze(specifier), exact: !strings.Contains(specifier, "*")}
	marked := markWildcards(specifier)
	if strings.ContainsAny(specifier, syntax) {
		// The folder holds nothing, so `?` and `[` stay as they are.
		if set, err := shell.Analyze(marked, shell.Context{Dir: "/dev/null", Home: home, Dialect: "bash"}); err == nil {
			p.takeCommands(set)
		}
	}
	if len(p.parts) == 0 {
		p.parts, p.extras = [][]string{strings.Fields(marked)}, nil
	}
	return p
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
		p.parts = append(p.parts, words)
		for _, extra := range command.Extras {
			if strings.Contains(extra, ">") || isAssignment(extra) {
				p.extras = append(p.extras, squeeze(extra))
			}
		}
	}
	p.piped = len(set.Pipelines) == 1 && len(set.Pipelines[0]) == len(p.parts)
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
	return found && name != "" && !strings.ContainsAny(name, " -./")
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

// commandIndex finds the shell rules that can match a command without parsing each one.
type commandIndex struct {
	all []*commandRule
	// byProgram holds the rules that start with a plain program name, and others the rest.
	byProgram map[string][]*commandRule
	others    []*commandRule
}

func (x *commandIndex) add(r *settings.Rule, home string) {
	compiled := &commandRule{Rule: r, order: len(x.all), home: home}
	x.all = append(x.all, compiled)
	first, _, _ := strings.Cut(r.Specifier, " ")
	if strings.ContainsAny(first, syntax+"*?[\t") {
		x.others = append(x.others, compiled)
		return
	}
	if x.byProgram == nil {
		x.byProgram = map[string][]*commandRule{}
	}
	x.byProgram[programName(first)] = append(x.byProgram[programName(first)], compiled)
}

// candidates returns, in their list's order, the rules that may concern a command.
func (x *commandIndex) candidates(command *effect.Command) []*commandRule {
	if len(command.Args) == 0 {
		return x.others
	}
	named := x.byProgram[programName(command.Args[0].Text)]
	if len(x.others) == 0 {
		return named
	}
	both := slices.Concat(named, x.others)
	slices.SortFunc(both, func(a, b *commandRule) int { return a.order - b.order })
	return both
}
