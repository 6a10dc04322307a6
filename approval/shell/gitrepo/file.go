package gitrepo

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
)

// read returns a regular file of at most limit bytes. It never waits on a FIFO.
func read(path string, limit int64) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > limit {
		return nil, errors.New(path + " is too large or not a regular file")
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// cache holds what was made from a few files. Its user checks that an entry is still good.
type cache[T any] struct {
	mu      sync.Mutex
	entries map[string]T
}

func (c *cache[T]) get(path string) (T, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, found := c.entries[path]
	return entry, found
}

func (c *cache[T]) put(path string, entry T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || len(c.entries) >= maxRepositories {
		c.entries = map[string]T{}
	}
	c.entries[path] = entry
}
