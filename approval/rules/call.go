package rules

import (
	"path"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/paths"
)

// call is a command split into options and operands, as far as that can be done without knowing the program.
type call struct {
	*effect.Command
	program string
	// subcommand is the first operand that belongs to no option.
	subcommand string
	options    []string
	operands   []operand
	// uncertain is set when some argument is.
	uncertain bool
	// trimmed is set once cachedTrimmings is.
	trimmed         bool
	cachedTrimmings []string
}

type operand struct {
	effect.Word
	// alias is another spelling of a subcommand.
	alias string
	// maybeValue is set when the word may belong to the option before it, and isValue when it does.
	maybeValue, isValue bool
}

// gitValueOptions are the options before git's subcommand that take the next word.
var gitValueOptions = []string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--super-prefix", "--attr-source"}

func readCall(command *effect.Command) *call {
	c := &call{Command: command}
	if len(c.Args) == 0 {
		return c
	}
	c.program = programName(c.Args[0].Text)
	option, ended := "", false
	for _, word := range c.Args[1:] {
		c.uncertain = c.uncertain || uncertain(word)
		if isOption(word.Text) && !ended {
			c.options, option, ended = append(c.options, word.Text), word.Text, word.Text == "--"
			continue
		}
		c.addOperand(word, option)
		option = ""
	}
	return c
}

// addOperand takes a word that follows an option, or else "".
func (c *call) addOperand(word effect.Word, option string) {
	// `cargo +nightly publish` names a toolchain first.
	o := operand{Word: word, maybeValue: option != "" && option != "--" && !strings.Contains(option, "=") || strings.HasPrefix(word.Text, "+")}
	switch {
	case c.program == "git" && c.subcommand == "":
		o.isValue = slices.Contains(gitValueOptions, option)
		o.maybeValue = o.isValue
	case c.program == "git" && c.subcommand == "push" && strings.HasPrefix(word.Text, "+"):
		c.options = append(c.options, "--force")
	case c.program == "git" && c.subcommand == "push" && strings.HasPrefix(word.Text, ":") && len(word.Text) > 1:
		c.options = append(c.options, "--delete")
	case c.subcommand == "" && word.Text == "i" && slices.Contains([]string{"npm", "pnpm", "bun"}, c.program):
		o.alias = "install"
	}
	if c.operands = append(c.operands, o); c.subcommand == "" && !o.maybeValue {
		c.subcommand = word.Text
	}
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// uncertain reports whether a word may stand for other text than it shows.
func uncertain(word effect.Word) bool {
	return word.Dynamic || strings.ContainsAny(word.Text, "*?") || strings.Contains(word.Text, "[") && strings.Contains(word.Text, "]") && word.Text != "[]"
}

func (c *call) trimmings() []string {
	if !c.trimmed {
		c.trimmed, c.cachedTrimmings = true, trimmingsOf(c.Source)
	}
	return c.cachedTrimmings
}

// script returns the command that a shell is told to read from a file, so that `bash deploy.sh` meets a rule for `./deploy.sh`.
func (c *call) script() *call {
	if !slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh", "source", "."}, c.program) || len(c.operands) == 0 || c.hasSpelling("-c") || c.hasSpelling("-n") {
		return nil
	}
	command := *c.Command
	command.Args = c.Args[1+slices.IndexFunc(c.Args[1:], func(w effect.Word) bool { return w == c.operands[0].Word }):]
	return readCall(&command)
}

