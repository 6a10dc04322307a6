package connect

import (
	"bytes"
	"slices"

	"automode-ls/settings/jsonc"
)

// path leads to a value in a configuration.
type path = []any

var modePath = path{"tools", "approvalMode"}

const wantedMode = "default"

// draft is a configuration's text under edit. Its first error sticks.
type draft struct {
	text []byte
	root jsonc.Node
	err  error
}

func newDraft(text []byte) *draft {
	d := &draft{}
	d.take(text, nil)
	return d
}

func (d *draft) take(text []byte, err error) {
	if d.err == nil {
		if d.err = err; err == nil {
			d.text = text
			d.root, d.err = jsonc.Parse(text)
		}
	}
}

func (d *draft) source(at path) []byte {
	span := d.root.Get(at...).Span()
	return d.text[span.Start:span.End]
}

// isEmpty reports whether a value is a list or an object without a member or a comment.
func (d *draft) isEmpty(at path) bool {
	source := d.source(at)
	return len(source) > 0 && len(bytes.Trim(source, "[]{} \t\r\n")) == 0
}

// ours returns where an event lists our hook.
func (c *config) ours(root jsonc.Node, event string) []path {
	var found []path
	check := func(at ...any) {
		if _, ok := c.programIn(root.Get(at...).Get("command").Text()); ok {
			found = append(found, at)
		}
	}
	for i := range root.Get("hooks", event).Len() {
		check("hooks", event, i)
		for j := range root.Get("hooks", event, i, "hooks").Len() {
			check("hooks", event, i, "hooks", j)
		}
	}
	return found
}

func (c *config) hasHooks(root jsonc.Node) bool {
	return slices.ContainsFunc(c.events(), func(event string) bool { return len(c.ours(root, event)) > 0 })
}

// coversEveryTool reports whether the hook at a path is in no group that picks some tools.
func coversEveryTool(root jsonc.Node, at path) bool {
	matcher := root.Get(at[:3]...).Get("matcher").Text()
	return matcher == "" || matcher == "*"
}

func (c *config) connected(text []byte) ([]byte, error) {
	d := newDraft(text)
	for _, event := range c.events() {
		wanted := c.handler(event)
		if found := c.ours(d.root, event); len(found) == 1 && coversEveryTool(d.root, found[0]) {
			have := d.root.Get(found[0]...)
			if have.Get("command").Text() == wanted.Command && have.Get("timeout").Float() == float64(wanted.Timeout) {
				continue
			}
		}
		c.removeHooks(d, event)
		var entry any = map[string]any{"hooks": []handler{wanted}}
		if c.flat {
			entry = wanted
		}
		d.take(jsonc.Append(d.text, entry, "hooks", event))
	}
	if c.setsMode && d.root.Get(modePath...).Text() != wantedMode {
		d.take(jsonc.Set(d.text, wantedMode, modePath...))
	}
	return d.text, d.err
}

func (c *config) removeHooks(d *draft, event string) {
	for _, at := range slices.Backward(c.ours(d.root, event)) {
		if group := at[:3]; d.root.Get(group...).Get("hooks").Len() == 1 {
			at = group
		}
		d.take(jsonc.Remove(d.text, at...))
	}
}

// disconnected undoes the edits of connected, in the opposite order.
func (c *config) disconnected(text []byte, earlier record) ([]byte, error) {
	d := newDraft(text)
	if !c.hasHooks(d.root) {
		return text, d.err
	}
	removeIfOursAndEmpty := func(at ...any) {
		if d.isEmpty(at) && !slices.Contains(earlier.Containers, name(at)) {
			d.take(jsonc.Remove(d.text, at...))
		}
	}
	if mode := d.root.Get(modePath...); earlier.Mode != nil && mode.Text() == wantedMode {
		if *earlier.Mode != "" {
			d.take(jsonc.Replace(d.text, mode.Span(), *earlier.Mode), nil)
		} else {
			d.take(jsonc.Remove(d.text, modePath...))
			removeIfOursAndEmpty(modePath[0])
		}
	}
	for _, event := range slices.Backward(c.events()) {
		c.removeHooks(d, event)
		removeIfOursAndEmpty("hooks", event)
	}
	removeIfOursAndEmpty("hooks")
	if earlier.Blank != nil && d.isEmpty(nil) {
		if rest := jsonc.Replace(d.text, d.root.Span(), ""); bytes.Equal(bytes.TrimSpace(rest), bytes.TrimSpace([]byte(*earlier.Blank))) {
			return []byte(*earlier.Blank), d.err
		}
	}
	return d.text, d.err
}
