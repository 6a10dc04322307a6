package tools

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"automode-ls/approval/effect"
	"automode-ls/approval/paths"
	"automode-ls/approval/shell"
)

// use records a file effect and shows its path.
func (a *Action) use(name string, access effect.Access, tree *effect.Tree) {
	a.show(a.touch(name, access, tree))
}

// touch records a file effect for each way that an agent may read the path, and returns it as the model sees it.
func (a *Action) touch(name string, access effect.Access, tree *effect.Tree) (shown string) {
	if len(name) > shell.MaxBytes {
		return a.whole(name)
	}
	spellings := []string{name, strings.Trim(name, " \t\r\n\v\f\u00a0\ufeff"), strings.TrimSpace(name)}
	if tidy := spellings[2]; paths.Native == paths.POSIX && strings.Contains(tidy, `\`) {
		spellings = append(spellings, strings.ReplaceAll(tidy, `\`, ""), strings.ReplaceAll(tidy, `\`, "/"))
	} else if strings.HasPrefix(tidy, "file:") {
		if link, err := url.Parse(tidy); err == nil {
			spellings = append(spellings, link.Path)
		}
	}
	for _, spelling := range slices.Compact(spellings) {
		a.Effects.Files = append(a.Effects.Files, effect.File{Path: a.absolute(a.Dir, spelling), Access: access, Tree: tree})
	}
	return a.relative(a.absolute(a.Dir, name))
}

func (a *Action) grep() {
	glob := a.input.optional("glob")
	a.use(a.input.optional("path"), effect.Read, &effect.Tree{SkipsIgnored: !a.input.flag("no_ignore"), Names: globNames(glob)})
	a.showField("glob", glob)
}

// globNames returns the base names that a search's glob lets through.
func globNames(glob string) (names []string) {
	for field := range strings.FieldsSeq(glob) {
		parts := []string{field}
		if !strings.Contains(field, "{") {
			parts = strings.Split(field, ",")
		}
		for _, part := range parts {
			// A negation, or alternatives that span folders, can let any name through.
			if open := strings.IndexByte(part, '{'); strings.HasPrefix(part, "!") || open >= 0 && strings.Contains(part[open:], "/") {
				part = "*"
			}
			names = append(names, path.Base(part))
		}
	}
	return names
}

func (a *Action) glob() {
	dir, pattern := a.input.optional("path"), a.input.required("pattern")
	base, rest := doublestar.SplitPattern(pattern)
	var tree *effect.Tree
	if strings.Contains(rest, "/") || strings.Contains(rest, "**") {
		tree = &effect.Tree{}
	}
	a.touch(a.absolute(a.absolute(a.Dir, dir), base), effect.List, tree)
	a.show(a.relative(a.absolute(a.Dir, dir)))
	a.showField("glob", pattern)
}

func (a *Action) fetch() {
	address := a.input.required("url")
	a.show(address)
	// Browsers' URL parsers, which agents use, drop these characters and take a backslash for a slash.
	plain := strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/").Replace(strings.TrimSpace(address))
	scheme, rest, found := strings.Cut(plain, ":")
	if scheme = strings.ToLower(scheme); !found || scheme != "http" && scheme != "https" && !strings.HasPrefix(rest, "/") {
		scheme, rest = "", plain
	}
	if scheme == "file" {
		a.touch(plain, effect.Read, nil)
	}
	authority := strings.TrimLeft(rest, "/")
	if end := strings.IndexAny(authority, "/?#"); end >= 0 {
		authority = authority[:end]
	}
	host := (&url.URL{Host: authority[strings.LastIndexByte(authority, '@')+1:]}).Hostname()
	if unescaped, err := url.PathUnescape(host); err == nil {
		host = unescaped
	}
	a.Effects.Hosts = []string{strings.ToLower(host)}
	if scheme != "http" && scheme != "https" || plain != address || host == "" {
		a.Effects.Unknown = "the URL is not a plain web address"
	}
}
