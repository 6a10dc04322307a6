package main

import (
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"automode-ls/rpc"
	"automode-ls/rpc/connect"
)

func init() {
	serve := &cobra.Command{
		Use:   "serve",
		Short: "Run the language server on stdin and stdout",
		Long: "Speak LSP 3.17 on stdin and stdout, for an editor to start. The server judges tool calls, prompts in the editor,\n" +
			"takes calls from agents' hooks, and checks and completes settings files. It logs to stderr.",
		Example: `  automode-ls serve           the command to give your editor
  automode-ls serve --stdio   the same`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			// A closed stdout must be an error, not a death that leaves the socket behind.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			go refreshHooks()
			return rpc.Serve(ctx, os.Stdin, os.Stdout, version)
		},
	}
	serve.Flags().Bool("stdio", true, "accepted for editors that pass it; there is no other transport")
	serve.Flags().Int("clientProcessId", 0, "accepted for editors that pass it; initialize's processId is what counts")
	_ = serve.Flags().MarkHidden("clientProcessId")
	root.AddCommand(serve)
}

func refreshHooks() {
	if err := connect.Refresh(); err != nil {
		slog.Warn("agents' hooks may run an older automode-ls", "error", err)
	}
}
