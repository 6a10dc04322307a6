// Package link carries a hook's request to the editor that has its workspace open.
//
// Each editor listens on a socket that only this user can reach, and announces the socket and its
// folders in a file. One connection carries one request. The editor sends a newline at once and then
// every second, so that a hook never gives its request to a frozen editor, nor waits long for one.
package link

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"automode-ls/rpc/hook"
	"automode-ls/settings"
)

const (
	heartbeat = time.Second
	// silence is how long an editor may send nothing before it counts as frozen.
	silence = 4 * heartbeat
	// maxMessage leaves room for the growth of an event when it is put in our terms.
	maxMessage = 2 * hook.MaxEvent
)

// response ends a connection. Without a Reply, the editor declined the request and did nothing.
type response struct {
	Reply *hook.Reply `json:"reply,omitzero"`
}

// Dir returns the folder that agents' hooks and editors share, which may not exist yet.
// It depends on the home folder alone, because the two seldom have the same environment.
func Dir() (string, error) {
	home, err := settings.Home()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, ".automode-ls"), nil
}

// GuardedPaths returns Dir, if there is a home, as the engine's option of that name takes it.
func GuardedPaths() []string {
	if dir, err := Dir(); err == nil {
		return []string{dir}
	}
	return nil
}

func editorsDir() (string, error) {
	dir, err := Dir()
	return filepath.Join(dir, "editors"), err
}

// Announcement is what an editor says of itself.
type Announcement struct {
	// Host tells apart the machines that share a home folder.
	Host    string   `json:"host"`
	PID     int      `json:"pid"`
	Socket  string   `json:"socket"`
	Folders []string `json:"folders"`

	file string
}

// Editors returns the announcements, newest first. Some may be of editors that died, or run on another machine.
func Editors() ([]Announcement, error) {
	dir, err := editorsDir()
	if err != nil {
		return nil, err
	}
	if err := checkPrivate(dir); os.IsNotExist(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	var editors []Announcement
	for _, entry := range slices.Backward(entries) {
		if !entry.Type().IsRegular() || !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		editor := Announcement{file: filepath.Join(dir, entry.Name())}
		text, err := os.ReadFile(editor.file)
		if err == nil && json.Unmarshal(text, &editor) == nil {
			editors = append(editors, editor)
		}
	}
	return editors, err
}

// remove deletes the announcement, its socket, and the socket's folder if it has its own.
func (a Announcement) remove() {
	_ = os.Remove(a.file)
	if info, err := os.Lstat(a.Socket); err == nil && info.Mode()&os.ModeSocket != 0 {
		_ = os.Remove(a.Socket)
	}
	if dir := filepath.Dir(a.Socket); strings.HasPrefix(filepath.Base(dir), spareDirPrefix) {
		_ = os.Remove(dir)
	}
}
