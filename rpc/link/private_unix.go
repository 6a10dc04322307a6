//go:build unix

package link

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// checkPrivate fails unless dir is a real folder that only this user can enter.
func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.IsDir() || int(stat.Uid) != os.Geteuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s must be a folder of yours with mode 700", dir)
	}
	return nil
}

func refused(err error) bool { return errors.Is(err, syscall.ECONNREFUSED) }

// shortTempDir is used in place of $TMPDIR, which may be too long for a socket.
func shortTempDir() string { return "/tmp" }
