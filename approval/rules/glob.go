package rules

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"automode-ls/settings"
)

// node is a place in a trie of globs, whose edges are the parts of a path. Matching a path
// costs what its length does, however many rules there are.
type node struct {
	// name is the part as a rule spells it.
	name string
	// ends is the first rule whose glob ends here, and passes the first that gets this far.
	ends, passes *settings.Rule
	// children holds the next parts by their text. A wild part is among them too, since
	// folders such as `[id]` are written as they are named.
	children map[string]*node
	wild     wildParts
	// below is where `**` leads. That node has repeats set.
	below   *node
	repeats bool
}

// special holds the characters that make a part more than a name.
const special = `*?[]{}()\`

// add enters a glob. Its parts are looked up under the keys that fold gives them.
func (n *node) add(glob string, r *settings.Rule, fold func(string) string, wide bool) {
	for part := range strings.SplitSeq(glob, "/") {
		if n.passes == nil {
			n.passes = r
		}
		switch {
		case part == "" || part == "." || part == "**" && n.repeats:
		case part == "**":
			if n.below == nil {
				n.below = &node{repeats: true}
			}
			n = n.below
		default:
			n = n.child(part, fold(part), wide)
		}
	}
	if n.ends == nil {
		n.ends = r
	}
}

func (n *node) child(name, key string, wide bool) *node {
	if known := n.children[key]; known != nil {
		return known
	}
	if n.children == nil {
		n.children = map[string]*node{}
	}
	child := &node{name: name}
	if n.children[key] = child; strings.ContainsAny(key, special) {
		n.wild.add(compilePart(key, child, wide))
	}
	return child
}

// enter adds a node to a set of places, with what it leads to when `**` matches no part.
func enter(places []*node, n *node) []*node {
	if places = append(places, n); n.below != nil && !slices.Contains(places, n.below) {
		places = append(places, n.below)
	}
	return places
}

// advance appends to next the places that one more part of a path leads to.
func (m *match) advance(next, places []*node, part string) []*node {
	for _, n := range places {
		m.spend(1 + len(next))
		if n.repeats && !slices.Contains(next, n) {
			next = append(next, n)
		}
		named := n.children[part]
		if named != nil {
			next = enter(next, named)
		}
		for wild := range n.wild.candidates(part) {
			if m.spend(1+len(part)/8) && wild.leadsTo != named && wild.matches(part) {
				next = enter(next, wild.leadsTo)
			}
		}
	}
	return next
}

// wildPart matches a name that matches glob and does not match unless.
type wildPart struct {
	glob, unless string
	leadsTo      *node
}

func (w *wildPart) matches(name string) bool {
	return doublestar.MatchUnvalidated(w.glob, name) && (w.unless == "" || !doublestar.MatchUnvalidated(w.unless, name))
}

// compilePart rewrites extended globs such as `@(a|b)` as braces. What braces cannot say, a
// repetition or a second negation, matches more for a wide rule and less for a narrow one.
func compilePart(part string, leadsTo *node, wide bool) wildPart {
	var glob, unless string
	negations := 0
	for {
		before, rest, opened := strings.Cut(part, "(")
		choices, after, closed := strings.Cut(rest, ")")
		if !opened || !closed {
			break
		}
		lead, kind := before[:max(0, len(before)-1)], before[max(0, len(before)-1):]
		one := "{" + strings.ReplaceAll(choices, "|", ",") + "}"
		group, optional := kind+"("+choices+")", "{,"+one[1:]
		switch {
		case kind == "!":
			group, negations = "*", negations+1
		case kind == "*" && wide:
			group = "*"
		case kind == "+" && wide:
			group = one + "*"
		case kind == "@" || kind == "+":
			group = one
		case kind == "?" || kind == "*":
			group = optional
		}
		if glob, part = glob+lead+group, after; kind == "!" {
			group = one
		}
		unless += lead + group
	}
	switch {
	case negations == 0 || negations > 1 && wide:
		return wildPart{glob: glob + part, leadsTo: leadsTo}
	case negations > 1:
		return wildPart{leadsTo: leadsTo}
	}
	return wildPart{glob + part, unless + part, leadsTo}
}

// wildParts files each part under its fixed start or its fixed end, whichever is longer.
type wildParts struct {
	byAffix map[affix][]wildPart
	// shapes holds each distinct length and side of the affixes.
	shapes []affixShape
}

type affix struct {
	text  string
	atEnd bool
}

type affixShape struct {
	length int
	atEnd  bool
}

func (w *wildParts) add(part wildPart) {
	key := affix{text: part.glob}
	if first := strings.IndexAny(part.glob, special); first >= 0 {
		key.text = part.glob[:first]
		if end := part.glob[strings.LastIndexAny(part.glob, special)+1:]; len(end) > first {
			key = affix{end, true}
		}
	}
	if w.byAffix == nil {
		w.byAffix = map[affix][]wildPart{}
	}
	w.byAffix[key] = append(w.byAffix[key], part)
	if shape := (affixShape{len(key.text), key.atEnd}); !slices.Contains(w.shapes, shape) {
		w.shapes = append(w.shapes, shape)
	}
}

func (w *wildParts) candidates(name string) func(yield func(*wildPart) bool) {
	return func(yield func(*wildPart) bool) {
		for _, shape := range w.shapes {
			if shape.length > len(name) {
				continue
			}
			key := affix{text: name[:shape.length]}
			if shape.atEnd {
				key = affix{name[len(name)-shape.length:], true}
			}
			for i, parts := 0, w.byAffix[key]; i < len(parts); i++ {
				if !yield(&parts[i]) {
					return
				}
			}
		}
	}
}

// maxAlternatives bounds what one rule's braces become.
const maxAlternatives = 256

// spreadBraces spells out the alternatives that span folders, as in `{a,b/c}`, so that each part of a glob stands alone.
func spreadBraces(glob string) (globs []string) {
	for queue := []string{glob}; len(queue) > 0; queue = queue[1:] {
		glob := queue[0]
		cuts := spanningBraces(glob)
		if cuts == nil || len(globs)+len(queue) > maxAlternatives {
			globs = append(globs, glob)
			continue
		}
		for i, end := range cuts[1:] {
			queue = append(queue, glob[:cuts[0]]+glob[cuts[i]+1:end]+glob[cuts[len(cuts)-1]+1:])
		}
	}
	return globs
}

// spanningBraces returns the offsets of the braces and commas of the first group that holds a slash.
func spanningBraces(glob string) (cuts []int) {
	depth := 0
	for i := range len(glob) {
		switch c := glob[i]; {
		case c == '{':
			if depth++; depth == 1 {
				cuts = append(cuts[:0], i)
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 0:
			if depth--; depth == 0 && strings.Contains(glob[cuts[0]:i], "/") {
				return append(cuts, i)
			}
		}
	}
	return nil
}
