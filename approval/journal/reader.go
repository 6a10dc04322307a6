package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Reader reads every session's records, for the audit log.
type Reader struct {
	// Dir is the state folder.
	Dir string
	// read holds how far each file has been read.
	read map[string]int64
}

// Next returns, oldest first, the records written since its last call, or all of them at first.
// When session is not empty, only that session's are read.
func (r *Reader) Next(session string) (records []Record, err error) {
	files, err := sessionFiles(r.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	read := make(map[string]int64, len(files))
	for _, info := range files {
		name := info.Name()
		if session != "" && name != fileName(session) {
			continue
		}
		if r.read[name] <= info.Size() {
			read[name] = r.read[name]
		}
		if read[name] == info.Size() {
			continue
		}
		file, err := os.Open(filepath.Join(sessionsDir(r.Dir), name))
		if err == nil {
			read[name], err = readRecords(file, read[name], info.Size(), func(record *Record) { records = append(records, *record) })
			_ = file.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	r.read = read
	slices.SortStableFunc(records, func(a, b Record) int { return a.Time.Compare(b.Time) })
	return records, nil
}
