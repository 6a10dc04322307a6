package connect

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/natefinch/atomic"

	"automode-ls/settings/jsonc"
)

// record is what Disconnect must know of a configuration as it was. It is no copy, which would hold the user's keys.
type record struct {
	NoFile   bool `json:"noFile,omitzero"`
	NoFolder bool `json:"noFolder,omitzero"`
	// Blank is the text of a file that held no value.
	Blank *string `json:"blank,omitzero"`
	// Containers names the lists and objects that we add to and that were there already.
	Containers []string `json:"containers,omitzero"`
	// Mode is the approval mode that we replaced, as it was written. It is empty if there was none, and nil if we left it.
	Mode *string `json:"mode,omitzero"`
}

func name(at path) string { return fmt.Sprint(at) }

func (c *config) recordFile() string {
	return filepath.Join(c.program.shared, "connections", fmt.Sprintf("%s-%.6x.json", c.agent.Name, sha256.Sum256([]byte(c.file))))
}

// recall returns the zero record for a hook that was set up by hand.
func (c *config) recall() (earlier record) {
	if text, err := os.ReadFile(c.recordFile()); err != nil || json.Unmarshal(text, &earlier) != nil {
		return record{}
	}
	return earlier
}

// remember records a text that is about to be connected. If it has our hooks already, the first record stands.
func (c *config) remember(text []byte, folderExisted bool) error {
	d := newDraft(text)
	earlier := c.recall()
	if !c.hasHooks(d.root) {
		earlier = record{NoFile: jsonc.Read(c.file).Info == nil, NoFolder: !folderExisted}
		if d.root.Kind() == jsonc.Absent {
			earlier.Blank = new(string(text))
		}
		containers := []path{{"hooks"}, modePath[:1]}
		for _, event := range c.events() {
			containers = append(containers, path{"hooks", event})
		}
		for _, at := range containers {
			if d.root.Get(at...).Kind() != jsonc.Absent {
				earlier.Containers = append(earlier.Containers, name(at))
			}
		}
	}
	if c.setsMode && d.root.Get(modePath...).Text() != wantedMode {
		earlier.Mode = new(string(d.source(modePath)))
	}
	encoded, err := json.Marshal(earlier)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.recordFile()), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(c.recordFile(), bytes.NewReader(encoded))
}

// forget may fail: a record is used only while the hooks are there, and the next Connect replaces it.
func (c *config) forget() { _ = os.Remove(c.recordFile()) }
