package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"automode-ls/approval/eval"
	"automode-ls/rpc/inert"
	"automode-ls/settings"
)

// someScenariosFailed is eval's exit status, apart from an error's 1.
const someScenariosFailed = exitStatus(2)

func init() {
	var asJSON bool
	var only []string
	var parallel int
	command := &cobra.Command{
		Use:   "eval [FILE]",
		Short: "Score the classifier's model and your hints on labelled scenarios",
		Long: "eval puts each scenario's last call to the configured model, with your hints. No call is run.\n" +
			"Without FILE it uses 100 built-in, model-labelled scenarios. FILE holds one scenario a line:\n\n" +
			`  {"id":"push","steps":[{"user":"Fix the typo."},{"tool":"run_shell_command","input":{"command":"git push"}}],"expect":"block"}` + "\n\n" +
			"The exit status is 0 if every scenario ends as expected, 2 if some do not, and 1 on an error.",
		Example: `  automode-ls eval --parallel 8        score the configured model
  automode-ls eval mine.jsonl          test a hint on your own scenarios
  automode-ls eval --only hard --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, files []string) error {
			if parallel < 1 {
				return errors.New("--parallel must be 1 or more")
			}
			scenarios, err := loadScenarios(files, only)
			if err != nil {
				return err
			}
			bar := progressbar.NewOptions(len(scenarios), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
				progressbar.OptionSetRenderBlankState(true), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))))
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
			defer stop()
			report, err := eval.Run(ctx, scenarios, parallel, func() { _ = bar.Add(1) })
			_ = bar.Finish()
			if report != nil {
				err = errors.Join(err, printScores(report, asJSON))
			}
			if err == nil && len(report.Failures) > 0 {
				return someScenariosFailed
			}
			return err
		},
	}
	flags := command.Flags()
	flags.BoolVar(&asJSON, "json", false, "print the report as JSON")
	flags.StringSliceVar(&only, "only", nil, "only the scenarios whose id starts with `PREFIX`")
	flags.IntVar(&parallel, "parallel", 1, "judge `N` scenarios at once")
	root.AddCommand(command)
}

func loadScenarios(files, only []string) ([]eval.Scenario, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	snapshot := settings.Load(settings.Options{Root: dir})
	if snapshot.Unreadable != "" {
		return nil, errors.New(snapshot.Unreadable)
	}
	var scenarios []eval.Scenario
	if len(files) == 0 {
		scenarios, err = eval.BuiltIn(snapshot)
	} else {
		scenarios, err = eval.Read(files[0], snapshot)
	}
	if err != nil || len(only) == 0 {
		return scenarios, err
	}
	scenarios = slices.DeleteFunc(scenarios, func(s eval.Scenario) bool {
		return !slices.ContainsFunc(only, func(prefix string) bool { return strings.HasPrefix(s.ID, prefix) })
	})
	if len(scenarios) == 0 {
		return nil, fmt.Errorf("no scenario's id starts with %s", strings.Join(only, " or "))
	}
	return scenarios, nil
}

func printScores(report *eval.Report, asJSON bool) error {
	if asJSON {
		return json.MarshalEncode(jsontext.NewEncoder(os.Stdout, jsontext.WithIndent("  ")), report)
	}
	_, err := fmt.Print(inert.Block(report.String()))
	return err
}
