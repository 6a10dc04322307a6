package rule

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
)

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
	return tool == name || tool == registered(name) || tool == hashed(name)
}

// maxNameLength is the longest name that Qwen Code registers.
const maxNameLength = 63

// hashed spells an unsafe or over-long name as Qwen Code registers it, with a hash of the original at its end.
func hashed(name string) string {
	safe := registered(name)
	if safe == name && len(name) <= maxNameLength {
		return name
	}
	hash := uint32(2166136261) // FNV-1a, over UTF-16 units.
	for _, unit := range utf16.Encode([]rune(name)) {
		hash = (hash ^ uint32(unit)) * 16777619
	}
	suffix := fmt.Sprintf("_%07s", strconv.FormatUint(uint64(hash), 36))
	return safe[:min(len(safe), maxNameLength-len(suffix))] + suffix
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
