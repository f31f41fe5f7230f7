package main

import (
	"fmt"
	"os"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"confer/server/config"
	"confer/server/mcpserver"
	"confer/server/secret"
	"confer/server/service"
)

func init() { commands = append(commands, serveCommand) }

func serveCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP on stdio, or on HTTP",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("http") {
				return serveHTTP(cmd, address)
			}
			return serveStdio(cmd, args)
		},
	}
	cmd.Flags().StringVar(&address, "http", "", "serve at `127.0.0.1:PORT`/mcp; the bearer token is CONFER_TOKEN, else the stored one")
	return cmd
}

func serveStdio(cmd *cobra.Command, _ []string) error {
	if isatty.IsTerminal(os.Stdin.Fd()) {
		cmd.PrintErrln("Waiting for an MCP client on stdin. Ctrl+C ends this; confer-mcp --help lists the commands.")
	}
	return mcpserver.ServeStdio(cmd.Context(), localService())
}

func serveHTTP(cmd *cobra.Command, address string) error {
	listener, err := mcpserver.Listen(address)
	if err != nil {
		return err
	}
	token, err := bearerToken(cmd)
	if err != nil {
		return err
	}
	_ = os.Unsetenv(secret.TokenVariable) // children have no use for it
	cmd.PrintErrf("listening on http://%s/mcp\n", listener.Addr())
	return mcpserver.ServeHTTP(cmd.Context(), service.New(""), listener, token)
}

func bearerToken(cmd *cobra.Command) (string, error) {
	token, inFile, err := secret.Token(config.Home())
	if err != nil {
		return "", fmt.Errorf("there is no bearer token; set %s: %w", secret.TokenVariable, err)
	}
	if inFile && secret.TokenStandsIn(config.Home()) {
		cmd.PrintErrln("Warning: the keyring that has the token did not answer, so this is a stand-in. Run this again where the keyring is unlocked.")
	}
	return token, nil
}
