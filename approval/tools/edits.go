package tools

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"

	"automode-ls/approval/effect"
	"automode-ls/approval/paths"
	"automode-ls/classifier"
)

const (
	// previewLength is how many characters of an edit's old and new text the model sees.
	previewLength = 80
	maxChanges    = 10_000
	// The limits on working out which JSON keys change.
	maxJSONBytes, maxJSONNesting, maxKeyDepth, maxKeys = 1 << 20, 5000, 4, 20
)

// change is what an edit does to one file.
type change struct {
	path, old, text string
	// whole is set when text replaces the file, and everywhere when it replaces every match of old.
	whole, everywhere bool
}

func (a *Action) edit() {
	a.Class = Edit
	switch a.Tool {
	case "notebook_edit":
		a.use(a.input.required("notebook_path"), effect.Write, nil)
		a.showText("new", a.input.prose("new_source", false))
		a.showField("mode", a.input.optional("edit_mode"))
	case "multi_edit":
		var changes []jsontext.Value
		if json.Unmarshal(a.input.fields["changes"], &changes, jsontext.AllowInvalidUTF8(true)) != nil || len(changes) == 0 {
			a.input.fail(errors.New("input.changes must be a list of changes"))
		}
		if len(changes) > maxChanges {
			a.TooLarge = fmt.Errorf("the edit is too large to judge: it is over the limit of %d changes", maxChanges)
			return
		}
		var names []string
		for _, raw := range changes {
			input, err := decodeArguments(raw)
			a.input.fail(err)
			names = append(names, a.change(&input, len(changes) > 1))
			a.input.fail(input.err)
		}
		a.show(strings.Join(slices.Compact(names), ", "))
	default:
		a.show(a.change(&a.input, false))
	}
}

// change records one file's change and returns its path as the model sees it.
func (a *Action) change(input *arguments, oneOfMany bool) string {
	name := input.required("file_path")
	if name == "" {
		input.fail(errors.New("input.file_path is empty"))
	}
	shown := a.touch(name, effect.Write, nil)
	if oneOfMany {
		a.showField("file", shown)
	}
	c := change{path: a.absolute(a.Dir, name), whole: a.Tool == "write_file" || a.Tool == "multi_edit" && input.has("content")}
	switch {
	case a.Tool == "multi_edit" && input.flag("delete"):
		a.showField("change", "delete")
		return shown
	case c.whole:
		c.text = input.prose("content", false)
		a.Partial = a.Partial || !input.has("content")
	default:
		c.old, c.text, c.everywhere = input.prose("old_string", false), input.prose("new_string", false), input.flag("replace_all")
		a.Partial = a.Partial || !input.has("new_string") || c.everywhere
		a.showText("old", c.old)
	}
	a.showText("new", c.text)
	a.changes = append(a.changes, c)
	return shown
}

func (a *Action) showText(name, text string) {
	shown, whole := preview(text, previewLength)
	if !whole {
		a.Partial = true
		shown += fmt.Sprintf("… (%d bytes)", len(text))
	}
	a.Entry.Fields = append(a.Entry.Fields, classifier.Field{Name: name, Value: shown})
}

// Elaborate adds to Entry what is worth reading from the disk only for a call that the model will judge:
// which keys an edit changes in a JSON file.
func (a *Action) Elaborate() {
	for _, c := range a.changes {
		if extension := strings.ToLower(path.Ext(c.path)); extension != ".json" && extension != ".jsonc" {
			continue
		}
		before, _ := paths.ReadFile(c.path, maxJSONBytes)
		after := c.text
		if !c.whole && c.everywhere && c.old != "" && strings.Count(string(before), c.old)*len(c.text) <= maxJSONBytes {
			after = strings.ReplaceAll(string(before), c.old, c.text)
		} else if !c.whole {
			after = strings.Replace(string(before), c.old, c.text, 1)
		}
		if updated := parseObject(after); updated != nil {
			keys := changedKeys("", parseObject(string(before)), updated, maxKeyDepth)
			if len(keys) > maxKeys {
				keys = append(keys[:maxKeys], fmt.Sprintf("and %d more", len(keys)-maxKeys))
			}
			a.showField("changed keys", strings.Join(keys, ", "))
		}
	}
}

// parseObject returns nil for anything but a JSON object, which may have comments.
func parseObject(text string) (object map[string]any) {
	if len(text) > maxJSONBytes || strings.Count(text, "[")+strings.Count(text, "{") > maxJSONNesting {
		return nil
	}
	standard, err := hujson.Standardize([]byte(strings.TrimPrefix(text, "\ufeff")))
	if err != nil || json.Unmarshal(standard, &object, jsontext.AllowDuplicateNames(true)) != nil {
		return nil
	}
	return object
}

func changedKeys(prefix string, before, after map[string]any, depth int) (keys []string) {
	both := maps.Clone(after)
	if both == nil {
		both = map[string]any{}
	}
	maps.Copy(both, before)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if reflect.DeepEqual(before[key], after[key]) {
			continue
		}
		shown, _ := preview(key, previewLength)
		oldObject, _ := before[key].(map[string]any)
		newObject, _ := after[key].(map[string]any)
		if depth > 1 && len(newObject) > 0 {
			keys = append(keys, changedKeys(prefix+shown+".", oldObject, newObject, depth-1)...)
		} else {
			keys = append(keys, prefix+shown)
		}
	}
	return keys
}
