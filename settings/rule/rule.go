// Package rule holds the syntax of permission rules and the names of tools.
package rule

import (
	"errors"
	"net/netip"
	"strings"
	"unicode"
)

// Kind says what a rule's specifier is matched against.
type Kind uint8

// The kinds of rule.
const (
	// Never is a rule that matches nothing, such as one for an unknown tool's specifier.
	Never Kind = iota
	// WholeTool has no specifier.
	WholeTool
	// Command has a shell pattern, with every `:*` already turned into ` *`.
	Command
	// Path has a glob, as written: `//abs`, `~/home`, `/root`, `./relative` or bare.
	Path
	// Domain has a lower-case host name, without `domain:`.
	Domain
	// MCP is matched by name alone: `mcp__server`, `mcp__server__tool` or a prefix and `*`.
	MCP
	// Argument has a name to equal, or `key:value` parts.
	Argument
)

// Rule is one parsed entry of an allow, ask or deny list.
type Rule struct {
	// Text is the entry as written, trimmed.
	Text string
	// Tool is the canonical name; an MCP or unknown name stays as written.
	Tool      string
	Specifier string
	Kind      Kind
}

// Parse reads `Tool` or `Tool(specifier)`. A rule that is well formed but can match nothing has the kind Never.
func Parse(text string) (Rule, error) {
	text = strings.TrimSpace(text)
	name, specifier, opened := strings.Cut(text, "(")
	specifier, closed := strings.CutSuffix(specifier, ")")
	name = strings.TrimSpace(name)
	switch {
	case name == "":
		return Rule{}, errors.New("a rule starts with a tool's name, as in Bash(git status)")
	case opened && !closed:
		return Rule{}, errors.New("a rule with an opening parenthesis must end with a closing one")
	}
	r := Rule{Text: text, Tool: Canonical(name), Specifier: strings.TrimSpace(specifier)}
	switch lookup(r.Tool).Takes {
	case Command:
		r.Specifier = strings.Map(plainSpace, r.Specifier)
		r.Specifier = strings.ReplaceAll(strings.ReplaceAll(r.Specifier, " :*", " *"), ":*", " *")
	case Domain:
		if host := hostOf(r.Specifier); host != "" {
			r.Specifier = host
		}
	}
	r.Kind, _ = r.classify()
	return r, nil
}

// plainSpace undoes the no-break and other special spaces that come with a command pasted from a web page.
func plainSpace(c rune) rune {
	if c > unicode.MaxASCII && unicode.IsSpace(c) {
		return ' '
	}
	return c
}

func hostOf(specifier string) string {
	host := strings.TrimPrefix(strings.ToLower(specifier), "domain:")
	return strings.Trim(host, " .[]")
}

// classify returns the rule's kind and, for Never, the cause.
func (r Rule) classify() (kind Kind, cause string) {
	tool := lookup(r.Tool)
	switch {
	case r.isMCP() && r.Specifier != "":
		return Never, "an MCP rule takes nothing in parentheses"
	case r.isMCP() && strings.Contains(strings.TrimSuffix(r.Tool, "*"), "*"):
		return Never, "an MCP rule may have * only at its end"
	case r.isMCP():
		return MCP, ""
	case strings.Contains(r.Tool, "*"):
		return Never, "* is not a wildcard in a tool's name"
	case strings.ContainsAny(r.Tool, " \t)"):
		return Never, "it names no tool, and a command goes inside Bash(…)"
	case r.Specifier == "":
		return WholeTool, ""
	case tool.Name == "":
		return Never, "only a known tool takes something in parentheses"
	case tool.Takes == Domain && !isHost(r.Specifier):
		return Never, "it takes a bare host name, with no scheme, port, path or wildcard; subdomains are included"
	case tool.Takes != Argument:
		return tool.Takes, ""
	case hasConditions(r.Specifier):
		return Argument, ""
	case tool.Subject == "":
		return Never, "this tool takes only key:value conditions on its arguments"
	case strings.Contains(r.Specifier, "*"):
		return Never, "the name is compared exactly; leave the parentheses out to match every call"
	}
	return Argument, ""
}

func isHost(text string) bool {
	if _, err := netip.ParseAddr(text); err == nil {
		return true
	}
	return hostOf(text) != "" && !strings.ContainsAny(text, "*/:?#@ ")
}

// hasConditions reports whether a comma-separated part of the specifier is `key:value`.
func hasConditions(specifier string) bool {
	for part := range strings.SplitSeq(specifier, ",") {
		if key, _, found := strings.Cut(part, ":"); found && isIdentifier(strings.TrimSpace(key)) {
			return true
		}
	}
	return false
}

func isIdentifier(text string) bool {
	for i, c := range text {
		if c != '_' && !isLetter(c) && (i == 0 || !isDigit(c)) {
			return false
		}
	}
	return text != ""
}

func isLetter(c rune) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c rune) bool  { return '0' <= c && c <= '9' }

// Name returns the tool's name as the rule spells it.
func (r Rule) Name() string {
	name, _, _ := strings.Cut(r.Text, "(")
	return strings.TrimSpace(name)
}

// KnownTool reports whether the rule names a tool of the catalog or of an MCP server.
func (r Rule) KnownTool() bool { return r.isMCP() || lookup(r.Tool).Name != "" }

// AppliesTo reports whether the rule names this canonical tool, its family or its MCP server.
func (r Rule) AppliesTo(tool string) bool {
	switch r.Kind {
	case Never:
		return false
	case MCP:
		return r.appliesToMCP(tool)
	}
	return r.Tool == tool || inFamily(r.Tool, tool)
}
