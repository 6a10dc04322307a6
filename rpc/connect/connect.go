// Package connect adds our hook to an agent's user configuration, and takes it out again.
package connect

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"automode-ls/classifier/mask"
	"automode-ls/rpc/hook"
	"automode-ls/rpc/inert"
	"automode-ls/settings/jsonc"
	"automode-ls/watch"
)

// Change is an edit of an agent's configuration that has not been made yet.
type Change struct {
	// File is the configuration.
	File string
	// Advice is what the user should know or do afterwards.
	Advice string

	before, after []byte
	apply         func() error
}

// Needed reports whether the change alters the file.
func (c *Change) Needed() bool { return !bytes.Equal(c.before, c.after) }

// Diff shows the change, fit for a terminal. The lines around it may hold keys, so it is masked.
func (c *Change) Diff() string {
	before, after := strings.ReplaceAll(string(c.before), "\r\n", "\n"), strings.ReplaceAll(string(c.after), "\r\n", "\n")
	return inert.Block(mask.Secrets(udiff.Unified(c.File, c.File, before, after)))
}

// Apply makes the change on the file as it is by then. If it is killed, the file is whole, old or new.
func (c *Change) Apply() error { return c.apply() }

// Connect plans to put an agent under the guard.
func Connect(agent *hook.Agent) (*Change, error) {
	config, err := configOf(agent)
	if err != nil {
		return nil, err
	}
	change, err := config.plan(config.connected)
	if err != nil {
		return nil, err
	}
	change.Advice = config.advice
	change.apply = func() error {
		if err := config.program.install(); err != nil {
			return err
		}
		_, err := os.Stat(filepath.Dir(config.file))
		folderExisted := err == nil
		return jsonc.Edit(config.file, func(text []byte) ([]byte, error) {
			connected, err := config.connected(text)
			if err != nil || bytes.Equal(connected, text) {
				return text, err
			}
			// The record comes first, so that no kill leaves a change that cannot be undone.
			return connected, config.remember(text, folderExisted)
		})
	}
	return change, nil
}

// Disconnect plans to undo Connect, keeping what the user has changed since.
func Disconnect(agent *hook.Agent) (*Change, error) {
	config, err := configOf(agent)
	if err != nil {
		return nil, err
	}
	earlier := config.recall()
	restore := func(text []byte) ([]byte, error) { return config.disconnected(text, earlier) }
	change, err := config.plan(restore)
	if err != nil {
		return nil, err
	}
	change.Advice = "Sessions that are already running may keep the hook until they are restarted."
	change.apply = func() error {
		var err error
		if earlier.NoFile && len(change.after) == 0 && change.Needed() && bytes.Equal(jsonc.Read(config.file).Text, change.before) {
			err = removeFile(config.file, earlier.NoFolder)
		} else {
			err = jsonc.Edit(config.file, restore)
		}
		if err == nil {
			config.forget()
		}
		return err
	}
	return change, nil
}

func (c *config) plan(edit func([]byte) ([]byte, error)) (*Change, error) {
	file, _, err := jsonc.ReadSettled(c.file)
	change := &Change{File: c.file, before: file.Text}
	if err == nil {
		change.after, err = edit(file.Text)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot change %s: %w", c.file, err)
	}
	return change, nil
}

// removeFile keeps a symbolic link that was there before the file was.
func removeFile(path string, andEmptyFolder bool) error {
	target, _, err := watch.Resolve(path)
	if err == nil {
		err = os.Remove(target)
	}
	if err == nil && andEmptyFolder {
		_ = os.Remove(filepath.Dir(path))
	}
	return err
}
