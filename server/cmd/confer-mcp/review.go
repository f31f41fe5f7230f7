package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"confer/server/review"
	"confer/server/service"
)

func init() { commands = append(commands, reviewCommand) }

// What a gate reads. Any other failure, such as a wrong flag, also ends with 1.
const (
	exitNotReviewed exitCode = 1
	exitFinding     exitCode = 2
)

// reviewOptions are the flags of the review command.
type reviewOptions struct {
	request            service.ReviewRequest
	json, sarif, reuse bool
	failOn             string
	timeout            timeoutFlag
}

func reviewCommand() *cobra.Command {
	var o reviewOptions
	cmd := &cobra.Command{
		Use:   "review [PATH...]",
		Short: "Have other agents review the uncommitted work, the staged work, a commit or a branch",
		Long: "Have other agents review the uncommitted work, the staged work, a commit or a branch.\n\n" +
			"Exits 1 when no review was made, and 2 when a finding that is new or open reaches --fail-on.",
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.request.Staged, "staged", false, "review only what git commit would take")
	flags.StringVar(&o.request.Commit, "commit", "", "review one commit, or a range as A..B")
	flags.StringVar(&o.request.Base, "base", "", "review everything since the merge base with this branch or commit")
	flags.StringVar(&o.request.Directory, "dir", "", "the folder (default: this one, or that of the review to follow up)")
	flags.StringSliceVar(&o.request.Agents, "agent", nil, "providers, with commas between (default: up to two that are ready)")
	flags.StringVar(&o.request.Focus, "focus", "", "what the change is for, or what to look at")
	flags.StringVar(&o.request.FollowUp, "follow-up", "", "the id of an earlier review, to check what has been fixed since")
	flags.StringSliceVar(&o.request.Dismiss, "dismiss", nil, "ids of that review's findings that are not to be fixed")
	flags.BoolVar(&o.request.CrossCheck, "cross-check", false, "put each finding that only one agent made to another")
	flags.BoolVar(&o.reuse, "reuse", false, "if this very diff has been reviewed, give that result and ask nobody")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	flags.BoolVar(&o.sarif, "sarif", false, "print SARIF 2.1.0")
	flags.StringVar(&o.failOn, "fail-on", "", "exit 2 on a finding of this severity or worse: critical, high, medium or low")
	flags.Var(&o.timeout, "timeout", "seconds, or a time such as 5m (default: timeouts.review_seconds)")
	cmd.MarkFlagsMutuallyExclusive("staged", "commit", "base")
	cmd.MarkFlagsMutuallyExclusive("json", "sarif")
	cmd.MarkFlagsMutuallyExclusive("reuse", "follow-up")
	return cmd
}

func (o *reviewOptions) run(cmd *cobra.Command, paths []string) error {
	// In a script, an unset variable would otherwise review the wrong thing, find no changes, and pass.
	for _, flag := range []string{"commit", "base", "follow-up", "fail-on"} {
		if cmd.Flags().Changed(flag) && cmd.Flags().Lookup(flag).Value.String() == "" {
			return fmt.Errorf("--%s is empty", flag)
		}
	}
	var threshold review.Severity
	if o.failOn != "" {
		var err error
		threshold, err = review.ParseSeverity(o.failOn)
		if err != nil {
			return fmt.Errorf("--fail-on: %w", err)
		}
	}
	o.request.Paths = paths
	o.request.TimeoutSeconds = o.timeout.seconds(cmd)
	made, err := localService().ReviewInFull(cmd.Context(), terminalCaller(cmd), o.request, o.reuse)
	if err != nil {
		return err
	}
	if err := o.print(cmd, made); err != nil {
		return err
	}
	switch {
	case !made.Reviewed:
		return exitNotReviewed
	case threshold != "" && made.Reaches(threshold):
		cmd.PrintErrln(whyStopped(made, threshold))
		return exitFinding
	}
	return nil
}

// whyStopped is the last line that someone reads when a hook has stopped their commit.
func whyStopped(made review.Review, threshold review.Severity) string {
	var ids []string
	for _, finding := range made.Findings {
		if finding.Reaches(threshold) {
			ids = append(ids, finding.ID)
		}
	}
	return fmt.Sprintf("confer-mcp: --fail-on %s is reached by %s. To dismiss a finding that is wrong: confer-mcp review --follow-up %s --dismiss ID",
		threshold, strings.Join(ids, ", "), made.Run)
}

func (o *reviewOptions) print(cmd *cobra.Command, made review.Review) error {
	if !o.json && !o.sarif {
		return printResult(cmd, service.Result{Text: made.Text(), IsError: !made.Reviewed}, nil)
	}
	if !made.Reviewed { // stdout most often goes to a file, where nobody would see why
		cmd.PrintErrln("confer-mcp: no review was made; the notes in the output say why")
	}
	if o.sarif {
		return printJSON(cmd, made.SARIF(service.Version))
	}
	return printJSON(cmd, made)
}
