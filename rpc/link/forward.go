package link

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"automode-ls/rpc/hook"
	"automode-ls/settings"
)

// Forward gives the request to the editor that owns its workspace. It returns hook.ErrNoEditor if
// none took it. After any other error an editor may have judged the call, so nobody else should.
func Forward(request hook.Request) (hook.Reply, error) {
	for _, owner := range owners(request.Workspace) {
		conn, err := owner.editor.greet()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// It is alive, and its mode may be stricter than the one that the hook would use.
			return hook.Reply{}, errors.New("the editor that has this folder open does not answer")
		} else if err != nil {
			continue
		}
		request.Workspace = owner.folder
		answer, err := exchange(conn, request)
		if err != nil {
			return hook.Reply{}, fmt.Errorf("the editor stopped answering (%w)", err)
		}
		if answer.Reply != nil {
			return *answer.Reply, nil
		}
	}
	return hook.Reply{}, hook.ErrNoEditor
}

func exchange(conn net.Conn, request hook.Request) (answer response, err error) {
	defer conn.Close()
	_ = conn.SetWriteDeadline(time.Now().Add(silence))
	// An editor that declines may do so before it has read everything, so only its answer counts.
	_ = json.MarshalWrite(conn, request, jsontext.AllowInvalidUTF8(true))
	err = json.UnmarshalDecode(jsontext.NewDecoder(io.LimitReader(impatient{conn}, maxMessage)), &answer)
	return answer, err
}

// impatient fails a read that meets only silence.
type impatient struct{ conn net.Conn }

func (r impatient) Read(p []byte) (int, error) {
	_ = r.conn.SetReadDeadline(time.Now().Add(silence))
	return r.conn.Read(p)
}

type owner struct {
	editor Announcement
	folder string
}

// owners lists the open folders that hold the workspace: the deepest first, then the newer editor's.
// A folder above one with settings of its own is left out, as its editor would not apply them.
// So is the home folder above a project, as its editor would take every file for the workspace's.
func owners(workspace string) []owner {
	editors, _ := Editors()
	if len(editors) == 0 {
		return nil
	}
	dir, err := filepath.EvalSymlinks(workspace)
	if err != nil {
		return nil
	}
	var open, found []owner
	var identities []os.FileInfo
	for _, editor := range editors {
		for _, folder := range editor.Folders {
			if info, err := os.Stat(folder); err == nil {
				open, identities = append(open, owner{editor, folder}), append(identities, info)
			}
		}
	}
	homePath, _ := settings.Home()
	home, _ := os.Stat(homePath)
	for above := false; ; above, dir = true, filepath.Dir(dir) {
		here, _ := os.Stat(dir)
		if above && (os.SameFile(here, home) || dir == filepath.Dir(dir)) {
			return found
		}
		for i, identity := range identities {
			if os.SameFile(here, identity) {
				found = append(found, open[i])
			}
		}
		if _, err := os.Lstat(filepath.Join(dir, ".qwen", "settings.json")); err == nil || os.SameFile(here, home) {
			return found
		}
	}
}

func (a Announcement) dial() (net.Conn, error) {
	if err := checkPrivate(filepath.Dir(a.Socket)); err != nil {
		return nil, err
	}
	return net.DialTimeout("unix", a.Socket, silence)
}

// greet connects and waits for the editor's first sign of life.
func (a Announcement) greet() (net.Conn, error) {
	conn, err := a.dial()
	if err != nil {
		return nil, err
	}
	if _, err := (impatient{conn}).Read(make([]byte, 1)); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// Ping reports whether the editor answers. The error is a timeout if it is frozen.
func (a Announcement) Ping() error {
	conn, err := a.greet()
	if err != nil {
		return err
	}
	return conn.Close()
}
