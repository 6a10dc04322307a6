package mask

import (
	"slices"
	"strings"
)

// secretEndings end the name of a secret, in any letter case.
var secretEndings = [...]string{"password", "passwd", "passphrase", "secret", "token", "credential", "credentials", "authorization"}

// secretParts do so only after punctuation, as in DB_PASS, and keyKinds only before "key".
var (
	secretParts = [...]string{"pass", "pwd", "auth", "pat"}
	keyKinds    = [...]string{"api", "access", "secret", "private", "account", "auth", "signing", "encryption", "master", "license", "subscription", "app"}
)

// passwordOptions are short options that take a password in one program. For curl it follows a user name and a colon.
var passwordOptions = [...]struct{ program, option string }{
	{"curl", "-u"}, {"curl", "--user"}, {"sshpass", "-p"}, {"login", "-p"}, {"redis-cli", "-a"},
	{"mysql", "-p"}, {"mysqldump", "-p"}, {"mysqladmin", "-p"}, {"mariadb", "-p"},
}

const longestUserName = 100

// namedValues hides the literal value given to a secret's name: in an assignment, an option, a header, JSON or YAML.
func namedValues(text string) string {
	s := scanner{redaction: redaction{text: text}}
	for at := 0; at < len(text); {
		end := span(text, at, isWord)
		if end > at {
			at = max(end, s.word(at, end))
			continue
		}
		if c := text[at]; c == ';' || c == '|' || c == '&' || c == '\n' && (at == 0 || text[at-1] != '\\') {
			s.program = ""
		}
		at++
	}
	return s.String()
}

type scanner struct {
	redaction
	// program is the current command's, if it is in passwordOptions.
	program string
	// expanded holds the variables that the text uses. It is filled on first need.
	expanded map[string]bool
	// refused is the end of the last value left in view, so that no part of it is measured again.
	refused int
}

// word hides the value that text[start:end] introduces, if any, and returns where the last hidden value ends.
func (s *scanner) word(start, end int) int {
	text, name := s.text, s.text[start:end]
	next := skipQuote(text, end)
	separator := span(text, next, isBlank)
	switch {
	case separator < len(text) && (text[separator] == '=' || text[separator] == ':'):
		if !isSecretName(name) {
			s.option(start, end)
			break
		}
		value := span(text, separator+1, isBlank)
		if apart := value > separator+1; !apart {
			// Outside JSON, `token:main` is as likely a refspec, an image or a script's name.
			s.value(value, text[separator] == ':' && next == end || s.isExpanded(name))
		} else if text[separator] == ':' || separator > next { // In `TOKEN= reboot` the value is empty.
			s.separateValue(start, value)
		}
	case name[0] == '-' && (!strings.HasPrefix(name, "--") || !isSecretName(name)):
		s.option(start, end)
	case hasEnding(text[:start], "authorization: ") && isKeyword(name) && separator > end && next == end:
		s.value(separator, false)
	case name[0] == '-' || isScheme(text, start, end):
		if separator > end && next == end {
			s.separateValue(start, separator)
		}
	default:
		for i := range passwordOptions {
			if passwordOptions[i].program == name {
				s.program = name
			}
		}
	}
	return s.done
}

// option hides the value of an entry in passwordOptions.
func (s *scanner) option(start, end int) {
	for i := 0; s.program != "" && i < len(passwordOptions); i++ {
		known := passwordOptions[i]
		if known.program != s.program || !strings.HasPrefix(s.text[start:end], known.option) {
			continue
		}
		attached := start + len(known.option)
		value := span(s.text, attached, isBlank)
		switch {
		case s.program == "curl":
			user := skipQuote(s.text, span(s.text, value, func(c byte) bool { return c == '=' }))
			colon := span(s.text[:min(len(s.text), user+longestUserName)], user, func(c byte) bool { return isWord(c) || c == '.' || c == '@' })
			if strings.HasPrefix(s.text[colon:], ":") && !strings.HasPrefix(s.text[attached:], "-") {
				s.value(colon+1, false)
			}
		case value == attached:
			s.value(value, false)
		case !strings.HasPrefix(s.program, "m"): // To MySQL's programs, the word after -p is a database.
			s.separateValue(start, value)
		}
	}
}

// separateValue hides a value that is a word of its own. Such a word may really be a command, as in
// `env -u --token reboot`, so it stays if it is plain, or if the name could be the operand of what precedes it.
func (s *scanner) separateValue(name, start int) {
	before := strings.TrimRight(s.text[max(0, name-32):name], " \t")
	last := before[strings.LastIndexAny(before, " \t")+1:]
	afterOption := strings.HasPrefix(last, "-") && !strings.Contains(last, "=")
	wordStart := start
	if afterOption {
		wordStart = skipQuote(s.text, start)
	}
	word := s.text[wordStart:span(s.text, wordStart, isLiteral)]
	if word != "" && (word[0] == '#' || isAssignment(word) || isName(word) && !strings.ContainsAny(word, digits)) {
		return
	}
	s.value(start, afterOption && len(last) == 2 || strings.HasSuffix(last, ">") || strings.HasSuffix(last, "<"))
}

