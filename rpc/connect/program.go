package connect

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"automode-ls/rpc/link"
)

// program is this binary, as a hook should name it.
type program struct {
	path string
	// original is set when path is our copy of a binary that will not stay where it is.
	original string
	// shared is link.Dir.
	shared string
}

func findProgram() (program, error) {
	shared, err := link.Dir()
	if err != nil {
		return program{}, err
	}
	running, err := os.Executable()
	if err == nil {
		running, err = filepath.EvalSymlinks(running)
	}
	if err != nil {
		return program{}, err
	}
	if isFleeting(running) {
		copied := filepath.Join(shared, "bin", "automode-ls")
		if runtime.GOOS == "windows" {
			copied += ".exe"
		}
		return program{copied, running, shared}, nil
	}
	// A package manager's link on PATH outlives the versioned folder that it points into.
	if onPath, err := exec.LookPath("automode-ls"); err == nil {
		if target, _ := filepath.EvalSymlinks(onPath); target == running {
			running = onPath
		}
	}
	return program{path: running, shared: shared}, nil
}

// isFleeting reports whether a binary lies in an editor's extension, which each update moves, or was built by `go run`.
func isFleeting(binary string) bool {
	folders := strings.Split(filepath.ToSlash(filepath.Dir(binary)), "/")
	_, err := os.Stat(filepath.Join(binary, "..", "..", ".vsixmanifest"))
	return err == nil || slices.ContainsFunc(folders, func(name string) bool { return name == "extensions" || strings.HasPrefix(name, "go-build") })
}

// Refresh brings the hooks' copy of this binary up to date, if they use one. The server calls it when it starts.
func Refresh() error {
	p, err := findProgram()
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(p.path)); os.IsNotExist(err) {
		return nil
	}
	return p.install()
}

// install makes the copy, if there is to be one. A hook that starts meanwhile gets the old or the new, whole.
func (p program) install() error {
	if p.original == "" {
		return nil
	}
	if err := p.copy(); err != nil {
		return fmt.Errorf("cannot copy the program to %s: %w", p.path, err)
	}
	return nil
}

func (p program) copy() error {
	source, err := os.Open(p.original)
	if err != nil {
		return err
	}
	defer source.Close()
	want, err := source.Stat()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(p.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(p.path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if have, err := os.Stat(p.path); err == nil && have.Size() == want.Size() && have.ModTime().Equal(want.ModTime()) {
		return nil
	}

	draft, err := os.OpenFile(p.path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = io.Copy(draft, source)
	if err := errors.Join(err, draft.Sync(), draft.Close(), os.Chtimes(draft.Name(), want.ModTime(), want.ModTime())); err != nil {
		return err
	}
	if runtime.GOOS == "windows" { // It lets a running program be renamed, but not replaced.
		_ = os.Rename(p.path, p.path+".old")
	}
	return os.Rename(draft.Name(), p.path)
}
