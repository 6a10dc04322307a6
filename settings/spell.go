package settings

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"automode-ls/settings/rule"
)

// A speller finds the valid name that a misspelt one is nearest to. The zero value is ready.
type speller struct {
	// tools remembers answers, because a long list repeats its mistakes.
	tools     map[string]string
	toolNames []candidate
}

type candidate struct{ name, lower string }

func (s *speller) key(name string, parent *branch) string {
	var names []candidate
	for _, key := range parent.offered() {
		names = append(names, candidate{key, strings.ToLower(key)})
	}
	return nearest(name, names)
}

func (s *speller) tool(name string) string {
	if s.tools == nil {
		s.tools = map[string]string{}
		for _, tool := range rule.Tools() {
			for _, alias := range append(tool.Aliases[:len(tool.Aliases):len(tool.Aliases)], tool.Name) {
				s.toolNames = append(s.toolNames, candidate{alias, strings.ToLower(alias)})
			}
		}
	}
	answer, known := s.tools[name]
	if !known {
		answer = nearest(name, s.toolNames)
		s.tools[name] = answer
	}
	return answer
}

// nearest returns the first of the closest names, or nothing when none is close. Letter case is no distance.
func nearest(name string, names []candidate) (best string) {
	name = strings.ToLower(name)
	limit := min(3, (len(name)+3)/3)
	for _, c := range names {
		// Letters that only one of the two has bound the distance from below, at a fraction of its cost.
		if max(len(name)-len(c.lower), len(c.lower)-len(name)) > limit || lacking(name, c.lower) > limit {
			continue
		}
		if distance := levenshtein.ComputeDistance(name, c.lower); distance <= limit {
			best, limit = c.name, distance-1
		}
	}
	return best
}

// lacking counts the characters of a that b does not hold.
func lacking(a, b string) (count int) {
	for _, c := range a {
		if !strings.ContainsRune(b, c) {
			count++
		}
	}
	return count
}
