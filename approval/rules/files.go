package rules

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"automode-ls/approval/effect"
	"automode-ls/approval/paths"
	"automode-ls/settings"
)

// anchor is the folder that a path rule starts from.
type anchor uint8

const (
	// anywhere is for a bare name, which an allow rule takes to be in the root.
	anywhere anchor = iota
	// here is for `./x`: the root and, for deny and ask, the call's folder too.
	here
	root
	home
	top
	anchors
)

// pathRule is a rule's glob, relative to its anchor.
type pathRule struct {
	*settings.Rule
	anchor anchor
	// ups is how many `..` parts lead the glob.
	ups  int
	glob string
	// folded is the glob in the form that deny and ask rules match, and fixed its leading parts that hold no wildcard.
	folded, fixed string
}

// pathIndex finds the rules that can match a path without trying each one.
type pathIndex struct {
	written []*settings.Rule
	once    sync.Once
	rules   []*pathRule
	// byFixed holds each anchor's rules under their fixed parts; a bare name with no wildcard is its own fixed part.
	byFixed [anchors]map[string][]*pathRule
	maxUps  int
}

func (x *pathIndex) add(r *settings.Rule) { x.written = append(x.written, r) }

func (x *pathIndex) build() {
	for _, r := range x.written {
		compiled := compilePath(r)
		if x.byFixed[compiled.anchor] == nil {
			x.byFixed[compiled.anchor] = map[string][]*pathRule{}
		}
		x.byFixed[compiled.anchor][compiled.fixed] = append(x.byFixed[compiled.anchor][compiled.fixed], compiled)
		x.rules, x.maxUps = append(x.rules, compiled), max(x.maxUps, compiled.ups)
	}
}

