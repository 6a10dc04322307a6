// Package rules matches permission rules against a call's effects: deny and ask rules widely, allow rules narrowly.
package rules

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"automode-ls/approval/effect"
	"automode-ls/approval/paths"
	"automode-ls/approval/tools"
	"automode-ls/settings"
	"automode-ls/settings/rule"
)

// Subject is a call with its paths resolved.
type Subject struct {
	*tools.Action
	Files     []File
	Workspace *paths.Workspace
	Search    *paths.Search
}

// list is one of the three lists, indexed. Each rule is read closely only when a call could match it,
// so a new process starts quickly.
type list struct {
	// byName holds the rules that look at the tool's name and arguments alone.
	byName      []*settings.Rule
	domains     map[string]*settings.Rule
	firstDomain *settings.Rule
	paths       []*pathRules
	commands    commandIndex
}

// Guards is a deny or ask list. It is safe for concurrent use.
type Guards struct{ list }

// Grants is an allow list. It is safe for concurrent use.
type Grants struct{ list }

// CompileGuards indexes deny or ask rules.
func CompileGuards(written []settings.Rule, home string) *Guards {
	return &Guards{compile(written, home, true)}
}

// CompileGrants indexes allow rules.
func CompileGrants(written []settings.Rule, home string) *Grants {
	return &Grants{compile(written, home, false)}
}

func compile(written []settings.Rule, home string, wide bool) list {
	l := list{domains: map[string]*settings.Rule{}}
	for i := range written {
		switch r := &written[i]; r.Kind {
		case rule.WholeTool, rule.MCP, rule.Argument:
			l.byName = append(l.byName, r)
		case rule.Domain:
			domain := hostAsResolved(r.Specifier)
			l.domains[domain], l.firstDomain = cmp.Or(l.domains[domain], r), cmp.Or(l.firstDomain, r)
		case rule.Path:
			at := slices.IndexFunc(l.paths, func(p *pathRules) bool { return p.written[0].Tool == r.Tool })
			if at < 0 {
				at, l.paths = len(l.paths), append(l.paths, &pathRules{wide: wide})
			}
			l.paths[at].written = append(l.paths[at].written, r)
		case rule.Command:
			l.commands.add(r, home)
		case rule.Never:
		}
	}
	return l
}

// Hit is what a deny or ask list says of a call.
type Hit struct {
	// Rule matches the call, if it is not nil.
	Rule *settings.Rule
	// Doubt may match it: the call is not refused, but it must not pass without review.
	Doubt *settings.Rule
	// Unfinished is set when the call and the list were too large to compare.
	Unfinished bool
}

// maxWork bounds the comparisons of one call with one list. Only rules that no index can tell apart,
// such as thousands that start with `*`, come near it, and only on a call of thousands of words.
const maxWork = 5_000_000

// match is one list at work on one call.
type match struct {
	*Subject
	hit    Hit
	work   int
	starts map[*pathRules][]start
	// places is scratch space for descend.
	places [2][]*node
}

// spend counts comparisons, and reports whether they are still within the bound.
func (m *match) spend(work int) bool {
	m.work += work
	return m.work <= maxWork
}

// note keeps the first match and the first doubt.
func (m *match) note(r *settings.Rule, certain bool) {
	if certain {
		m.hit.Rule = cmp.Or(m.hit.Rule, r)
	} else {
		m.hit.Doubt = cmp.Or(m.hit.Doubt, r)
	}
}

func (m *match) settled() bool { return m.hit.Rule != nil || m.hit.Unfinished }

// Touches matches the list against a call: any effect is enough.
func (g *Guards) Touches(s *Subject) Hit {
	m := match{Subject: s}
	if len(g.byName) > 0 {
		actsAs := shellActsAs(s)
		for _, r := range g.byName {
			if matchesName(r, s.Action) || r.Kind == rule.WholeTool && slices.ContainsFunc(actsAs, r.AppliesTo) {
				return Hit{Rule: r}
			}
		}
	}
	if g.firstDomain != nil {
		for _, host := range s.Effects.Hosts {
			m.note(g.domainOf(hostAsResolved(host)), true)
		}
		if reachesUnknownHost(s.Effects) {
			m.note(g.firstDomain, false)
		}
	}
	m.touchCommands(&g.commands)
	m.touchFiles(g.paths)
	return m.hit
}

