package patch

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/shell"
)

// maxDirs is more than a caller will judge, and keeps the work linear.
const maxDirs = 100

// Embedded is the patch text in a shell command.
type Embedded struct {
	Text string
	// Dirs holds the directories that the command passes through. It is empty when there is no patch.
	Dirs []string
	// Alone says that the command does nothing but apply the patch, in the last of Dirs.
	Alone bool
}

// InCommand finds the patches that a command, started in dir, gives to the apply_patch program.
func InCommand(command, dir string) Embedded {
	if !namesProgram(command) || !strings.Contains(command, begin) {
		return Embedded{}
	}
	found := Embedded{Text: command, Dirs: []string{dir}}
	// The parser recurses, so it gets only what the shell analysis accepts as not too deep.
	if _, err := shell.Analyze(command, shell.Context{Dir: dir, Home: dir, Dialect: "bash"}); err != nil {
		return found
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return found
	}
	applies := false
	for node := range syntax.Preorder(file) {
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			continue
		}
		if target, ok := entered(stmt); ok {
			if !filepath.IsAbs(target) {
				// Not cleaned, since `link/..` is not lexical.
				target = found.Dirs[len(found.Dirs)-1] + string(filepath.Separator) + target
			}
			if found.Dirs = append(found.Dirs, target); len(found.Dirs) > maxDirs {
				return found
			}
		}
		applies = applies || mayApply(stmt, command)
	}
	if !applies {
		return Embedded{}
	}
	if len(file.Stmts) == 1 {
		stmt := file.Stmts[0]
		if pair, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && pair.Op == syntax.AndStmt && len(stmt.Redirs) == 0 && plain(stmt) {
			if _, ok := entered(pair.X); ok {
				stmt = pair.Y
			}
		}
		if text, ok := hereDocument(stmt, command); ok {
			found.Text, found.Alone = text, true
		}
	}
	return found
}

func namesProgram(text string) bool {
	return strings.Contains(text, "apply_patch") || strings.Contains(text, "applypatch")
}

// mayApply reports whether a statement's words name the program. They do not when a patch is only written to a file.
func mayApply(stmt *syntax.Stmt, command string) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && slices.ContainsFunc(call.Args, func(word *syntax.Word) bool {
		return namesProgram(command[word.Pos().Offset():word.End().Offset()])
	})
}

// entered returns the directory of `cd DIR`.
func entered(stmt *syntax.Stmt) (string, bool) {
	words := literalWords(stmt)
	if len(words) != 2 || words[0] != "cd" || len(stmt.Redirs) > 0 || words[1] == "" || words[1][0] == '-' {
		return "", false
	}
	return words[1], true
}

// hereDocument returns the text of `apply_patch <<EOF`, if a shell would expand nothing in it.
func hereDocument(stmt *syntax.Stmt, command string) (string, bool) {
	words := literalWords(stmt)
	if len(words) != 1 || words[0] != "apply_patch" && words[0] != "applypatch" || len(stmt.Redirs) != 1 {
		return "", false
	}
	input := stmt.Redirs[0]
	if input.Op != syntax.Hdoc || input.N != nil || input.Hdoc == nil {
		return "", false
	}
	text, unquoted := input.Hdoc.Lit(), input.Word.Lit() != ""
	return text, text != "" && (!unquoted || !strings.ContainsAny(command, "\\$`"))
}

// literalWords returns the words of a simple command, or nil if any could expand.
func literalWords(stmt *syntax.Stmt) []string {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 || !plain(stmt) {
		return nil
	}
	var words []string
	for _, word := range call.Args {
		if len(word.Parts) != 1 {
			return nil
		}
		text := word.Lit()
		switch part := word.Parts[0].(type) {
		case *syntax.SglQuoted:
			text = part.Value
		case *syntax.DblQuoted:
			text = (&syntax.Word{Parts: part.Parts}).Lit()
		}
		if text == "" || strings.ContainsAny(text, `\*?[{~$`) {
			return nil
		}
		words = append(words, text)
	}
	return words
}

func plain(stmt *syntax.Stmt) bool { return !stmt.Negated && !stmt.Background && !stmt.Coprocess }
