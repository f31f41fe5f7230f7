package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"confer/server/provider"
	"confer/server/service"
)

func init() { commands = append(commands, doctorCommand) }

func doctorCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say which providers are ready, and how to fix the others",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			svc := localService()
			checks := svc.Health(cmd.Context(), true, func(provider.Health) {})
			settings, settingsErr := svc.Settings()
			var err error
			if asJSON {
				err = printChecksJSON(cmd, checks)
			} else {
				err = printText(cmd, describeChecks(checks, settings != nil && settings.Paused))
			}
			if err == nil && settingsErr != nil {
				return errReported
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the checks as JSON")
	return cmd
}

func printChecksJSON(cmd *cobra.Command, checks []provider.Health) error {
	for i, check := range checks {
		if check.Command != "" {
			checks[i].Fix += ": " + check.Command // so that the fix stands by itself
		}
	}
	return printJSON(cmd, struct {
		Checks []provider.Health `json:"checks"`
	}{checks})
}

func describeChecks(checks []provider.Health, paused bool) string {
	var text strings.Builder
	line := func(name, rest string) { fmt.Fprintf(&text, "%-11s %s\n", name, rest) }
	for _, check := range checks {
		if check.OK {
			line(check.Name, "ready: "+check.Detail)
			continue
		}
		line(check.Name, fmt.Sprintf("%s: %s", check.Status, check.Detail))
		if check.Command != "" {
			line("", check.Fix+":")
			line("", "  "+check.Command)
		} else if check.Fix != "" {
			line("", check.Fix+".")
		}
	}
	if paused {
		text.WriteString("\nConfer is paused. To resume: confer-mcp config set paused false\n")
	}
	return text.String() + "\nWhat providers said when they failed is in " + service.LogPath()
}
