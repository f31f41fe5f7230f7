package main

import (
	"github.com/spf13/cobra"

	"confer/server/service"
)

func init() { commands = append(commands, reviewCommand) }

func reviewCommand() *cobra.Command {
	var q service.ReviewRequest
	cmd := &cobra.Command{
		Use:   "review [PATH...]",
		Short: "Have other agents review the uncommitted work, or a branch with --base",
		RunE: func(cmd *cobra.Command, args []string) error {
			q.Paths, q.TimeoutSeconds = args, givenNumber(cmd, "timeout")
			result, err := localService().Review(cmd.Context(), terminalCaller(cmd), q)
			return printResult(cmd, result, err)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&q.Base, "base", "", "review everything since the merge base with this branch or commit")
	flags.StringVar(&q.Directory, "dir", ".", "the folder")
	flags.StringSliceVar(&q.Agents, "agent", nil, "providers, with commas between (default: up to two that are ready)")
	flags.StringVar(&q.Focus, "focus", "", "what the change is for, or what to look at")
	flags.Int("timeout", 0, "seconds (default: timeouts.review_seconds)")
	return cmd
}
