package program

import (
	"encoding/base64"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/table"
)

// runCommand adds the command that parse found after a wrapper's own arguments.
func (j *judge) runCommand() {
	switch {
	case len(j.command) == 0:
	case j.joined:
		j.runScript(texts(j.command))
	case j.entry.Name == "flock" && len(j.command) > 1 && (j.command[0].is("-c") || j.command[0].is("--command")):
		j.runScript(j.command[1].Text)
	default:
		j.Children = append(j.Children, Child{Args: j.command, Dirs: j.Dirs, Input: j.input, SameShell: j.has(table.SameShell)})
	}
}

// guessProgram adds what a word may turn out to run: a match of its glob, the name that ends
// $(which name) or ${x:-name}, or the next word if this one is empty.
func (j *judge) guessProgram(program Arg) {
	name := strings.TrimRight(program.Text, ")}`")
	if at := strings.LastIndexAny(name, " /-="); program.Matches != nil {
		name = program.Matches[0]
	} else if name = name[at+1:]; at < 0 || strings.Contains(name, "$") {
		name = ""
	}
	if name != "" {
		j.Children = append(j.Children, Child{Args: append([]Arg{Literal(name)}, j.args...), Dirs: j.Dirs})
	}
	if program.mayVanish() && len(j.args) > 0 {
		j.Children = append(j.Children, Child{Args: j.args, Dirs: j.Dirs, Input: j.input})
	}
}

// runAfterOptions adds a guess at a wrapper's command: the words from the first that is no option.
func (j *judge) runAfterOptions(args []Arg) {
	if at := slices.IndexFunc(args, func(arg Arg) bool { return !arg.looksLikeOption() }); at >= 0 {
		j.Children = append(j.Children, Child{Args: args[at:], Dirs: j.Dirs})
	}
}

func (j *judge) runScript(text string) {
	if text != "" {
		j.Refuse(j.name + " runs a script")
		j.Children = append(j.Children, Child{Script: text, Dirs: j.Dirs, SameShell: j.has(table.SameShell)})
	}
}

// shell handles sh and its kin. It adds nothing of its own when -c gives it a known script.
func (j *judge) shell() {
	args, inline, fromInput := j.args, false, false
	for len(args) > 0 && len(args[0].Text) > 1 && (args[0].Text[0] == '-' || args[0].Text[0] == '+') {
		option := args[0]
		text := option.Text
		if args = args[1:]; text == "--" {
			break
		}
		harmless := text == "--login" || text == "--norc" || text == "--noprofile"
		takesValue := text == "--rcfile" || text == "--init-file"
		if text[1] != '-' {
			inline, fromInput = inline || strings.Contains(text, "c"), fromInput || strings.Contains(text, "s")
			takesValue = strings.ContainsAny(text, "oO")
			harmless = text[0] == '-' && strings.Trim(strings.TrimSuffix(text[1:], "o"), "celuvx") == ""
		}
		if takesValue && len(args) > 0 {
			harmless, args = harmless && args[0].is("pipefail"), args[1:]
		}
		if !harmless || !option.Known() {
			j.RefuseAsCode(j.name+" "+text+" is not known to be harmless", option.Source)
		}
	}
	child := Child{Dirs: j.Dirs, Posix: j.name != "bash" && j.name != "zsh"}
	if inline && len(args) > 0 {
		child.Script, child.Input = args[0].Text, Stream{Piped: j.input.Piped}
		if !args[0].Known() {
			j.RefuseAsCode("the script of "+j.name+" is known only at run time", args[0].Source)
		}
		j.Children = append(j.Children, child)
		j.shellParameters(child.Script, args[1:])
		return
	}
	j.Refuse(j.name + " runs a script")
	for _, arg := range args {
		j.operand(arg)
	}
	if len(args) == 0 || fromInput || args[0].is("-") || args[0].is("/dev/stdin") {
		j.Traits |= effect.Opaque
		if child.Script = j.input.Text; child.Script != "" {
			j.Children = append(j.Children, child)
		}
	}
}

