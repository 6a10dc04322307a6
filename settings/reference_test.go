package settings

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"automode-ls/settings/rule"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/settings.md")

const (
	page   = "../docs/settings.md"
	marker = "<!-- The rest is generated: go test ./settings -update -->\n"
)

func reference() string {
	var out strings.Builder
	out.WriteString("\n## Keys\n\nOther keys belong to Qwen Code and are left alone. `tools.approvalMode` is one of them: the mode is never saved.\n\n")
	out.WriteString("| Key | Value | Default | Meaning |\n|---|---|---|---|\n")
	var flatNames []string
	for _, k := range keys {
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", k.path, k.shape, cmp.Or(k.byDefault, "none"), k.doc)
		if k.flatName != "" {
			flatNames = append(flatNames, code(k.flatName))
		}
	}
	fmt.Fprintf(&out, "\nA file without `$version` may use Qwen Code's older top-level names: %s.\n", strings.Join(flatNames, ", "))
	out.WriteString("\n## Tools\n\nNames are case-sensitive, and each alias is also valid with the suffix `Tool`.\n\n")
	out.WriteString("| Name | Aliases | In parentheses | The tool |\n|---|---|---|---|\n")
	takes := map[rule.Kind]string{rule.Command: "a command", rule.Path: "a path", rule.Domain: "a host", rule.Argument: "`key:value`"}
	for _, tool := range rule.Tools() {
		specifier := takes[tool.Takes]
		if tool.Subject != "" {
			specifier = "its " + code(tool.Subject) + ", or " + specifier
		}
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", tool.Name, strings.Join(tool.Aliases, ", "), specifier, tool.Does)
	}
	return out.String()
}

func TestTheReferenceIsCurrent(t *testing.T) {
	text, err := os.ReadFile(page)
	written, generated, found := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), marker)
	switch {
	case !found:
		t.Fatalf("%s lacks its marker: %v", page, err)
	case *update:
		equal(t, "writing", os.WriteFile(page, []byte(written+marker+reference()), 0o644), nil)
	case generated != reference():
		t.Errorf("%s is stale: run `go test ./settings -update`", page)
	}
}
