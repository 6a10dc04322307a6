package rules

import (
	"path"
	"slices"
	"strings"
	"sync"

	"automode-ls/approval/paths"
	"automode-ls/settings"
)

// anchor is the folder that a path rule starts from.
type anchor uint8

const (
	// anywhere is for a deny or ask rule that is a bare name, or starts with `**`.
	anywhere anchor = iota
	// here is for `./x`: the root and, for deny and ask, the call's folder too.
	here
	root
	home
	top
)

// origin is an anchor, and how many `..` parts lead the glob.
type origin struct {
	anchor anchor
	ups    int
}

// splitOrigin takes the origin off the front of a glob.
func splitOrigin(glob string, wide bool) (origin, string) {
	from := origin{anchor: here}
	switch {
	case strings.HasPrefix(glob, "//"):
		from.anchor, glob = top, paths.Native.Clean(glob[1:])
	case paths.Native == paths.Windows && len(glob) > 1 && glob[1] == ':':
		from.anchor = top
	case glob == "~" || strings.HasPrefix(glob, "~/"):
		from.anchor, glob = home, glob[1:]
	case strings.HasPrefix(glob, "/"):
		from.anchor = root
	case wide && (strings.HasPrefix(glob, "**/") || !strings.Contains(strings.TrimSuffix(glob, "/"), "/") && strings.Trim(glob, "./") != ""):
		return origin{anchor: anywhere}, "**/" + glob
	}
	for glob = path.Clean(strings.TrimLeft(glob, "/")); glob == ".." || strings.HasPrefix(glob, "../"); from.ups++ {
		glob = glob[min(len(glob), len("../")):]
	}
	return from, glob
}

// pathRules holds the path rules that name one tool. They are compiled on first use.
type pathRules struct {
	written []*settings.Rule
	wide    bool
	once    sync.Once
	tries   []trie
}

type trie struct {
	origin
	*node
}

func (p *pathRules) appliesTo(tool string) bool { return p.written[0].AppliesTo(tool) }

// fold gives the form in which a path is compared. An allow rule takes two for the same only where the system does.
func (p *pathRules) fold(name string) string {
	if p.wide {
		return paths.Fold(name)
	}
	return p.foldGlob(name)
}

func (p *pathRules) foldGlob(glob string) string {
	switch {
	case p.wide && !strings.ContainsAny(glob, special) && !strings.HasSuffix(glob, ":"):
		return paths.Fold("/" + glob)[1:]
	case p.wide:
		return paths.FoldCase(glob)
	case paths.Native == paths.Windows:
		return strings.ToLower(glob)
	}
	return glob
}

