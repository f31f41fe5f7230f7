package main

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"confer/server/rank"
	"confer/server/service"
)

func init() { commands = append(commands, searchCommand) }

func searchCommand() *cobra.Command {
	var (
		dir    string
		top    int
		asJSON bool
	)
	timeout := timeoutFlag{time.Minute}
	cmd := &cobra.Command{
		Use:   "search QUERY|-",
		Short: "Print the passages that best answer a question, with no model",
		Args:  needsPrompt,
		RunE: func(cmd *cobra.Command, args []string) error {
			query, err := readPrompt(cmd, args)
			switch {
			case err != nil:
				return err
			case strings.TrimSpace(query) == "":
				return service.ErrEmptyQuery
			case top < 1:
				return errors.New("--top must be at least 1")
			case timeout.limit <= 0:
				return errors.New("--timeout must be more than 0, such as 30s")
			}
			w, err := localService().Workspace(dir)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), timeout.limit)
			defer cancel()
			result, err := rank.Search(ctx, w, query)
			if err != nil {
				return err
			}
			return printPassages(cmd, result, top, asJSON)
		},
	}
	cmd.Flags().StringVar(&dir, "dir", ".", "the folder")
	cmd.Flags().IntVar(&top, "top", 10, "how many passages")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print their places as JSON")
	cmd.Flags().Var(&timeout, "timeout", "seconds, or a time such as 5m; then print the best so far")
	return cmd
}

func printPassages(cmd *cobra.Command, result *rank.Result, top int, asJSON bool) error {
	for _, note := range result.Notes {
		cmd.PrintErrln(note)
	}
	passages := result.Top(top)
	if asJSON {
		return printJSON(cmd, struct {
			Results []rank.Passage `json:"results"`
			Notes   []string       `json:"notes,omitempty"`
		}{passages, result.Notes})
	}
	if len(passages) == 0 {
		cmd.PrintErrln("No passage matches the query.")
		return nil
	}
	return printText(cmd, result.Show(top))
}
