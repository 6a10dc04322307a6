package watch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is Linux's limit on the symbolic links in one path.
const maxLinks = 40

// Resolve follows every symbolic link in a path, whose end need not exist.
// It also returns the links on the way, each of which changes where the path leads.
func Resolve(path string) (target string, links []string, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return "", nil, err
	}
	target, rest := splitRoot(path)
	for rest != "" {
		var name string
		name, rest, _ = strings.Cut(rest, string(filepath.Separator))
		next := filepath.Join(target, name)
		destination, notLink := os.Readlink(next)
		if notLink != nil {
			target = next
			continue
		}
		if links = append(links, next); len(links) > maxLinks {
			return next, links, errors.New("too many levels of symbolic links")
		}
		if destination = filepath.FromSlash(destination); filepath.IsAbs(destination) {
			target, destination = splitRoot(destination)
		}
		rest = destination + string(filepath.Separator) + rest
	}
	return target, links, nil
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), path[len(volume):]
}
