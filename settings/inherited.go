package settings

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"automode-ls/settings/jsonc"
)

const baseURLVariable = "OPENAI_BASE_URL"

// An inheritance is a project's file that the environment's OPENAI_BASE_URL seems to come from.
// Qwen Code loads such files into its environment, which its hooks inherit, and so a cloned
// repository could choose its own classifier. The file is read only to refuse its values.
type inheritance struct {
	file string
	// gives reports whether the file may have given a value.
	gives func(value string) bool
}

// findInheritance looks where Qwen Code does, at the files that do not apply here. It returns nil when none sets the URL.
func (g *ingredients) findInheritance() *inheritance {
	url := strings.TrimSpace(g.own[0].get(baseURLVariable))
	if url == "" || g.root == "" {
		return nil
	}
	for folder, below := g.root, ""; folder != below; folder, below = filepath.Dir(folder), folder {
		for _, path := range []string{filepath.Join(folder, ".qwen", ".env"), filepath.Join(folder, ".env")} {
			if folder == g.home || slices.ContainsFunc(slices.Concat(g.own, g.ofWorkspace), func(set variableSet) bool { return set.file == path }) {
				continue
			}
			if gives := mentions(jsonc.Read(path)); gives(baseURLVariable) && gives(url) {
				return &inheritance{path, gives}
			}
		}
	}
	for _, d := range g.documents {
		for _, env := range d.values[keyEnv] {
			gives := func(value string) bool {
				return slices.ContainsFunc(slices.Collect(env.Children), func(n jsonc.Node) bool { return strings.TrimSpace(n.Text()) == value })
			}
			if set := env.Get(baseURLVariable).Text(); g.isHeldBack(item{keyEnv, d, env}) && (strings.TrimSpace(set) == url || strings.Contains(set, "$")) {
				return &inheritance{d.path, func(value string) bool { return value == url || gives(value) }}
			}
		}
	}
	return nil
}

// mentions searches a .env file's bytes instead of parsing them, since parsers differ in the quoting that they accept.
func mentions(file jsonc.File) func(value string) bool {
	var lines []string
	for line := range strings.FieldsFuncSeq(string(file.Raw), func(c rune) bool { return strings.ContainsRune("\n\r\u2028\u2029", c) }) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			lines = append(lines, line)
		}
	}
	text := strings.Join(lines, "\n")
	return func(value string) bool {
		return strings.Contains(text, value) || strings.ContainsRune(value, utf8.RuneError) || errors.Is(file.Err, jsonc.ErrTooLarge)
	}
}

// endpointWithout resolves the endpoint as if the inherited values were unset, unless the user's own files name the same URL.
func (m *merger) endpointWithout(inherited *inheritance) Endpoint {
	environment, clean := m.own[0], m.ingredients
	clean.own = slices.Clone(m.own)
	clean.own[0].get = func(name string) string {
		value := environment.get(name)
		if (strings.HasPrefix(name, "OPENAI_") || name == "QWEN_MODEL") && inherited.gives(strings.TrimSpace(value)) {
			return ""
		}
		return value
	}
	endpoint := newMerger(clean).resolveEndpoint()
	if endpoint.BaseURL == strings.TrimSpace(environment.get(baseURLVariable)) {
		return m.resolveEndpoint()
	}
	if endpoint.Problem != "" {
		endpoint.Problem = fmt.Sprintf("OPENAI_BASE_URL is not used, because it may come from %s, which the project controls: "+
			"put OPENAI_BASE_URL, OPENAI_MODEL and OPENAI_API_KEY in ~/.qwen/.env", inherited.file)
	}
	return endpoint
}
