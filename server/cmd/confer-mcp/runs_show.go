package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"confer/server/activity"
	"confer/server/answer"
	"confer/server/runs"
)

func showRunCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show one run: each attempt with its cause, and which files went to whom",
		Args:  needsArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			details, err := activity.Get(args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, newRunJSON(details))
			}
			return printText(cmd, describeRun(details))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the record and its receipt as JSON")
	return cmd
}

// runJSON leaves the question and the answer out, so that it holds no code and
// can be handed to whoever audits what was sent.
type runJSON struct {
	runs.Record
	runs.Receipt
	Changed []changedJSON `json:"changed,omitempty"`
	Refused []refusedJSON `json:"refused,omitempty"`
}

type changedJSON struct {
	Path     string `json:"path"`
	Created  bool   `json:"created,omitempty"`
	Original string `json:"original,omitempty"`
	Undone   bool   `json:"undone,omitempty"`
}

type refusedJSON struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

func newRunJSON(details activity.Details) runJSON {
	run := runJSON{Record: details.Record, Receipt: details.Receipt}
	for _, change := range details.Writes.Changes {
		run.Changed = append(run.Changed, changedJSON{change.Path, change.Created, change.Original, change.Undone})
	}
	for _, refusal := range details.Writes.Refusals {
		run.Refused = append(run.Refused, refusedJSON{refusal.Path, refusal.Reason})
	}
	return run
}

func describeRun(details activity.Details) string {
	sections := []string{describeRecord(details.Record), describeAttempts(details.Attempts), describeReceipt(details), answer.WritesOf(details.ID)}
	sections = slices.DeleteFunc(sections, func(section string) bool { return section == "" })
	return strings.Join(sections, "\n\n")
}

func describeRecord(r runs.Record) string {
	lines := []string{r.ID}
	add := func(name, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("  %-9s %s", name, value))
		}
	}
	add("tool", r.Tool)
	add("state", string(r.State))
	add("progress", r.Progress)
	add("cause", r.Cause)
	add("started", r.Started.Local().Format(time.DateTime))
	if r.Duration() > 0 {
		add("took", fmt.Sprintf("%.1f s", r.Duration().Seconds()))
	}
	add("client", r.Client)
	add("folder", r.Folder)
	if r.Tokens != (runs.Tokens{}) {
		add("tokens", fmt.Sprintf("%d read, %d written", r.Tokens.Input, r.Tokens.Output))
	}
	add("reuses", r.Reuses)
	add("answer", r.Answer)
	return strings.Join(lines, "\n")
}

func describeAttempts(attempts []runs.Attempt) string {
	if len(attempts) == 0 {
		return ""
	}
	lines := []string{"Attempts:"}
	for _, attempt := range attempts {
		lines = append(lines, fmt.Sprintf("  %s: %s, %.1f s", attempt.Provider, attempt.Status, float64(attempt.Millis)/1000))
		if attempt.Cause != "" {
			lines = append(lines, "    "+attempt.Cause)
		}
		if attempt.Fix != "" {
			lines = append(lines, "    "+strings.TrimSuffix(attempt.Fix+": "+attempt.Command, ": "))
		}
	}
	return strings.Join(lines, "\n")
}

func describeReceipt(details activity.Details) string {
	if !details.HasReceipt {
		return "This run is older than receipts, so what it sent is not known."
	}
	var lines []string
	if len(details.Sent) == 0 {
		lines = append(lines, "No file was sent to a provider.")
	}
	for _, delivery := range details.Deliveries() {
		lines = append(lines, describeDelivery(delivery)...)
	}
	masked := english.Plural(details.SecretsMasked, "secret", "")
	withheld := english.Plural(details.FilesWithheld, "file", "")
	lines = append(lines, masked+" masked, "+withheld+" withheld.")
	if details.ReceiptIncomplete {
		lines = append(lines, "Some of this receipt could not be written, so more may have been sent.")
	}
	return strings.Join(lines, "\n")
}

func describeDelivery(delivery runs.Delivery) []string {
	heading := "Sent to " + delivery.Provider + " (not local)"
	switch {
	case delivery.Provider == "":
		heading = "Returned to the caller"
	case delivery.Local:
		heading = "Sent to " + delivery.Provider + " (local)"
	}
	lines := []string{fmt.Sprintf("%s: %s of %s", heading, english.Plural(delivery.Lines, "line", ""), english.Plural(delivery.Files, "file", ""))}
	for _, transfer := range delivery.Transfers {
		unnamed := fmt.Sprintf("in %d more files, past the %d that a receipt names", transfer.MoreFiles, runs.MaxReceiptFiles)
		line := fmt.Sprintf("  %6d  %s", transfer.Lines, cmp.Or(transfer.Path, unnamed))
		if transfer.Secrets > 0 {
			line += fmt.Sprintf(" (%d masked)", transfer.Secrets)
		}
		lines = append(lines, line)
	}
	return lines
}
