package tools

import (
	"cmp"
	"errors"

	"automode-ls/approval/effect"
	"automode-ls/approval/shell"
)

func (a *Action) runShell() {
	a.Class, a.Partial = Shell, true
	a.Command = a.input.required("command")
	a.Dir = a.absolute(a.Dir, a.input.optional("directory"))
	dialect := cmp.Or(a.call.Dialect, "bash")
	if dialect != "bash" && dialect != "cmd" && dialect != "powershell" {
		a.input.fail(errors.New("shell must be bash, cmd or powershell"))
	}
	if a.input.err != nil {
		return
	}
	a.Effects, a.TooLarge = shell.Analyze(a.Command, shell.Context{Dir: a.Dir, Home: a.call.Settings.Home, Dialect: dialect})
	if a.TooLarge != nil {
		a.Effects = &effect.Set{Unknown: a.TooLarge.Error()}
	}
	a.show(a.Command)
	if dir := a.relative(a.Dir); dir != "." {
		a.showField("dir", dir)
	}
	if dialect != "bash" {
		a.showField("shell", dialect)
	}
}
