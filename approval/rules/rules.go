// Package rules matches permission rules against a call's effects: deny and ask rules widely, allow rules narrowly.
package rules

import (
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

// File is a file effect and where it leads.
type File struct {
	effect.File
	// Location is zero when the path is known only at run time.
	Location paths.Location
	// Command is the index of the command that has the effect, or -1.
	Command int
	// Secret is set when the use may reveal a credential.
	Secret bool
}

// Sweeps reports whether a write to a tree is sure to change every file in it. Unpacking an archive,
// copying into a folder or formatting one may change none.
func (s *Subject) Sweeps(file File) bool {
	if file.Access != effect.Write || file.Command < 0 {
		return false
	}
	command := &s.Effects.Commands[file.Command]
	return command.Traits.Has(effect.Deletes) ||
		len(command.Args) > 0 && slices.Contains([]string{"mv", "chmod", "chown", "chgrp"}, programName(command.Args[0].Text))
}

// List is one of the three lists, indexed. It is safe for concurrent use.
type List struct {
	// byName holds the rules that look at the tool's name and arguments alone.
	byName   []*settings.Rule
	domains  []*settings.Rule
	paths    pathIndex
	commands commandIndex
}

// Compile indexes rules. Each is read closely only when a call could match it, so a new process starts quickly.
func Compile(list []settings.Rule, home string) *List {
	l := &List{}
	for i := range list {
		switch r := &list[i]; r.Kind {
		case rule.WholeTool, rule.MCP, rule.Argument:
			l.byName = append(l.byName, r)
		case rule.Domain:
			l.domains = append(l.domains, r)
		case rule.Path:
			l.paths.add(r)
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
}

// note keeps the first match and the first doubt, and reports whether there is a match.
func (h *Hit) note(r *settings.Rule, certain bool) bool {
	if certain && h.Rule == nil {
		h.Rule = r
	} else if h.Doubt == nil {
		h.Doubt = r
	}
	return h.Rule != nil
}

// Touches matches a deny or ask list: any effect of the call is enough.
func (l *List) Touches(s *Subject) (hit Hit) {
	for _, r := range l.byName {
		if matchesName(r, s.Action) || r.Kind == rule.WholeTool && shellActsAs(r, s) {
			return Hit{Rule: r}
		}
	}
	for _, host := range s.Effects.Hosts {
		host = hostAsResolved(host)
		for _, r := range l.domains {
			if matchesHost(r.Specifier, host) {
				return Hit{Rule: r}
			}
		}
	}
	if len(l.domains) > 0 && slices.ContainsFunc(s.Effects.Commands, reachesUnknownHost) {
		hit.Doubt = l.domains[0]
	}
	if !l.commands.touches(s, &hit) {
		l.paths.touches(s, &hit)
	}
	return hit
}

// TouchesFiles is Touches for the path rules alone, which is how another workspace folder guards its files.
func (l *List) TouchesFiles(s *Subject) (hit Hit) {
	l.paths.touches(s, &hit)
	return hit
}

// Covers matches an allow list. It returns a rule only when the list accounts for the whole call.
// Over-broad rules take part only when broad is set.
func (l *List) Covers(s *Subject, broad bool) *settings.Rule {
	var wholeTool *settings.Rule
	for _, r := range l.byName {
		if matchesName(r, s.Action) && (broad || !r.OverBroad()) {
			wholeTool = r
			break
		}
	}
	switch {
	case s.Class == tools.Shell:
		return l.commands.covers(s, wholeTool, broad)
	case s.Effects.Unknown != "" || len(s.Effects.Commands) > 0:
		return nil
	case wholeTool != nil:
		return wholeTool
	case len(s.Effects.Hosts) == 1:
		for _, r := range l.domains {
			if r.AppliesTo(s.Tool) && matchesHost(r.Specifier, s.Effects.Hosts[0]) {
				return r
			}
		}
	}
	return l.paths.covers(s)
}

// toolFor names the tool whose rules apply to each kind of access.
func toolFor(access effect.Access) string {
	switch access {
	case effect.Write:
		return "write_file"
	case effect.List:
		return "list_directory"
	default:
		return "read_file"
	}
}

// shellActsAs reports whether a shell call is known to do what a rule's tool does.
func shellActsAs(r *settings.Rule, s *Subject) bool {
	return len(s.Effects.Commands) > 0 && (len(s.Effects.Hosts) > 0 && r.AppliesTo("web_fetch") ||
		slices.ContainsFunc(s.Files, func(f File) bool { return f.Access != effect.Operand && r.AppliesTo(toolFor(f.Access)) }))
}

func reachesUnknownHost(c effect.Command) bool {
	return c.Traits.Has(effect.Network) && len(c.Args) > 0 && slices.Contains([]string{"curl", "wget"}, programName(c.Args[0].Text)) &&
		slices.ContainsFunc(c.Args, func(w effect.Word) bool { return w.Dynamic })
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

func matchesHost(domain, host string) bool {
	rest, found := strings.CutSuffix(strings.TrimSuffix(host, "."), domain)
	return found && (rest == "" || strings.HasSuffix(rest, "."))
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
