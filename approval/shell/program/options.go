package program

import (
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/table"
)

// parsed is an argument vector sorted into options and operands.
type parsed struct {
	entry *table.Entry
	// marks holds the marks of any option given, and lacking those that some option lacks.
	marks, lacking table.Mark
	values         []value
	operands       []Arg
	// beforeDashes is the number of operands before "--", or -1 without one.
	beforeDashes int
	// command holds the words that the program runs, and joined whether a shell gets them as one text.
	command []Arg
	joined  bool
	// late is set when an option follows an operand, and may be taken for one.
	late bool
	// unlisted is the first option that is not in the table.
	unlisted string
}

// value is the value of an option.
type value struct {
	Arg
	option string
	role   table.Role
	// earlier holds the marks of the options before this one.
	earlier table.Mark
}

func (p *parsed) allMarks() table.Mark { return p.entry.Marks | p.marks }

func (p *parsed) has(marks table.Mark) bool { return p.allMarks().Has(marks) }

func (p *parsed) allListed() bool { return p.unlisted == "" }

// keepsLines reports whether every option given only chooses or orders lines.
func (p *parsed) keepsLines() bool { return !p.lacking.Has(table.KeepsLines) && p.allListed() }

// parse sorts the arguments as getopt would, and follows subcommands to their entries.
func (j *judge) parse(args []Arg) {
	j.beforeDashes = -1
	optionsEnded, hasOptions := false, false
	for len(args) > 0 {
		arg, used := &args[0], 1
		switch {
		case optionsEnded:
			used = j.takeOperand(args)
		case arg.is("--"):
			optionsEnded, j.beforeDashes = true, len(j.operands)
			j.noteLate(args[:1])
		case j.mayHideOption(arg):
			j.hiddenOption(arg)
			used = j.takeOperand(args)
		case arg.looksLikeOption():
			used, hasOptions = j.option(args), true
			j.noteLate(args[:used])
		case j.subcommand(arg, hasOptions):
			hasOptions = false
		default:
			used = j.takeOperand(args)
			optionsEnded = j.entry.Marks.Has(table.Interprets) && !j.entry.Marks.Has(table.Words)
		}
		args = args[used:]
	}
}

// noteLate counts the words of an option as operands too, where some version would.
func (p *parsed) noteLate(words []Arg) {
	if len(p.operands) > 0 && p.entry.Marks.Has(table.Ordered) {
		p.late, p.operands = true, append(p.operands, words...)
	}
}

func (a *Arg) looksLikeOption() bool {
	return len(a.Text) > 1 && a.Text[0] == '-' && (!a.Dynamic || a.Fixed > 0)
}

// mayBeOption reports whether a word may turn out to be an option that its text does not show.
// For a tame program, it is enough that no file on the disk now has such a name.
func (a *Arg) mayBeOption(tame bool) bool {
	if a.Names != nil {
		return !tame && !a.Names.rooted || !a.arrivesWhole()
	}
	return a.Dashed
}

func (j *judge) mayHideOption(arg *Arg) bool {
	if !arg.Dashed && arg.Names == nil {
		return false
	}
	tame := j.entry.Marks.Has(table.Tame)
	// No option makes such a program show more.
	harmless := tame && (j.entry.Marks.Has(table.Counts) && arg.Names != nil || !j.entry.Takes(table.Read))
	return !harmless && arg.mayBeOption(tame)
}

// hiddenOption accounts for a word that may be any option at all.
func (j *judge) hiddenOption(arg *Arg) {
	j.lacking = ^table.Mark(0)
	if j.entry.Marks.Has(table.Tame) {
		j.Files = append(j.Files, effect.File{Access: effect.Read})
		return
	}
	j.RefuseAsCode(arg.Source+" may expand to an option of "+j.name, arg.Source)
}

