package rule

import "strings"

const (
	mcpPrefix    = "mcp__"
	mcpSeparator = "__"
)

func (r Rule) isMCP() bool { return strings.HasPrefix(r.Tool, mcpPrefix) }

// mcpPattern returns the name that an MCP rule matches, and whether longer names match too.
func (r Rule) mcpPattern() (name string, isPrefix bool) {
	if name, starred := strings.CutSuffix(r.Tool, "*"); starred {
		return name, true
	}
	if !strings.Contains(r.Tool[len(mcpPrefix):], mcpSeparator) {
		return r.Tool + mcpSeparator, true
	}
	return r.Tool, false
}

func (r Rule) appliesToMCP(tool string) bool {
	if !strings.HasPrefix(tool, mcpPrefix) {
		return false
	}
	name, isPrefix := r.mcpPattern()
	if isPrefix {
		return tool == r.Tool || strings.HasPrefix(tool, name) || strings.HasPrefix(tool, registered(name))
	}
	return tool == name || tool == registered(name)
}

// registered spells a name as agents register it: model APIs take only letters, digits, `_` and `-`.
func registered(name string) string {
	return strings.Map(func(c rune) rune {
		if isLetter(c) || isDigit(c) || c == '-' {
			return c
		}
		return '_'
	}, name)
}
