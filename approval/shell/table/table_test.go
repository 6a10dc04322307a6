package table

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryEntryLoads(t *testing.T) {
	for _, name := range Names() {
		entry := Lookup(name)
		if name == "" || strings.ContainsAny(name, "\n\t") {
			t.Errorf("%q is not a name", name)
		}
		if at := strings.LastIndexByte(name, ' '); at >= 0 {
			if parent := Lookup(name[:at]); parent == nil || !parent.Marks.Has(Subcommands) {
				t.Errorf("nothing leads to %q", name)
			}
		}
		for spelling, option := range entry.Options {
			acts := option.Marks.Has(Unsafe|Runs|InPlace|Deletes) || slices.Contains(option.Values, Write)
			if acts && entry.Marks.Has(Tame) {
				t.Errorf("%s is tame, but has %s", name, spelling)
			}
		}
	}
}

func TestNoNameIsListedTwice(t *testing.T) {
	byFirstName := map[*paragraph]bool{}
	for _, p := range index() {
		byFirstName[p] = true
	}
	for p := range byFirstName {
		for name := range strings.SplitSeq(p.names, ",") {
			if name = strings.TrimSpace(name); index()[name] != p {
				t.Errorf("%q has two entries", name)
			}
		}
	}
}

func TestVocabularyMatchesItsNames(t *testing.T) {
	if parseMark("patch") != Patch || parseMark("lists") != Lists || parseRole("command") != Command {
		t.Error("the constants and their names are out of step")
	}
}

func TestOperandRoles(t *testing.T) {
	for name, want := range map[string][]Role{
		"cp":   {Source, Source, Target},
		"grep": {Pattern, Read, Read},
		"uniq": {Read, Write, Unexpected},
		"pwd":  {Unexpected, Unexpected, Unexpected},
		"npm":  {Operand, Operand, Operand},
	} {
		for i, role := range want {
			if got := Lookup(name).Role(i, len(want)); got != role {
				t.Errorf("operand %d of %s is %s", i, name, roleNames[got])
			}
		}
	}
}

// BenchmarkFirstLookup is what the table costs a new process.
func BenchmarkFirstLookup(b *testing.B) {
	for b.Loop() {
		buildIndex()["git log"].load()
	}
}
