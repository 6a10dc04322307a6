package program

import (
	"os"
	"path"
	"slices"
	"strings"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell/table"
)

// transfer reports the files that a program copies, moves, links, unpacks or downloads.
func (j *judge) transfer(roles []value, tree *effect.Tree) {
	if !j.entry.Takes(table.Source) && !j.has(table.Saves|table.Extracts) {
		return
	}
	target, sources := Literal("."), j.operandsWith(roles, table.Source)
	for _, v := range roles {
		if v.role == table.Target {
			target = v.Arg
		}
	}
	if j.has(table.Extracts) && !j.has(table.Lists) {
		j.use(target, effect.Write, nil)
		j.Files = append(j.Files, effect.File{Access: effect.Write})
	}
	if j.has(table.Saves) && !j.has(table.Diverts) {
		for _, url := range j.operandsWith(roles, table.Host) {
			url.Text, _, _ = strings.Cut(url.Text, "?")
			j.place(url, target, nil)
		}
	}
	if sources == nil {
		return
	}
	reaches := j.entry.Marks.Has(table.Network)
	sends := reaches && j.remote(target)
	intoFolder := len(sources) > 1 || sources[0].Many || strings.HasSuffix(target.Text, "/") || j.isFolder(target)
	for _, source := range sources {
		if !reaches || !j.remote(source) {
			j.use(source, effect.Read, tree)
			if j.has(table.InPlace) {
				j.use(source, effect.Write, tree)
			}
		}
		if intoFolder && !sends {
			j.place(source, target, tree)
		}
	}
	if intoFolder && !j.has(table.Diverts) && (j.entry.Name != "rsync" || !strings.HasSuffix(sources[0].Text, "/")) {
		tree = nil
	}
	if !sends {
		j.use(target, effect.Write, tree)
	}
}

// place reports the file that a source becomes inside a folder.
func (j *judge) place(source, folder Arg, tree *effect.Tree) {
	if source.Dynamic || folder.Dynamic {
		j.Files = append(j.Files, effect.File{Access: effect.Write, Tree: tree})
		return
	}
	if len(folder.Matches) > 0 {
		folder.Text = folder.Matches[len(folder.Matches)-1]
	}
	for _, name := range append([]string{source.Text}, source.Matches...) {
		base := path.Base(name[strings.LastIndexByte(name, ':')+1:])
		j.usePath(strings.TrimSuffix(folder.Text, "/")+"/"+base, effect.Write, tree)
	}
}

// isFolder reports whether a word may name a folder when the command runs.
func (j *judge) isFolder(arg Arg) bool {
	return !arg.Known() || slices.ContainsFunc(j.Dirs, func(dir string) bool {
		info, err := os.Stat(Resolve(dir, arg.Text))
		// An earlier command may make it, unless its name says that it is a file.
		return err == nil && info.IsDir() || err != nil && path.Ext(arg.Text[min(1, len(arg.Text)):]) == ""
	})
}

// dd names its files in key=value operands.
func (j *judge) dd() {
	for _, arg := range j.args {
		switch {
		case strings.HasPrefix(arg.known(), "if="):
			j.use(arg.from(len("if=")), effect.Read, nil)
		case strings.HasPrefix(arg.known(), "of="):
			j.use(arg.from(len("of=")), effect.Write, nil)
		case !arg.Known():
			j.operand(arg)
		}
	}
}

// tar takes its first word for options even without a dash, and then their values in order.
func (j *judge) tar() {
	args := j.args
	if len(args) > 0 && args[0].Known() && !args[0].looksLikeOption() && len(args[0].Text) <= maxCluster {
		rest := args[1:]
		args = nil
		for _, letter := range j.args[0].Text {
			option := Literal("-" + string(letter))
			if args = append(args, option); j.entry.Options[option.Text].Values != nil && len(rest) > 0 {
				args, rest = append(args, rest[0]), rest[1:]
			}
		}
		args = append(args, rest...)
	}
	j.parse(args)
	archive := effect.Read
	if j.has(table.Recursive | table.Deletes) {
		archive = effect.Write
	}
	for _, v := range j.values {
		if v.role != table.Data {
			continue
		}
		if j.use(v.Arg, archive, nil); j.remote(v.Arg) || !v.Known() || strings.Contains(v.Text, ":") {
			j.Refuse(v.Source + " may be on another machine")
		}
	}
	if j.has(table.Extracts) {
		for _, member := range j.operands {
			j.use(member, effect.Write, &effect.Tree{})
		}
	}
	j.apply()
}
