//go:build unix

package jsonc

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters under sudo, and for a file shared with a group. Others may not give files away, which is no error.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
