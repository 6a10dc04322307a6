package paths

import (
	"cmp"
	"slices"

	"automode-ls/settings"
)

// Workspace judges paths for one settings snapshot. It is safe for concurrent use.
type Workspace struct {
	// Root and Home hold each folder as given and, where that differs, as resolved. Root is empty with no workspace.
	Root, Home []string
	// folders holds the resolved root and the folders that extend it.
	folders []string
	// foldedFolders holds those folders, as given too, folded.
	foldedFolders []string
	contextFiles  names
	inputs        []string
	userFolder    string
	// ownPaths holds the guard's state and socket, and own their folded forms.
	ownPaths, own []string
	program       string
}

// NewWorkspace prepares the checks for a snapshot. own lists the guard's state and socket, and program is its executable.
func NewWorkspace(snapshot *settings.Snapshot, own []string, program string) *Workspace {
	var resolver Resolver
	w := &Workspace{inputs: snapshot.Inputs, ownPaths: own, program: resolver.Locate(cmp.Or(program, "/automode-ls")).Real[0], Home: slices.Collect(resolver.Locate(snapshot.Home).Forms)}
	folders := snapshot.IncludeDirectories
	if snapshot.Root != "" {
		w.Root = slices.Collect(resolver.Locate(snapshot.Root).Forms)
		folders = append([]string{snapshot.Root}, folders...)
	}
	for _, folder := range folders {
		location := resolver.Locate(folder)
		w.folders = append(w.folders, location.Real[0])
		w.foldedFolders = appendFolded(w.foldedFolders, location)
	}
	for _, name := range snapshot.ContextFiles {
		if name = Fold(POSIX.Clean(name))[1:]; name != "" {
			w.contextFiles = append(w.contextFiles, name)
		}
	}
	for _, file := range snapshot.Files {
		if file.Scope == settings.User {
			w.userFolder = Native.Clean(file.Path + "/..")
		}
	}
	for _, name := range own {
		w.own = appendFolded(w.own, resolver.Locate(name))
	}
	return w
}

func appendFolded(list []string, location Location) []string {
	for form := range location.Forms {
		list = append(list, Fold(form))
	}
	return list
}

// Contains reports whether a location is proven to lie inside the workspace.
func (w *Workspace) Contains(location Location) bool {
	for _, resolved := range location.Real {
		if !slices.ContainsFunc(w.folders, func(folder string) bool { return Within(folder, resolved) }) {
			return false
		}
	}
	return !location.Unsure && len(location.Real) > 0
}

// Own reports whether a location is, or lies in, the guard's state or socket.
func (w *Workspace) Own(location Location) bool {
	for form := range location.Forms {
		folded := Fold(form)
		if slices.ContainsFunc(w.own, func(own string) bool { return Within(own, folded) }) {
			return true
		}
	}
	return false
}

// Counted returns the part of a folded path in which names count: what follows the workspace
// folder for a path inside one, since a workspace may itself lie in `.claude/worktrees`.
func (w *Workspace) Counted(folded string) string {
	rest, _ := w.counted(folded)
	return rest
}

func (w *Workspace) counted(folded string) (rest string, inside bool) {
	for _, folder := range w.foldedFolders {
		if rest, ok := POSIX.Below(folder, folded); ok {
			return rest, true
		}
	}
	return folded, false
}

// IsProgram reports whether a resolved path is the guard's own executable.
func (w *Workspace) IsProgram(name string) bool { return name == w.program }