// subcommand moves on to the entry that a word names, if there is one.
func (j *judge) subcommand(arg *Arg, afterOptions bool) bool {
	// The word before may have been the value of an option that the table lacks.
	if !j.entry.Marks.Has(table.Subcommands) || !arg.Known() || len(j.operands) > 0 && (j.allListed() || len(j.operands) > 2) {
		return false
	}
	name := j.name + " " + arg.Text
	entry := table.Lookup(name)
	if entry == nil || strings.Contains(arg.Text, " ") {
		return false
	}
	if afterOptions && strings.Contains(j.name, " ") {
		j.Refuse("an option comes before " + name)
	}
	for _, skipped := range j.operands {
		j.operand(skipped)
	}
	j.entry, j.name, j.operands, j.lacking = entry, name, nil, 0
	return true
}

// takeOperand takes the first word as an operand, or all of them as a command. It returns how many it took.
func (j *judge) takeOperand(args []Arg) int {
	role := j.entry.Role(len(j.operands), len(j.operands)+1)
	switch arg := args[0]; {
	case role != table.Command && role != table.Joined,
		j.entry.Marks.Has(table.AfterDashes) && j.beforeDashes < 0,
		j.marks.Has(table.Inspects):
		if j.operands == nil {
			j.operands = make([]Arg, 0, len(args))
		}
		j.operands = append(j.operands, arg)
	case j.entry.Marks.Has(table.Assigns) && strings.Contains(arg.known(), "="):
		j.Settings = append(j.Settings, arg)
	default:
		j.command, j.joined = args, role == table.Joined
		if !j.allListed() && len(args) > 1 && !j.joined {
			// The first word may be the value of an option that the table lacks.
			j.runAfterOptions(args[1:])
		}
		return len(args)
	}
	return 1
}

// known returns the start of the word that is certain.
func (a *Arg) known() string {
	if a.Dynamic {
		return a.Text[:a.Fixed]
	}
	return a.Text
}

// option takes the option that args starts with, and returns how many words it took.
func (j *judge) option(args []Arg) int {
	arg := &args[0]
	text := arg.known()
	if _, found := j.entry.Options["-#"]; found && !arg.Dynamic && isDigits(text[1:]) {
		return j.record("-#", j.entry.Options["-#"], args, -1)
	}
	if words := j.entry.Marks.Has(table.Words); words || strings.HasPrefix(text, "--") {
		name, _, attached := strings.Cut(text, "=")
		option, found := j.entry.Options[name]
		if !found && words && strings.HasPrefix(name, "--") {
			option, found = j.entry.Options[name[1:]]
		}
		if arg.Dynamic && !attached {
			j.hiddenOption(arg)
			return 1
		}
		if !found || attached && option.Values == nil {
			j.notListed(name)
			if option, found = j.abbreviated(name); !found {
				j.operand(*arg)
				return 1
			}
		}
		if attached {
			return j.record(name, option, args, len(name)+1)
		}
		return j.record(name, option, args, -1)
	}
	return j.cluster(args)
}

// cluster takes a word of one-letter options.
func (j *judge) cluster(args []Arg) int {
	arg := &args[0]
	text := arg.known()
	for i := 1; i < len(text); i++ {
		letter := [2]byte{'-', text[i]}
		option, found := j.entry.Options[string(letter[:])]
		name := text[:2]
		if i > 1 {
			name = string(letter[:])
		}
		switch {
		case !found || name == "-#":
			j.notListed(name)
			if !isLetter(text[i]) && !isDigits(text[i:i+1]) || i > maxCluster {
				j.operand(*arg)
				return 1
			}
		case option.Values == nil:
			j.record(name, option, args, -1)
		case i+1 < len(arg.Text):
			if i+1 == len(text) && !option.Attached {
				j.hiddenOption(arg) // an empty value would make the next word the value
			}
			if j.entry.Marks.Has(table.Skips) && strings.HasPrefix(text[i+1:], "=") {
				i++ // rg and fd accept -g=value
			}
			return j.record(name, option, args, i+1)
		default:
			return j.record(name, option, args, -1)
		}
	}
	if arg.Dynamic {
		j.hiddenOption(arg)
	}
	return 1
}

