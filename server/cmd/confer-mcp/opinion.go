package main

import (
	"github.com/spf13/cobra"

	"confer/server/service"
)

func init() { commands = append(commands, opinionCommand) }

func opinionCommand() *cobra.Command {
	var q service.OpinionRequest
	var timeout timeoutFlag
	cmd := &cobra.Command{
		Use:   "opinion PROMPT|-",
		Short: "Ask another agent; print the answer file's path, then the answer",
		Example: `  confer-mcp opinion --agent claude "Is the locking in store/ sound?"
  (echo "Explain this diff:"; git diff) | confer-mcp opinion -`,
		Args: needsPrompt,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if q.Prompt, err = readPrompt(cmd, args); err != nil {
				return err
			}
			q.TimeoutSeconds = timeout.seconds(cmd)
			result, err := localService().Opinion(cmd.Context(), terminalCaller(cmd), q)
			return printResult(cmd, result, err)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&q.Agent, "agent", "", "any provider (default: that of --follow-up, else codex, else one that is ready)")
	flags.StringVar(&q.Directory, "dir", "", "the folder (default: this one, or the one that --follow-up had)")
	flags.StringVar(&q.FollowUp, "follow-up", "", "path or id of an earlier answer to continue")
	flags.StringVar(&q.OutputDir, "output-dir", "", "folder for the answer file")
	flags.BoolVar(&q.Inline, "inline", true, "print the answer after its path")
	flags.BoolVar(&q.Write, "write", false, "let the agent edit files, in a root with agents_may_write")
	flags.Var(&timeout, "timeout", "seconds, or a time such as 5m (default: timeouts.opinion_seconds)")
	return cmd
}

// printResult prints an answer to stdout, and a failure to stderr.
func printResult(cmd *cobra.Command, result service.Result, err error) error {
	if err != nil {
		return err
	}
	if !result.IsError {
		return printText(cmd, result.Text)
	}
	cmd.SetOut(cmd.ErrOrStderr())
	_ = printText(cmd, result.Text)
	return errReported
}
