package jsonc

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestChanges(t *testing.T) {
	set := func(text []byte) ([]byte, error) { return Set(text, true, "ui", "seen") }
	add := func(text []byte) ([]byte, error) { return Append(text, "<b>", "l") }
	remove := func(index int) func([]byte) ([]byte, error) {
		return func(text []byte) ([]byte, error) { return Remove(text, index) }
	}
	for _, c := range []struct {
		change       func([]byte) ([]byte, error)
		before, want string
	}{
		{set, "", "{\n  \"ui\": {\n    \"seen\": true\n  }\n}\n"},
		{set, "// c", "// c\n{\n  \"ui\": {\n    \"seen\": true\n  }\n}\n"},
		{set, "{\r\n\t\"a\": 1 // c\r\n}", "{\r\n\t\"a\": 1, // c\r\n\t\"ui\": {\r\n\t\t\"seen\": true\r\n\t}\r\n}"},
		{set, `{"ui": {"theme": "x"}}`, `{"ui": {"theme": "x", "seen": true}}`},
		{set, `{"ui": {}, "ui": {"seen": /* c */ false}}`, `{"ui": {}, "ui": {"seen": /* c */ true}}`},
		{add, `{"l": []}`, `{"l": ["<b>"]}`},
		{add, "{\n  \"l\": [\n    1,\n  ],\n}", "{\n  \"l\": [\n    1,\n    \"<b>\",\n  ],\n}"},
		{remove(0), "[1, 2]", "[2]"},
		{remove(1), "[1, 2, 3]", "[1, 3]"},
		{remove(0), "[\n  1,\n  2\n]", "[\n  2\n]"},
		{remove(1), "[\n  1, // a\n  2, // b\n  3\n]", "[\n  1, // a\n  // b\n  3\n]"},
		{remove(1), "[1, // a\n 2]", "[1 // a\n ]"},
		{remove(5), "[1]", "[1]"},
	} {
		if got, err := c.change([]byte(c.before)); err != nil || string(got) != c.want {
			t.Errorf("%q became %q, %v; want %q", c.before, got, err, c.want)
		}
	}
	for _, text := range []string{`{"ui": 1, "l": {}}`, `[]`, `{`} {
		for _, change := range []func([]byte) ([]byte, error){set, add} {
			if got, err := change([]byte(text)); err == nil {
				t.Errorf("%q became %q, want an error", text, got)
			}
		}
	}
}

// anyContainer draws an object or a list in any layout.
func anyContainer(t *rapid.T, newline string, isObject bool, depth int) string {
	gap := func() string {
		return rapid.SampledFrom([]string{"", "", " ", newline, newline + "  ", " // c," + newline, "/* c] */", newline + "\t// c" + newline + "\t"}).Draw(t, "gap")
	}
	var items []string
	for i := range rapid.IntRange(0, 3).Draw(t, "size") {
		item := `"é,"`
		if depth > 0 && rapid.Bool().Draw(t, "nested") {
			item = anyContainer(t, newline, rapid.Bool().Draw(t, "object"), depth-1)
		}
		if isObject {
			item = Quote(string(rune('a'+i))) + ": " + item
		}
		items = append(items, gap()+item+gap())
	}
	inside := strings.Join(items, ",")
	if len(items) > 0 && rapid.Bool().Draw(t, "comma") {
		inside += ","
	}
	if isObject {
		return "{" + inside + gap() + "}"
	}
	return "[" + inside + gap() + "]"
}

func anyText(t *rapid.T) (text []byte, path []any, node Node) {
	text = []byte(anyContainer(t, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "newline"), true, 2))
	node, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	for {
		index := rapid.IntRange(0, node.Len()).Draw(t, "step")
		if kind := node.Child(index).Kind(); kind != Object && kind != List {
			return text, path, node
		}
		path, node = append(path, index), node.Child(index)
	}
}

func TestRemovingWhatWasAddedRestoresTheText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, path, node := anyText(t)
		value := map[string]any{"k": []int{1}}
		changed, err := Append(text, value, path...)
		if node.Kind() == Object {
			changed, err = Set(text, value, append(path, "new")...)
		}
		if err != nil {
			t.Fatal(err)
		}
		path = append(path, node.Len())
		if root, err := Parse(changed); err != nil || root.Get(path...).Get("k", 0).Float() != 1 {
			t.Fatalf("%q became %q, %v", text, changed, err)
		}
		if restored, err := Remove(changed, path...); err != nil || string(restored) != string(text) {
			t.Fatalf("%q became %q and then %q, %v", text, changed, restored, err)
		}
	})
}

func TestRemoveTakesOneChildAndNoComment(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, path, node := anyText(t)
		if node.Len() == 0 {
			return
		}
		index := rapid.IntRange(0, node.Len()-1).Draw(t, "index")
		changed, _ := Remove(text, append(path, index)...)
		span := node.Child(index).Span()
		comments := strings.Count(string(Replace(text, span, "")), " c")
		if root, err := Parse(changed); err != nil || root.Get(path...).Len() != node.Len()-1 || strings.Count(string(changed), " c") != comments {
			t.Fatalf("%q became %q, %v", text, changed, err)
		}
	})
}