func compilePath(r *settings.Rule) *pathRule {
	glob, compiled := r.Specifier, &pathRule{Rule: r, anchor: here}
	if paths.Native == paths.Windows {
		glob = strings.ReplaceAll(glob, `\`, "/")
	}
	switch {
	case strings.HasPrefix(glob, "//"):
		compiled.anchor, glob = top, paths.Native.Clean(glob[1:])
	case paths.Native == paths.Windows && len(glob) > 1 && glob[1] == ':':
		compiled.anchor = top
	case glob == "~" || strings.HasPrefix(glob, "~/"):
		compiled.anchor, glob = home, glob[1:]
	case strings.HasPrefix(glob, "/"):
		compiled.anchor = root
	case !strings.Contains(strings.TrimSuffix(glob, "/"), "/") && glob != "." && glob != "..":
		compiled.anchor = anywhere
	}
	for glob = path.Clean(strings.TrimLeft(glob, "/")); glob == ".." || strings.HasPrefix(glob, "../"); compiled.ups++ {
		glob = glob[min(len(glob), len("../")):]
	}
	if glob == "." {
		glob = ""
	}
	compiled.glob, compiled.folded = glob, paths.FoldCase(glob)
	compiled.fixed = compiled.folded
	if special := strings.IndexAny(compiled.folded, `*?[{\(`); special >= 0 {
		compiled.fixed = compiled.folded[:max(0, strings.LastIndexByte(compiled.folded[:special], '/'))]
	}
	return compiled
}

// start is a folded folder that the rules of one anchor, with so many leading `..`, are matched from.
type start struct {
	folder string
	anchor anchor
	ups    int
}

// starts returns every folder that a deny or ask rule may mean. People also write an absolute
// path with one slash, so a rule from the root is tried from the top too.
func (x *pathIndex) starts(s *Subject) (starts []start) {
	add := func(a anchor, folders ...string) {
		for _, folder := range folders {
			for ups := 0; ups <= x.maxUps && x.byFixed[a] != nil; ups, folder = ups+1, path.Dir(folder) {
				if next := (start{strings.TrimSuffix(paths.Fold(folder), "/"), a, ups}); !slices.Contains(starts, next) {
					starts = append(starts, next)
				}
			}
		}
	}
	add(here, s.Workspace.Root...)
	if x.byFixed[here] != nil {
		add(here, slices.Collect(s.Search.Resolver.Locate(s.Dir).Forms)...)
	}
	add(root, s.Workspace.Root...)
	add(root, "/")
	add(home, s.Workspace.Home...)
	add(top, "/")
	return starts
}

// matching yields the deny or ask rules that match a path, or a folder that it lies in.
func (x *pathIndex) matching(s *Subject, starts []start, name string, yield func(*pathRule) bool) bool {
	name = paths.Fold(name)
	for _, from := range starts {
		rest, below := paths.POSIX.Below(from.folder, name)
		if from.folder == "" {
			rest, below = strings.TrimPrefix(name, "/"), true
		}
		for end := 0; below && end <= len(rest); end++ {
			if end != 0 && end != len(rest) && rest[end] != '/' {
				continue
			}
			for _, r := range x.byFixed[from.anchor][rest[:end]] {
				if r.ups == from.ups && r.takesIn(rest) && !yield(r) {
					return false
				}
			}
		}
	}
	if x.byFixed[anywhere] == nil {
		return true
	}
	for part := range strings.SplitSeq(s.Workspace.Counted(name), "/") {
		for _, r := range slices.Concat(x.byFixed[anywhere][part], x.byFixed[anywhere][""]) {
			if part != "" && r.takesIn(part) && !yield(r) {
				return false
			}
		}
	}
	return true
}

// takesIn reports whether the folded glob matches a path or a folder above it. The glob is also
// tried as plain text, since folders such as `[id]` are written as they are named.
func (r *pathRule) takesIn(name string) bool {
	if _, below := paths.POSIX.Below(strings.TrimSuffix(r.folded, "/**"), name); below || r.folded == "" {
		return true
	}
	for r.fixed != r.folded {
		if matched, _ := doublestar.Match(r.folded, name); matched {
			return true
		}
		slash := strings.LastIndexByte(name, '/')
		if slash < 0 {
			break
		}
		name = name[:slash]
	}
	return false
}

// bearing reports whether a rule concerns a use of a file, and whether that is certain:
// an operand of an unknown program is as good as read, but may well not be written.
func (r *pathRule) bearing(tool string, access effect.Access) (concerns, certain bool) {
	if r.AppliesTo(toolFor(access)) || r.AppliesTo(tool) {
		return true, true
	}
	return access == effect.Operand && r.AppliesTo(toolFor(effect.Write)), false
}

func (x *pathIndex) touches(s *Subject, hit *Hit) {
	if len(x.written) == 0 || len(s.Files) == 0 {
		return
	}
	x.once.Do(x.build)
	starts := x.starts(s)
	for _, file := range s.Files {
		for form := range file.Location.Forms {
			x.matching(s, starts, form, func(r *pathRule) bool {
				concerns, certain := r.bearing(s.Tool, file.Access)
				return !concerns || !hit.note(r.Rule, certain)
			})
		}
		if hit.Rule != nil {
			return
		}
	}
	for _, file := range s.Files {
		switch {
		case file.Access == effect.List:
		case file.Path == "" || file.Location.Unsure:
			if i := slices.IndexFunc(x.rules, func(r *pathRule) bool { concerns, _ := r.bearing(s.Tool, file.Access); return concerns }); i >= 0 {
				hit.note(x.rules[i].Rule, false)
			}
		case file.Tree != nil && file.Location.Folder && (file.Access == effect.Write || hit.Doubt == nil):
			x.touchesTree(s, starts, file, hit)
		}
	}
}

// touchesTree looks for an existing file under a rule among those that a recursive use takes in.
// Sweeping one away is a match. Anything less is a doubt, since the agent did not ask for that file.
func (x *pathIndex) touchesTree(s *Subject, starts []start, file File, hit *Hit) {
	folder := file.Location.Real[0]
	folded := strings.TrimSuffix(paths.Fold(folder), "/")
	var concerned *pathRule
	// ways holds each folder on the way to a rule's fixed part; below one mapped to true, everything is searched.
	ways := map[string]bool{}
	for _, r := range x.rules {
		if concerns, _ := r.bearing(s.Tool, file.Access); !concerns {
			continue
		}
		if r.anchor == anywhere || file.Tree.FollowsLinks {
			concerned, ways[folded] = r, true
			break
		}
		for _, from := range starts {
			if from.anchor != r.anchor || from.ups != r.ups {
				continue
			}
			if fixed := strings.TrimSuffix(from.folder+"/"+r.fixed, "/"); paths.Within(fixed, folded) && r.fixed != r.folded {
				concerned, ways[folded] = r, true
			} else if paths.Within(folded, fixed) {
				concerned, ways[fixed] = r, true
				for way := path.Dir(fixed); len(way) > len(folded) && !ways[way] && way != "/"; way = path.Dir(way) {
					ways[way] = false
				}
			}
		}
	}
	if concerned == nil {
		return
	}
	finished := s.Search.Walk(folder, file.Tree, func(name string, isFolder bool) paths.Step {
		if isFolder {
			return stepTowards(ways, folded, paths.Fold(name), file.Tree.FollowsLinks)
		}
		if !x.matching(s, starts, name, func(r *pathRule) bool {
			concerns, certain := r.bearing(s.Tool, file.Access)
			if !concerns || paths.Ignored(file.Tree, name) {
				return true
			}
			hit.note(r.Rule, certain && s.Sweeps(file))
			return false
		}) {
			return paths.Stop
		}
		return paths.Enter
	})
	if !finished {
		hit.note(concerned.Rule, false)
	}
}

func stepTowards(ways map[string]bool, top, folder string, everywhere bool) paths.Step {
	if _, onTheWay := ways[folder]; onTheWay || everywhere {
		return paths.Enter
	}
	for len(folder) > len(top) {
		if folder = folder[:strings.LastIndexByte(folder, '/')]; ways[folder] {
			return paths.Enter
		}
	}
	return paths.Skip
}

// covers returns an allow rule when each file of a call has one for every place that it may lead to.
func (x *pathIndex) covers(s *Subject) (first *settings.Rule) {
	x.once.Do(x.build)
	for _, file := range s.Files {
		if file.Location.Unsure || file.Path == "" {
			return nil
		}
		for _, resolved := range file.Location.Real {
			i := slices.IndexFunc(x.rules, func(r *pathRule) bool { return r.AppliesTo(s.Tool) && r.allows(s, resolved, file) })
			if i < 0 {
				return nil
			}
			if first == nil {
				first = x.rules[i].Rule
			}
		}
	}
	return first
}

// allows matches a resolved path exactly, from the root whatever folder the call is in.
func (r *pathRule) allows(s *Subject, name string, file File) bool {
	if file.Tree != nil && file.Location.Folder && r.glob != "**" && !strings.HasSuffix(r.glob, "/**") {
		return false
	}
	folders := s.Workspace.Root
	switch r.anchor {
	case home:
		folders = s.Workspace.Home
	case top:
		fixed := r.glob
		if r.fixed != r.folded {
			fixed, _ = doublestar.SplitPattern(r.glob)
		}
		// The fixed part is resolved, as /tmp must be on macOS.
		rest, below := paths.Native.Below(s.Search.Resolver.Locate(paths.Native.Join("/", fixed)).Real[0], name)
		return below && doublestar.MatchUnvalidated(strings.TrimPrefix(strings.TrimPrefix(r.glob, strings.TrimSuffix(fixed, ".")), "/"), rest)
	default:
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		for range r.ups {
			folder = path.Dir(folder)
		}
		rest, below := paths.Native.Below(folder, name)
		matched, _ := doublestar.Match(r.glob, rest)
		return below && matched
	})
}
