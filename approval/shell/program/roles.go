package program

import (
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/script"
	"automode-ls/approval/shell/table"
	"automode-ls/approval/shell/variable"
)

// apply gives each parsed value and operand the effects of its role.
func (j *judge) apply() {
	for _, v := range j.values {
		if v.role == table.Folder {
			j.Dirs = j.Enter(v.Arg)
		}
	}
	roles := j.assignRoles()
	tree := j.tree()
	first := len(j.Files)
	var sed []Arg
	// named is set when a file operand is sure to be there, and none can have moved into the pattern's place.
	named, shifts := false, false
	for i := range roles {
		switch v := &roles[i]; {
		case v.role == table.Sed:
			sed = append(sed, v.Arg)
		case v.option == "" && (v.role == table.Read || v.role == table.List || v.role == table.Write):
			j.fileOperand(v, tree)
			named = named || !v.mayVanish() && !shifts
		default:
			j.applyRole(v)
			shifts = shifts || v.mayVanish()
		}
	}
	if sed != nil {
		j.sed(sed)
	}
	filters := j.has(table.Filter) && !slices.ContainsFunc(roles, func(v value) bool { return v.role == table.Read })
	// Even when recursive, rg searches a pipe if it has one.
	searchesPipe := j.entry.Name == "rg" && j.input.Piped && !j.has(table.Patternless)
	if role := j.entry.Role(maxCluster, maxCluster+1); !named && (tree != nil || role == table.List) && j.has(table.Here) && !searchesPipe {
		j.fileOperand(&value{Arg: Literal("."), role: role}, tree)
		filters = false
	}
	j.describeOutput(roles, j.Files[first:], filters)
	j.transfer(roles, tree)
	j.special(roles)
	j.runCommand()
}

func (a *Arg) mayVanish() bool { return a.Many && a.Dynamic }

// assignRoles returns the values of the options, then the operands, each with its role.
func (j *judge) assignRoles() []value {
	isScript := func(role table.Role) bool {
		return role == table.Pattern || role == table.Sed || role == table.Awk || role == table.Jq
	}
	given := func(match func(table.Role) bool) bool {
		return slices.ContainsFunc(j.values, func(v value) bool { return match(v.role) })
	}
	skip := 0
	if isScript(j.entry.Role(0, 1)) && (j.has(table.Patternless) || given(isScript)) {
		if skip = 1; j.late {
			j.Refuse("versions of " + j.name + " differ on which word is the script")
		}
	}
	hasTarget := given(func(role table.Role) bool { return role == table.Target })
	roles := slices.Grow(j.values, len(j.operands))
	count := len(j.operands) + skip
	for i, arg := range j.operands {
		role := j.entry.Role(i+skip, count)
		switch {
		case role == table.Target && (hasTarget || count == 1):
			role = table.Source
		case role == table.Command, role == table.Joined, role == table.Unexpected && j.has(table.Lists):
			role = table.Text
		}
		roles = append(roles, value{Arg: arg, role: role})
		if next := j.entry.Role(i+skip+1, count+1); arg.Many && next != role && (arg.Dynamic || len(arg.Matches) > 1) {
			// The word may fill the next place too, or leave its own to the next word.
			if next == table.Unexpected && j.has(table.Lists) {
				continue
			}
			if next == table.Command || next == table.Joined {
				next = table.Unexpected
			}
			roles = append(roles, value{Arg: arg, role: next})
		}
	}
	return roles
}

func (j *judge) operandsWith(roles []value, role table.Role) []Arg {
	var args []Arg
	for _, v := range roles {
		if v.role == role && v.option == "" {
			args = append(args, v.Arg)
		}
	}
	return args
}

// fileOperand applies the marks of the call to one of the files that it works on.
func (j *judge) fileOperand(v *value, tree *effect.Tree) {
	switch {
	case v.role == table.Write && !j.has(table.Lists):
		j.Refuse(j.name + " writes " + v.Source)
		j.use(v.Arg, effect.Write, tree)
	case v.role == table.List || j.has(table.Lists):
		j.use(v.Arg, effect.List, tree)
	default:
		j.use(v.Arg, effect.Read, tree)
		if j.has(table.InPlace) {
			j.use(v.Arg, effect.Write, tree)
		} else if !j.allListed() && j.entry.Marks.Has(table.ReadOnly) && !j.entry.Marks.Has(table.Tame) {
			j.use(v.Arg, effect.Operand, nil)
		}
	}
}

