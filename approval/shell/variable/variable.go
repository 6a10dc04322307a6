// Package variable judges shell and environment variables by their names.
package variable

import (
	"os"
	"strings"
)

// Secret reports whether a name suggests that its value is a credential.
func Secret(name string) bool {
	name = strings.ToUpper(name)
	if name == "SSH_AUTH_SOCK" || name == "PWD" || name == "OLDPWD" {
		return false
	}
	for _, part := range [...]string{
		"SECRET", "TOKEN", "PASSW", "PASSPHRASE", "CREDENTIAL", "APIKEY", "PRIVATE", "COOKIE", "BEARER", "WEBHOOK",
		"CONNECTION_STRING", "CONNSTR", "DATABASE_UR", "DB_UR", "REDIS_UR", "MONGO", "POSTGRES_UR", "AMQP_UR", "BROKER_UR",
		"INDEX_URL", "_PROXY", "AUTHORIZATION",
	} {
		if strings.Contains(name, part) {
			return true
		}
	}
	for word := range strings.FieldsFuncSeq(name, func(c rune) bool { return c < 'A' || c > 'Z' }) {
		switch word {
		case "KEYS", "PWD", "PW", "AUTH", "OAUTH", "PAT", "JWT", "DSN", "CREDS", "SALT", "SESSION", "CERT", "SK", "PSK", "OTP", "MNEMONIC":
			return true
		}
		if strings.HasSuffix(word, "KEY") || strings.HasSuffix(word, "PASS") {
			return true
		}
	}
	return false
}

// Ordinary reports whether setting a shell variable, without exporting it, changes nothing
// but its own expansions: no shell gives it a meaning, and it is not in the environment already.
func Ordinary(name string) bool {
	if name == "_" {
		return true
	}
	if _, exported := os.LookupEnv(name); exported {
		return false
	}
	if name != strings.ToUpper(name) {
		lower := strings.ToLower(name)
		return !special(name) && !strings.HasSuffix(lower, "_proxy") && !strings.Contains(lower, "_config_") &&
			!strings.HasPrefix(lower, "zsh_") && !strings.HasPrefix(lower, "zle_") && !strings.HasPrefix(lower, "dis_")
	}
	// The agent's environment may differ from ours, so a capitalised name must be made of everyday words.
	for word := range strings.SplitSeq(name, "_") {
		if word = strings.TrimRight(word, "0123456789"); len(word) > 1 && !everyday(word) {
			return false
		}
	}
	return true
}

// special reports whether a lower-case name means something to bash or zsh.
func special(name string) bool {
	switch name {
	case "path", "cdpath", "fpath", "manpath", "mailpath", "module_path", "fignore", "psvar", "prompt", "watch", "argv",
		"status", "pipestatus", "histchars", "auto_resume", "signals", "options", "commands", "functions", "functions_source",
		"aliases", "galiases", "saliases", "builtins", "reswords", "parameters", "modules", "dirstack", "nameddirs", "userdirs",
		"usergroups", "history", "historywords", "jobdirs", "jobstates", "jobtexts", "mapfile", "patchars", "terminfo", "termcap",
		"widgets", "keymaps", "langinfo", "sysparams", "errnos", "epochtime", "funcstack", "functrace":
		return true
	}
	return false
}

func everyday(word string) bool {
	switch word {
	case "FILE", "FILES", "DIR", "DIRS", "FOLDER", "SRC", "SOURCE", "DST", "DEST", "ROOT", "BASE", "HEAD", "REPO", "PROJECT",
		"BRANCH", "COMMIT", "SHA", "REV", "REF", "TAG", "NAME", "PATTERN", "QUERY", "COUNT", "TOTAL", "NUM", "LINE", "START", "END",
		"FIRST", "LAST", "OLD", "NEW", "PREV", "NEXT", "CURRENT", "LATEST", "RESULT", "OUT", "OUTPUT", "INPUT", "LOG", "TARGET",
		"VERSION", "PKG", "MSG", "ID", "PR", "CHANGED", "FOUND", "SIZE", "FOO", "BAR", "VAR", "VALUE", "ITEM", "LIST", "TEXT":
		return true
	}
	return false
}

// Harmless reports whether a variable with this value, in any program's environment,
// can neither make it run other code nor choose the files that it uses.
func Harmless(name, value string) bool {
	if strings.ContainsFunc(value, func(c rune) bool { return !isPlain(c) && (c != '/' || name != "TZ") }) {
		return false
	}
	switch name {
	case "CI", "NO_COLOR", "FORCE_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "TERM", "COLORTERM", "DEBUG", "VERBOSE", "NODE_ENV",
		"NODE_NO_WARNINGS", "RUST_BACKTRACE", "RUST_LOG", "CARGO_TERM_COLOR", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE",
		"PYTHONHASHSEED", "PYTHONUTF8", "CGO_ENABLED", "GOOS", "GOARCH", "GOMAXPROCS", "GIT_OPTIONAL_LOCKS", "GIT_TERMINAL_PROMPT":
		return true
	case "TZ":
		return !strings.HasPrefix(value, "/") && !strings.Contains(value, ".") && !strings.HasPrefix(value, ":")
	case "COLUMNS", "LINES":
		return strings.Trim(value, "0123456789") == ""
	case "PAGER", "GIT_PAGER", "GH_PAGER":
		return value == "" || value == "cat"
	case "LANG", "LC_ALL", "LC_COLLATE", "LC_CTYPE", "LC_MESSAGES", "LC_NUMERIC", "LC_TIME":
		// In some other encodings a quote or a backslash can be half of a character.
		upper := strings.ToUpper(value)
		return value == "C" || value == "POSIX" || strings.HasSuffix(upper, ".UTF-8") || strings.HasSuffix(upper, ".UTF8")
	}
	return false
}

func isPlain(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.ContainsRune("_-+.,:=*", c)
}
