package settings

import (
	"slices"
	"sync"

	"automode-ls/settings/jsonc"
	"automode-ls/settings/rule"
)

// View is one text of a settings file, seen together with a snapshot's other files. It never changes policy.
type View struct {
	snapshot *Snapshot
	doc      *document
	// isSaved is set when the text is the one on disk.
	isSaved bool
	// preview is worked out on first use, which completion never makes.
	preview func() *preview
}

// A preview is the policy that a text would give.
type preview struct {
	*merger
	merged *Snapshot
	// shadows holds the deny rules, then the ask rules.
	shadows [2]rule.Shadows[Rule]
}

// Inspect returns a view of one of the snapshot's files as it is saved.
func (s *Snapshot) Inspect(file File) *View {
	if file.saved == nil {
		return s.InspectText(file, nil)
	}
	return s.view(file.saved, true)
}

// InspectText returns a view of an editor's text for one of the snapshot's files.
func (s *Snapshot) InspectText(file File, text []byte) *View {
	if file.saved != nil && len(text) > 0 && string(file.saved.text) == string(text) {
		return s.Inspect(file)
	}
	content := jsonc.File{Text: text}
	if len(text) > jsonc.MaxSize {
		content = jsonc.File{Err: jsonc.ErrTooLarge}
	}
	root, err := content.Parse()
	return s.view(newDocument(file, content.Text, root, err), false)
}

func (s *Snapshot) view(doc *document, isSaved bool) *View {
	return &View{s, doc, isSaved, sync.OnceValue(func() *preview {
		from := s.ingredients
		from.documents = nil
		for _, file := range s.Files {
			if file.Scope == doc.scope {
				from.documents = append(from.documents, doc)
			} else if good := s.inForce(file.Scope); good != nil {
				from.documents = append(from.documents, good)
			}
		}
		p := &preview{merger: newMerger(from)}
		p.verdicts = map[jsonc.Node]verdict{}
		p.merged = p.merge()
		for i, rules := range [][]Rule{p.merged.Deny, p.merged.Ask} {
			for _, r := range rules {
				p.shadows[i].Add(r.Rule, r)
			}
		}
		return p
	})}
}

// inForce returns the version of a file that the snapshot uses, or nil.
func (s *Snapshot) inForce(scope Scope) *document {
	documents := s.ingredients.documents
	if i := slices.IndexFunc(documents, func(d *document) bool { return d.scope == scope }); i >= 0 {
		return documents[i]
	}
	return nil
}

// Text returns the text that the view's offsets count in. Callers must not change it.
func (v *View) Text() []byte { return v.doc.text }

// Lines converts the view's offsets to and from an editor's positions.
func (v *View) Lines() *jsonc.Locator { return v.doc.lines }
