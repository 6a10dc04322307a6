package rules

import (
	"path"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/paths"
)

// touches matches deny or ask rules against every command of a shell call, and reports whether one matched.
func (x *commandIndex) touches(s *Subject, hit *Hit) bool {
	if len(x.all) == 0 || s.Command == "" {
		return false
	}
	line := squeeze(s.Command)
	// spanning holds the rules already tried against the call as a whole.
	spanning := map[*commandRule]bool{}
	whole := func(r *commandRule) bool {
		if spanning[r] {
			return false
		}
		spanning[r] = true
		return matchText(r.parsed(), line) || matchSequence(r.parsed(), s.Effects)
	}
	for i := range s.Effects.Commands {
		command := &s.Effects.Commands[i]
		candidates := x.candidates(command)
		if len(command.Args) > 0 && uncertain(command.Args[0]) {
			hit.note(x.all[0].Rule, false)
		}
		if len(candidates) == 0 {
			continue
		}
		source, call := squeeze(command.Source), readCall(command)
		for _, r := range candidates {
			if !r.AppliesTo(s.Tool) {
				continue
			}
			p := r.parsed()
			switch {
			case len(p.parts) > 1 && whole(r), matchText(p, source), len(p.parts) == 1 && p.hasExtras(command) && call.matches(p.parts[0], false):
				return hit.note(r.Rule, true)
			case call.uncertain && len(p.parts) == 1 && call.matches(p.parts[0], true):
				hit.note(r.Rule, false)
			}
		}
	}
	for _, r := range x.others {
		if r.AppliesTo(s.Tool) && whole(r) {
			return hit.note(r.Rule, true)
		}
	}
	return false
}

// matchText matches the pattern as plain text: as a prefix when it has no wildcard.
func matchText(p *pattern, text string) bool {
	glob, open := strings.CutSuffix(p.text, " *")
	return wildcard(glob, text, "*") || (open || p.exact) && wildcard(glob+" *", text, "*")
}

// hasExtras reports whether a command has each assignment and redirection that the pattern spells.
func (p *pattern) hasExtras(command *effect.Command) bool {
	for _, wanted := range p.extras {
		wanted = strings.ReplaceAll(wanted, " ", "")
		if !slices.ContainsFunc(command.Extras, func(extra string) bool { return matchWord(wanted, strings.ReplaceAll(extra, " ", "")) }) {
			return false
		}
	}
	return true
}

// matchSequence matches a pattern of several commands, in order but with anything between them:
// along one pipeline when the pattern is one, else along the whole call.
func matchSequence(p *pattern, set *effect.Set) bool {
	if len(p.parts) < 2 {
		return false
	}
	along := func(stages [][]int) bool {
		parts := p.parts
		for _, stage := range stages {
			if len(parts) > 0 && slices.ContainsFunc(stage, func(i int) bool { return readCall(&set.Commands[i]).matches(parts[0], false) }) {
				parts = parts[1:]
			}
		}
		return len(parts) == 0
	}
	if p.piped {
		return slices.ContainsFunc(set.Pipelines, along)
	}
	each := make([][]int, len(set.Commands))
	for i := range each {
		each[i] = []int{i}
	}
	return along(each)
}

// uncertain reports whether a word may stand for other text than it shows.
func uncertain(word effect.Word) bool {
	return word.Dynamic || strings.ContainsAny(word.Text, "*?") || strings.Contains(word.Text, "[") && strings.Contains(word.Text, "]") && word.Text != "[]"
}

// call is a command split into options and operands, as far as that can be done without knowing the program.
type call struct {
	args     []effect.Word
	dir      string
	program  string
	options  []string
	operands []operand
	// uncertain is set when some word is.
	uncertain bool
}

type operand struct {
	effect.Word
	// maybeValue is set when the word may belong to the option before it.
	maybeValue bool
}

// gitValueOptions are the options before git's subcommand that take the next word.
var gitValueOptions = []string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--super-prefix", "--attr-source"}

