package shell

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/shell/program"
)

// builder gathers the parts of one word.
type builder struct {
	program.Arg
	text strings.Builder
	// pattern is the text with a backslash before each quoted character that a glob would take for its own.
	pattern strings.Builder
	// splits is set when unquoted expansions are split into words and globbed.
	splits bool
	// quoted and globs are set by the first quote and the first unquoted wildcard.
	quoted, globs bool
	// started is set once the word's first character is known.
	started bool
	// beyondRevisions is set by anything but hashes and the text that joins them into a range.
	beyondRevisions bool
	// fields holds the words of a known value that bash splits.
	fields []string
	parts  int
}

func (b *builder) add(text string, quoted bool) {
	if text == "" {
		return
	}
	if b.Dynamic && !b.started && text[0] == '-' {
		b.Dashed = true // what came before may be empty
	}
	b.parts++
	b.started = true
	b.beyondRevisions = b.beyondRevisions || strings.Trim(strings.TrimSuffix(strings.TrimPrefix(text, "HEAD"), "HEAD"), ".^~") != ""
	b.text.WriteString(text)
	if !b.splits {
		return
	}
	if !quoted {
		b.globs = b.globs || strings.ContainsAny(text, "*?[")
	}
	for quoted {
		at := strings.IndexAny(text, `*?[]\`)
		if at < 0 {
			break
		}
		b.pattern.WriteString(text[:at])
		b.pattern.WriteByte('\\')
		b.pattern.WriteByte(text[at])
		text = text[at+1:]
	}
	b.pattern.WriteString(text)
}

// addValue adds the value of an expansion that is written as source.
func (b *builder) addValue(value program.Arg, source string, quoted bool) {
	splits := b.splits && !quoted && (value.Kind != program.Branch || !b.started)
	if !value.Dynamic {
		if !splits || !strings.ContainsAny(value.Text, " \t\n\\(") {
			b.add(value.Text, !splits)
			return
		}
		if b.parts == 0 {
			b.fields = strings.Fields(value.Text)
		}
		value = anything
	}
	if b.parts++; !b.Dynamic {
		b.Dynamic, b.Fixed = true, b.text.Len()
	}
	b.Kind, b.Names, b.Pipe, b.Intact = value.Kind, value.Names, value.Pipe, value.Intact && !splits
	b.beyondRevisions = b.beyondRevisions || value.Kind != program.Hashes
	b.Many = b.Many || value.Many || splits && !value.Pipe
	b.Dashed = b.Dashed || value.Dashed && (!b.started || splits || value.Many) || splits && value.Kind == program.Anything && !value.Pipe
	b.text.WriteString(source)
}

// finish returns the word. What is known about an expansion holds for the word only if that is all of it.
func (b *builder) finish(source string) program.Arg {
	arg := b.Arg
	arg.Text, arg.Source = b.text.String(), source
	if b.parts > 1 {
		arg.Kind, arg.Names, arg.Pipe, arg.Intact, b.fields = program.Anything, nil, false, false, nil
	}
	if arg.Dynamic && !b.beyondRevisions && !b.globs {
		arg.Kind = program.Hashes // such as $(git merge-base a b)..HEAD
	}
	return arg
}

// words expands words as a command's arguments.
func (w *walker) words(words []*syntax.Word) []program.Arg {
	args := make([]program.Arg, 0, len(words))
	for _, word := range words {
		source := w.text(word)
		if !w.spend(itemWork + len(source)/4) {
			break
		}
		if text, ok := plainText(word); ok {
			args = append(args, program.Arg{Text: text, Source: source})
		} else if strings.Contains(source, "{") {
			args = w.braces(args, word, source)
		} else {
			args = w.fields(args, word, source)
		}
	}
	return args
}

// plainText returns the text of a word that needs no expansion, as most do.
func plainText(word *syntax.Word) (string, bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.Lit:
		return part.Value, !strings.ContainsAny(part.Value, `\*?[{}~$(`)
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	case *syntax.DblQuoted:
		if len(part.Parts) == 1 && !part.Dollar {
			if lit, ok := part.Parts[0].(*syntax.Lit); ok {
				return lit.Value, !strings.ContainsAny(lit.Value, `\$`)
			}
		}
	}
	return "", false
}

// fields adds the arguments that one word becomes.
func (w *walker) fields(args []program.Arg, word *syntax.Word, source string) []program.Arg {
	b := builder{splits: true}
	w.unquotedParts(&b, word.Parts)
	arg := b.finish(source)
	switch {
	case b.fields != nil:
		w.unknown("bash splits " + source + " and zsh does not")
		for _, field := range b.fields {
			args = append(args, program.Arg{Text: field, Source: source})
		}
		w.spend(len(b.fields) * itemWork)
		return args
	case arg.Dynamic && b.globs:
		arg.Many, arg.Dashed = true, arg.Dashed || arg.Fixed == 0 || strings.IndexAny(arg.Text, "*?[-") == 0
		arg.Fixed = min(arg.Fixed, strings.IndexAny(arg.Text, "*?["))
	case b.globs:
		w.glob(&arg, b.pattern.String())
	case arg.Text == "" && !b.quoted:
		return args
	}
	return append(args, arg)
}

// value expands a word that is neither split nor globbed.
func (w *walker) value(word *syntax.Word) program.Arg {
	var b builder
	w.unquotedParts(&b, word.Parts)
	return b.finish(w.text(word))
}

func (w *walker) unquotedParts(b *builder, parts []syntax.WordPart) {
	opened := 0
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if opened += braceBalance(text); opened < 0 && b.splits {
				w.unknown("zsh may end a block at " + text)
			}
			if w.checkLiteral(text, false, i < len(parts)-1); i == 0 {
				text = w.tilde(b, text, len(parts) == 1)
			} else if !b.started && strings.HasPrefix(text, "~") {
				b.addValue(anything, "", true) // zsh expands a tilde after an empty expansion
			}
			for before, after, found := strings.Cut(text, `\`); found && after != ""; before, after, found = strings.Cut(text, `\`) {
				b.add(before, false)
				b.add(after[:1], true)
				text = after[1:]
			}
			b.add(text, text == `\`)
		case *syntax.SglQuoted:
			b.quoted = true
			b.add(w.singleQuoted(part), true)
		case *syntax.DblQuoted:
			if b.quoted = true; part.Dollar {
				w.unknown(`shells differ on $"..."`)
			}
			w.quotedParts(b, part.Parts, "$`\\\"")
		default:
			w.expansion(b, parts[i:], false)
		}
	}
	w.spend(b.text.Len() / 4)
}

// braceBalance returns how many more braces the unquoted text opens than it closes.
func braceBalance(text string) (balance int) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '{':
			balance++
		case '}':
			balance--
		}
	}
	return balance
}

