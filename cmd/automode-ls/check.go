package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"automode-ls/approval"
	"automode-ls/approval/journal"
	"automode-ls/rpc/check"
	"automode-ls/rpc/link"
	"automode-ls/settings"
)

func init() {
	var checker check.Checker
	var workspace, mode string
	command := &cobra.Command{
		Use:   "check [COMMAND...]",
		Short: "Judge commands or tool calls without running them",
		Long: "Judges each argument as a shell command, or each line of stdin as a tool call, with your real settings,\n" +
			"and prints the decision, the step, the effects and the rule.\n\n" +
			"The exit status is 0 when all are allowed, 1 on an error, 2 when one is denied, and else 3 when one asks.",
		Example: `  automode-ls check 'git log --oneline | head' 'cat ~/.ssh/id_rsa'
  automode-ls check --user 'clean up the build' 'rm -r dist'
  echo '{"tool": "read_file", "input": {"file_path": ".env"}}' | automode-ls check --json`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			parsed, err := approval.ParseMode(mode)
			if err != nil {
				return err
			}
			if checker.Dir, err = filepath.Abs(workspace); err != nil {
				return err
			}
			if info, err := os.Stat(checker.Dir); err != nil || !info.IsDir() {
				return fmt.Errorf("the workspace %q is not a folder", workspace)
			}
			guarded := link.GuardedPaths()
			if state, err := journal.Dir(); err == nil {
				guarded = append(guarded, state)
			}
			checker.Engine, checker.Out = approval.New(approval.Options{GuardedPaths: guarded}), os.Stdout
			checker.Engine.SetMode("", parsed)
			checker.Settings = settings.Load(settings.Options{Root: checker.Dir})
			check.Warn(os.Stderr, checker.Settings)
			return runChecks(command, &checker, args)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&checker.JSON, "json", false, "print one JSON object for each call")
	flags.StringVar(&checker.User, "user", "", "the user's request, which the classifier weighs")
	flags.StringVar(&checker.Shell, "shell", "bash", "the shell that would run the commands: bash, cmd or powershell")
	flags.StringVar(&mode, "mode", string(approval.Auto), "the approval mode: plan, default, auto-edit, auto or yolo")
	flags.StringVarP(&workspace, "workspace", "C", ".", "the workspace folder")
	_ = command.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions([]string{"plan", "default", "auto-edit", "auto", "yolo"}, cobra.ShellCompDirectiveNoFileComp))
	_ = command.RegisterFlagCompletionFunc("shell", cobra.FixedCompletions([]string{"bash", "cmd", "powershell"}, cobra.ShellCompDirectiveNoFileComp))
	_ = command.MarkFlagDirname("workspace")
	root.AddCommand(command)
}

func runChecks(command *cobra.Command, checker *check.Checker, args []string) error {
	if len(args) == 0 {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return errors.New("give a command to judge, as in: automode-ls check 'git status'")
		}
		if err := checker.Lines(command.Context(), transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop))); err != nil {
			return err
		}
	}
	for _, arg := range args {
		if err := checker.Command(command.Context(), arg); err != nil {
			return err
		}
	}
	if status := [...]exitStatus{check.Failed: 1, check.Denied: 2, check.Asked: 3}[checker.Outcome]; status != 0 {
		return status
	}
	return nil
}
