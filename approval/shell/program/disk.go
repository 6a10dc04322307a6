package program

import (
	"io/fs"
	"os"

	"automode-ls/approval/shell/gitrepo"
)

const (
	// maxEntries bounds the folder entries that are read for one command line.
	maxEntries = 50_000
	// lookupCost is what a search up the folders counts for, in entries.
	lookupCost = 100
)

// Disk is the file system as one command line sees it. It bounds the work spent looking. The zero value is ready.
type Disk struct {
	// Planted is set when earlier commands may have made files that are not on the disk yet.
	Planted bool

	spent        int
	repositories map[repositoryUse]gitrepo.Report
}

type repositoryUse struct {
	dir string
	use gitrepo.Use
}

// Spend counts entries against the bound, and reports whether it still holds.
func (d *Disk) Spend(entries int) bool {
	d.spent += entries
	return d.spent <= maxEntries
}

// ReadDir lists a folder in no order, or reports false past the bound. Anything but a readable folder is empty.
func (d *Disk) ReadDir(dir string) ([]fs.DirEntry, bool) {
	if !d.Spend(1) {
		return nil, false
	}
	// The final dot makes the system refuse a FIFO, which it would otherwise wait on.
	folder, err := os.Open(dir + "/.")
	if err != nil {
		return nil, true
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(maxEntries - d.spent + 1)
	if !d.Spend(len(entries)) {
		return nil, false
	}
	return entries, true
}

// repository reports on the repository that git would find from a directory.
func (s Site) repository(dir string, use gitrepo.Use) gitrepo.Report {
	key := repositoryUse{dir, use}
	if report, found := s.repositories[key]; found {
		return report
	}
	if dir == "" || s.Planted && !exists(dir) || !s.Spend(lookupCost) {
		return gitrepo.Report{Hazard: "the repository is known only at run time"}
	}
	if s.repositories == nil {
		s.repositories = map[repositoryUse]gitrepo.Report{}
	}
	s.repositories[key] = gitrepo.Inspect(dir, s.Home, use)
	return s.repositories[key]
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
