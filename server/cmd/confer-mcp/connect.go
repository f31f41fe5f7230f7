package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"confer/server/clientconfig"
	"confer/server/config"
)

func init() { commands = append(commands, snippetCommand, connectCommand, disconnectCommand) }

const sharedUsage = "use the desktop app's shared server, not one that the client starts"

func snippetCommand() *cobra.Command {
	var shared bool
	cmd := clientCommand("snippet", "Print the text that adds Confer to a client's config", func(cmd *cobra.Command, client clientconfig.Client) error {
		server, err := serverForClients(cmd, shared)
		if err != nil {
			return err
		}
		snippet, err := client.Snippet(server)
		if err != nil {
			return err
		}
		if err := server.Lasts(); err != nil {
			cmd.PrintErrln("Warning:", err)
		}
		cmd.PrintErrf("Add this to %s:\n", client.File())
		_, err = fmt.Fprint(cmd.OutOrStdout(), snippet)
		return err
	})
	cmd.Flags().BoolVar(&shared, "http", false, sharedUsage)
	return cmd
}

func connectCommand() *cobra.Command {
	var shared bool
	var cmd *cobra.Command
	cmd = changeCommand("connect", "Add Confer to a client's config", "connected", func(client clientconfig.Client) (*clientconfig.Change, error) {
		server, err := serverForClients(cmd, shared)
		if err != nil {
			return nil, err
		}
		return client.Connect(server)
	})
	cmd.Flags().BoolVar(&shared, "http", false, sharedUsage)
	return cmd
}

func disconnectCommand() *cobra.Command {
	cmd := changeCommand("disconnect", "Take Confer out of a client's config", "disconnected", clientconfig.Client.Disconnect)
	cmd.Flags().Bool("http", false, "changes nothing: either kind of entry is removed")
	return cmd
}

// changeCommand shows a change, then makes it.
func changeCommand(name, short, state string, plan func(clientconfig.Client) (*clientconfig.Change, error)) *cobra.Command {
	var dryRun bool
	cmd := clientCommand(name, short, func(cmd *cobra.Command, client clientconfig.Client) error {
		change, err := plan(client)
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		fmt.Fprint(out, change.Preview())
		if dryRun && !change.Empty() {
			fmt.Fprintln(out, "Dry run: nothing was changed.")
			return nil
		}
		if change.Empty() {
			fmt.Fprintf(out, "%s is already %s.\n", client.Title, state)
			return nil
		}
		backups, err := change.Apply()
		for _, backup := range backups {
			fmt.Fprintln(out, "Backup:", backup)
		}
		if err == nil {
			fmt.Fprintf(out, "%s is %s. Restart it if it is running.\n", client.Title, state)
		}
		return err
	})
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the change without making it")
	return cmd
}

func clientCommand(name, short string, run func(*cobra.Command, clientconfig.Client) error) *cobra.Command {
	ids := clientconfig.IDs()
	return &cobra.Command{
		Use:       name + " " + strings.Join(ids, "|"),
		Short:     short,
		ValidArgs: ids,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one client: %s", strings.Join(ids, ", "))
			}
			client, err := clientconfig.Find(args[0])
			if err != nil {
				return err
			}
			return run(cmd, client)
		},
	}
}

func serverForClients(cmd *cobra.Command, shared bool) (clientconfig.Server, error) {
	settings, err := config.Load()
	if err != nil {
		return clientconfig.Server{}, err
	}
	if !shared {
		program, err := ownPath()
		return clientconfig.Stdio(program, settings), err
	}
	token, err := bearerToken(cmd)
	return clientconfig.Shared(settings, token), err
}

// ownPath prefers the link that the user ran, as an upgrade may move its target.
func ownPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if path, err := exec.LookPath(os.Args[0]); err == nil {
		ran, _ := os.Stat(path)
		if running, _ := os.Stat(self); os.SameFile(ran, running) {
			return filepath.Abs(path)
		}
	}
	return self, nil
}
