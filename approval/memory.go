package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/journal"
	"automode-ls/approval/paths"
	"automode-ls/approval/tools"
	"automode-ls/classifier/mask"
)

// maxNamedFiles bounds what one remembered verdict stores.
const maxNamedFiles = 32

// memory returns what a verdict on this call would be remembered as, or nil if it never is.
// keys lists what an earlier verdict on it may be remembered under: this very line, or the same
// commands that are not read-only, with the same input.
func (t *trial) memory() (memory *journal.Memory, keys []string) {
	set := t.Effects
	if t.Class != tools.Shell || !t.mayPassLocally() || t.secret != "" || t.outside != "" || t.call.LeavesSandbox ||
		set.Unknown != "" || len(set.Hosts) > 0 || len(set.Commands) == 0 || set.ReadOnly() {
		return nil, nil
	}
	key, memory := sha256.New(), &journal.Memory{}
	fmt.Fprintf(key, "%q %q", t.policy.Digest, t.Tool)
	// What feeds a command is part of what it does, so then only the same text shares the verdict.
	fed := t.fedByPipe() || strings.Contains(t.Command, "<")
	if fed {
		fmt.Fprintf(key, "%q", t.Command)
	}
	for i := range set.Commands {
		command := &set.Commands[i]
		if command.Traits.Has(effect.Deletes | effect.Network | effect.Privileged) {
			return nil, nil
		}
		if command.Traits.Has(effect.ReadOnly) {
			continue
		}
		if command.Traits.Has(effect.Opaque) || command.Dir == "" {
			return nil, nil
		}
		dir := t.Search.Resolver.Locate(command.Dir).Real[0]
		fmt.Fprintf(key, "\n%q %#v %q", dir, command.Args, command.Extras)
		for _, file := range command.Files {
			fmt.Fprintf(key, " %d%q", file.Access, file.Path)
		}
		if len(command.Args) > 0 && strings.Contains(command.Args[0].Text, "/") {
			memory.Names = append(memory.Names, journalPath(t.Search.Resolver.Locate(paths.Native.Join(dir, command.Args[0].Text)).Real[0]))
		}
	}
	for _, file := range t.Files {
		if fed || !file.Command.Traits.Has(effect.ReadOnly) {
			for _, resolved := range file.Location.Real {
				memory.Names = append(memory.Names, journalPath(resolved))
			}
		}
	}
	slices.Sort(memory.Names)
	if memory.Names = slices.Compact(memory.Names); len(memory.Names) > maxNamedFiles {
		return nil, nil
	}
	commands := hex.EncodeToString(key.Sum(nil)[:16])
	fmt.Fprintf(key, "\n%q", t.Command)
	line := hex.EncodeToString(key.Sum(nil)[:16])
	if memory.Key = commands; t.mayNotRun() {
		memory.Key = line
	}
	return memory, []string{commands, line}
}

// mayNotRun reports whether the model could have allowed the line because a command in it is never
// reached, as in `false && ./x`. Such a verdict says nothing of that command alone.
func (t *trial) mayNotRun() bool {
	commands := t.Effects.Commands
	for commands[len(commands)-1].Traits.Has(effect.ReadOnly) {
		commands = commands[:len(commands)-1]
	}
	before := t.Command
	if at := strings.LastIndex(before, commands[len(commands)-1].Source); at >= 0 {
		before = before[:at]
	}
	if strings.Contains(before, "||") || strings.ContainsAny(before, "`!") || strings.Contains(before, "$(") ||
		slices.ContainsFunc(strings.FieldsFunc(before, func(r rune) bool { return r < 'a' || r > 'z' }), func(word string) bool {
			return slices.Contains([]string{"if", "case", "for", "while", "until", "select", "exec"}, word)
		}) {
		return true
	}
	for i, command := range commands {
		wraps := i+1 < len(commands) && commands[i+1].Parent == i
		if command.Traits.Has(effect.ReadOnly) && !wraps && len(command.Args) > 0 &&
			!slices.Contains([]string{"cd", "echo", "pwd", "sleep", "head", "tail"}, command.Args[0].Text) {
			return true
		}
	}
	return false
}

// fedByPipe reports whether a command that is not read-only reads another's output.
func (t *trial) fedByPipe() bool {
	for _, pipeline := range t.Effects.Pipelines {
		for _, i := range slices.Concat(pipeline[1:]...) {
			if !t.Effects.Commands[i].Traits.Has(effect.ReadOnly) {
				return true
			}
		}
	}
	return false
}

// journalPath is the form in which written and named files are stored and compared.
func journalPath(name string) string { return paths.Fold(mask.Secrets(name)) }
