package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"automode-ls/settings"
)

// commandRule is a shell rule. Its pattern is parsed on first use.
type commandRule struct {
	*settings.Rule
	// order is the rule's place in its list.
	order   int
	home    string
	once    sync.Once
	pattern pattern
}

func (r *commandRule) parsed() *pattern {
	r.once.Do(func() {
		r.pattern = parsePattern(r.Specifier, r.home)
		r.pattern.overBroad = r.OverBroad()
	})
	return &r.pattern
}

// commandIndex finds the shell rules that can match a command without parsing each one.
type commandIndex struct {
	first *settings.Rule
	count int
	// byProgram holds the rules that start with a plain program name, and others the rest.
	byProgram map[string]*programRules
	others    []*commandRule
}

// programRules holds the rules for one program.
type programRules struct {
	all []*commandRule
	// byOperand files each rule under one operand that a command must have to match it, or else under "".
	once      sync.Once
	byOperand map[string][]*commandRule
}

// fewRules is up to where trying each of a program's rules is quicker than looking them up.
const fewRules = 16

func isPlain(word string) bool { return !strings.ContainsAny(word, operators+"*?[\t") }

func (x *commandIndex) add(r *settings.Rule, home string) {
	compiled := &commandRule{Rule: r, order: x.count, home: home}
	x.first, x.count = cmp.Or(x.first, r), x.count+1
	first, _, _ := strings.Cut(r.Specifier, " ")
	if !isPlain(first) || syntax.IsKeyword(first) {
		x.others = append(x.others, compiled)
		return
	}
	if x.byProgram == nil {
		x.byProgram = map[string]*programRules{}
	}
	program := programName(first)
	if x.byProgram[program] == nil {
		x.byProgram[program] = &programRules{}
	}
	x.byProgram[program].all = append(x.byProgram[program].all, compiled)
}

func (p *programRules) index() {
	p.byOperand = map[string][]*commandRule{}
	for _, r := range p.all {
		key := ""
		for _, word := range strings.Fields(r.Specifier)[1:] {
			if !isPlain(word) {
				break
			}
			name := path.Base(word)
			if !isOption(word) && strings.Trim(name, "./") != "" && (key == "" || len(p.byOperand[name]) < len(p.byOperand[key])) {
				key = name
			}
		}
		p.byOperand[key] = append(p.byOperand[key], r)
	}
}

// candidates returns, in their list's order, the rules that may match a command. With maybe, that takes in
// those that it would match if its uncertain words turned out so.
func (x *commandIndex) candidates(c *call, maybe bool) []*commandRule {
	named := x.byProgram[c.program]
	var found []*commandRule
	switch {
	case named == nil:
		return x.others
	case len(named.all) > fewRules && (!maybe || !c.uncertain):
		named.once.Do(named.index)
		for _, name := range append(c.names(), "") {
			found = append(found, named.byOperand[name]...)
		}
	case len(x.others) == 0:
		return named.all
	default:
		found = slices.Clone(named.all)
	}
	found = append(found, x.others...)
	slices.SortFunc(found, func(a, b *commandRule) int { return a.order - b.order })
	return slices.Compact(found)
}
