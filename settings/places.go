package settings

import (
	"cmp"
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
)

var errNoHome = errors.New("there is no home folder: set HOME or QWEN_HOME")

// places says where one workspace's files are. A path is empty when there is no such place.
type places struct {
	root, home string
	files      []File
	trust      string
	// variables holds the environment and the user's .env files.
	variables variables
	// workspaceDotenv is read only when the workspace is trusted.
	workspaceDotenv string
}

// locate reads the user's .env files, which may move the others.
func (l *loader) locate() places {
	getenv := l.options.Getenv
	p := places{home: homeFolder(getenv)}
	if getenv == nil {
		getenv = os.Getenv
	}
	if l.options.Root != "" {
		p.root, _ = filepath.Abs(l.options.Root)
	}
	environment, usual := variables{{get: getenv}}, under(p.home, ".qwen")
	dotenvs := append(l.dotenv(under(usual, ".env"), false), l.dotenv(under(p.home, ".env"), false)...)
	p.variables = slices.Concat(environment, dotenvs)
	configured := func(name, otherwise string) string {
		path := p.variables.get(name)
		if path == "" {
			return otherwise
		}
		path, _ = filepath.Abs(absolute(path, p.home, ""))
		return path
	}
	qwenHome := configured("QWEN_HOME", usual)
	if qwenHome != usual {
		p.variables = slices.Concat(environment, l.dotenv(under(qwenHome, ".env"), false), dotenvs)
	}
	system := configured("QWEN_CODE_SYSTEM_SETTINGS_PATH", systemFile())
	defaults := configured("QWEN_CODE_SYSTEM_DEFAULTS_PATH", filepath.Join(filepath.Dir(system), "system-defaults.json"))
	p.trust = configured("QWEN_CODE_TRUSTED_FOLDERS_PATH", under(qwenHome, "trustedFolders.json"))
	p.files = []File{{Path: defaults, Scope: SystemDefaults}, {Path: system, Scope: System}}
	if qwenHome != "" {
		p.files = append(p.files, File{Path: filepath.Join(qwenHome, "settings.json"), Scope: User})
	}
	if folder := under(p.root, ".qwen"); folder != "" && folder != usual && folder != qwenHome {
		p.files = append(p.files, File{Path: filepath.Join(folder, "settings.json"), Scope: Workspace})
		p.workspaceDotenv = filepath.Join(folder, ".env")
	}
	return p
}

func under(folder, name string) string {
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, name)
}

// Home returns the user's home folder, which is the account's when the environment names none.
func Home() (string, error) {
	if home := homeFolder(nil); home != "" {
		return home, nil
	}
	return "", errors.New("there is no home folder: set HOME")
}

func homeFolder(getenv func(string) string) string {
	var home string
	if getenv != nil {
		home = cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	} else if home, _ = os.UserHomeDir(); home == "" {
		// An agent that clears its hooks' environment must not hide the user's deny rules.
		if account, err := user.Current(); err == nil {
			home = account.HomeDir
		}
	}
	if !filepath.IsAbs(home) {
		return ""
	}
	return filepath.Clean(home)
}

func systemFile() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/QwenCode/settings.json"
	case "windows":
		return `C:\ProgramData\qwen-code\settings.json`
	}
	return "/etc/qwen-code/settings.json"
}