// value hides the literal characters at start, after any quote. With keepNames, one that could name a program stays.
func (s *scanner) value(start int, keepNames bool) {
	opening := start
	if start = skipQuote(s.text, start); start < s.refused {
		return
	}
	end := span(s.text, start, isLiteral)
	if start > opening {
		defer s.quotedRest(end)
	}
	value := strings.TrimRight(s.text[start:end], ".:")
	isCode := end < len(s.text) && (s.text[end] == '(' || s.text[end] == '[')
	if len(value) < 4 || isCode || isKeyword(value) || value[0] == '-' || isPlace(value) || keepNames && isName(value) {
		s.refused = end
		return
	}
	s.hide(start, start+len(value))
}

// quotedRest goes on through a quoted password that has symbols in it. The quote may not be what it seems,
// so the symbols stay, and so does every run between them that lacks a capital or a digit.
func (s *scanner) quotedRest(at int) {
	end := span(s.text, at, func(c byte) bool { return c > ' ' && !isQuote(c) })
	s.refused = end
	for closed := end < len(s.text) && isQuote(s.text[end]); closed && at < end; at++ {
		start := at
		at = span(s.text, at, isLiteral)
		if run := s.text[start:at]; strings.ContainsAny(run, digits) && strings.ToLower(run) != run && !isPlace(run) {
			s.hide(start, at)
		}
	}
}

// isExpanded reports whether the text uses a variable other than as a password, as `TOKEN=reboot; $TOKEN` does.
func (s *scanner) isExpanded(name string) bool {
	if s.expanded == nil {
		s.expanded = map[string]bool{}
		for before, after, found := strings.Cut(s.text, "$"); found; before, after, found = strings.Cut(after, "$") {
			before = strings.TrimRight(before, `"`)
			if !slices.ContainsFunc([]string{":", "-p", "Bearer ", "password=", "password "}, func(use string) bool { return hasEnding(before, use) }) {
				variable := strings.TrimLeft(after, "{!")
				s.expanded[variable[:span(variable, 0, func(c byte) bool { return isAlnum(c) || c == '_' })]] = true
			}
		}
	}
	return s.expanded[name]
}

// skipQuote steps over a quote, escaped or not.
func skipQuote(text string, at int) int {
	if at+1 < len(text) && text[at] == '\\' && isQuote(text[at+1]) {
		return at + 2
	}
	if at < len(text) && isQuote(text[at]) {
		return at + 1
	}
	return at
}

// isScheme reports whether text[start:end] is the scheme of an Authorization header.
func isScheme(text string, start, end int) bool {
	switch text[start:end] {
	case "Bearer", "bearer":
		return true
	case "Basic", "basic", "Token", "token", "ApiKey":
		return hasEnding(strings.TrimRight(text[max(0, start-24):start], ` :="'\`), "authorization")
	}
	return false
}

func isSecretName(name string) bool {
	if kind, isKey := cutEnding(name, "key"); isKey {
		kind = strings.TrimRight(kind, "_-")
		return strings.HasSuffix(name, "_KEY") && !hasEnding(kind, "public") ||
			slices.ContainsFunc(keyKinds[:], func(k string) bool { return hasEnding(kind, k) })
	}
	if name == "PWD" || strings.HasPrefix(name, "--no-") || strings.HasPrefix(name, "--ask-") {
		return false
	}
	return slices.ContainsFunc(secretEndings[:], func(ending string) bool { return hasEnding(name, ending) }) ||
		slices.ContainsFunc(secretParts[:], func(part string) bool {
			before, found := cutEnding(name, part)
			return found && (before == "" && part == "pwd" || before != "" && !isAlnum(before[len(before)-1]))
		})
}

// isKeyword reports whether a value is a switch, a type or the scheme before the real value.
func isKeyword(value string) bool {
	return slices.ContainsFunc([]string{"true", "false", "null", "none", "string", "bearer", "basic", "token", "apikey"},
		func(keyword string) bool { return strings.EqualFold(value, keyword) })
}

func cutEnding(text, ending string) (before string, found bool) {
	cut := len(text) - len(ending)
	if cut < 0 || !strings.EqualFold(text[cut:], ending) {
		return text, false
	}
	return text[:cut], true
}

func hasEnding(text, ending string) bool {
	_, found := cutEnding(text, ending)
	return found
}
