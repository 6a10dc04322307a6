package link

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

// checkPrivate fails unless dir is a real folder. It lies in the user's profile, whose access list it inherits.
func checkPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s must be a folder", dir)
	}
	return err
}

func refused(err error) bool { return errors.Is(err, windows.WSAECONNREFUSED) }

func shortTempDir() string { return os.TempDir() }
