package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/program"
)

// unparsed reports the raw words of shell text. Its quotes may not mean what they seem to, so it is read with and without them.
func (w *walker) unparsed(text string) {
	w.raw(text, rawSyntax{quotes: `'"`, escape: '\\', separators: ";&|\n\r()`"})
	if strings.ContainsAny(text, `'"`) {
		w.raw(text, rawSyntax{escape: '\\', separators: ";&|\n\r()`"})
	}
}

// foreign reports the raw words of a line for cmd or PowerShell.
func (w *walker) foreign(text string) {
	w.unknown("commands for cmd and PowerShell are not analysed")
	text = strings.ReplaceAll(text, "^", "")
	w.raw(text, rawSyntax{quotes: `'"`, escape: '`', separators: ";&|\n\r(){}"})
	// PowerShell runs $(...) inside quotes, and to cmd a single quote is text.
	if strings.Contains(text, "$(") || strings.Contains(text, "'") && strings.Contains(text, "&") {
		w.raw(text, rawSyntax{escape: '`', separators: ";&|\n\r(){}"})
	}
}

// rawSyntax is as much of a language as is needed to split it into commands and words.
type rawSyntax struct {
	quotes, separators string
	escape             byte
}

func (w *walker) raw(text string, language rawSyntax) {
	if !w.spend(len(text)) || !w.enter() {
		return
	}
	defer w.leave()
	before, outer := w.state, w.scope
	defer func() { w.state, w.scope = before, outer }()
	w.refusal = "it is not parsed"
	var stages [][]int
	for text != "" && w.err == nil {
		words, length := language.command(text)
		first := len(w.set.Commands)
		w.rawCommand(words, strings.TrimSpace(text[:length]))
		text = text[length:]
		pipes := strings.HasPrefix(text, "|") && !strings.HasPrefix(text, "||")
		if len(w.set.Commands) > first && (pipes || stages != nil) {
			if stages = append(stages, w.indexesFrom(first)); !pipes {
				w.set.Pipelines, stages = append(w.set.Pipelines, stages), nil
			}
		}
		text = strings.TrimPrefix(text[min(1, len(text)):], "|")
	}
}

// command splits the text up to its first separator into words, of which "<" and ">" are their own.
func (r rawSyntax) command(text string) (words []string, length int) {
	var word []byte
	finish := func() {
		if len(word) > 0 {
			words, word = append(words, string(word)), word[:0]
		}
	}
	for ; length < len(text) && strings.IndexByte(r.separators, text[length]) < 0; length++ {
		switch c := text[length]; {
		case c == r.escape && length+1 < len(text):
			if length++; text[length] != '\n' {
				word = append(word, text[length])
			}
		case c == '\'' || c == '"':
			if strings.IndexByte(r.quotes, c) >= 0 {
				if inside, _, closed := strings.Cut(text[length+1:], text[length:length+1]); closed {
					word, length = append(word, inside...), length+len(inside)+1
				}
			}
		case c == '<' || c == '>':
			finish()
			words = append(words, text[length:length+1])
		case c == ' ' || c == '\t':
			finish()
		case c != 0:
			word = append(word, c)
		}
	}
	finish()
	return words, length
}

func (w *walker) rawCommand(words []string, source string) {
	var result program.Result
	var args []program.Arg
	for i, word := range words {
		arg := program.Literal(word)
		for _, home := range [...]string{"~/", "$HOME/", "${HOME}/"} {
			if rest, found := strings.CutPrefix(word, home); found {
				arg.Text = w.home + "/" + rest
			}
		}
		name, _, assigns := strings.Cut(word, "=")
		switch {
		case word == "<" || word == ">":
		case i > 0 && words[i-1] == ">":
			w.site().Open(&result, arg, effect.Write)
		case i > 0 && words[i-1] == "<":
			w.site().Open(&result, arg, effect.Read)
		case args != nil || !syntax.IsKeyword(word) && word != "elif" && (!assigns || !syntax.ValidName(name)):
			args = append(args, arg)
		}
	}
	if args != nil || result.Files != nil {
		result.Traits = effect.Opaque
		after := w.run(args, source, &result, program.Stream{})
		w.state = merge(w.state, after.either())
	}
}