// quotedParts adds the inside of double quotes or a here-document, where a backslash escapes only some characters.
func (w *walker) quotedParts(b *builder, parts []syntax.WordPart, escapable string) {
	for i, part := range parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			w.expansion(b, parts[i:], true)
			continue
		}
		w.checkLiteral(lit.Value, true, false)
		if next, ok := parts[min(i+1, len(parts)-1)].(*syntax.Lit); ok && i+1 < len(parts) && endsWithDollar(lit.Value) {
			w.checkLiteral("$"+next.Value, true, false)
		}
		text := lit.Value
		for before, after, found := strings.Cut(text, `\`); found && after != ""; before, after, found = strings.Cut(text, `\`) {
			if b.add(before, true); !strings.Contains(escapable, after[:1]) {
				b.add(`\`, true)
			}
			b.add(after[:1], true)
			text = after[1:]
		}
		b.add(text, true)
	}
}

func endsWithDollar(text string) bool {
	rest, found := strings.CutSuffix(text, "$")
	return found && (len(rest)-len(strings.TrimRight(rest, `\`)))%2 == 0
}

// checkLiteral looks for what the parser takes for plain text and some shell does not.
func (w *walker) checkLiteral(text string, quoted, continues bool) {
	for i := 0; i < len(text); i++ {
		rest := text[i+1:]
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '$' && rest != "":
			// zsh has $=x and $~x, and braces or a continued line can put a name after a dollar sign.
			if isNameByte(rest[0]) || strings.IndexByte("=~^+{([@*#?!-", rest[0]) >= 0 {
				w.unknown("shells differ on $" + rest[:1])
			}
		case quoted:
		case c == '$' && continues, c == '`',
			c == '(' && (i > 0 && strings.IndexByte("<>=", text[i-1]) >= 0 || strings.HasPrefix(rest, "#")),
			c == '{' && len(rest) > 4 && rest[1:3] == ".." && rest[4] == '}':
			w.unknown("shells differ on " + text)
		}
	}
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// tilde expands the start of a word, and returns the rest of its first literal.
func (w *walker) tilde(b *builder, text string, whole bool) string {
	if name, value, found := strings.Cut(text, "="); found && b.splits && strings.HasPrefix(value, "~") && syntax.ValidName(name) {
		b.add(name+"=", true)
		text = value
	}
	if !strings.HasPrefix(text, "~") {
		return text
	}
	user, _, slash := strings.Cut(text[1:], "/")
	home, _ := w.variable("HOME")
	switch {
	case user == "" && (slash || whole):
	case user == "+":
		home, _ = w.variable("PWD")
	case user == filepath.Base(w.home):
		w.unknown("~" + user + " may not be the home folder")
	default:
		home = anything
	}
	b.addValue(home, text[:1+len(user)], true)
	return text[1+len(user):]
}

func (w *walker) singleQuoted(part *syntax.SglQuoted) string {
	if !part.Dollar {
		return part.Value
	}
	w.bashOnly("$'...'")
	for rest := part.Value; ; {
		_, after, found := strings.Cut(rest, `\`)
		if !found || after == "" {
			break
		}
		if rest = after[1:]; strings.IndexByte(`abefnrtv\"`, after[0]) < 0 && !strings.HasPrefix(after, "033") && !strings.HasPrefix(after, "x1b") {
			w.unknown(`shells may differ on $'\` + after[:1] + `'`)
		}
	}
	text, _ := expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}})
	return text
}
