package rule

import (
	"fmt"
	"net/url"
	"strings"
)

// Describe says in plain words what the rule matches. Deny and ask rules match widely, allow rules narrowly.
// The result is plain text, and quotes the rule's own.
func (r Rule) Describe(widely bool) string {
	switch r.Kind {
	case WholeTool:
		return "Matches every call of " + r.toolNames() + "."
	case Command:
		return r.describeCommand(widely)
	case Path:
		return r.describePath(widely)
	case Domain:
		text := "Matches fetches from " + r.Specifier + " and its subdomains"
		if widely {
			return text + ", and shell commands known to reach them."
		}
		return text + "."
	case MCP:
		return r.describeMCP()
	case Argument:
		if hasConditions(r.Specifier) {
			return fmt.Sprintf("Matches calls of %s whose arguments meet every condition in “%s”.", r.Tool, r.Specifier)
		}
		return fmt.Sprintf("Matches calls of %s whose %s is “%s”.", r.Tool, lookup(r.Tool).Subject, r.Specifier)
	}
	_, cause := r.classify()
	return "This rule never matches: " + cause + "."
}

func (r Rule) toolNames() string {
	return strings.Join(append([]string{r.Tool}, familyOf(r.Tool)...), ", ")
}

func (r Rule) describeCommand(widely bool) string {
	fixed, takesMore := strings.CutSuffix(r.Specifier, " *")
	var what string
	switch {
	case strings.Trim(r.Specifier, "* ") == "":
		return "Matches every shell command."
	case isWild(fixed):
		what = fmt.Sprintf("commands of the form “%s”, where * is any text", r.Specifier)
	case takesMore || widely:
		what = fmt.Sprintf("the command “%s” with any further arguments, or none", fixed)
	default:
		what = fmt.Sprintf("exactly the command “%s”", fixed)
	}
	if widely {
		return "Matches " + what + ", also in a pipeline, a list or a substitution, and behind a wrapper such as sudo or bash -c."
	}
	return "Matches " + what + ". Every other command on the line must be allowed too, or be read-only."
}

func (r Rule) describePath(widely bool) string {
	pattern, where := r.Specifier, "under the workspace folder"
	switch {
	case strings.HasPrefix(pattern, "//"):
		pattern, where = pattern[1:], "as an absolute path"
	case strings.HasPrefix(pattern, "~/"):
		pattern, where = pattern[2:], "under the home folder"
	case strings.HasPrefix(pattern, "/"):
		pattern, where = pattern[1:], "under the workspace folder (an absolute path starts with //)"
	case len(pattern) > 2 && pattern[1] == ':':
		where = "as an absolute path"
	case widely && !strings.Contains(pattern, "/"):
		where = "in any folder"
	case widely:
		where += " or the call's directory"
	}
	text := fmt.Sprintf("Matches %s on “%s” %s", r.toolNames(), pattern, where)
	if widely {
		return text + ", and shell commands that do the same."
	}
	return text + "."
}

func (r Rule) describeMCP() string {
	name, isPrefix := r.mcpPattern()
	server, tool, named := strings.Cut(name[len(mcpPrefix):], mcpSeparator)
	switch {
	case !isPrefix:
		return fmt.Sprintf("Matches the tool “%s” of the MCP server “%s”.", tool, server)
	case name == mcpPrefix:
		return "Matches every MCP tool."
	case named && tool == "":
		return fmt.Sprintf("Matches every tool of the MCP server “%s”.", server)
	}
	return fmt.Sprintf("Matches every MCP tool whose name starts with “%s”.", name)
}

// Intended returns the rule that a rule of the kind Never was probably meant to be, or nothing.
func (r Rule) Intended() string {
	switch {
	case r.Specifier == "*" && r.KnownTool():
		return r.Name()
	case lookup(r.Tool).Takes != Domain:
		return ""
	}
	host := strings.TrimPrefix(r.Specifier, "*.")
	if address, err := url.Parse(host); err == nil && address.Host != "" {
		host = address.Hostname()
	}
	if !isHost(host) {
		return ""
	}
	return r.Name() + "(domain:" + host + ")"
}