// shellParameters handles a script that runs its own parameters, as in sh -c '"$@"' sh rm x.
func (j *judge) shellParameters(script string, parameters []Arg) {
	script = strings.TrimLeft(strings.TrimPrefix(script, "exec "), `"`)
	if rest, found := strings.CutPrefix(script, "$"); found && len(parameters) > 0 {
		if !strings.HasPrefix(rest, "0") {
			parameters = parameters[1:]
		}
		j.runAfterOptions(parameters)
	}
}

// foreignShell handles cmd and PowerShell, whose scripts are not parsed.
func (j *judge) foreignShell() {
	words := j.args
	for i, arg := range j.args {
		option := strings.ToLower(strings.TrimLeft(arg.Text, "/-"))
		if option == "" || len(option) == len(arg.Text) {
			continue
		}
		if abbreviates(option, "encodedcommand") && i+1 < len(j.args) {
			if wide, err := base64.StdEncoding.DecodeString(j.args[i+1].Text); err == nil {
				words = []Arg{Literal(strings.ReplaceAll(string(wide), "\x00", ""))}
				break
			}
		}
		if option == "k" || abbreviates(option, "command") {
			words = j.args[i+1:]
			break
		}
	}
	j.Children = append(j.Children, Child{Script: texts(words) + "\n" + j.input.Text, Dirs: j.Dirs, Foreign: true})
}

func abbreviates(short, full string) bool { return strings.HasPrefix(full, short) }

// maxItems bounds the known words that are passed on to the command of xargs.
const maxItems = 64

// xargs adds the words of its input to its command.
func (j *judge) xargs() {
	command := j.command
	if j.command = nil; command == nil {
		return
	}
	item := Arg{Text: "{}", Source: "{}", Dynamic: true, Many: true, Dashed: j.input.Kind != Hashes, Kind: j.input.Kind}
	placeholder, splitsAtBlanks := "", !j.has(table.Null)
	names := j.input.Names
	for _, v := range j.values {
		switch {
		case v.role == table.Placeholder:
			if placeholder = v.Text; !v.Known() || placeholder == "" {
				j.hiddenOption(&v.Arg)
			}
		case v.role == table.Load, (v.option == "-d" || v.option == "--delimiter") && !v.is(`\n`) && !v.is("\n"):
			names, splitsAtBlanks, item.Kind, item.Dashed = nil, false, Anything, true
		}
	}
	if names != nil && names.null == j.has(table.Null) {
		item.Names, item.Intact = names, names.null
	}
	words := strings.FieldsFunc(j.input.Text, func(c rune) bool { return c == ' ' || c == '\n' })
	known := j.input.Exact && splitsAtBlanks && len(words) <= maxItems &&
		!slices.ContainsFunc(words, func(word string) bool { return isOdd("x" + word) })
	switch {
	case placeholder != "":
		if item.Many = false; known && len(words) == 1 {
			j.Children = append(j.Children, Child{Args: replace(command, placeholder, words[0]), Dirs: j.Dirs})
		}
		// A later -n or -L makes GNU xargs append the words after all.
		if slices.ContainsFunc(j.values, func(v value) bool {
			return v.role == table.Number && v.option != "-P" && !v.is("1") || v.option == "-L"
		}) {
			j.Refuse("the options of " + j.name + " conflict")
		}
		command = substitute(command, placeholder, item)
	case known && len(j.values) == 0:
		command = slices.Clip(command)
		for _, word := range words {
			command = append(command, Literal(word))
		}
	default:
		command = append(slices.Clip(command), item)
	}
	j.Children = append(j.Children, Child{Args: command, Dirs: j.Dirs})
}

func replace(args []Arg, placeholder, text string) []Arg {
	args = slices.Clone(args)
	for i := range args {
		if args[i].Known() && len(text) <= maxItems {
			args[i].Text = strings.ReplaceAll(args[i].Text, placeholder, text)
		}
	}
	return args
}

// parallel runs its words for each input, or each input itself when it has no words.
func (j *judge) parallel() {
	if len(j.command) == 0 {
		j.runScript(j.input.Text)
	} else if j.command[0].is(":::") {
		for _, arg := range j.command[1:] {
			j.runScript(arg.Text)
		}
	}
}
