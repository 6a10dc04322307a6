package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"automode-ls/approval/shell/program"
	"automode-ls/approval/shell/variable"
)

// builtin handles the commands that change the shell itself, and reports whether args is one.
func (w *walker) builtin(args []program.Arg, result *program.Result, input program.Stream, after *outcome) bool {
	name, operands := args[0].Text, args[1:]
	if !args[0].Known() {
		return false
	}
	before := w.state
	switch name {
	case ":", "wait":
		if name == "wait" && len(operands) > 0 && (len(operands) > 1 || !operands[0].IsNumber()) {
			result.RefuseAsCode("wait may assign a variable", operands[0].Source)
		}
	case "cd", "chdir", "pushd", "popd":
		after.ok.dirs = w.changeDirectory(name, operands, result)
		return true
	case "exit", "break", "continue":
		if len(operands) > 1 || len(operands) == 1 && !operands[0].IsNumber() {
			result.RefuseAsCode(name+" may evaluate its argument", operands[0].Source)
		} else if name == "exit" && (len(operands) == 0 || operands[0].Known() && isStatus(operands[0].Text)) {
			after.ok.unreachable, after.failed.unreachable = true, true
		}
		w.jump()
		return true
	case "set":
		w.setOptions(operands, result)
	case "read":
		w.read(operands, result, input)
	case "export", "declare", "typeset", "local", "readonly", "nameref", "integer", "float":
		w.declare(name, operands, result)
	case "unset", "shopt", "setopt", "unsetopt", "emulate", "hash", "enable", "autoload", "zmodload", "mapfile", "readarray", "getopts", "let":
		result.Refuse(name + " changes the shell")
		w.unknown(name + " may change what later commands do")
	case "source", ".":
		after.ok.variables, after.failed.variables = nil, nil
		return false
	case "alias", "trap":
		w.unknown(name + " may change what later commands do")
		return false
	default:
		return false
	}
	after.ok, after.failed = w.state, merge(before, w.state)
	return true
}

// isStatus reports whether every shell's exit accepts the text.
func isStatus(text string) bool {
	_, err := strconv.ParseUint(text, 10, 8)
	return err == nil
}

// changeDirectory returns where the shell may be after a cd that succeeds.
func (w *walker) changeDirectory(name string, operands []program.Arg, result *program.Result) []string {
	physical := false
	for len(operands) > 0 && operands[0].Known() && slices.Contains([]string{"-L", "-P", "--"}, operands[0].Text) {
		physical, operands = physical || operands[0].Text == "-P", operands[1:]
	}
	if name == "chdir" {
		result.Refuse("chdir is not a builtin of every shell")
	}
	target := program.Literal(w.home)
	if len(operands) > 0 {
		target = operands[0]
	} else if name != "cd" {
		return []string{""}
	}
	if folder, known := target.Folder(); known && len(operands) == 1 {
		return union([]string{folder}, w.state.dirs)
	}
	// zsh takes two operands for a substitution, and a sign for a place in the stack.
	if target.Dynamic || target.Dashed || name == "popd" || len(operands) > 1 || strings.IndexAny(target.Text, "+-") == 0 {
		return []string{""}
	}
	if len(w.state.dirs) >= maxDirs && program.Resolve("", target.Text) == "" {
		return []string{""}
	}
	names := target.Matches
	if names == nil {
		names = []string{target.Text}
	}
	var dirs []string
	for _, from := range w.state.dirs {
		for _, name := range names[:min(len(names), maxDirs+1)] {
			dirs = union(dirs, w.destinations(program.Resolve(from, name), physical))
		}
	}
	return dirs
}

// destinations returns where cd may go. It removes ".." by the letter, but lets the system do it if that fails.
func (w *walker) destinations(path string, physical bool) []string {
	if path == "" || len(path) > maxValue || strings.HasPrefix(filepath.VolumeName(path), `\\`) {
		return []string{""}
	}
	logical := filepath.Clean(path)
	if !physical && !strings.Contains(path, "..") {
		return []string{logical}
	}
	if !w.disk.Spend(strings.Count(path, "/")) {
		return []string{""}
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return []string{logical}
	}
	first, _ := os.Stat(logical)
	if second, _ := os.Stat(resolved); physical {
		return []string{resolved}
	} else if os.SameFile(first, second) {
		return []string{logical}
	}
	return []string{logical, resolved}
}

// setOptions allows the options that only stop or trace a script.
func (w *walker) setOptions(operands []program.Arg, result *program.Result) {
	if len(operands) == 0 {
		result.Secrets = append(result.Secrets, "the environment")
	}
	for i := 0; i < len(operands); i++ {
		option := operands[i]
		letters, named := strings.CutSuffix(option.Text, "o")
		harmless := option.Known() && strings.IndexAny(letters, "+-") == 0 && strings.Trim(letters[1:], "euvx") == "" && len(option.Text) > 1
		if named && i+1 < len(operands) {
			i++
			harmless = harmless && slices.Contains([]string{"pipefail", "errexit", "nounset", "xtrace"}, operands[i].Text)
		}
		if !harmless {
			result.Refuse("set changes the shell")
			w.unknown("set " + option.Source + " may change what later commands do")
		}
	}
}

func (w *walker) read(operands []program.Arg, result *program.Result, input program.Stream) {
	null := false
	for len(operands) > 0 && operands[0].Known() && strings.HasPrefix(operands[0].Text, "-") {
		option := operands[0].Text
		operands = operands[1:]
		if (option == "-d" || option == "-rd") && len(operands) > 0 && operands[0].Known() && operands[0].Text == "" {
			operands, null = operands[1:], true
		} else if option != "-r" {
			result.RefuseAsCode("read "+option+" is not known to be harmless", option)
		}
	}
	for _, name := range operands {
		if !name.Known() || !syntax.ValidName(name.Text) {
			result.Refuse("read may evaluate " + name.Source)
			w.unknown("read may set any variable")
			continue
		}
		value := anything
		if len(operands) == 1 {
			value = input.Item(null)
		}
		if !w.assign(name.Text, value) {
			result.Refuse("it sets " + name.Text)
		}
	}
}

// declare handles export and its kin, of which only the export of a harmless value is read-only.
func (w *walker) declare(name string, operands []program.Arg, result *program.Result) {
	shows := true
	for _, operand := range operands {
		key, text, assigns := strings.Cut(operand.Text, "=")
		if shows = shows && strings.IndexAny(key, "+-") == 0; !assigns && variable.Secret(key) {
			result.Secrets = append(result.Secrets, key)
		}
		if assigns && syntax.ValidName(key) {
			value := anything
			if operand.Known() {
				value = program.Literal(text)
			}
			w.state.bind(key, value)
		}
		if !assigns || !w.environment(result, operand) || name != "export" {
			result.Refuse(name + " changes the shell")
			w.unknown(name + " " + key + " may change what later commands do")
		}
	}
	if shows {
		result.Secrets = append(result.Secrets, "the environment")
	}
}