// names returns, each once, the last part of everything that could match a plain operand of a pattern.
func (c *call) names() []string {
	var names []string
	for _, o := range c.operands {
		if names = append(names, path.Base(o.Text), o.alias); c.Dir != "" && strings.Contains(o.Text, "/") {
			names = append(names, path.Base(c.resolve(o.Text)))
		}
	}
	for _, option := range c.options {
		_, value, _ := strings.Cut(option, "=")
		names = append(names, path.Base(value), path.Base(option[2:]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *call) resolve(word string) string { return paths.Native.Clean(paths.Native.Join(c.Dir, word)) }

// matches reports whether the command does at least what a pattern's words say: it has each of the
// pattern's options, anywhere, and its operands, in order. With maybe, an uncertain word matches whatever it could become.
func (c *call) matches(pattern []string, maybe bool) bool {
	if len(c.Args) == 0 || len(pattern) == 0 {
		return false
	}
	if matchWords(pattern, c.Args) {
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
			if leading = false; !c.hasOption(wanted) && (!maybe || !slices.ContainsFunc(c.Args, mayBecomeOption)) {
				return false
			}
		default:
			var found bool
			if operands, found = c.skipPast(operands, wanted, leading, maybe); !found && (leading || !c.hasValue(wanted)) {
				return false
			}
		}
	}
	return true
}

// skipPast returns the operands that are left once a wanted one is found. A leading one may follow only options' values.
func (c *call) skipPast(operands []operand, wanted string, leading, maybe bool) (left []operand, found bool) {
	for i, o := range operands {
		switch {
		case leading && o.isValue:
		case maybe && o.Dynamic:
			return operands[i:], true // It may become several words.
		case c.isOperand(wanted, o, maybe):
			return operands[i+1:], true
		case leading && !o.maybeValue:
			return operands, false
		}
	}
	return operands, false
}

func mayBecomeOption(word effect.Word) bool {
	return uncertain(word) && strings.ContainsAny(word.Text[:min(1, len(word.Text))], "-$`*?[{") || word.Dynamic && word.Text == ""
}

func (c *call) isOperand(wanted string, o operand, maybe bool) bool {
	if maybe && uncertain(o.Word) {
		globbed, _ := path.Match(o.Text, wanted)
		return globbed || strings.Contains(wanted, anything)
	}
	if matchWord(wanted, o.Text) || o.alias != "" && wanted == o.alias {
		return true
	}
	// `./build/` and `/project/build` are `build`.
	return c.Dir != "" && o.Text != "" && (strings.Contains(o.Text, "/") || strings.Contains(wanted, "/")) &&
		!strings.Contains(wanted, anything) && c.resolve(wanted) == c.resolve(o.Text)
}

// hasValue reports whether an option carries the word, as `--request=POST` and `-XPOST` do.
func (c *call) hasValue(wanted string) bool {
	return slices.ContainsFunc(c.options, func(option string) bool {
		_, value, found := strings.Cut(option, "=")
		return found && matchWord(wanted, value) || len(option) > 2 && option[1] != '-' && wanted == option[2:]
	})
}

// shortOptions says what a letter stands for, in the programs whose options people deny.
// An empty program or subcommand is any, and a letter with two entries means both.
var shortOptions = []struct{ program, subcommand, short, long string }{
	{"", "", "-f", "--force"},
	{"rm", "", "-r", "--recursive"},
	{"rm", "", "-R", "--recursive"},
	{"cp", "", "-r", "--recursive"},
	{"cp", "", "-R", "--recursive"},
	{"chmod", "", "-R", "--recursive"},
	{"chown", "", "-R", "--recursive"},
	{"git", "", "-d", "--delete"},
	{"git", "branch", "-D", "--delete"},
	{"git", "branch", "-D", "--force"},
	{"git", "add", "-A", "--all"},
	{"git", "commit", "-a", "--all"},
	{"git", "commit", "-n", "--no-verify"},
	{"sed", "", "-i", "--in-place"},
	{"curl", "", "-X", "--request"},
	{"curl", "", "-d", "--data"},
	{"gh", "api", "-X", "--method"},
	{"npm", "", "-g", "--global"},
}

// wordOptions are programs whose one-dash options are words, not clusters of letters.
var wordOptions = []string{"find", "go", "gofmt", "java", "terraform", "tofu", "gcc", "clang", "openssl", "ffmpeg", "xcodebuild", "powershell", "pwsh"}

func (c *call) hasOption(wanted string) bool {
	if c.hasSpelling(wanted) {
		return true
	}
	if name, value, found := strings.Cut(wanted, "="); found {
		return c.hasSpelling(name) && slices.ContainsFunc(c.operands, func(o operand) bool { return o.maybeValue && matchWord(value, o.Text) })
	}
	wanted = strings.TrimSuffix(wanted, anything)
	if strings.HasPrefix(wanted, "--") || slices.Contains(wordOptions, c.program) {
		return c.hasLong(wanted) || c.hasSpelling("-"+wanted)
	}
	return !strings.ContainsFunc(wanted[1:], func(letter rune) bool { return !c.hasShort("-" + string(letter)) })
}

// synonyms yields each short option of this command with a long one that it stands for.
func (c *call) synonyms(yield func(short, long string) bool) {
	for _, o := range shortOptions {
		if (o.program == "" || o.program == c.program) && (o.subcommand == "" || o.subcommand == c.subcommand) && !yield(o.short, o.long) {
			return
		}
	}
}

func (c *call) hasLong(wanted string) bool {
	for short, long := range c.synonyms {
		if long == wanted && c.hasSpelling(short) {
			return true
		}
	}
	return c.hasSpelling(wanted)
}

func (c *call) hasShort(wanted string) (found bool) {
	if c.hasSpelling(wanted) {
		return true
	}
	for short, long := range c.synonyms {
		if short == wanted {
			if found = c.hasLong(long); !found {
				break
			}
		}
	}
	return found
}

// hasSpelling finds an option as written, with a value, shortened, or as a letter in a cluster.
func (c *call) hasSpelling(wanted string) bool {
	return slices.ContainsFunc(c.options, func(option string) bool {
		name, _, _ := strings.Cut(option, "=")
		switch {
		case matchWord(wanted, option) || wanted == name:
			return true
		case strings.HasPrefix(option, "--"):
			return len(name) > len("--") && strings.HasPrefix(wanted, name)
		}
		return len(wanted) == 2 && !slices.Contains(wordOptions, c.program) && strings.Contains(c.letters(option), wanted[1:])
	})
}

// letters returns the letters of a cluster, without the value that may follow them, as in `-es/a/b/` or git's `-mfix`.
func (c *call) letters(option string) string {
	for i := 1; i < len(option); i++ {
		if letter := option[i] | 0x20; (letter < 'a' || letter > 'z') && (option[i] < '0' || option[i] > '9') {
			return option[1:i]
		} else if option[i] == 'm' && c.program == "git" && c.subcommand != "branch" {
			return option[1 : i+1]
		}
	}
	return option[1:]
}
