package settings

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"automode-ls/settings/jsonc"
	"automode-ls/settings/rule"
)

// A checker gathers the problems of one view.
type checker struct {
	*View
	auto     bool
	speller  speller
	problems []Problem
}

// Problems returns what is wrong with the text, in its order. auto says whether Auto Mode is on, which suspends over-broad rules.
func (v *View) Problems(auto bool) []Problem {
	c := checker{View: v, auto: auto}
	for _, fault := range v.doc.faults {
		c.add(Error, fault.Code, fault.Span, sentence(fault.Message)+" "+v.whileBroken())
	}
	for _, m := range v.doc.misfits {
		c.add(Warning, codeWrongType, m.node.Span(), sentence(m.message())+" This value is ignored.")
	}
	c.checkKeys(v.doc.root, keyTree())
	for id := range keyCount {
		for _, node := range v.doc.values[id] {
			c.checkItem(item{id, v.doc, node})
		}
	}
	slices.SortStableFunc(c.problems, func(a, b Problem) int { return a.Span.Start - b.Span.Start })
	return c.problems
}

func (c *checker) add(severity Severity, code string, span jsonc.Span, message string, fixes ...Fix) {
	if len(c.problems) < maxProblems {
		at := c.doc.lines.Position(span.Start)
		c.problems = append(c.problems, Problem{severity, code, message, at.Line + 1, at.Column + 1, span, fixes})
	}
}

// sentence ends a clause, and starts it with a capital unless its first word is a key.
func sentence(clause string) string {
	if word, _, _ := strings.Cut(clause, " "); strings.Contains(word, ".") || find(word) != nil {
		return clause + "."
	}
	return strings.ToUpper(clause[:1]) + clause[1:] + "."
}

// quote makes a short, single line of a file's own text.
func quote(text string) string { return strconv.Quote(clip(text, 80)) }

func (v *View) whileBroken() string {
	switch good := v.snapshot.inForce(v.doc.scope); {
	case !v.isSaved:
		return "Saved like this, the file does not load."
	case good != nil:
		return "The last good version of the file stays in force."
	}
	return "Until the file loads, every call needs a person's approval."
}

// place names where something was written, for a reader of the view's file.
func (v *View) place(source Source) string {
	if source.File == v.doc.path {
		return fmt.Sprintf("line %d", source.Line)
	}
	path := source.File
	if home := v.snapshot.Home; home != "" && strings.HasPrefix(path, home+string(filepath.Separator)) {
		path = "~" + path[len(home):]
	}
	return fmt.Sprintf("%s:%d", path, source.Line)
}

func (c *checker) checkKeys(object jsonc.Node, at *branch) {
	if object.Kind() != jsonc.Object {
		return
	}
	seen := map[*branch]jsonc.Node{}
	for member := range object.Children {
		known := at.child(member.Key())
		if known == nil {
			c.checkUnknownKey(member, at)
			continue
		}
		if earlier, found := seen[known]; found {
			c.add(Warning, codeDuplicateKey, member.KeySpan(), fmt.Sprintf(
				"Duplicate key: %s is also on %s. Deny and ask rules and blocking hints count from both; the rest only from the last.",
				known.path, c.place(c.doc.source(earlier.KeySpan()))))
		}
		switch seen[known] = member; {
		case known.id == keyHintsDeny:
			c.add(Warning, codeDeprecated, member.KeySpan(), "hints.deny is deprecated: its entries count as softDeny.", c.moveToSoftDeny(object, member))
		case !known.isKey():
			c.checkKeys(member, known)
		}
	}
}

// checkUnknownKey leaves Qwen Code's keys alone, but not an attempt at ours.
func (c *checker) checkUnknownKey(member jsonc.Node, parent *branch) {
	name, span := member.Key(), member.KeySpan()
	var nearest string
	switch {
	case parent.isOurs():
		nearest = c.speller.key(name, parent)
	case parent != keyTree():
		return
	case strings.HasPrefix(name, "permissions."):
		c.add(Warning, codeUnknownKey, span, fmt.Sprintf("Unknown key %s is ignored: write nested objects instead of dots.", quote(name)))
		return
	case c.speller.key(name, parent) == "permissions":
		nearest = "permissions"
	default:
		return
	}
	message := fmt.Sprintf("Unknown key %s is ignored.", quote(name))
	if nearest != "" {
		c.add(Warning, codeUnknownKey, span, fmt.Sprintf("%s Did you mean %q?", message, nearest), c.replacement(span, nearest))
		return
	}
	c.add(Warning, codeUnknownKey, span, message+" "+keyAdvice(name, parent))
}