// TouchesFiles is Touches for the path rules alone, which is how another workspace folder guards its files.
func (g *Guards) TouchesFiles(s *Subject) Hit {
	m := match{Subject: s}
	m.touchFiles(g.paths)
	return m.hit
}

// Covers returns a rule only when the list accounts for the whole call. Over-broad rules take part only when broad is set.
func (g *Grants) Covers(s *Subject, broad bool) *settings.Rule {
	m := match{Subject: s}
	var wholeTool *settings.Rule
	if i := slices.IndexFunc(g.byName, func(r *settings.Rule) bool { return matchesName(r, s.Action) && (broad || !r.OverBroad()) }); i >= 0 {
		wholeTool = g.byName[i]
	}
	switch {
	case s.Class == tools.Shell:
		return m.coverCommands(&g.commands, wholeTool, broad)
	case s.Effects.Unknown != "" || len(s.Effects.Commands) > 0:
		return nil
	case wholeTool != nil:
		return wholeTool
	case len(s.Effects.Hosts) == 1:
		return g.domainOf(s.Effects.Hosts[0])
	}
	return m.coverFiles(g.paths)
}

// shellActsAs returns the tools whose work a shell call is known to do.
func shellActsAs(s *Subject) (names []string) {
	if len(s.Effects.Commands) == 0 {
		return nil
	}
	if len(s.Effects.Hosts) > 0 {
		names = append(names, "web_fetch")
	}
	for _, file := range s.Files {
		if name := toolFor(file.Access); file.Access != effect.Operand && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// maxHostBytes is above the longest name that DNS resolves.
const maxHostBytes = 256

// domainOf returns the rule for a host, or for a domain that it lies in.
func (l *list) domainOf(host string) *settings.Rule {
	for host = strings.TrimSuffix(host, "."); host != ""; _, host, _ = strings.Cut(host, ".") {
		if len(host) < maxHostBytes && l.domains[host] != nil {
			return l.domains[host]
		}
	}
	return nil
}

// reachesUnknownHost reports whether a fetch has a word known only at run time, or a host that curl expands by itself.
func reachesUnknownHost(set *effect.Set) bool {
	return slices.ContainsFunc(set.Hosts, func(host string) bool { return strings.ContainsAny(host, "{[") }) ||
		slices.ContainsFunc(set.Commands, func(c effect.Command) bool {
			return c.Traits.Has(effect.Network) && len(c.Args) > 0 && slices.Contains([]string{"curl", "wget"}, programName(c.Args[0].Text)) &&
				slices.ContainsFunc(c.Args, func(w effect.Word) bool { return w.Dynamic })
		})
}

func matchesName(r *settings.Rule, action *tools.Action) bool {
	if !r.AppliesTo(action.Tool) {
		return false
	}
	if r.Kind != rule.Argument {
		return true
	}
	var subject string
	for _, tool := range rule.Tools() {
		if tool.Name == r.Tool {
			subject, _ = action.Argument(tool.Subject)
		}
	}
	// A name may itself hold a colon, as a plug-in's skill does.
	if subject == r.Specifier {
		return true
	}
	for part := range strings.SplitSeq(r.Specifier, ",") {
		key, wanted, _ := strings.Cut(part, ":")
		value, present := action.Argument(strings.TrimSpace(key))
		if strings.TrimSpace(part) != subject && (!present || !wildcard(strings.ToLower(strings.TrimSpace(wanted)), strings.ToLower(value), "*")) {
			return false
		}
	}
	return true
}

// hostAsResolved applies the mappings of international names, under which `ｅxample。com` is example.com.
func hostAsResolved(host string) string {
	return paths.FoldCase(strings.ReplaceAll(norm.NFKC.String(host), "。", "."))
}

// wildcard matches all of text against a pattern in which star stands for anything.
func wildcard(pattern, text, star string) bool {
	piece, pattern, more := strings.Cut(pattern, star)
	text, found := strings.CutPrefix(text, piece)
	if !more || !found {
		return found && text == ""
	}
	for {
		if piece, pattern, more = strings.Cut(pattern, star); !more {
			return strings.HasSuffix(text, piece)
		}
		if _, text, found = strings.Cut(text, piece); !found {
			return false
		}
	}
}