func readCall(command *effect.Command) call {
	c := call{args: command.Args, dir: command.Dir}
	if len(c.args) == 0 {
		return c
	}
	c.program = programName(c.args[0].Text)
	afterOption, ended := false, false
	for _, word := range c.args[1:] {
		c.uncertain = c.uncertain || uncertain(word)
		switch {
		case word.Text == "--" && !ended:
			c.options, afterOption, ended = append(c.options, word.Text), false, true
		case isOption(word.Text) && !ended:
			c.options = append(c.options, word.Text)
			afterOption = !strings.Contains(word.Text, "=")
			if c.program == "git" && !slices.ContainsFunc(c.operands, func(o operand) bool { return !o.maybeValue }) {
				afterOption = slices.Contains(gitValueOptions, word.Text)
			}
		default:
			// `cargo +nightly publish` names a toolchain first.
			c.operands, afterOption = append(c.operands, operand{word, afterOption || strings.HasPrefix(word.Text, "+")}), false
		}
	}
	return c
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// matches reports whether the command does at least what a pattern's words say: it has each of the
// pattern's options, anywhere, and its operands, in order. With maybe, an uncertain word matches whatever it could become.
func (c call) matches(pattern []string, maybe bool) bool {
	if len(c.args) == 0 || len(pattern) == 0 {
		return false
	}
	if matchWords(pattern, c.args) {
		return true
	}
	if pattern[0] == anything || !matchWord(programName(pattern[0]), c.program) {
		return false
	}
	// Until the pattern has shown an option or a wildcard, its operands are subcommands, which come first.
	operands, leading := c.operands, c.program != "rm"
	for _, wanted := range pattern[1:] {
		switch {
		case wanted == anything:
			leading = false
		case isOption(wanted):
			leading = false
			if !c.hasOption(wanted) && !(maybe && slices.ContainsFunc(c.args, mayBecomeOption)) {
				return false
			}
		default:
			at := slices.IndexFunc(operands, func(o operand) bool { return c.isOperand(wanted, o.Word, maybe) || leading && !o.maybeValue })
			if at >= 0 && c.isOperand(wanted, operands[at].Word, maybe) {
				if !maybe || !operands[at].Dynamic {
					at++
				}
				operands = operands[at:]
			} else if leading || !c.hasValue(wanted) {
				return false
			}
		}
	}
	return true
}

func mayBecomeOption(word effect.Word) bool {
	return uncertain(word) && strings.ContainsAny(word.Text[:min(1, len(word.Text))], "-$`*?[{") || word.Dynamic && word.Text == ""
}

func (c call) isOperand(wanted string, word effect.Word, maybe bool) bool {
	if maybe && uncertain(word) {
		globbed, _ := path.Match(word.Text, wanted)
		return word.Dynamic || globbed || strings.Contains(wanted, anything)
	}
	if matchWord(wanted, word.Text) {
		return true
	}
	// `./build/` and `/project/build` are `build`.
	return c.dir != "" && word.Text != "" && strings.ContainsAny(word.Text+wanted, "/") && !strings.Contains(wanted, anything) &&
		paths.Native.Clean(paths.Native.Join(c.dir, wanted)) == paths.Native.Clean(paths.Native.Join(c.dir, word.Text))
}

// hasValue reports whether an option carries the word, as `--request=POST` and `-XPOST` do.
func (c call) hasValue(wanted string) bool {
	return slices.ContainsFunc(c.options, func(option string) bool {
		_, value, found := strings.Cut(option, "=")
		return found && matchWord(wanted, value) || len(option) > 2 && option[1] != '-' && wanted == option[2:]
	})
}

// synonyms lists options that mean the same, for the programs whose options people deny. "" is any program.
var synonyms = []struct {
	program string
	options []string
}{
	{"", []string{"-f", "--force"}},
	{"rm", []string{"-r", "-R", "--recursive"}},
	{"cp", []string{"-r", "-R", "--recursive"}},
	{"chmod", []string{"-R", "--recursive"}},
	{"chown", []string{"-R", "--recursive"}},
	{"git", []string{"-d", "--delete"}},
	{"sed", []string{"-i", "--in-place"}},
	{"curl", []string{"-X", "--request"}},
	{"curl", []string{"-d", "--data"}},
	{"npm", []string{"-g", "--global"}},
}

// wordOptions are programs whose one-dash options are words, not clusters of letters.
var wordOptions = []string{"find", "go", "gofmt", "java", "terraform", "tofu", "gcc", "clang", "openssl", "ffmpeg", "xcodebuild", "powershell", "pwsh"}

func (c call) hasOption(wanted string) bool {
	if c.hasSpelling(wanted) {
		return true
	}
	if name, value, found := strings.Cut(wanted, "="); found {
		return c.hasSpelling(name) && slices.ContainsFunc(c.operands, func(o operand) bool { return o.maybeValue && matchWord(value, o.Text) })
	}
	wanted = strings.TrimSuffix(wanted, anything)
	if strings.HasPrefix(wanted, "--") || slices.Contains(wordOptions, c.program) {
		return c.hasSynonym(wanted) || c.hasSpelling("-"+wanted)
	}
	for _, letter := range wanted[1:] {
		if !c.hasSynonym("-" + string(letter)) {
			return false
		}
	}
	return true
}

func (c call) hasSynonym(wanted string) bool {
	for _, group := range synonyms {
		if (group.program == "" || group.program == c.program) && slices.Contains(group.options, wanted) && slices.ContainsFunc(group.options, c.hasSpelling) {
			return true
		}
	}
	// A refspec that starts with `+` is a forced push.
	forced := func(o operand) bool { return strings.HasPrefix(o.Text, "+") }
	return c.hasSpelling(wanted) || c.program == "git" && (wanted == "--force" || wanted == "-f") && slices.ContainsFunc(c.operands, forced)
}

// hasSpelling finds an option as written, with a value, shortened, or as a letter in a cluster.
func (c call) hasSpelling(wanted string) bool {
	return slices.ContainsFunc(c.options, func(option string) bool {
		name, _, _ := strings.Cut(option, "=")
		switch {
		case matchWord(wanted, option) || wanted == name:
			return true
		case strings.HasPrefix(option, "--"):
			return len(name) > len("--") && strings.HasPrefix(wanted, name)
		}
		return len(wanted) == 2 && !slices.Contains(wordOptions, c.program) && strings.Contains(name[1:], wanted[1:]) && wanted != "--"
	})
}
