package settings

import (
	"fmt"
	"slices"

	"automode-ls/settings/jsonc"
	"automode-ls/settings/rule"
)

// Acknowledge records in the user's file that the first-run notice has been seen.
func Acknowledge(s *Snapshot) error {
	index := slices.IndexFunc(s.Files, func(file File) bool { return file.Scope == User })
	if index < 0 {
		return errNoHome
	}
	return jsonc.Edit(s.Files[index].Path, func(text []byte) ([]byte, error) {
		return jsonc.Set(text, true, keyAcknowledged.steps()...)
	})
}

// AddAllowRules appends to a settings file's permissions.allow the rules that it lacks.
// If one is malformed or can never match, none is added.
func AddAllowRules(path string, rules []string) error {
	var texts []string
	for _, text := range rules {
		r, err := rule.Parse(text)
		if err != nil {
			return fmt.Errorf("%q is malformed: %w", text, err)
		}
		if r.Kind == rule.Never {
			return fmt.Errorf("%q: %s", text, r.Describe(false))
		}
		texts = append(texts, r.Text)
	}
	return jsonc.Edit(path, func(text []byte) ([]byte, error) { return appendMissing(text, texts, keyAllow.steps()) })
}

// appendMissing appends to the list at a path each entry that it lacks.
func appendMissing(text []byte, entries []string, path []any) ([]byte, error) {
	root, err := jsonc.Parse(text)
	present := map[string]bool{}
	for element := range root.Get(path...).Children {
		present[element.Text()] = true
	}
	for _, entry := range entries {
		if err == nil && !present[entry] {
			present[entry] = true
			text, err = jsonc.Append(text, entry, path...)
		}
	}
	return text, err
}