func (j *judge) applyRole(v *value) {
	switch v.role {
	case table.Text, table.Pattern, table.Glob, table.Folder, table.Source, table.Target, table.Placeholder, table.Revision:
	case table.Number:
		if !v.Dynamic && strings.IndexAny(strings.TrimLeft(v.Text, "+-"), "0123456789") != 0 {
			j.Refuse(j.name + " expects a number, not " + v.Source)
		}
	case table.Format:
		if !strings.HasPrefix(v.known(), "+") {
			j.Refuse(j.name + " " + v.Source + " may set the clock")
			j.Traits |= effect.Privileged
		}
	case table.Read, table.Load:
		j.use(v.Arg, effect.Read, nil)
	case table.List:
		j.use(v.Arg, effect.List, nil)
	case table.Write:
		j.Refuse(j.name + " writes " + v.Source)
		if !v.is("-") {
			j.use(v.Arg, effect.Write, nil)
		}
	case table.Host:
		j.host(v.Arg)
	case table.Remote:
		if helper, command, found := strings.Cut(v.Text, "::"); found && !strings.ContainsAny(helper, "/[") {
			j.RefuseAsCode(v.Source+" runs a remote helper", v.Source)
			j.runScript(command)
		} else if !j.remote(v.Arg) && strings.ContainsAny(v.Text, `/\`) {
			j.use(v.Arg, effect.List, nil)
		}
	case table.Data:
		j.data(v.Arg)
	case table.Variable:
		if !v.Known() || variable.Secret(v.Text) {
			j.Secrets = append(j.Secrets, v.Text)
		}
	case table.Setting:
		j.setting(v)
	case table.Awk:
		j.script(v.Arg, script.Awk)
	case table.Jq:
		j.script(v.Arg, script.Jq)
	case table.Yq:
		j.script(v.Arg, script.Yq)
		j.use(v.Arg, effect.List, nil)
	case table.Code:
		j.code(v.Text)
	case table.Shell:
		j.runScript(v.Text)
	case table.Operand:
		j.operand(v.Arg)
		if j.has(table.InPlace) {
			j.use(v.Arg, effect.Write, nil)
		}
	default:
		j.Refuse(j.name + " may do more than read with " + v.Source)
		if !strings.HasPrefix(j.name, "git ") {
			j.operand(v.Arg)
		}
	}
}

// special adds what the table cannot say about a few programs.
func (j *judge) special(roles []value) {
	if j.has(table.Interprets) && j.input.Text != "" {
		if j.entry.Name == "sudo" || j.entry.Name == "fish" {
			j.runScript(j.input.Text)
		}
		j.code(j.input.Text)
	}
	switch name := j.entry.Name; {
	case strings.HasPrefix(name, "git"):
		j.git(roles)
	case name == "ps":
		j.ps()
	case name == "awk":
		j.awkOperands(j.operandsWith(roles, table.Read))
	case name == "strings" && strings.Contains(texts(j.args), "@"):
		j.Refuse("strings takes its arguments from a file after @")
	case name == "date" && slices.ContainsFunc(j.values, func(v value) bool { return v.option == "-d" && v.Known() && v.IsNumber() }):
		j.Refuse("date -d with a number sets the time zone on BSD")
	case name == "xargs":
		j.xargs()
	case name == "parallel":
		j.parallel()
	case name == "env" && j.command == nil, (name == "printenv" || name == "go env") && len(j.operands) == 0:
		j.Secrets = append(j.Secrets, "the environment")
	case name == "make":
		for _, arg := range j.operands {
			if strings.Contains(arg.Text, "=") {
				j.Settings = append(j.Settings, arg)
			}
		}
	}
}

func (j *judge) sed(parts []Arg) {
	whole := parts[0]
	if len(parts) > 1 {
		lines := make([]string, len(parts))
		for i, part := range parts {
			lines[i], whole.Dynamic = part.Text, whole.Dynamic || !part.Known()
		}
		whole.Text = strings.Join(lines, "\n")
	}
	// BSD sed takes the word after -i for a suffix, and the next one for the script.
	if whole.is("") && j.has(table.InPlace) && len(j.operands) > 1 {
		whole = j.operands[1]
	}
	j.script(whole, script.Sed)
}

func (j *judge) script(arg Arg, analyze func(string) script.Effects) {
	effects := analyze(arg.Text)
	if !arg.Known() {
		effects.Unproven = "is known only at run time"
	}
	for _, name := range effects.Reads {
		j.use(Literal(name), effect.Read, nil)
	}
	for _, name := range effects.Writes {
		j.Refuse("the " + j.name + " script writes " + name)
		j.use(Literal(name), effect.Write, nil)
	}
	for _, command := range effects.Runs {
		j.runScript(command)
	}
	if effects.Environment {
		j.Secrets = append(j.Secrets, "the environment")
	}
	if effects.Unproven != "" {
		j.Refuse("the " + j.name + " script " + effects.Unproven)
		j.code(arg.Text)
	}
	if effects.Unproven != "" || effects.Writes != nil {
		j.Extras = append(j.Extras, arg.Source)
	}
}

// awkOperands refuses the file names to which gawk connects.
func (j *judge) awkOperands(files []Arg) {
	for _, file := range files {
		if strings.HasPrefix(file.Text, "/inet") || file.Dynamic && file.Names == nil && !file.Pipe {
			j.Refuse(file.Source + " may be a network address to awk")
		}
	}
}

// ps shows each process's environment when it reads its options in the BSD style and one is "e".
func (j *judge) ps() {
	for _, arg := range j.operands {
		if !arg.Known() || strings.Contains(arg.Text, "e") {
			j.Secrets = append(j.Secrets, "the environment")
		}
	}
	hasX := strings.Contains(texts(j.args), "x")
	for _, arg := range j.args {
		letters := arg.looksLikeOption() && arg.Text[1] != '-'
		if letters && strings.Contains(arg.Text, "e") && strings.ContainsAny(arg.Text, "ux") ||
			arg.is("-e") && hasX || arg.Dynamic && arg.Kind != Numbers || strings.Contains(arg.Text, "env") {
			j.Secrets = append(j.Secrets, "the environment")
		}
	}
}

// setting handles a NAME=value word whose value may be a command: an alias, or an option of git or ssh.
func (j *judge) setting(v *value) {
	name, text, found := strings.Cut(v.Text, "=")
	if j.entry.Name != "alias" && j.entry.Name != "git clone" && v.Known() && harmlessGitSetting(strings.ToLower(name), text) {
		return
	}
	if !found {
		name, text, _ = strings.Cut(v.Text, " ")
	}
	if j.Refuse(j.name + " is given the setting " + name); j.entry.Name != "alias" && !j.marks.Has(table.Runs) {
		j.Extras = append(j.Extras, v.option+" "+v.Source)
	}
	text, isShell := strings.CutPrefix(text, "!")
	if !isShell && strings.HasPrefix(name, "alias.") {
		text = "git " + text
	}
	j.runScript(text)
}
