package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/shell/program"
)

// Bounds on brace expansion, past which a word is not understood.
const (
	maxBraces     = 32
	maxBraceWords = 1024
)

// braces adds the arguments that a word with braces becomes.
func (w *walker) braces(args []program.Arg, word *syntax.Word, source string) []program.Arg {
	split := *word
	if !syntax.SplitBraces(&split) {
		return w.fields(args, word, source)
	}
	w.bashOnly("braces")
	var expanded []*syntax.Word
	if strings.Count(source, "{") <= maxBraces {
		for one, err := range expand.BracesSeq(nil, &split) {
			if expanded = append(expanded, one); err != nil || len(expanded) > maxBraceWords {
				expanded = nil
				break
			}
		}
	}
	if expanded == nil {
		w.unknown("its braces expand to too many words")
		arg := w.value(word)
		return append(args, program.Arg{Text: arg.Text, Source: source, Dynamic: true, Many: true, Dashed: true})
	}
	for _, one := range expanded {
		if !w.spend(itemWork + len(source)) {
			break
		}
		if one = joinLiterals(one); isDisputed(one) {
			w.unknown("shells differ on the braces in " + source)
		}
		args = w.fields(args, one, source)
	}
	return args
}

// isDisputed reports whether a result of brace expansion is empty, or has a brace or an assignment's tilde in it.
func isDisputed(word *syntax.Word) bool {
	return len(word.Parts) == 0 || slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && (lit.Value == "" && len(word.Parts) == 1 || strings.ContainsAny(lit.Value, "{}") || strings.Contains(lit.Value, "=~"))
	})
}

// joinLiterals makes one literal of neighbouring ones, as they are to the expansions that follow braces.
func joinLiterals(word *syntax.Word) *syntax.Word {
	var parts []syntax.WordPart
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok && len(parts) > 0 {
			if last, ok := parts[len(parts)-1].(*syntax.Lit); ok {
				parts[len(parts)-1] = &syntax.Lit{Value: last.Value + lit.Value}
				continue
			}
		}
		parts = append(parts, part)
	}
	return &syntax.Word{Parts: parts}
}