func (p *pathRules) compile() {
	for _, r := range p.written {
		specifier := r.Specifier
		if paths.Native == paths.Windows {
			specifier = strings.ReplaceAll(specifier, `\`, "/")
		}
		for _, glob := range spreadBraces(specifier) {
			from, glob := splitOrigin(glob, p.wide)
			i := slices.IndexFunc(p.tries, func(t trie) bool { return t.origin == from })
			if i < 0 {
				i, p.tries = len(p.tries), append(p.tries, trie{from, &node{}})
			}
			p.tries[i].add(glob, r, p.foldGlob, p.wide)
		}
	}
}

// start says that the paths below a folded folder are matched from a node.
type start struct {
	folder string
	node   *node
	// counted is set instead of folder for rules that match at any depth.
	counted bool
}

// startsOf returns every folder that the rules may mean in this call.
func (m *match) startsOf(p *pathRules) []start {
	if known, found := m.starts[p]; found {
		return known
	}
	p.once.Do(p.compile)
	var starts []start
	for _, t := range p.tries {
		folders := m.foldersOf(t.anchor, p.wide)
		if t.anchor == anywhere {
			starts = append(starts, start{node: t.node, counted: true})
		}
		for _, folder := range folders {
			for range t.ups {
				folder = path.Dir(folder)
			}
			switch {
			case t.anchor == anywhere:
				starts = m.followLinks(starts, p, folder, t.below)
			// An allow rule follows only the links in an absolute path, such as /tmp on macOS.
			case p.wide || t.anchor == top:
				starts = m.followLinks(append(starts, start{folder: p.fold(folder), node: t.node}), p, folder, t.node)
			default:
				starts = append(starts, start{folder: p.fold(folder), node: t.node})
			}
		}
	}
	if m.starts == nil {
		m.starts = map[*pathRules][]start{}
	}
	m.starts[p] = starts
	return starts
}

func (m *match) foldersOf(a anchor, wide bool) []string {
	folders := slices.Clip(m.Workspace.Root)
	switch {
	case a == top:
		return []string{"/"}
	case a == home:
		return m.Workspace.Home
	case a == root && wide:
		// People also write an absolute path with one slash.
		return append(folders, "/")
	case a == here && wide:
		for form := range m.Search.Resolver.Locate(m.Dir).Forms {
			if !slices.Contains(folders, form) {
				folders = append(folders, form)
			}
		}
	}
	return folders
}

// fewNames is up to where looking at each name is quicker than listing their folder.
const fewNames = 16

// followLinks adds a start for each fixed part of a rule that is a link, since the rule means the file by any name.
func (m *match) followLinks(starts []start, p *pathRules, folder string, n *node) []start {
	follow := func(name string, child *node) {
		if name = strings.TrimSuffix(folder, "/") + "/" + name; paths.Native == paths.Windows && folder == "/" {
			name = name[1:] + "/"
		}
		location := m.Search.Resolver.Locate(name)
		if location.Real[0] != location.Written {
			starts = append(starts, start{folder: p.fold(location.Real[0]), node: child})
		}
		if location.Folder {
			starts = m.followLinks(starts, p, location.Real[0], child)
		}
	}
	if len(n.children) <= fewNames {
		for _, child := range n.children {
			if !strings.Contains(child.name, "*") {
				follow(child.name, child)
			}
		}
		return starts
	}
	for _, entry := range m.Search.List(folder) {
		if child := n.children[p.foldGlob(entry.Name())]; child != nil && !entry.Type().IsRegular() {
			follow(entry.Name(), child)
		}
	}
	return starts
}

// rest returns the part of a folded path that is matched from a start.
func (m *match) rest(from start, name string) (rest string, below bool) {
	switch {
	case from.counted:
		rest, below = m.Workspace.Counted(name), true
	case from.folder == "/":
		rest, below = name, true
	default:
		rest, below = paths.POSIX.Below(from.folder, name)
	}
	return strings.TrimPrefix(rest, "/"), below
}

// descend follows a relative path from a node and returns the places that it leads to, which are valid
// until the next call. With inside, it stops at the first folder on the way at which a rule ends.
func (m *match) descend(from *node, rest string, inside bool) []*node {
	places, next := enter(m.places[0][:0], from), m.places[1]
	for rest != "" && len(places) > 0 && (!inside || !slices.ContainsFunc(places, endsRule)) {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		places, next = m.advance(next[:0], places, part), places
	}
	m.places = [2][]*node{places, next}
	return places
}

func endsRule(n *node) bool { return n.ends != nil }

// guarding returns the deny or ask rule that matches a path or a folder that it lies in, else a rule that may match something below it.
func (m *match) guarding(p *pathRules, name string) (matching, below *settings.Rule) {
	name = p.fold(name)
	for _, from := range m.startsOf(p) {
		rest, inside := m.rest(from, name)
		if !inside && paths.Within(name, from.folder) {
			below = p.written[0]
		}
		if !inside {
			continue
		}
		for _, n := range m.descend(from.node, rest, true) {
			if n.ends != nil {
				return n.ends, nil
			}
			below = n.passes
		}
	}
	return nil, below
}

// allowing returns the allow rule that matches a resolved path exactly and, with wholeTree, all that is below it.
func (m *match) allowing(p *pathRules, name string, wholeTree bool) *settings.Rule {
	name = p.fold(name)
	for _, from := range m.startsOf(p) {
		if rest, inside := m.rest(from, name); inside {
			for _, n := range m.descend(from.node, rest, false) {
				if n.ends != nil && (n.repeats || !wholeTree) {
					return n.ends
				}
			}
		}
	}
	return nil
}
