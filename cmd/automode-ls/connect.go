package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"automode-ls/rpc/connect"
	"automode-ls/rpc/hook"
)

func init() {
	root.AddCommand(
		agentCommand("connect", "Put an agent under the guard",
			"Shows the change, then adds our hook to the agent's user configuration, keeping its comments and other hooks.", connect.Connect),
		agentCommand("disconnect", "Take an agent out from under the guard",
			"Shows the change, then removes our hook and restores what `connect` replaced.", connect.Disconnect),
	)
}

func agentCommand(verb, short, long string, plan func(*hook.Agent) (*connect.Change, error)) *cobra.Command {
	var dryRun, yes bool
	command := &cobra.Command{
		Use:       verb + " " + strings.Join(hook.Names(), "|"),
		Short:     short,
		Long:      long + "\nOn a terminal it asks first.",
		Example:   fmt.Sprintf("  automode-ls %s claude\n  automode-ls %[1]s qwen --dry-run", verb),
		ValidArgs: hook.Names(),
		RunE: func(_ *cobra.Command, args []string) error {
			agent, err := hook.Find(strings.Join(args, " "))
			if err != nil {
				return err
			}
			change, err := plan(agent)
			if err != nil {
				return err
			}
			if change.Needed() && (dryRun || !yes) {
				fmt.Println(change.Diff())
				if !dryRun && !confirmChange() {
					return errors.New("nothing was changed")
				}
			}
			if !dryRun {
				if err := change.Apply(); err != nil {
					return err
				}
			}
			if !change.Needed() {
				fmt.Printf("%s is already %sed.\n", agent.Title, verb)
			} else if !dryRun {
				fmt.Printf("%s is %sed. %s\n", agent.Title, verb, change.Advice)
			}
			return nil
		},
	}
	command.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "only show the change")
	command.Flags().BoolVarP(&yes, "yes", "y", false, "make the change without showing it or asking")
	return command
}

func confirmChange() bool {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return true
	}
	fmt.Fprint(os.Stderr, "Make this change? [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
