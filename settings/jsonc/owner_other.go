//go:build !unix

package jsonc

import (
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}
