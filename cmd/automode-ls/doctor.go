package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"automode-ls/rpc/doctor"
)

func init() {
	root.AddCommand(&cobra.Command{
		Use:   "doctor [DIR]",
		Short: "Test the set-up: settings, trust, model, agents and editors",
		Long: "Tests the set-up as it applies in a workspace folder, and gives each failure with its fix.\n" +
			"It makes one small request to the model. The exit status is 1 if anything failed.",
		Example: "  automode-ls doctor\n  automode-ls doctor ~/src/app",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			folder, err := filepath.Abs(filepath.Join(args...))
			if err == nil {
				_, err = os.ReadDir(folder)
			}
			if err == nil && !doctor.Run(cmd.Context(), os.Stdout, folder) {
				return exitStatus(1)
			}
			return err
		},
	})
}
