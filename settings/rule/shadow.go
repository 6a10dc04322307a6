package rule

import "strings"

// Shadows finds the deny or ask rule that leaves an allow rule with nothing to allow.
// It reports only what is certain, in a time that does not grow with the number of rules.
// The zero value holds no rules.
type Shadows[T any] struct {
	byReach map[reach]T
}

// A reach is a set of calls of one tool: those with exactly this specifier, or all that extend it.
type reach struct {
	tool, stem string
	extends    bool
}

// maxStem bounds the prefixes that are looked up, so that a very long rule costs no more than its length.
const maxStem = 256

// Add records a deny or ask rule, and the value that Find returns for it. The first of equal rules is kept.
func (s *Shadows[T]) Add(r Rule, value T) {
	if s.byReach == nil {
		s.byReach = map[reach]T{}
	}
	key := r.wideReach()
	if _, known := s.byReach[key]; !known && r.Kind != Never {
		s.byReach[key] = value
	}
}

// Find returns the value of a recorded rule that matches every call that allow does.
func (s *Shadows[T]) Find(allow Rule) (value T, found bool) {
	if allow.Kind == Never || len(s.byReach) == 0 {
		return value, false
	}
	own := allow.wideReach()
	tools := []string{own.tool}
	for _, family := range families {
		if inFamily(family.head, own.tool) {
			tools = append(tools, family.head)
		}
	}
	for _, tool := range tools {
		if value, found = s.byReach[reach{tool, own.stem, own.extends}]; found {
			return value, true
		}
		for end := range min(len(own.stem), maxStem) + 1 {
			if value, found = s.byReach[reach{tool, own.stem[:end], true}]; found {
				return value, true
			}
		}
	}
	return value, false
}

// wideReach spells what r matches as a deny rule, so that a wider rule's stem is a prefix of a narrower one's.
func (r Rule) wideReach() reach {
	stem := r.Specifier
	switch r.Kind {
	case WholeTool:
		return reach{r.Tool, "", true}
	case MCP:
		name, isPrefix := r.mcpPattern()
		return reach{mcpPrefix, name, isPrefix}
	case Command:
		stem = strings.Join(strings.Fields(stem), " ")
		if fixed := strings.TrimRight(stem, "*"); !isWild(fixed) {
			if fixed == stem {
				fixed += " "
			}
			return reach{r.Tool, fixed, true}
		}
	case Domain:
		var reversed strings.Builder
		labels := strings.Split(stem, ".")
		for i := range labels {
			reversed.WriteString(labels[len(labels)-1-i] + ".")
		}
		return reach{r.Tool, reversed.String(), true}
	case Path:
		stem = anchored(stem)
		if folder, isTree := strings.CutSuffix(stem, "/**"); isTree && !strings.ContainsAny(folder, "*?[{(!") {
			return reach{r.Tool, folder + "/", true}
		}
	}
	return reach{r.Tool, stem, false}
}

// anchored starts a path pattern with a character that tells its four kinds of base apart.
func anchored(pattern string) string {
	switch {
	case strings.Contains(pattern, ".."):
		return "?" + strings.ReplaceAll(pattern, "/", "?")
	case strings.HasPrefix(pattern, "//"):
		return "#" + pattern[1:]
	case strings.HasPrefix(pattern, "/"), strings.HasPrefix(pattern, "~/"), strings.HasPrefix(pattern, "./"):
		return pattern
	case strings.Contains(pattern, "/") && !strings.Contains(pattern, ":"):
		return "./" + pattern
	}
	return "?" + pattern
}
