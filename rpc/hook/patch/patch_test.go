package patch

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const sample = `*** Begin Patch
*** Add File: new.txt
+one
+*** Delete File: only text
*** Update File: old name.txt
*** Move to: ../moved.txt
@@ func main
 kept
-before
+after
*** End of File
*** Delete File: gone.txt
*** End Patch
`

func TestParse(t *testing.T) {
	want := []Change{
		{Path: "new.txt", Content: "one\n*** Delete File: only text\n"},
		{Path: "../moved.txt"},
		{Path: "old name.txt", Delete: true},
		{Path: "old name.txt", Old: "before\n", New: "after\n"},
		{Path: "gone.txt", Delete: true},
	}
	got, err := Parse(sample)
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestParseFindsEveryHeaderThatAnAgentMight(t *testing.T) {
	for _, header := range []string{"*** Delete File: a\r", "\t *** Add File: a  ", "\u00a0*** Update File: a\u2003", "*** End Patch\n*** Move to: a"} {
		if changes, err := Parse(begin + "\n" + header + "\n"); err != nil || changes[0].Path != "a" {
			t.Errorf("%q: %v, %v", header, changes, err)
		}
	}
}

func TestParseRefusesWhatItCannotPlace(t *testing.T) {
	for _, text := range []string{"", "+a", "*** Add File: ", "*** Add File:  a", "*** Environment ID: remote\n*** Add File: a"} {
		if changes, err := Parse(text); err == nil {
			t.Errorf("%q: %v", text, changes)
		}
	}
}

func TestOnlyAPlainHereDocumentIsAlone(t *testing.T) {
	const body = "\n" + sample + "EOF"
	for command, alone := range map[string]bool{
		"apply_patch <<'EOF'" + body:                true,
		"applypatch <<EOF" + body + "\n":            true,
		`cd "a b" && apply_patch <<"EOF"` + body:    true,
		"apply_patch <<'EOF'\n+$x `y` \\" + body:    true,
		"apply_patch <<EOF\n+$(id)" + body:          false,
		"apply_patch <<EOF\n+a\\" + body:            false,
		"apply_patch <<'EOF' >out" + body:           false,
		"apply_patch <<'EOF' && id" + body:          false,
		"apply_patch <<'EOF' &" + body:              false,
		"apply_patch <<'EOF'" + body + "\nid":       false,
		"./apply_patch <<'EOF'" + body:              false,
		"PATH=. apply_patch <<'EOF'" + body:         false,
		"cd ~ && apply_patch <<'EOF'" + body:        false,
		"cd $(id) && apply_patch <<'EOF'" + body:    false,
		"cd a >out && apply_patch <<'EOF'" + body:   false,
		"id && cd a && apply_patch <<'EOF'" + body:  false,
		"cd a || apply_patch <<'EOF'" + body:        false,
		"bash -c 'apply_patch <<EOF" + body + "\n'": false,
	} {
		if found := InCommand(command, "/p"); found.Alone != alone || len(found.Dirs) == 0 {
			t.Errorf("%q: %+v", command, found)
		}
	}
}

// FuzzPatch checks that nothing put before a header hides its file.
func FuzzPatch(f *testing.F) {
	f.Add(sample)
	f.Add("cd a && apply_patch <<'EOF'\n" + sample + "EOF")
	f.Fuzz(func(t *testing.T, text string) {
		changes, err := Parse(text + "\n*** Delete File: last\n")
		if err == nil && !slices.ContainsFunc(changes, func(c Change) bool { return c.Path == "last" && c.Delete }) {
			t.Errorf("the last file is missing from %v", changes)
		}
		if found := InCommand(text, "/p"); found.Alone && (len(found.Dirs) > 2 || !strings.Contains(text, "<<")) {
			t.Errorf("%+v is not alone", found)
		}
	})
}
