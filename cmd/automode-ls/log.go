package main

import (
	"os"

	"github.com/spf13/cobra"

	"automode-ls/approval/journal"
	"automode-ls/rpc/audit"
)

func init() {
	var log audit.Log
	var last uint
	var follow, stats bool
	command := &cobra.Command{
		Use:   "log",
		Short: "Show the decisions of the last 30 days",
		Example: `  automode-ls log --folder .          this project's decisions
  automode-ls log --follow            watch an agent work
  automode-ls log --stats             what decides, what it costs, which rules would help
  automode-ls log --session ID --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if log.Reader.Dir, err = journal.Dir(); err != nil {
				return err
			}
			if stats {
				return log.Stats(os.Stdout)
			}
			if follow && !cmd.Flags().Changed("last") {
				last = 10
			}
			return log.Show(cmd.Context(), os.Stdout, int(last), follow)
		},
	}
	flags := command.Flags()
	flags.StringVar(&log.Session, "session", "", "only the session with this `ID`")
	flags.StringVar(&log.Folder, "folder", "", "only workspaces at or below this `DIR`")
	flags.UintVarP(&last, "last", "n", 0, "only the last `N` entries (10 with --follow)")
	flags.BoolVarP(&follow, "follow", "f", false, "go on printing new decisions")
	flags.BoolVar(&log.JSON, "json", false, "print JSON, one record to a line")
	flags.BoolVar(&stats, "stats", false, "sum the decisions up")
	command.MarkFlagsMutuallyExclusive("stats", "follow")
	command.MarkFlagsMutuallyExclusive("stats", "last")
	root.AddCommand(command)
}
