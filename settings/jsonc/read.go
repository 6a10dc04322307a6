package jsonc

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"automode-ls/watch"
)

const (
	// MaxSize is the largest file that is read.
	MaxSize = 4 << 20
	// SaveTime is how long an editor may leave a file empty, missing or half written while it saves.
	SaveTime = 500 * time.Millisecond
	// retryEvery is the pause between two looks at a file that is being saved.
	retryEvery = 4 * time.Millisecond
)

var (
	// ErrTooLarge is the error for a file over MaxSize.
	ErrTooLarge = errors.New("the file is larger than the limit of 4 MiB")
	errChanging = errors.New("the file keeps changing")
)

// File is what one look at a path found.
type File struct {
	// Info is nil when there is no file, or it cannot be reached.
	Info fs.FileInfo
	// Text is UTF-8, without a byte order mark.
	Text []byte
	// Err says why the file cannot be read, without its path. A missing file is no error.
	Err error
	// Raw is the bytes as they are on disk.
	Raw []byte
}

// Read reads a text file that is UTF-8, or UTF-16 with a byte order mark. It never waits on a FIFO or a device.
func Read(path string) File {
	f := readRaw(path)
	if pathErr, ok := errors.AsType[*fs.PathError](f.Err); ok {
		f.Err = pathErr.Err
	}
	if errors.Is(f.Err, fs.ErrNotExist) || errors.Is(f.Err, syscall.ENOTDIR) {
		return File{}
	}
	if f.Err == nil {
		f.Text, _, f.Err = transform.Bytes(unicode.BOMOverride(transform.Nop), f.Raw)
	}
	return f
}

func readRaw(path string) File {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return File{Err: err}
	case info.IsDir():
		return File{Info: info, Err: errors.New("it is a folder, not a file")}
	case info.Mode()&fs.ModeCharDevice != 0 && isNullDevice(info):
		return File{}
	case !info.Mode().IsRegular():
		return File{Info: info, Err: errors.New("it is a pipe, a socket or a device, not a file")}
	case info.Size() > MaxSize:
		return File{Info: info, Err: ErrTooLarge}
	case info.Size() == 0:
		return File{Info: info} // Some files of /proc claim this size, and block their reader.
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return File{Info: info, Err: err}
	}
	defer file.Close()
	raw := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := raw.ReadFrom(io.LimitReader(file, info.Size()+1)); err != nil {
		return File{Info: info, Err: err}
	}
	if after, _ := file.Stat(); !watch.Unchanged(info, after) || int64(raw.Len()) != info.Size() {
		return File{Info: info, Err: errChanging}
	}
	return File{Info: info, Raw: raw.Bytes()}
}

func isNullDevice(info fs.FileInfo) bool {
	null, err := os.Stat(os.DevNull)
	return err == nil && os.SameFile(info, null)
}

// Torn reports whether the file changed while it was read, so that nothing is known of its text.
func (f File) Torn() bool { return errors.Is(f.Err, errChanging) }

// Parse parses the file's text, or returns the error of reading it.
func (f File) Parse() (Node, error) {
	if f.Err != nil {
		return Node{}, f.Err
	}
	return Parse(f.Text)
}

// ReadSettled reads and parses a file. One that seems to be in the middle of a save gets SaveTime to become whole.
func ReadSettled(path string) (File, Node, error) {
	var previous File
	for deadline := time.Now().Add(SaveTime + 2*retryEvery); ; time.Sleep(retryEvery) {
		now, f := time.Now(), Read(path)
		root, err := f.Parse()
		_, malformed := errors.AsType[*SyntaxError](err)
		switch {
		case root.Kind() != Absent, f.Err != nil && !f.Torn():
			return f, root, err
		case f.Info == nil && !movedAside(path, now):
			return f, root, err
		// Truncation shows before the new time stamp does, so an empty file is believed only at the second look.
		case f.Info != nil && !f.Torn() && !recent(f.Info, now) && (malformed || watch.Unchanged(previous.Info, f.Info)):
			return f, root, err
		case now.After(deadline):
			if err == nil && f.Info != nil && time.Since(f.Info.ModTime()) >= 0 {
				f.Err, err = errChanging, errChanging
			}
			return f, root, err
		}
		previous = f
	}
}

func recent(info fs.FileInfo, now time.Time) bool { return now.Sub(info.ModTime()).Abs() < SaveTime }

// movedAside reports whether a missing file has just been renamed to a backup, as Vim and Emacs do before they write.
func movedAside(path string, now time.Time) bool {
	folder, name := filepath.Split(path)
	if info, err := os.Stat(folder); err != nil || !recent(info, now) {
		return false
	}
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		// The file's own name counts too, if it has come back meanwhile.
		return strings.HasPrefix(entry.Name(), name) && entry.Type().IsRegular()
	})
}
