// Package mask hides literal secrets of known shapes.
//
// What it hides is never seen by the model that judges a call, so it hides only runs of characters
// that mean nothing to a shell, and leaves a value that could be a command, a path or a host.
package mask

import "strings"

// Placeholder stands where a secret was. It is a plain word, so it adds no syntax of its own.
const Placeholder = "REDACTED"

// Secrets returns text with each literal secret replaced. It never hides shell syntax.
// It takes linear time, and allocates only when there is something to hide.
func Secrets(text string) string {
	// Hiding one secret can change how its neighbour reads. The bound keeps the time linear.
	for range 4 {
		masked := namedValues(urlPasswords(tokens(privateKeys(text))))
		if masked == text {
			break
		}
		text = masked
	}
	return text
}

// redaction is a text with spans replaced from left to right.
type redaction struct {
	text string
	out  []byte
	// done is where the last hidden span ended.
	done int
}

func (r *redaction) hide(start, end int) {
	r.out = append(append(r.out, r.text[r.done:start]...), Placeholder...)
	r.done = end
}

func (r *redaction) String() string {
	if r.out == nil {
		return r.text
	}
	return string(append(r.out, r.text[r.done:]...))
}

// privateKeys hides the encoded lines of PEM and PGP private keys. Anything else between the markers stays.
func privateKeys(text string) string {
	r := redaction{text: text}
	for at := 0; ; {
		found := strings.Index(text[at:], "PRIVATE KEY")
		if found < 0 {
			return r.String()
		}
		at += found + len("PRIVATE KEY")
		if !strings.Contains(text[max(0, at-40):at], "BEGIN ") {
			continue
		}
		for at < len(text) && !strings.HasPrefix(text[at:], "--END ") {
			end := span(text, at, isBase64)
			switch {
			case text[at] == '\\':
				end = min(at+2, len(text)) // The n of \n is no part of the next line.
			case end == at:
				end++
			case isKeyLine(text[at:end]):
				r.hide(at, end)
			}
			at = end
		}
	}
}

func isKeyLine(line string) bool {
	return !isAssignment(line) && (isScrambled(line) || len(line) >= 32 && !strings.Contains(line, "/"))
}

// urlPasswords hides the password in scheme://user:password@host.
func urlPasswords(text string) string {
	r := redaction{text: text}
	for at := 0; ; {
		found := strings.Index(text[at:], "://")
		if found < 0 {
			return r.String()
		}
		start := at + found + len("://")
		at = span(text, start, func(c byte) bool { return isLiteral(c) && c != '/' && c != '#' })
		authority := text[start:at]
		colon, host := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
		if colon >= 0 && colon+1 < host {
			r.hide(start+colon+1, start+host)
		}
	}
}
