package settings

import (
	"strings"
	"unicode"

	"github.com/joho/godotenv"

	"automode-ls/settings/jsonc"
)

// An origin is a place that gives values: the environment, a .env file or a settings file.
type origin struct {
	// file is empty for the environment.
	file string
	// ofWorkspace is set when the workspace, not the user, controls it.
	ofWorkspace bool
}

// A sourced value knows the variable or key that gave it.
type sourced struct {
	value, name string
	origin
}

func (s sourced) from() string {
	if s.file == "" {
		return s.name
	}
	return s.name + " in " + s.file
}

// A variableSet is the variables of one origin.
type variableSet struct {
	origin
	get func(name string) string
}

// variables holds sets, the strongest first.
type variables []variableSet

// all returns each value that a variable has, the strongest first. An empty one counts as unset.
func (v variables) all(name string) []sourced {
	var values []sourced
	for _, set := range v {
		if value := strings.TrimSpace(set.get(name)); value != "" {
			values = append(values, sourced{value, name, set.origin})
		}
	}
	return values
}

func (v variables) get(name string) string {
	for _, set := range v {
		if value := set.get(name); value != "" {
			return value
		}
	}
	return ""
}

// parseDotenv reads a .env file as Qwen Code does: a line that it cannot read is skipped, and `$` is an ordinary character.
func parseDotenv(text []byte) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(string(text)) {
		parsed, _ := godotenv.Unmarshal(strings.ReplaceAll(line, "$", "\x00"))
		for name, value := range parsed {
			values[name] = strings.ReplaceAll(value, "\x00", "$")
		}
	}
	return values
}

// An expander replaces `$NAME` and `${NAME}` in the strings of settings. Unknown names stay as written.
type expander struct {
	variables variables
	// added counts the bytes that values have brought in. Past jsonc.MaxSize nothing more is expanded.
	added int
}

func (e *expander) overflowed() bool { return e.added > jsonc.MaxSize }

// expand is for text that is only compared or sent to its own endpoint.
func (e *expander) expand(text string) string {
	return e.replace(text, func(string, string) bool { return true })
}

// expandShown is for text that people and the model see. It leaves out what may be a secret.
func (e *expander) expandShown(text string) string {
	return e.replace(text, func(name, value string) bool { return !maybeSecret(name, value) })
}

func (e *expander) replace(text string, wanted func(name, value string) bool) string {
	if !strings.Contains(text, "$") {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		name, length := variableAt(after)
		if value := e.variables.get(name); value != "" && !e.overflowed() && wanted(name, value) {
			e.added += len(value)
			out.WriteString(value)
		} else {
			out.WriteString(text[len(before) : len(before)+1+length])
		}
		text = after[length:]
	}
}

// variableAt reads the name after a dollar sign, and says how much text it takes up.
func variableAt(text string) (name string, length int) {
	rest, braced := strings.CutPrefix(text, "{")
	name = rest[:len(rest)-len(strings.TrimLeftFunc(rest, isNameCharacter))]
	switch {
	case !braced:
		return name, len(name)
	case strings.HasPrefix(rest[len(name):], "}"):
		return name, len(name) + len("{}")
	}
	return "", 0
}

func isNameCharacter(c rune) bool {
	return c < unicode.MaxASCII && (c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c))
}

// tokenLength is the shortest run of mixed letters and digits that is taken for a token.
const tokenLength = 16

// maybeSecret errs towards yes, which only leaves a variable's name in place of its value.
func maybeSecret(name, value string) bool {
	name = strings.ToUpper(name)
	for _, word := range [...]string{"KEY", "TOKEN", "SECRET", "PASS", "_PW", "_PAT_", "CRED", "AUTH", "COOKIE", "SESSION", "PRIVATE", "DSN", "WEBHOOK"} {
		if strings.Contains(name+"_", word) {
			return true
		}
	}
	for run := range strings.FieldsFuncSeq(value, func(c rune) bool { return c == '_' || !isNameCharacter(c) }) {
		if len(run) >= tokenLength && strings.ContainsFunc(run, unicode.IsDigit) && strings.ContainsFunc(run, unicode.IsLetter) {
			return true
		}
	}
	return strings.ContainsAny(value, "=\n") || strings.Contains(value, "@") && strings.Contains(value, ":")
}
