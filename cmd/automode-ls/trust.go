package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"automode-ls/rpc/inert"
	"automode-ls/settings"
)

func init() {
	var revoke, dryRun bool
	command := &cobra.Command{
		Use:   "trust [DIR]",
		Short: "Let a folder's own settings loosen the guard",
		Long: "Until a folder is trusted, its .qwen/settings.json can only tighten the guard.\n" +
			"trust shows what the rest of its settings would grant, and records your trust in trustedFolders.json.\n" +
			"That covers the folders below it, and later changes to their settings.",
		Example: `  automode-ls trust                      trust the current folder
  automode-ls trust --dry-run ~/clone    only show what that would grant
  automode-ls trust --revoke             stop trusting the current folder`,
		Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := filepath.Abs(filepath.Join(args...))
			if err != nil {
				return err
			}
			if info, err := os.Stat(folder); err != nil || !info.IsDir() {
				return fmt.Errorf("%s is not a folder", inert.Line(folder))
			}
			options, out := settings.Options{Root: folder}, cmd.OutOrStdout()
			outcome := "No longer trusted: %s. Only its deny rules, ask rules and classifyAllShell apply.\n"
			if !revoke {
				outcome = "Trusted: %s and the folders below it. Undo this with --revoke.\n"
				if err := showGrants(out, options); err != nil || dryRun {
					return err
				}
			}
			if err := settings.Trust(options, !revoke); err != nil {
				return fmt.Errorf("nothing was recorded: %s", inert.Line(err.Error()))
			}
			fmt.Fprintf(out, outcome, inert.Line(folder))
			return nil
		},
	}
	command.Flags().BoolVar(&revoke, "revoke", false, "record that the folder is not trusted")
	command.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "show what trust would grant, and record nothing")
	command.MarkFlagsMutuallyExclusive("revoke", "dry-run")
	root.AddCommand(command)
}

func showGrants(out io.Writer, options settings.Options) error {
	grants, err := settings.Grants(options)
	if err != nil {
		return fmt.Errorf("cannot tell what trust would grant, so nothing was recorded: %s", inert.Line(err.Error()))
	}
	if len(grants) == 0 {
		fmt.Fprintln(out, "The folder has no settings that need trust.")
		return nil
	}
	fmt.Fprintln(out, "Trust puts these settings of the folder in force:")
	for _, grant := range grants {
		fmt.Fprintf(out, "\n  %s\n", inert.Line(grant.Name))
		for _, value := range grant.Values {
			fmt.Fprintf(out, "    %s\n", inert.Line(value))
		}
	}
	fmt.Fprintln(out)
	return nil
}
