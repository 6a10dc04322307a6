package testbed

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Binary returns the path of automode-ls: $AUTOMODE_LS_BINARY, or else a build of this checkout,
// made once for each test process and with the race detector if the test has it.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("AUTOMODE_LS_BINARY"); path != "" {
		return path
	}
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Race reports whether this test runs under the race detector, which multiplies time and memory.
func Race() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// build keeps the binary under bin/, where every test process shares it and an unchanged one is not linked again.
var build = sync.OnceValues(func() (string, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("finding the module: %w", err)
	}
	module := filepath.Dir(strings.TrimSpace(string(goMod)))
	dependOnSources(module)

	dir, flags := filepath.Join(module, "bin", "test"), []string{"build", "-buildvcs=false", "-ldflags=-s -w"}
	if Race() {
		dir, flags = dir+"-race", append(flags, "-race")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	path := filepath.Join(dir, "automode-ls")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	command := exec.Command("go", append(flags, "-o", path, "./cmd/automode-ls")...)
	command.Dir = module
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building automode-ls: %w\n%s", err, output)
	}
	return path, nil
})

// dependOnSources lists the source folders. `go test` notes what a test opens, and so
// reuses no cached result after a change to code that only the binary imports.
func dependOnSources(module string) {
	for _, dir := range []string{"cmd", "rpc", "approval", "classifier", "settings", "watch"} {
		_ = filepath.WalkDir(filepath.Join(module, dir), func(string, fs.DirEntry, error) error { return nil })
	}
}
