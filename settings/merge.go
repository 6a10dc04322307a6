package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"automode-ls/settings/jsonc"
	"automode-ls/settings/rule"
)

// The limits keep the classifier's prompt small.
const (
	maxEntryLength = 200
	maxHints       = 50
	maxFacts       = 20
	minTimeout     = time.Second
	maxTimeout     = 24 * time.Hour
)

// The keys whose lists are joined into one.
var (
	allowKeys    = []keyID{keyAllow, keyToolsAllowed}
	denyKeys     = []keyID{keyDeny, keyToolsExclude}
	softDenyKeys = []keyID{keySoftDeny, keyHintsDeny}
)

// ingredients is everything that a snapshot is merged from.
type ingredients struct {
	root, home string
	trusted    bool
	// documents holds the versions in force, in the order that lists are joined.
	documents []*document
	// own holds the user's variables: the environment's, then those of their .env files.
	own variables
	// ofWorkspace holds the variables in a trusted workspace's .qwen/.env.
	ofWorkspace variables
	model       *Model
	inherited   *inheritance
}

// An item is one value of a key, or one element of its list.
type item struct {
	id   keyID
	doc  *document
	node jsonc.Node
}

func (i item) source() Source { return i.doc.source(i.node.Span()) }

func (i item) origin() origin { return origin{i.doc.path, i.doc.scope == Workspace} }

// A fate is what merging did with an item, other than put it in force as written.
type fate uint8

const (
	inForce fate = iota
	malformed
	repeated
	shortened
	overLimit
	tooShort
	noSuchFolder
)

// A verdict is an item's fate and, for a repeated one, the item that it repeats.
type verdict struct {
	fate  fate
	first item
}

// A merger combines documents. Diagnostics run the same code as loading, so that they cannot disagree.
type merger struct {
	ingredients
	expander
	// verdicts is nil unless someone wants to know them.
	verdicts map[jsonc.Node]verdict
}

func newMerger(from ingredients) *merger {
	return &merger{ingredients: from, expander: expander{variables: from.own}}
}

func (m *merger) record(i item, v verdict) {
	if m.verdicts != nil {
		m.verdicts[i.node] = v
	}
}

func (m *merger) merge() *Snapshot {
	s := &Snapshot{
		Root: m.root, Home: m.home, Trusted: m.trusted, ingredients: m.ingredients,
		Allow: m.rules(allowKeys...),
		Ask:   m.rules(keyAsk),
		Deny:  m.rules(denyKeys...),
		AutoMode: AutoMode{
			Allow:               m.entries(maxHints, keyHintsAllow),
			SoftDeny:            m.entries(maxHints, softDenyKeys...),
			HardDeny:            m.entries(maxHints, keyHardDeny),
			Environment:         m.entries(maxFacts, keyEnvironment),
			ClassifyAllShell:    m.flag(keyClassifyAllShell),
			Stage1Timeout:       m.timeout(keyStage1Ms),
			Stage2Timeout:       m.timeout(keyStage2Ms),
			Stage2Thinking:      m.flag(keyStage2Thinking),
			ForwardMCPArguments: m.flag(keyForwardArguments),
		},
		IncludeDirectories: m.folders(),
		Endpoint:           m.endpoint(),
		Acknowledged:       m.flag(keyAcknowledged),
	}
	for i := range m.distinct(m.expand, keyContextFiles) {
		s.ContextFiles = append(s.ContextFiles, i.text)
	}
	if m.overflowed() {
		s.Unreadable = "the $VARIABLES in settings.json expand to more than the limit of 4 MiB"
	}
	return s
}

// isHeldBack reports whether an item waits for the workspace to be trusted.
func (g *ingredients) isHeldBack(i item) bool {
	tightens := keys[i.id].is(guards) || i.id == keyClassifyAllShell && i.node.Kind() == jsonc.True
	return i.doc.scope == Workspace && !g.trusted && !tightens && i.id != keyAcknowledged
}

// items returns the values of keys that apply, key by key, in the order that lists are joined.
func (g *ingredients) items(ids ...keyID) []item {
	var items []item
	for _, id := range ids {
		for _, d := range g.documents {
			if id == keyAcknowledged && d.scope != User {
				continue
			}
			items = slices.Grow(items, len(d.values[id]))
			for _, node := range d.values[id] {
				if i := (item{id, d, node}); !g.isHeldBack(i) {
					items = append(items, i)
				}
			}
		}
	}
	return items
}

