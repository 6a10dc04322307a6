package jsonc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"automode-ls/watch"
)

// editTime bounds the wait for other writers.
const editTime = 10 * time.Second

// Edit replaces a file's text with what change makes of it, atomically and without losing another writer's save.
// It keeps the encoding, mode, owner and symbolic links. A missing file is empty text, and is created for this user only.
// Text that does not parse, before or after, is an error. change may be called more than once.
func Edit(path string, change func(text []byte) ([]byte, error)) error {
	if err := edit(path, change); err != nil {
		return fmt.Errorf("cannot change %s: %w", path, err)
	}
	return nil
}

func edit(path string, change func([]byte) ([]byte, error)) error {
	path, _, err := watch.Resolve(path)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(path)); errors.Is(err, fs.ErrNotExist) {
		if text, err := change(nil); err != nil || len(text) == 0 {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), editTime)
	defer cancel()
	lock, err := lockFolder(ctx, filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("locking its folder: %w", err)
	}
	defer lock.Close()
	for {
		if err := editOnce(path, change); !errors.Is(err, errChanging) || ctx.Err() != nil {
			return err
		}
	}
}

// lockFolder locks the folder itself, which leaves nothing behind, or a file in it where folders take no locks (Windows, NFS).
func lockFolder(ctx context.Context, folder string) (*flock.Flock, error) {
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	_, err := lock.TryLockContext(ctx, retryEvery)
	if err != nil && ctx.Err() == nil {
		lock = flock.New(filepath.Join(folder, ".automode-ls.lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
		_, err = lock.TryLockContext(ctx, retryEvery)
	}
	return lock, err
}

func editOnce(path string, change func([]byte) ([]byte, error)) error {
	old, _, err := ReadSettled(path)
	if err != nil {
		return err
	}
	text, err := change(bytes.Clone(old.Text))
	if err != nil || bytes.Equal(text, old.Text) {
		return err
	}
	if old.Info != nil && old.Info.Mode()&0o200 == 0 {
		return errors.New("the file is read-only")
	}
	if _, err := Parse(text); err != nil {
		return fmt.Errorf("the change would break it: %w", err)
	}
	raw, err := encodingOf(old.Raw).NewEncoder().Bytes(text)
	if err != nil {
		return err
	}
	if len(raw) > MaxSize {
		return ErrTooLarge
	}
	// One name serves, under the lock, so that the next edit clears what a killed one left.
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".automode-ls")
	_ = os.Remove(draft)
	defer os.Remove(draft)
	if err := writeDraft(draft, raw, old.Info); err != nil {
		return err
	}
	return commit(draft, path, old)
}

func encodingOf(raw []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(raw, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

func writeDraft(path string, raw []byte, like fs.FileInfo) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(raw)
	if err == nil && like != nil {
		keepOwner(file, like)
		err = file.Chmod(like.Mode())
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// commit puts the draft in the file's place, unless a person, who takes no lock, has saved since old was read.
func commit(draft, path string, old File) error {
	stillOld := func(path string) bool {
		now := Read(path)
		return now.Err == nil && watch.Unchanged(now.Info, old.Info) && bytes.Equal(now.Raw, old.Raw)
	}
	switch {
	case !stillOld(path):
		return errChanging
	case old.Info == nil || exchange(draft, path) != nil:
		return atomic.ReplaceFile(draft, path)
	case stillOld(draft):
		return nil
	}
	// The save came between the check and the exchange. It is under the draft's name now, and goes back.
	if err := exchange(draft, path); err != nil {
		return err
	}
	return errChanging
}
