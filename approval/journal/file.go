package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// checkpointEvery bounds what a new process replays, whatever the session's length.
const checkpointEvery = 96 << 10

// File is one session's file. Any number of processes may have it open, with no lock: each record is
// one appending write, and state is only ever the sum of the records. A File itself is for one goroutine.
//
// A record has a line break on both sides, so that a line torn by a crash takes no other with it.
type File struct {
	dir, path string
	file      *os.File
	identity  fs.FileInfo
	// replayed is how far Replay has got, or -1 before its first call.
	replayed int64
	line     bytes.Buffer
}

// Open returns a session's file. The disk is not touched until it is used.
func Open(dir, session string) *File {
	return &File{dir: dir, path: filepath.Join(sessionsDir(dir), fileName(session)), replayed: -1}
}

// Close releases the file. A later use opens it again.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close()
		f.file = nil
	}
}

// open makes sure that f.file is what now stands at the path, which pruning may have removed.
func (f *File) open(create bool) error {
	if f.file != nil {
		if info, err := os.Stat(f.path); err == nil && os.SameFile(info, f.identity) {
			return nil
		}
		f.Close()
	}
	file, err := os.OpenFile(f.path, os.O_RDWR|os.O_APPEND, 0)
	if errors.Is(err, fs.ErrNotExist) && create {
		if err = os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
			return err
		}
		pruneIfDue(f.dir)
		file, err = os.OpenFile(f.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	}
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return fmt.Errorf("%s is not a regular file", f.path)
	}
	if f.identity != nil && (!os.SameFile(info, f.identity) || info.Size() < f.replayed) {
		f.replayed = min(f.replayed, 0)
	}
	f.file, f.identity = file, info
	return nil
}

// Appended says what a caller should do after Append.
type Appended struct {
	// Next is set when the record directly follows those replayed. Replay then skips it, and the caller applies it.
	Next bool
	// CheckpointDue is set for one writer each time the file has grown enough.
	CheckpointDue bool
}

// Append writes a record at the end of the file.
func (f *File) Append(record *Record) (Appended, error) {
	if err := f.open(true); err != nil {
		return Appended{}, err
	}
	record.Version = Version
	if f.line.Cap() > checkpointEvery {
		f.line = bytes.Buffer{}
	}
	f.line.Reset()
	f.line.WriteByte('\n')
	if err := json.MarshalWrite(&f.line, record, jsontext.AllowInvalidUTF8(true)); err != nil {
		return Appended{}, err
	}
	f.line.WriteByte('\n')
	if _, err := f.file.Write(f.line.Bytes()); err != nil {
		return Appended{}, err
	}
	end, err := f.file.Seek(0, io.SeekCurrent)
	start := end - int64(f.line.Len())
	appended := Appended{Next: start == f.replayed, CheckpointDue: start/checkpointEvery != end/checkpointEvery}
	if appended.Next {
		f.replayed = end
	}
	return appended, err
}

// Checkpoint stores the state that the records replayed so far add up to.
func (f *File) Checkpoint(record *Record) error {
	record.Kind, record.UpTo = Checkpoint, max(f.replayed, 0)
	_, err := f.Append(record)
	pruneIfDue(f.dir)
	return err
}

// Replay passes on the records written since its last call. Its first call starts with the latest checkpoint.
func (f *File) Replay(apply func(*Record)) error {
	if err := f.open(false); errors.Is(err, fs.ErrNotExist) {
		f.replayed = 0
		return nil
	} else if err != nil {
		return err
	}
	size, err := f.file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if f.replayed < 0 {
		f.replayed = 0
		if checkpoint := latestCheckpoint(f.file, size); checkpoint != nil {
			apply(checkpoint)
			f.replayed = checkpoint.UpTo
		}
	}
	f.replayed, err = readRecords(f.file, f.replayed, size, apply)
	return err
}

// checkpointPrefix starts a checkpoint's line. No other text can hold it, since JSON escapes line breaks.
var checkpointPrefix = []byte("\n{\"v\":1,\"kind\":\"checkpoint\"")

func latestCheckpoint(file io.ReaderAt, size int64) *Record {
	if size < checkpointEvery {
		return nil
	}
	for window := int64(checkpointEvery + checkpointEvery/8); ; window *= 2 {
		tail := make([]byte, min(window, size))
		if _, err := file.ReadAt(tail, size-int64(len(tail))); err != nil {
			return nil
		}
		for at := bytes.LastIndex(tail, checkpointPrefix); at >= 0; at = bytes.LastIndex(tail[:at], checkpointPrefix) {
			line, _, _ := bytes.Cut(tail[at+1:], []byte("\n"))
			if record := parse(line); record != nil && record.UpTo >= 0 && record.UpTo <= size {
				return record
			}
		}
		if window >= size {
			return nil
		}
	}
}

// readRecords passes on each whole record, but for checkpoints, between two offsets, and returns where the last one ended.
func readRecords(file io.ReaderAt, from, to int64, each func(*Record)) (int64, error) {
	if from >= to {
		return from, nil
	}
	reader := bufio.NewReaderSize(io.NewSectionReader(file, from, to-from), int(min(to-from, checkpointEvery)))
	for {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return from, nil
		} else if err != nil {
			return from, err
		}
		from += int64(len(line))
		if len(line) > 1 && !bytes.HasPrefix(line, checkpointPrefix[1:]) {
			if record := parse(line); record != nil {
				each(record)
			}
		}
	}
}

// parse returns nil for a torn line, and for a format that this release does not know.
func parse(line []byte) *Record {
	var record Record
	if json.Unmarshal(line, &record) != nil || record.Version != Version {
		return nil
	}
	return &record
}