// byStrength returns the values of a single-valued key, the strongest first.
func (g *ingredients) byStrength(id keyID) []item {
	strength := [...]Scope{System, Workspace, User, SystemDefaults}
	items := g.items(id)
	slices.Reverse(items)
	slices.SortStableFunc(items, func(a, b item) int {
		return slices.Index(strength[:], a.doc.scope) - slices.Index(strength[:], b.doc.scope)
	})
	return items
}

// strongest returns an item with the zero node when no file has the key.
func (g *ingredients) strongest(id keyID) item {
	if items := g.byStrength(id); len(items) > 0 {
		return items[0]
	}
	return item{}
}

func (m *merger) flag(id keyID) bool { return m.strongest(id).node.Kind() == jsonc.True }

func (m *merger) timeout(id keyID) time.Duration {
	i := m.strongest(id)
	ms := min(i.node.Float(), float64(maxTimeout.Milliseconds()))
	if ms < float64(minTimeout.Milliseconds()) {
		m.record(i, verdict{fate: tooShort})
		ms, _ = strconv.ParseFloat(keys[id].byDefault, 64)
	}
	return time.Duration(ms) * time.Millisecond
}

type textItem struct {
	item
	text string
}

// distinct yields the entries of lists with their variables expanded, leaving out blank and repeated ones.
func (m *merger) distinct(expand func(string) string, ids ...keyID) func(func(textItem) bool) {
	return func(yield func(textItem) bool) {
		items := m.items(ids...)
		seen := make(map[string]int, len(items))
		for n, i := range items {
			text := strings.TrimSpace(expand(i.node.Text()))
			if first, found := seen[text]; found {
				m.record(i, verdict{repeated, items[first]})
				if items[first].doc != i.doc {
					seen[text] = n // Only a repeat within one file is worth a word.
				}
			} else if text != "" {
				if seen[text] = n; !yield(textItem{i, text}) {
					return
				}
			}
		}
	}
}

func asWritten(text string) string { return text }

func (m *merger) rules(ids ...keyID) []Rule {
	var rules []Rule
	for i := range m.distinct(asWritten, ids...) {
		written, err := rule.Parse(i.text)
		if err != nil {
			m.record(i.item, verdict{fate: malformed})
			continue
		}
		expanded := m.expandRule(written)
		source := i.source()
		rules = append(rules, Rule{expanded, source})
		if other, found := otherReading(written, expanded); found && keys[i.id].is(guards) {
			rules = append(rules, Rule{other, source})
		}
	}
	return rules
}

// expandRule expands what a rule matches. Its Text, which is shown to agents and logged, stays as written.
func (e *expander) expandRule(written rule.Rule) rule.Rule {
	text := e.expand(written.Text)
	if text == written.Text {
		return written
	}
	expanded, _ := rule.Parse(text)
	expanded.Text = written.Text
	return expanded
}

// otherReading returns what else a rule with a variable may mean, since deny and ask rules match widely:
// `Bash(echo $TOKEN)` the command as typed, and `Read($HOME/x)` an absolute path, which rules spell with two slashes.
func otherReading(written, expanded rule.Rule) (rule.Rule, bool) {
	if expanded.Kind == rule.Path && strings.HasPrefix(written.Specifier, "$") && strings.HasPrefix(expanded.Specifier, "/") {
		expanded.Specifier = "/" + expanded.Specifier
		return expanded, true
	}
	return written, written.Kind == rule.Command && written != expanded
}

func (m *merger) entries(limit int, ids ...keyID) []Entry {
	var entries []Entry
	for i := range m.distinct(m.expandShown, ids...) {
		if len(entries) == limit {
			m.record(i.item, verdict{fate: overLimit})
			continue
		}
		text := clip(i.text, maxEntryLength)
		if text != i.text {
			m.record(i.item, verdict{fate: shortened})
		}
		entries = append(entries, Entry{text, i.source()})
	}
	return entries
}

// clip keeps the first characters of a text, and marks a cut.
func clip(text string, characters int) string {
	for offset := range text {
		if characters--; characters < 0 {
			return text[:offset] + "…"
		}
	}
	return text
}

func (m *merger) folders() []string {
	var folders []string
	for i := range m.distinct(m.expand, keyIncludeDirectories) {
		folder, err := filepath.EvalSymlinks(absolute(i.text, m.home, m.root))
		if info, _ := os.Stat(folder); err != nil || info == nil || !info.IsDir() || !filepath.IsAbs(folder) {
			m.record(i.item, verdict{fate: noSuchFolder})
			continue
		}
		folders = append(folders, folder)
	}
	return folders
}

// absolute expands a leading `~` and puts a relative path under base.
func absolute(path, home, base string) string {
	if rest, found := strings.CutPrefix(path, "~"); found && home != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
