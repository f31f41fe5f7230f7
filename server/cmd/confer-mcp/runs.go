package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"confer/server/activity"
	"confer/server/answer"
	"confer/server/runs"
	"confer/server/workspace"
)

func init() { commands = append(commands, runsCommand) }

func runsCommand() *cobra.Command {
	cmd := listRunsCommand("runs")
	cmd.AddCommand(listRunsCommand("list"), showRunCommand(), cancelRunCommand(), undoRunCommand())
	return cmd
}

func listRunsCommand(name string) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   name,
		Short: "List the recent and running calls of every server",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			records, err := runs.List()
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, struct {
					Runs []runs.Record `json:"runs"`
				}{records})
			}
			return printRuns(cmd, records)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every record as JSON")
	return cmd
}

func cancelRunCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel ID",
		Short: "Stop a running call",
		Args:  needsArgs(1),
		RunE:  func(_ *cobra.Command, args []string) error { return runs.Cancel(answer.ID(args[0])) },
	}
}

func undoRunCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undo ID",
		Short: "Put back the files that a write job changed, except those changed since",
		Args:  needsArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			files, err := activity.Undo(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return printRestored(cmd, files)
		},
	}
}

func printRestored(cmd *cobra.Command, files []workspace.Restored) error {
	var failure error
	for _, file := range files {
		switch {
		case file.Err != nil:
			failure = errReported
			cmd.PrintErrf("Left %s as it is: %v\n", file.Path, file.Err)
			if !file.Created {
				cmd.PrintErrln("  Its original is at", file.Original)
			}
		case file.Earlier:
			cmd.Println(file.Path, "was put back earlier")
		case file.Created:
			cmd.Println("Removed", file.Path)
		default:
			cmd.Println("Restored", file.Path)
		}
	}
	return failure
}

func printRuns(cmd *cobra.Command, records []runs.Record) error {
	const newest = 25
	if len(records) == 0 {
		return printText(cmd, "No calls yet.")
	}
	rows := [][]string{{"ID", "TOOL", "STATE", "STARTED", "TOOK", "PROVIDERS"}}
	for i, r := range records {
		if i >= newest && r.State != runs.Running {
			continue
		}
		var attempts []string
		for _, attempt := range r.Attempts {
			attempts = append(attempts, attempt.Provider+"="+attempt.Status)
		}
		rows = append(rows, []string{
			r.ID, r.Tool, string(r.State), r.Started.Local().Format(time.DateTime),
			fmt.Sprintf("%.1fs", r.Duration().Seconds()), cmp.Or(r.Progress, strings.Join(attempts, ", ")),
		})
	}
	if older := len(records) - (len(rows) - 1); older > 0 {
		defer cmd.PrintErrf("%d older runs are not shown; --json lists all.\n", older)
	}
	return printTable(cmd, rows)
}
