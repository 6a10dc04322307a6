// Command automode-ls decides whether a coding agent's tool call may run.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release.
var version = "dev"

// exitStatus ends the program with a status and no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

var root = &cobra.Command{
	Use:   "automode-ls",
	Short: "Decide whether a coding agent's tool call may run",
	Long: "automode-ls answers each tool call of a coding agent with allow, deny or ask:\n" +
		"hard rules first, then fast paths, then a language model, and a person when that fails.",
	Example: `  automode-ls check 'git status && ls'   judge a command without running it
  automode-ls connect claude             put an agent under the guard
  automode-ls doctor                     test the set-up`,
	SilenceUsage:  true,
	SilenceErrors: true,
}

func main() {
	root.Version = version
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "automode-ls:", err)
		os.Exit(1)
	}
}
