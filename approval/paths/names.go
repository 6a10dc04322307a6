package paths

import (
	"path"
	"strings"
)

// names is a list of folded paths, each of which may have one `*` in a part. An entry matches at
// any depth, and takes in everything below it.
type names []string

// match reports whether some run of the parts of a folded path is an entry.
func (n names) match(name string) bool {
	for name != "" {
		for _, entry := range n {
			if rest, _ := consume(entry, name); rest == "" {
				return true
			}
		}
		_, name, _ = strings.Cut(name, "/")
	}
	return false
}

// leadsTo reports whether a folded path ends in the first parts of an entry, as `.github` does.
func (n names) leadsTo(name string) bool {
	for name != "" {
		for _, entry := range n {
			if _, rest := consume(entry, name); rest == "" {
				return true
			}
		}
		_, name, _ = strings.Cut(name, "/")
	}
	return false
}

// matchBase reports whether the last part of a folded path is an entry.
func (n names) matchBase(name string) bool {
	base := path.Base(name)
	for _, entry := range n {
		if matchPart(entry, base) {
			return true
		}
	}
	return false
}

// consume drops the leading parts that entry and name share, and returns what is left of each.
func consume(entry, name string) (entryLeft, nameLeft string) {
	for entry != "" && name != "" && (entry[0] == name[0] || entry[0] == '*') {
		wanted, entryRest, _ := strings.Cut(entry, "/")
		part, nameRest, _ := strings.Cut(name, "/")
		if !matchPart(wanted, part) {
			break
		}
		entry, name = entryRest, nameRest
	}
	return entry, name
}

func matchPart(wanted, part string) bool {
	if wanted == "" || part == "" || wanted[0] != part[0] && wanted[0] != '*' {
		return false
	}
	prefix, suffix, wild := strings.Cut(wanted, "*")
	if !wild {
		return wanted == part
	}
	return len(part) >= len(prefix)+len(suffix) && strings.HasPrefix(part, prefix) && strings.HasSuffix(part, suffix)
}

// matchFromTop reports whether a folded absolute path starts with an entry.
func (n names) matchFromTop(name string) bool {
	for _, entry := range n {
		if rest, _ := consume(entry, strings.TrimPrefix(name, "/")); rest == "" {
			return true
		}
	}
	return false
}

// heldBy reports whether a folded absolute path is a folder above an entry, counted from the top.
func (n names) heldBy(name string) bool {
	for _, entry := range n {
		if _, rest := consume(entry, strings.TrimPrefix(name, "/")); rest == "" {
			return true
		}
	}
	return false
}
