package gitrepo

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/gcfg/v2"
)

const (
	maxConfigBytes = 1 << 20
	maxIncludes    = 32
)

// settings gathers what matters from a repository's configuration files.
// Every conditional include counts, and so does a value that a later one overrides.
type settings struct {
	*inspection
	hooks       []string
	workTree    string
	perWorkTree bool
	sha256      bool
	includes    int
}

// variable is one line of configuration. Its key is lower-case, with "*" for any subsection.
type variable struct{ key, value string }

func (s *settings) load(file string, depth int) error {
	variables, err := parse(file)
	if err != nil {
		return unlessMissing(err)
	}
	for _, v := range variables {
		if v.hazard()&s.use != 0 {
			return fmt.Errorf("the repository's configuration sets %s", v.key)
		}
		switch v.key {
		case "core.hookspath":
			path, err := s.path(v.value)
			if err != nil {
				return err
			}
			s.hooks = append(s.hooks, path)
		case "core.worktree":
			s.workTree = v.value
		case "extensions.worktreeconfig":
			s.perWorkTree = true
		case "extensions.objectformat":
			s.sha256 = depth == 0 && v.value == "sha256" || depth > 0 && s.sha256
		case "include.path", "includeif.*.path":
			if s.includes++; s.includes > maxIncludes {
				return errors.New("the repository's configuration has too many includes")
			}
			path, err := s.path(v.value)
			if err != nil {
				return err
			}
			dir, _ := filepath.Split(file)
			if err := s.load(join(dir, path), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// path expands a value that git treats as a path.
func (s *settings) path(value string) (string, error) {
	if rest, found := strings.CutPrefix(value, "~/"); found {
		return s.home + "/" + rest, nil
	}
	// Git versions differ on tabs and the like in a value.
	if strings.IndexAny(value, "~%:") == 0 || strings.ContainsAny(value, "\t\r\n\b") || strings.TrimSpace(value) != value {
		return "", fmt.Errorf("the repository's configuration has a path that is not understood: %q", value)
	}
	return value, nil
}

// hazard returns the uses in which the variable makes git run a program or open a connection.
func (v variable) hazard() Use {
	switch v.value {
	case "false", "no", "off", "0":
		// Only these keys take a boolean; to the others it is the name of a program.
		switch v.key {
		case "core.fsmonitor", "log.showsignature", "remote.*.promisor", "status.submodulesummary":
			return 0
		}
	}
	section, _, _ := strings.Cut(v.key, ".")
	switch {
	case v.key == "core.pager" || section == "pager":
		switch v.value {
		case "", "cat", "less", "false", "true":
			return 0
		}
		return Pager
	case section == "pretty" || v.key == "format.pretty" || strings.HasSuffix(v.key, ".sort"):
		if ChecksSignatures(v.value) {
			return Any
		}
	case section == "hook" || v.key == "status.submodulesummary":
		return Index
	case v.key == "blame.ignorerevsfile" && !strings.HasSuffix(v.value, "ignore-revs"):
		return Diffs // git prints a line of the file that is not a commit
	case v.key == "diff.submodule" && v.value != "short":
		return Diffs
	}
	switch v.key {
	case "core.fsmonitor", "extensions.partialclone", "remote.*.promisor", "remote.*.partialclonefilter",
		"core.usebuiltinfsmonitor", "core.virtualfilesystem", "core.usegvfshelper":
		return Any
	case "filter.*.clean", "filter.*.smudge", "filter.*.process", "lfs.*.clean", "lfs.*.smudge":
		return Index
	case "diff.external", "diff.*.command", "diff.*.textconv", "log.showsignature", "log.diffmerges":
		return Diffs
	}
	return 0
}

// ChecksSignatures reports whether a format or a sort key may make git run the signing program.
func ChecksSignatures(format string) bool {
	return slices.ContainsFunc([]string{"%G", "%+G", "%-G", "% G", "signature"}, func(sign string) bool { return strings.Contains(format, sign) })
}

type parsedConfig struct {
	data      []byte
	variables []variable
}

var configs cache[parsedConfig]

// parse reads the file every time, which costs little more than asking whether it has changed.
func parse(file string) ([]variable, error) {
	data, err := read(file, maxConfigBytes)
	if err != nil {
		return nil, err
	}
	if known, found := configs.get(file); found && bytes.Equal(known.data, data) {
		return known.variables, nil
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, errors.New(file + " holds a zero byte") // git would cut a name short there
	}
	var variables []variable
	err = gcfg.ReadWithOptions(bytes.NewReader(data), gcfg.WithCallback(func(e gcfg.Event) error {
		if e.Key == "" {
			return nil
		}
		separator := "."
		if e.HasSubsection {
			separator = ".*."
		}
		variables = append(variables, variable{strings.ToLower(e.Section + separator + e.Key), e.Value})
		return nil
	}))
	if err != nil {
		return nil, fmt.Errorf("%s does not parse: %w", file, err)
	}
	configs.put(file, parsedConfig{data, variables})
	return variables, nil
}
