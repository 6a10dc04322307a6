package program

import (
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// findPin returns a file with one of the names, in dir or above it, that may choose a toolchain.
func findPin(dir string, names []string) string {
	for filepath.IsAbs(dir) {
		for _, name := range names {
			file := filepath.Join(dir, name)
			if _, err := os.Lstat(file); err == nil && (!strings.HasPrefix(name, "go.") || switchesGo(file)) {
				return file
			}
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return ""
}

// switchesGo reports whether a go.mod or go.work file may ask for a newer Go than the installed one, which go would download.
func switchesGo(file string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return true
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return true
	}
	installed := installedGo()
	for line := range strings.Lines(string(data)) {
		line, _, _ = strings.Cut(line, "//")
		if words := strings.Fields(line); len(words) > 1 && (words[0] == "go" || words[0] == "toolchain") {
			wanted := "go" + strings.TrimPrefix(words[1], "go")
			if !version.IsValid(wanted) || version.Compare(wanted, installed) > 0 {
				return true
			}
		}
	}
	return false
}

// installedGo returns the version of the go on PATH, or else that of the first one to download toolchains.
func installedGo() string {
	path, _ := exec.LookPath("go")
	if path, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
		data, _ := os.ReadFile(filepath.Join(path, "../../VERSION"))
		if first, _, _ := strings.Cut(string(data), "\n"); version.IsValid(first) {
			return first
		}
	}
	return "go1.21.0"
}
