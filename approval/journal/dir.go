package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"automode-ls/settings"
)

// The journal keeps a session until it has been idle for MaxAge, and drops the longest idle first when it outgrows MaxBytes.
const (
	MaxAge   = 30 * 24 * time.Hour
	MaxBytes = 256 << 20
	// pruneEvery keeps the look at every file off almost every call.
	pruneEvery = time.Hour
)

// Dir returns the folder that holds this user's state. It may not exist yet.
func Dir() (string, error) {
	const name = "automode-ls"
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, name), nil
	}
	home, err := settings.Home()
	switch {
	case err != nil:
		return "", err
	case runtime.GOOS == "windows":
		return filepath.Join(home, "AppData", "Local", name), nil
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", name), nil
	}
	return filepath.Join(home, ".local", "state", name), nil
}

func sessionsDir(dir string) string { return filepath.Join(dir, "sessions") }

// fileName hashes the id, which an agent chooses and so must never act as a path.
func fileName(session string) string {
	sum := sha256.Sum256([]byte(session))
	return hex.EncodeToString(sum[:16]) + ".jsonl"
}

// sessionFiles lists the sessions' files, the most recently written first.
func sessionFiles(dir string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(sessionsDir(dir))
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && filepath.Ext(info.Name()) == ".jsonl" {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files, err
}

// pruneIfDue is best effort: a file that cannot go now is tried again later.
func pruneIfDue(dir string) {
	stamp := filepath.Join(dir, "pruned")
	if info, err := os.Lstat(stamp); err == nil && (time.Since(info.ModTime()).Abs() < pruneEvery || !info.Mode().IsRegular()) {
		return
	}
	if os.WriteFile(stamp, []byte("\n"), 0o600) == nil {
		prune(dir, MaxBytes)
	}
}

func prune(dir string, maxBytes int64) {
	files, _ := sessionFiles(dir)
	var total int64
	for _, file := range files {
		if total+file.Size() > maxBytes || time.Since(file.ModTime()) > MaxAge {
			_ = os.Remove(filepath.Join(sessionsDir(dir), file.Name()))
		} else {
			total += file.Size()
		}
	}
}
