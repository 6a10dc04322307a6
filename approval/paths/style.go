// Package paths knows where a path really leads, and which paths are protected or secret.
// Every path that it returns is absolute and uses forward slashes.
package paths

import (
	"path"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Style is a system's way of spelling paths.
type Style bool

// The styles. Native is this system's.
const (
	POSIX   Style = false
	Windows Style = true
	Native  Style = runtime.GOOS == "windows"
)

// Join makes name absolute against dir. It keeps `..`, whose meaning depends on links.
func (s Style) Join(dir, name string) string {
	dir, name = s.slashed(dir), s.slashed(name)
	volume, rest := s.splitVolume(name)
	dirVolume, _ := s.splitVolume(dir)
	switch {
	case strings.HasPrefix(rest, "/") && volume == "":
		return dirVolume + rest
	case strings.HasPrefix(rest, "/"):
		return name
	case volume != "" && !strings.EqualFold(volume, dirVolume):
		return volume + "/" + rest
	}
	return strings.TrimSuffix(dir, "/") + "/" + rest
}

// Clean removes `.`, `..` and doubled slashes without looking at the disk.
func (s Style) Clean(name string) string {
	volume, rest := s.splitVolume(s.slashed(name))
	if !strings.HasPrefix(rest, "/") {
		rest = "/" + rest
	}
	return volume + path.Clean(rest)
}

// Below returns the part of name that lies under dir, which is empty for dir itself. Both are clean.
// It holds only where the system itself takes the two for the same folder, so it can ground an approval.
func (s Style) Below(dir, name string) (rest string, ok bool) {
	dir = strings.TrimSuffix(dir, "/")
	if len(name) < len(dir) || len(name) > len(dir) && name[len(dir)] != '/' {
		return "", false
	}
	if head := name[:len(dir)]; head != dir && (s != Windows || !strings.EqualFold(head, dir)) {
		return "", false
	}
	return name[min(len(dir)+1, len(name)):], true
}

// Within reports whether name is dir or lies under it.
func Within(dir, name string) bool {
	_, ok := Native.Below(dir, name)
	return ok
}

func (s Style) slashed(name string) string {
	if s != Windows {
		return name
	}
	name = strings.ReplaceAll(name, `\`, "/")
	if strings.HasPrefix(name, "//?/") || strings.HasPrefix(name, "//./") {
		if name = name[4:]; len(name) > 4 && strings.EqualFold(name[:4], "UNC/") {
			return "//" + name[4:]
		} else if len(name) < 2 || name[1] != ':' {
			return "//./" + name
		}
	}
	// Git Bash and Qwen Code's rules write C:\x as /c/x.
	if len(name) > 2 && name[0] == '/' && name[2] == '/' && unicode.IsLetter(rune(name[1])) {
		return name[1:2] + ":" + name[2:]
	}
	return name
}

// splitVolume takes a drive (`C:`) or a network host (`//host`) off the front.
func (s Style) splitVolume(name string) (volume, rest string) {
	switch {
	case s != Windows:
		return "", name
	case len(name) >= 2 && name[1] == ':':
		return name[:2], name[2:]
	case strings.HasPrefix(name, "//"):
		host, rest, _ := strings.Cut(name[2:], "/")
		return "//" + host, "/" + rest
	}
	return "", name
}

// ambiguous reports whether Windows may take one part of a path for another name or a device.
func (s Style) ambiguous(part string) bool {
	if s != Windows {
		return false
	}
	if tilde := strings.LastIndexByte(part, '~'); tilde >= 0 && tilde+1 < len(part) && unicode.IsDigit(rune(part[tilde+1])) {
		return true
	}
	stem, _, _ := strings.Cut(strings.ToLower(part), ".")
	device := oneOf(stem, "con", "prn", "aux", "conin$", "conout$") || len(stem) == 4 && oneOf(stem[:3], "com", "lpt") && unicode.IsDigit(rune(stem[3]))
	return device || strings.Contains(part, ":") || strings.TrimRight(part, ". ") != part
}

// Fold maps every spelling that some file system takes for the same path to one key: letter case,
// Unicode forms, backslashes, trailing dots and spaces, and NTFS streams. It is used on every
// system, since a Linux machine can mount any of these, and only ever to tighten a decision.
func Fold(name string) string {
	name = FoldCase(name)
	if !strings.ContainsAny(name, `\: `) && !strings.Contains(name, "./") && !strings.HasSuffix(name, ".") {
		return name
	}
	parts := strings.Split(strings.ReplaceAll(name, `\`, "/"), "/")
	for i, part := range parts {
		if stream := strings.IndexByte(part, ':'); stream > 0 && i > 0 {
			part = part[:stream]
		}
		if trimmed := strings.TrimRight(part, ". "); trimmed != "" {
			parts[i] = trimmed
		}
	}
	return strings.Join(parts, "/")
}

// FoldCase is the part of Fold that is also right for a glob.
func FoldCase(name string) string {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			// HFS+ ignores format characters such as U+200C in a name.
			name = strings.Map(func(r rune) rune {
				if unicode.Is(unicode.Cf, r) {
					return -1
				}
				return r
			}, name)
			return norm.NFC.String(cases.Fold().String(name))
		}
	}
	return strings.ToLower(name)
}

func oneOf(name string, names ...string) bool { return slices.Contains(names, name) }