// keyAdvice says where a key of that name goes, or else which keys go here.
func keyAdvice(name string, parent *branch) string {
	for id := range keyCount {
		path := keys[id].path
		if end := strings.Index(path+".", "."+name+"."); end >= 0 && strings.HasPrefix(path, "permissions.") {
			return "It belongs in " + path[:end] + "."
		}
	}
	return "The keys here are " + strings.Join(parent.offered(), ", ") + "."
}

func (c *checker) checkItem(i item) {
	if problem, found := c.diagnose(i, c.auto, &c.speller); found {
		c.add(problem.Severity, problem.Code, i.node.Span(), problem.Message, problem.Fixes...)
	}
}

// diagnose returns the main reason why an item does not work as written.
func (v *View) diagnose(i item, auto bool, spelling *speller) (Problem, bool) {
	report := func(severity Severity, code, message string, fixes ...Fix) (Problem, bool) {
		return Problem{Severity: severity, Code: code, Message: message, Fixes: fixes}, true
	}
	p := v.preview()
	if keys[i.id].shape == ruleList && p.verdicts[i.node].fate != repeated {
		if problem, found := v.diagnoseRule(i, auto, spelling); found {
			return problem, true
		}
	}
	switch verdict := p.verdicts[i.node]; {
	case p.isHeldBack(i):
		return report(Warning, codeHeldBack,
			fmt.Sprintf("Held back until this workspace is trusted: %s. Run `automode-ls trust` to see what it would grant.", v.snapshot.Distrust),
			Fix{Title: "Trust this workspace"})
	case verdict.fate == repeated && verdict.first.doc == i.doc:
		return report(Warning, codeDuplicate, fmt.Sprintf("Duplicate of the entry on %s.", v.place(verdict.first.source())), v.removal(i, "Remove the duplicate"))
	case verdict.fate == shortened:
		return report(Warning, codeCut, fmt.Sprintf("This entry is cut: the classifier sees only its first %d characters.", maxEntryLength))
	case verdict.fate == overLimit:
		limit := maxHints
		if i.id == keyEnvironment {
			limit = maxFacts
		}
		return report(Warning, codeCut, fmt.Sprintf("This entry is dropped: the list keeps its first %d entries, counted over all files.", limit))
	case verdict.fate == tooShort:
		return report(Warning, codeIgnored, fmt.Sprintf("A timeout under %d ms is ignored: the default of %s applies.", minTimeout.Milliseconds(), keys[i.id].byDefault))
	case verdict.fate == noSuchFolder:
		return report(Info, codeIgnored, "There is no such folder, so it is skipped.")
	}
	return Problem{}, false
}

func (v *View) diagnoseRule(i item, auto bool, spelling *speller) (Problem, bool) {
	problem := func(severity Severity, code, message string, fixes ...Fix) (Problem, bool) {
		return Problem{Severity: severity, Code: code, Message: message, Fixes: append(fixes, v.removal(i, "Remove this rule"))}, true
	}
	text := strings.TrimSpace(i.node.Text())
	written, err := rule.Parse(text)
	switch {
	case text == "":
		return problem(Warning, codeNeverMatches, "This rule is blank, and never matches.")
	case err != nil:
		return problem(Error, codeMalformed, fmt.Sprintf("Malformed rule %s is ignored: %v.", quote(text), err), v.rewrite(i, text+")")...)
	}
	p := v.preview()
	r := (&expander{variables: p.own}).expandRule(written)
	if !r.KnownTool() && !strings.ContainsAny(written.Name(), "* \t") {
		name := written.Name()
		if nearest := spelling.tool(name); nearest != "" {
			return problem(Warning, codeUnknownTool, fmt.Sprintf("Unknown tool %s. Did you mean %q?", quote(name), nearest), v.rewrite(i, nearest+text[len(name):])...)
		}
		if r.Kind != rule.Never {
			return problem(Warning, codeUnknownTool, fmt.Sprintf("Unknown tool %s: this rule matches only a tool of exactly that name.", quote(name)))
		}
		return problem(Warning, codeUnknownTool, fmt.Sprintf("Unknown tool %s: this rule never matches.", quote(name)))
	}
	isAllow := !keys[i.id].is(guards)
	switch {
	case isAllow && auto && r.OverBroad() && !p.isHeldBack(i):
		return problem(Warning, codeSuspended, fmt.Sprintf(
			"%s is over-broad, and suspended in Auto Mode: it leaves open what code runs. The classifier reviews these calls instead.", quote(text)))
	case r.Kind == rule.Never:
		return problem(Warning, codeNeverMatches, r.Describe(!isAllow), v.rewrite(i, written.Intended())...)
	case isAllow:
		for n, list := range [...]string{"deny", "ask"} {
			if by, found := p.shadows[n].Find(r); found {
				return problem(Warning, codeShadowed, fmt.Sprintf(
					"This rule allows nothing: it is shadowed by the %s rule %s (%s).", list, quote(by.Text), v.place(by.Source)))
			}
		}
	}
	return Problem{}, false
}
