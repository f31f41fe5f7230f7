package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"confer/server/service"
	"confer/server/workspace"
)

// needsArgs refuses any other number of arguments, and shows the command's form.
func needsArgs(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != count {
			return fmt.Errorf("the form is: %s %s", cmd.Parent().CommandPath(), cmd.Use)
		}
		return nil
	}
}

func needsPrompt(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf(`give the words, as in: confer-mcp %s "how does login work?"; or - to read them from stdin`, cmd.Name())
	}
	return nil
}

// readPrompt joins the arguments, or reads stdin for "-".
func readPrompt(cmd *cobra.Command, args []string) (string, error) {
	if len(args) != 1 || args[0] != "-" {
		return strings.Join(args, " "), nil
	}
	data, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), service.MaxPromptBytes+1))
	if len(data) > service.MaxPromptBytes {
		return "", service.ErrLongPrompt
	}
	if err != nil {
		return "", err
	}
	return workspace.Decode(data)
}

// givenNumber is nil for a flag that was left out.
func givenNumber(cmd *cobra.Command, flag string) *service.Number {
	n, err := cmd.Flags().GetInt(flag)
	if err != nil || !cmd.Flags().Changed(flag) {
		return nil
	}
	return new(service.Number(n))
}

// isTerminal reports whether a person is reading the file. Git Bash's windows count.
func isTerminal(file *os.File) bool {
	return isatty.IsTerminal(file.Fd()) || isatty.IsCygwinTerminal(file.Fd())
}

// terminalCaller shows a call's progress on stderr.
func terminalCaller(cmd *cobra.Command) service.Caller {
	return service.Caller{Client: service.CommandLine, Progress: func(message string) { cmd.PrintErrln(message) }}
}

func printText(cmd *cobra.Command, text string) error {
	_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.TrimRight(text, "\n"))
	return err
}

func printJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func printTable(cmd *cobra.Command, rows [][]string) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // Flush reports it
	}
	return table.Flush()
}
