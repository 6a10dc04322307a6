package gitrepo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"time"
)

const (
	maxIndexBytes = 128 << 20
	// settleTime is the coarsest step of a file system's clock. A file younger than this
	// could change again and keep its time.
	settleTime = 2 * time.Second
)

var errIndex = errors.New("the repository's index is split or not understood")

type parsedIndex struct {
	info   fs.FileInfo
	sha256 bool
	links  []string
}

var indexes cache[parsedIndex]

// gitlinks returns the paths of the submodules in an index file.
func gitlinks(file string, sha256 bool) ([]string, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	known, found := indexes.get(file)
	if found && known.sha256 == sha256 && os.SameFile(known.info, info) &&
		known.info.Size() == info.Size() && known.info.ModTime().Equal(info.ModTime()) {
		return known.links, nil
	}
	settled := time.Since(info.ModTime()) > settleTime
	data, err := read(file, maxIndexBytes)
	if err != nil {
		return nil, err
	}
	hashSize := 20
	if sha256 {
		hashSize = 32
	}
	var links []string
	err = parseIndex(data, hashSize, func(name []byte, isGitlink bool) {
		if isGitlink && len(links) <= maxRepositories {
			links = append(links, string(name))
		}
	})
	if len(links) > maxRepositories {
		return nil, errors.New("the repository has too many submodules to check")
	}
	if err == nil && settled {
		indexes.put(file, parsedIndex{info, sha256, links})
	}
	return links, err
}

// Tracked returns each path in the index of the work tree at top, between zero bytes.
// It returns "" when they cannot be told, or when the index is over limit bytes.
func Tracked(top string, limit int64) string {
	gitDir := top + "/.git"
	if linked, err := pointer(gitDir, "gitdir: ", top); err == nil {
		gitDir = linked
	}
	data, err := read(gitDir+"/index", limit)
	if errors.Is(err, fs.ErrNotExist) {
		return "\x00"
	}
	// The lengths in the entries fit only one size of hash.
	for _, hashSize := range []int{20, 32} {
		names := make([]byte, 1, len(data)/2+1)
		if parseIndex(data, hashSize, func(name []byte, _ bool) { names = append(append(names, name...), 0) }) == nil {
			return string(names)
		}
	}
	return ""
}

// parseIndex reads versions 2 to 4 of the format in gitformat-index(5).
func parseIndex(data []byte, hashSize int, each func(name []byte, isGitlink bool)) error {
	const headerSize, statSize, modeOffset, gitlink, extended, nameMask = 12, 40, 24, 0o16, 0x4000, 0xfff
	if len(data) < headerSize+hashSize || string(data[:4]) != "DIRC" {
		return errIndex
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return errIndex
	}
	data = data[headerSize : len(data)-hashSize]
	var name []byte
	for range count {
		at := statSize + hashSize + 2
		if len(data) < at+2 {
			return errIndex
		}
		flags := binary.BigEndian.Uint16(data[at-2:])
		if flags&extended != 0 {
			at += 2
		}
		kept := 0
		if version == 4 {
			dropped, size := offsetVarint(data[at:])
			kept, at = len(name)-dropped, at+size
		}
		length := bytes.IndexByte(data[at:], 0)
		if kept < 0 || length < 0 || min(kept+length, nameMask) != int(flags&nameMask) {
			return errIndex
		}
		name = append(name[:kept], data[at:at+length]...)
		each(name, binary.BigEndian.Uint32(data[modeOffset:])>>12&0xf == gitlink)
		at += length + 1
		if version < 4 {
			at = (at + 7) &^ 7
		}
		data = data[min(at, len(data)):]
	}
	for len(data) >= 8 {
		size := int64(binary.BigEndian.Uint32(data[4:]))
		if string(data[:4]) == "link" || size > int64(len(data)-8) {
			return errIndex
		}
		data = data[8+size:]
	}
	return nil
}

// offsetVarint decodes a number of up to three bytes in git's offset encoding.
func offsetVarint(data []byte) (value, size int) {
	for i, c := range data[:min(3, len(data))] {
		value |= int(c & 0x7f)
		if c < 0x80 {
			return value, i + 1
		}
		value = (value + 1) << 7
	}
	return 1 << 30, 0
}
