// Package rule holds the syntax of permission rules and the names of tools.
package rule

import "errors"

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

// Parse reads `Tool` or `Tool(specifier)`.
func Parse(_ string) (Rule, error) { return Rule{}, errors.New("not parsed") }

// Canonical returns the canonical name for a tool's name or alias, and other names unchanged.
func Canonical(name string) string { return name }

// AppliesTo reports whether the rule names this canonical tool, its family or its MCP server.
func (r Rule) AppliesTo(tool string) bool { return r.Tool == tool }

// OverBroad reports whether, as an allow rule, r leaves open what code runs.
func (r Rule) OverBroad() bool { return r.Kind == WholeTool }
