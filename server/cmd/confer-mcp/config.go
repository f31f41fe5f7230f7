package main

import (
	"strings"

	"github.com/spf13/cobra"

	"confer/server/access"
	"confer/server/config"
)

func init() { commands = append(commands, configCommand) }

func configCommand() *cobra.Command {
	show := func(cmd *cobra.Command, _ []string) error {
		settings, err := config.Load()
		if err != nil {
			return err
		}
		return printJSON(cmd, settings)
	}
	set := &cobra.Command{
		Use: "set KEY VALUE", Short: "Change a setting", Args: needsArgs(2),
		Example: "  confer-mcp config set providers.ollama.model qwen3.5:9b\n  confer-mcp config set chain ollama,codex\n" +
			`  confer-mcp config set providers.team '{"kind": "openai", "url": "http://10.0.0.5:8000/v1", "model": "coder"}'`,
		RunE: func(cmd *cobra.Command, args []string) error { return setSetting(cmd, args[0], args[1]) },
	}
	set.Flags().SetInterspersed(false) // a value may start with a dash
	cmd := &cobra.Command{Use: "config", Short: "Show or change the settings", Args: cobra.NoArgs, RunE: show}
	cmd.AddCommand(set,
		&cobra.Command{Use: "show", Short: "Print the settings, with the defaults filled in", Args: cobra.NoArgs, RunE: show},
		&cobra.Command{
			Use: "path", Short: "Print where the settings file is", Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error { return printText(cmd, config.Path()) },
		},
		&cobra.Command{
			Use: "unset KEY", Short: "Return a setting to its default", Args: needsArgs(1),
			RunE: func(_ *cobra.Command, args []string) error { return config.Unset(args[0]) },
		},
		&cobra.Command{
			Use: "reset", Short: "Accept the defaults, after the settings file has gone missing", Args: cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error { return config.Reset() },
		},
	)
	return cmd
}

// setSetting refuses a glob that cannot work. It warns of a restriction that
// matches nothing, which may be a typing mistake or be meant for files to come.
func setSetting(cmd *cobra.Command, key, value string) error {
	if err := config.SetText(key, value, access.Accept); err != nil {
		return err
	}
	if !strings.HasPrefix(key, "roots") {
		return nil
	}
	settings, err := config.Load()
	if err != nil {
		return err
	}
	for _, fault := range access.Faults(cmd.Context(), settings) {
		cmd.PrintErrf("warning: %s. %s\n", fault.Detail, fault.Fix)
	}
	return nil
}
