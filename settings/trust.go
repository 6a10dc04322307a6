package settings

import (
	"errors"
	"path/filepath"

	"automode-ls/settings/jsonc"
)

// The values of trustedFolders.json.
const (
	trustFolder = "TRUST_FOLDER"
	trustParent = "TRUST_PARENT"
	doNotTrust  = "DO_NOT_TRUST"
)

// Trust records in trustedFolders.json whether the workspace folder's settings may loosen the guard.
// A refusal is recorded too, so that it holds below a trusted folder and against the editor's yes.
func Trust(options Options, trusted bool) error {
	places := newLoader(options).locate()
	if places.root == "" {
		return errors.New("there is no workspace folder to trust")
	}
	if places.trust == "" {
		return errNoHome
	}
	folder, err := filepath.EvalSymlinks(places.root)
	if err != nil {
		return err
	}
	level := doNotTrust
	if trusted {
		level = trustFolder
	}
	return jsonc.Edit(places.trust, func(text []byte) ([]byte, error) {
		if entries, _ := jsonc.Parse(text); places.root != folder && entries.Get(places.root).Kind() != jsonc.Absent {
			if text, err = jsonc.Set(text, level, places.root); err != nil {
				return nil, err
			}
		}
		return jsonc.Set(text, level, folder)
	})
}

// judgeTrust combines the editor's verdict with the trust file's. A no from either wins, and silence from both is a no.
// It returns why the folder is not trusted, or nothing when it is.
func judgeTrust(root string, editor *bool, path string, file jsonc.File) (distrust string) {
	if editor != nil && !*editor {
		return "the editor has not been told to trust it"
	}
	entries, err := file.Parse()
	if err != nil {
		return path + " cannot be read: " + err.Error()
	}
	switch level := trustLevel(root, entries); {
	case level == doNotTrust:
		return path + " marks it DO_NOT_TRUST"
	case level == "" && editor == nil:
		return "nobody has trusted it yet"
	}
	return ""
}

// trustLevel returns the level of the deepest entry above the folder; at one depth a refusal wins.
// Links are resolved, so that a link inside a trusted folder lends no trust to where it leads.
func trustLevel(root string, entries jsonc.Node) (level string) {
	if entries.Len() == 0 {
		return ""
	}
	realRoot, err := filepath.EvalSymlinks(root)
	if err != nil {
		realRoot = root
	}
	levels := make(map[string]string, entries.Len())
	for entry := range entries.Children {
		levels[entry.Key()] = entry.Text()
	}
	depth := -1
	for folder, said := range levels {
		if !filepath.IsAbs(folder) || said != trustFolder && said != trustParent && said != doNotTrust {
			continue
		}
		if folder = filepath.Clean(folder); said == trustParent {
			folder = filepath.Dir(folder)
		}
		if root != realRoot && contains(folder, root) {
			if resolved, err := filepath.EvalSymlinks(folder); err == nil {
				folder = resolved
			}
		}
		if contains(folder, realRoot) && (len(folder) > depth || len(folder) == depth && said == doNotTrust) {
			level, depth = said, len(folder)
		}
	}
	return level
}

func contains(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