// maxCluster is more letters than any real cluster of options has.
const maxCluster = 16

func (j *judge) notListed(option string) {
	if j.allListed() {
		j.unlisted = option
	}
}

// abbreviated returns the most harmful of the options that a long name may be short for.
func (j *judge) abbreviated(name string) (best table.Option, found bool) {
	const harmful = table.Runs | table.Unsafe | table.Deletes | table.InPlace | table.Recursive | table.Extracts
	bestName := ""
	for full, option := range j.entry.Options {
		matters := option.Marks.Has(harmful) || len(option.Values) > 0 && option.Values[0] == table.Write
		if !matters || len(name) < 3 || name[1] != '-' || !strings.HasPrefix(full, name) {
			continue
		}
		marks := best.Marks | option.Marks
		if !found || full < bestName {
			best, bestName, found = option, full, true
		}
		best.Marks = marks
	}
	return best, found
}

// record notes an option and its values, the first of which starts at the offset in
// args[0], unless that is negative. It returns how many words they take.
func (j *judge) record(name string, option table.Option, args []Arg, offset int) int {
	used := 1
	for i, role := range option.Values {
		v := value{option: name, role: role, earlier: j.marks}
		switch {
		case i == 0 && offset >= 0:
			v.Arg = args[0].from(offset)
			if v.Many || j.entry.Marks.Has(table.Separate) && name[1] != '-' && (role != table.Number || !isDigits(v.Text)) {
				j.hiddenOption(&args[0])
			}
		case option.Attached:
			if role != table.Placeholder {
				continue
			}
			v.Arg = Literal("{}")
		case used == len(args):
			continue
		default:
			v.Arg = args[used]
			used++
			j.checkSeparate(&v)
		}
		if role == table.Command || role == table.Joined {
			j.command, j.joined = append([]Arg{v.Arg}, args[used:]...), role == table.Joined
			used = len(args)
			continue
		}
		j.values = append(j.values, v)
	}
	j.marks |= option.Marks
	j.lacking |= ^option.Marks
	if option.Marks.Has(table.Runs) {
		j.Extras = append(j.Extras, Sources(args[:min(used, 2)]))
	}
	return used
}

// checkSeparate handles a value in a word of its own, which may be more than a value.
func (j *judge) checkSeparate(v *value) {
	if j.entry.Marks.Has(table.Wary) && v.role != table.Pattern &&
		(v.mayBeOption(false) || v.looksLikeOption() && !isDigits(v.Text[1:])) {
		j.hiddenOption(&v.Arg)
	}
	switch {
	case !v.Many:
	case v.Dynamic && (v.Kind != Numbers || !j.entry.Marks.Has(table.Tame) || j.entry.Takes(table.Pattern)), !v.Dynamic && v.Dashed:
		j.hiddenOption(&v.Arg)
	case len(v.Matches) > 1:
		// All but the first match are operands, which may come before the pattern or the command.
		if !j.entry.Marks.Has(table.Tame) {
			j.Refuse(v.Source + " expands to more than the value of " + v.option)
		}
		j.use(v.Arg, effect.Read, &effect.Tree{})
	}
}

// Sources returns the words as they are written.
func Sources(args []Arg) string {
	return join(args, func(arg *Arg) string { return arg.Source })
}

func texts(args []Arg) string {
	return join(args, func(arg *Arg) string { return arg.Text })
}

func join(args []Arg, part func(*Arg) string) string {
	if len(args) == 1 {
		return part(&args[0])
	}
	var text strings.Builder
	for i := range args {
		if i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(part(&args[i]))
	}
	return text.String()
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// IsNumber reports whether the argument is sure to be an integer, or empty.
func (a *Arg) IsNumber() bool {
	if a.Dynamic {
		return a.Kind == Numbers
	}
	text := strings.TrimSpace(a.Text)
	return a.Known() && (text == "" || isDigits(strings.TrimLeft(text, "+-")))
}
