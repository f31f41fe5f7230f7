package main

import (
	"github.com/spf13/cobra"

	"confer/server/service"
)

func init() { commands = append(commands, askCommand) }

func askCommand() *cobra.Command {
	var q service.Question
	cmd := &cobra.Command{
		Use:   "ask PROMPT|-",
		Short: "Ask a question about a folder; with no model, print where to look",
		Args:  needsPrompt,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if q.Prompt, err = readPrompt(cmd, args); err != nil {
				return err
			}
			q.MaxWords, q.BudgetMs = givenNumber(cmd, "max-words"), givenNumber(cmd, "budget-ms")
			result, err := localService().Analyze(cmd.Context(), terminalCaller(cmd), q)
			if err != nil {
				return err
			}
			if err := printText(cmd, result.Text); err != nil || !result.IsError || q.Provider == "" {
				return err
			}
			return errReported
		},
	}
	cmd.Flags().StringVar(&q.Directory, "dir", ".", "the folder")
	cmd.Flags().StringVar(&q.Provider, "provider", "", "try only this provider, and fail if it does")
	cmd.Flags().Int("max-words", 0, "the longest answer (default 300)")
	cmd.Flags().Int("budget-ms", 0, "wall time for the whole call (default: timeouts.analyze_seconds)")
	return cmd
}
