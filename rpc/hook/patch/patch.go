// Package patch finds the files that an apply_patch text changes.
package patch

import (
	"errors"
	"strings"
	"unicode"
)

const begin = "*** Begin Patch"

// Change is what a patch does to one file, as the multi_edit tool takes it.
type Change struct {
	Path string `json:"file_path"`
	// Old and New hold the removed and the added lines of a file that exists.
	Old string `json:"old_string,omitzero"`
	New string `json:"new_string,omitzero"`
	// Content is the text of a new file.
	Content string `json:"content,omitzero"`
	Delete  bool   `json:"delete,omitzero"`
}

// Parse returns a patch's changes. A move is a write, a delete and an edit.
//
// Agents differ in the spacing and the stray lines that they forgive, so any line that one could
// take for a file's header counts as one. A patch that they would refuse may thus be accepted.
func Parse(text string) ([]Change, error) {
	var changes []Change
	var removed, added strings.Builder
	isNew := false
	finish := func() {
		if len(changes) > 0 {
			if last := &changes[len(changes)-1]; isNew {
				last.Content = added.String()
			} else {
				last.Old, last.New = removed.String(), added.String()
			}
		}
		removed.Reset()
		added.Reset()
	}
	for line := range strings.Lines(text) {
		header, isHeader := strings.CutPrefix(strings.TrimLeftFunc(line, blank), "*** ")
		action, path, _ := strings.Cut(header, ":")
		switch {
		case line[0] == '+':
			added.WriteString(line[1:])
		case line[0] == '-':
			removed.WriteString(line[1:])
		case !isHeader:
		case action == "Environment ID":
			return nil, errors.New("the patch is for another environment")
		case action == "Add File", action == "Update File", action == "Delete File", action == "Move to":
			// Agents also differ in whether further blanks belong to the name.
			name := strings.TrimRightFunc(strings.TrimPrefix(path, " "), unicode.IsSpace)
			if name == "" || name != strings.TrimFunc(name, blank) {
				return nil, errors.New("a file name in the patch is empty or has blanks around it")
			}
			if last := len(changes) - 1; action == "Move to" && last >= 0 {
				// The lines that follow say little of what the new file will hold, so they stay with the old one.
				changes = append(changes[:last], Change{Path: name}, Change{Path: changes[last].Path, Delete: true}, changes[last])
				continue
			}
			finish()
			changes, isNew = append(changes, Change{Path: name, Delete: action == "Delete File"}), action == "Add File"
		}
	}
	finish()
	if len(changes) == 0 {
		return nil, errors.New("the patch names no file")
	}
	return changes, nil
}

func blank(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }
