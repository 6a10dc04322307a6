package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/program"
)

// compoundRedirections reports the redirections of a compound command as a command without words.
func (w *walker) compoundRedirections(stmt *syntax.Stmt) {
	if len(stmt.Redirs) == 0 {
		return
	}
	result := program.Result{Traits: effect.ReadOnly}
	input := w.input
	w.redirections(&result, stmt, &input)
	w.input = input
	w.emit(effect.Command{Source: w.commandSource(&syntax.Stmt{Redirs: stmt.Redirs})}, &result)
}

// redirections adds the effects of a statement's redirections, and updates its input.
// It reports whether the statement's output is still just what its command prints.
func (w *walker) redirections(result *program.Result, stmt *syntax.Stmt, input *program.Stream) (keepsOutput bool) {
	keepsOutput, inputs := true, 0
	for _, redirect := range stmt.Redirs {
		fd := ""
		if redirect.N != nil {
			fd = redirect.N.Value
		}
		// Other shells take such a number or name for an argument.
		if len(fd) > 1 {
			w.unknown("it redirects " + fd)
		}
		switch redirect.Op {
		case syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			// Writing to /dev/stdout would reopen, for writing, a file that was put there for reading.
			if fd != "" && fd != "0" {
				w.unknown("it reads into descriptor " + fd)
			}
			stream := w.inputRedirection(result, redirect)
			// zsh joins several inputs, and a pipe is one of them.
			if inputs++; inputs > 1 || input.Piped {
				stream = program.Stream{Piped: stream.Piped, Text: stream.Text}
			}
			*input = stream
		default:
			quiet := w.outputRedirection(result, redirect, stmt)
			keepsOutput = keepsOutput && quiet && fd == "2"
		}
	}
	return keepsOutput
}

func (w *walker) inputRedirection(result *program.Result, redirect *syntax.Redirect) program.Stream {
	switch redirect.Op {
	case syntax.WordHdoc:
		value := w.value(redirect.Word)
		return program.Stream{Piped: true, Text: value.Text + "\n", Exact: value.Known()}
	case syntax.RdrIn:
		stream := program.Stream{}
		if substitution, ok := redirect.Word.Parts[0].(*syntax.ProcSubst); ok && len(redirect.Word.Parts) == 1 {
			stream = w.subshell(substitution.Stmts)
			stream.Piped = true
			return stream
		}
		for _, target := range w.words([]*syntax.Word{redirect.Word}) {
			if w.site().Open(result, target, effect.Read); !program.IsStream(target.Text) {
				result.Traits |= effect.Opaque
			}
		}
		return stream
	default:
		return w.hereDocument(redirect)
	}
}

// outputRedirection reports whether it discards the output.
func (w *walker) outputRedirection(result *program.Result, redirect *syntax.Redirect, stmt *syntax.Stmt) (discards bool) {
	source := w.between(redirect.Pos(), redirect.Word.End())
	if redirect.Op == syntax.RdrAll || redirect.Op == syntax.AppAll {
		// To a POSIX shell this ends the command, and the words after it are another.
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && call.End().After(redirect.Pos()) {
			w.unknown("sh may read " + source + " differently")
		}
	}
	duplicates := redirect.Op == syntax.DplOut || redirect.Op == syntax.DplIn
	for _, target := range w.words([]*syntax.Word{redirect.Word}) {
		switch {
		case target.Known() && redirect.Op == syntax.DplOut && (target.Text == "1" || target.Text == "2"):
			continue
		case target.Known() && program.IsStream(target.Text) && redirect.Op != syntax.RdrInOut && redirect.Op != syntax.DplIn:
			discards = target.Text == "/dev/null"
			continue
		case duplicates && (target.IsNumber() || target.Text == "-"):
			result.Refuse("it copies a descriptor: " + source)
			continue
		}
		result.Refuse("it writes to a file: " + source)
		result.Extras = append(result.Extras, source)
		if w.site().Open(result, target, effect.Write); redirect.Op == syntax.RdrInOut {
			w.site().Open(result, target, effect.Read)
		}
		// zsh reads ">!" as one operator.
		if rest, found := strings.CutPrefix(target.Text, "!"); found {
			target.Text, target.Dynamic = rest, target.Dynamic || rest == ""
			w.site().Open(result, target, effect.Write)
		}
	}
	return discards
}

func (w *walker) hereDocument(redirect *syntax.Redirect) program.Stream {
	written := w.text(redirect.Word)
	delimiter := strings.Trim(written, `'"\`)
	if !redirect.ClosePos.IsValid() || delimiter == "" || strings.ContainsAny(delimiter, "'\"\\$`\n") {
		w.unknown("shells may differ on where the here-document " + written + " ends")
	}
	stream := program.Stream{Piped: true, Exact: true}
	if redirect.Hdoc == nil {
		return stream
	}
	if delimiter != written {
		stream.Text = redirect.Hdoc.Lit()
	} else {
		var b builder
		w.quotedParts(&b, redirect.Hdoc.Parts, "$`\\")
		stream.Text, stream.Exact = b.text.String(), !b.Dynamic
		if strings.Contains(w.text(redirect.Hdoc), "\\\n") {
			w.unknown("shells may differ on a continued line in a here-document")
		}
	}
	// Inside a substitution, bash ends the document at a line such as "EOF)".
	for line := range strings.Lines(w.text(redirect.Hdoc)) {
		rest, found := strings.CutPrefix(strings.TrimLeft(line, "\t"), delimiter)
		if found && w.depth > 0 && strings.ContainsAny(rest, ")`") {
			w.unknown("shells may differ on where the here-document " + written + " ends")
		}
	}
	w.spend(len(stream.Text))
	stream.Exact = stream.Exact && (redirect.Op == syntax.Hdoc || !strings.Contains(stream.Text, "\t"))
	return stream
}
