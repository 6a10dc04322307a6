package shell

import (
	"os"
	"path"
	"slices"
	"strings"

	"automode-ls/approval/shell/program"
)

// maxPattern is the longest glob that is expanded.
const maxPattern = 512

// glob finds what a word matches in any shell: it errs towards more.
func (w *walker) glob(arg *program.Arg, pattern string) {
	if !hasWildcard(pattern) {
		return
	}
	leads := strings.IndexAny(pattern, "*?[-") == 0
	g := globber{disk: &w.disk, complete: len(pattern) <= maxPattern && !strings.Contains(pattern, "***")}
	placed := true
	for _, g.dir = range w.state.dirs {
		if program.Resolve(g.dir, arg.Text) == "" {
			placed = false
		} else if g.complete {
			g.expand("", pattern)
		}
	}
	if !g.complete {
		w.unknown(arg.Source + " has too many files to examine")
	}
	if !g.complete || !placed {
		arg.Dynamic, arg.Many, arg.Dashed = true, true, leads
		return
	}
	slices.Sort(g.matches)
	arg.Matches = slices.Compact(g.matches)
	arg.Dashed = leads && w.disk.Planted || slices.ContainsFunc(arg.Matches, func(match string) bool { return match[0] == '-' })
	arg.Many = arg.Matches != nil || arg.Dashed
}

// hasWildcard reports whether a pattern has an unquoted "*" or "?", or brackets.
func hasWildcard(pattern string) bool {
	opened := false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '*' || c == '?' || c == ']' && opened:
			return true
		case c == '[':
			opened = true
		}
	}
	return false
}

type globber struct {
	disk     *program.Disk
	dir      string
	matches  []string
	complete bool
}

// expand adds the matches of a pattern below a prefix, which is empty or ends with a slash.
func (g *globber) expand(prefix, pattern string) {
	segment, rest, more := strings.Cut(pattern, "/")
	if !hasWildcard(segment) {
		name := prefix + unescape(segment)
		if more {
			g.expand(name+"/", rest)
		} else if g.complete = g.disk.Spend(1) && g.complete; g.complete {
			if _, err := os.Lstat(program.Resolve(g.dir, name)); err == nil && name != "" {
				g.matches = append(g.matches, name)
			}
		}
		return
	}
	entries, complete := g.disk.ReadDir(program.Resolve(g.dir, prefix+"."))
	if g.complete = g.complete && complete; !g.complete {
		return
	}
	// In zsh, "**/" is any number of folders. In bash it is "*/".
	anyDepth := segment == "**" && more
	if anyDepth {
		g.expand(prefix, rest)
	}
	matches := matcher(segment)
	found := func(name string, isFolder bool) {
		switch {
		case !matches(name):
		case anyDepth && isFolder:
			g.expand(prefix+name+"/", pattern)
		case more:
			g.expand(prefix+name+"/", rest)
		default:
			g.matches = append(g.matches, prefix+name)
		}
	}
	found(".", false)
	found("..", false)
	for _, entry := range entries {
		if !more || !entry.Type().IsRegular() {
			found(entry.Name(), entry.IsDir())
		}
	}
}

// matcher returns a test for the names that one segment of a pattern may match.
func matcher(segment string) func(name string) bool {
	dotted := strings.HasPrefix(segment, ".")
	pattern := strings.ReplaceAll(segment, "[!", "[^")
	open := strings.IndexByte(segment, '[')
	// Classes and odd brackets are beyond path.Match, so such a pattern is widened.
	if _, err := path.Match(pattern, ""); err != nil || open >= 0 && (strings.Count(segment, "[") > 1 && strings.ContainsAny(segment[open:], ":=.!") || strings.Contains(segment, `\[`)) {
		pattern = strings.TrimRight(segment[:max(open, 0)], `\`) + "*"
	}
	// Some locales put capitals inside a range, and the C locale matches bytes.
	folds := open >= 0 && strings.Contains(segment[open:], "-")
	return func(name string) bool {
		if name[0] == '.' && !dotted {
			return false
		}
		return match(pattern, name) || folds && match(strings.ToLower(pattern), strings.ToLower(name)) || match(asBytes(pattern), asBytes(name))
	}
}

func match(pattern, name string) bool {
	matches, _ := path.Match(pattern, name)
	return matches
}

// asBytes makes each byte a character.
func asBytes(text string) string {
	if !strings.ContainsFunc(text, func(c rune) bool { return c > '~' }) {
		return text
	}
	characters := make([]rune, len(text))
	for i := range characters {
		characters[i] = rune(text[i])
	}
	return string(characters)
}

func unescape(pattern string) string {
	var text strings.Builder
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		text.WriteByte(pattern[i])
	}
	return text.String()
}
