package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"automode-ls/approval"
	"automode-ls/approval/journal"
	"automode-ls/rpc/hook"
	"automode-ls/rpc/link"
)

func init() {
	var options hook.Options
	command := &cobra.Command{
		Use:   "hook " + strings.Join(hook.Names(), "|"),
		Short: "Answer one event of an agent's hook",
		Long: "Reads one hook event on stdin and answers in the agent's format. Agents run this;\n" +
			"`automode-ls connect` sets it up.",
		Example: `  echo '{"hook_event_name": "PreToolUse", "session_id": "try", "tool_name": "Bash",
         "tool_input": {"command": "ls"}}' | automode-ls hook claude`,
		ValidArgs: hook.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			agent, err := hook.Find(strings.Join(args, " "))
			if err != nil {
				return blockCall(cmd, err)
			}
			state, err := journal.Dir()
			if err != nil {
				// Counts kept in memory would die with this process. With a folder that cannot exist, the engine asks instead.
				state = filepath.Join(os.DevNull, "automode-ls")
			}
			options.Engine = approval.New(approval.Options{StateDir: state, ShortLived: true, GuardedPaths: link.GuardedPaths()})
			options.Forward = link.Forward
			if _, err := os.Stdout.Write(agent.Run(os.Stdin, options)); err != nil {
				return blockCall(cmd, err)
			}
			return nil
		},
	}
	command.Flags().DurationVar(&options.Timeout, "timeout", 0, "how long the agent waits for this hook, if you have changed that")
	command.SetFlagErrorFunc(blockCall)
	root.AddCommand(command)
}

// blockCall ends with the one status that every agent takes as a refusal. With any other, the call would run.
func blockCall(_ *cobra.Command, err error) error {
	fmt.Fprintln(os.Stderr, "automode-ls hook:", err)
	return exitStatus(2)
}
