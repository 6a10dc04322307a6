package rules

import (
	"slices"
	"strings"

	"automode-ls/approval/effect"
)

// touchCommands matches deny or ask rules against every command of a shell call, and against the call as a whole.
func (m *match) touchCommands(x *commandIndex) {
	if x.first == nil || m.Command == "" {
		return
	}
	whole := line{text: squeeze(m.Command), set: m.Effects, calls: make([]*call, len(m.Effects.Commands)), tried: map[*commandRule]bool{}}
	for i := range whole.calls {
		whole.calls[i] = readCall(&m.Effects.Commands[i])
	}
	for _, c := range whole.calls {
		if len(c.Args) > 0 && uncertain(c.Args[0]) {
			m.note(x.first, false)
		}
		m.touchCall(x, c, &whole)
		if script := c.script(); script != nil {
			m.touchCall(x, script, &whole)
		}
	}
	for _, r := range x.others {
		if !m.settled() && r.AppliesTo(m.Tool) && m.touchesLine(r, &whole) {
			m.note(r.Rule, true)
		}
	}
}

// line is a shell call as a whole.
type line struct {
	text  string
	set   *effect.Set
	calls []*call
	// tried holds the rules that have been matched against it.
	tried map[*commandRule]bool
}

func (m *match) touchCall(x *commandIndex, c *call, whole *line) {
	if m.settled() {
		return
	}
	source := squeeze(c.Source)
	for _, r := range x.candidates(c, m.hit.Doubt == nil) {
		if m.hit.Unfinished = !m.spend(1 + len(c.Args) + len(source)/256); m.settled() {
			return
		}
		if !r.AppliesTo(m.Tool) {
			continue
		}
		switch p := r.parsed(); {
		case p.matchesText(source):
			m.note(r.Rule, true)
		case len(p.parts) > 1:
			if m.touchesLine(r, whole) {
				m.note(r.Rule, true)
			}
		case c.matches(p.parts[0].words, false):
			if m.hasTrimmings(c, p.parts[0], whole) {
				m.note(r.Rule, true)
			}
		case c.uncertain && c.matches(p.parts[0].words, true):
			m.note(r.Rule, false)
		}
	}
}

// matchesText matches the pattern as plain text: as a prefix when it has no wildcard.
func (p *pattern) matchesText(text string) bool {
	glob, open := strings.CutSuffix(p.text, " *")
	if p.exact {
		rest, found := strings.CutPrefix(text, glob)
		return found && (rest == "" || rest[0] == ' ')
	}
	return wildcard(glob, text, "*") || open && wildcard(p.text, text, "*")
}

// hasTrimmings reports whether a command has each redirection and assignment that a part spells.
// An assignment may also come from elsewhere in the line, as after `env` or `export`.
func (m *match) hasTrimmings(c *call, p part, whole *line) bool {
	for _, wanted := range p.trimmings {
		matches := func(text string) bool { return matchWord(wanted, text) || matchWord(wanted, plainWrite(text)) }
		sets := func(other *call) bool {
			return m.spend(len(other.Args)) && (len(other.Args) == 0 && slices.ContainsFunc(other.trimmings(), matches) ||
				slices.Contains([]string{"env", "export", "sudo", "declare"}, other.program) &&
					slices.ContainsFunc(other.Args, func(w effect.Word) bool { return matches(w.Text) }))
		}
		inherits := false
		for at := c.Parent; at >= 0 && !inherits; at = whole.calls[at].Parent {
			inherits = slices.ContainsFunc(whole.calls[at].trimmings(), matches)
		}
		if !inherits && !slices.ContainsFunc(c.trimmings(), matches) && (!isAssignment(wanted) || !slices.ContainsFunc(whole.calls, sets)) {
			return false
		}
	}
	return true
}

// plainWrite spells any redirection of output, such as `>>x` or `&>x`, as `>x`. Errors that are merged or dropped stay as they are.
func plainWrite(trimming string) string {
	operator, found := strings.CutPrefix(strings.TrimLeft(trimming, "&0123456789"), ">")
	if !found || isMute(trimming) {
		return trimming
	}
	return ">" + strings.TrimLeft(operator, ">|")
}

// touchesLine matches a rule against the line's text, or its commands in order but with anything
// between them: along one pipeline when the pattern is one, else along the whole call.
func (m *match) touchesLine(r *commandRule, whole *line) bool {
	if whole.tried[r] {
		return false
	}
	whole.tried[r] = true
	p := r.parsed()
	if p.matchesText(whole.text) {
		return true
	}
	m.hit.Unfinished = !m.spend(len(whole.text) / 256)
	if len(p.parts) == 1 {
		return false
	}
	left := p.parts
	take := func(c *call) bool {
		if len(left) == 0 || !m.spend(1+len(c.Args)) || !c.matches(left[0].words, false) || !m.hasTrimmings(c, left[0], whole) {
			return false
		}
		left = left[1:]
		return true
	}
	if !p.piped {
		for _, c := range whole.calls {
			take(c)
		}
	}
	for i := 0; p.piped && len(left) > 0 && i < len(whole.set.Pipelines); i++ {
		left = p.parts
		for _, stage := range whole.set.Pipelines[i] {
			_ = slices.ContainsFunc(stage, func(at int) bool { return take(whole.calls[at]) })
		}
	}
	m.hit.Unfinished = !m.spend(0)
	return len(left) == 0
}
