package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"confer/server/access"
	"confer/server/config"
)

func init() { commands = append(commands, rootsCommand) }

func rootsCommand() *cobra.Command {
	list := &cobra.Command{Use: "list", Short: "List the allowed roots, each with its source", Args: cobra.NoArgs, RunE: listRoots}
	remove := &cobra.Command{Use: "remove DIR", Short: "Take a folder out of the settings", Args: needsArgs(1), RunE: removeRoot}
	cmd := &cobra.Command{Use: "roots", Short: "List or change the folders that providers may read", Args: cobra.NoArgs, RunE: listRoots}
	cmd.AddCommand(list, addRootCommand(), remove)
	return cmd
}

func addRootCommand() *cobra.Command {
	var given config.Root
	cmd := &cobra.Command{
		Use:   "add DIR",
		Short: "Allow a folder and all below it, or change its settings",
		Example: `  confer-mcp roots add --local-only ~/work
  confer-mcp roots add . --exclude 'customers/**' --exclude '*.csv'
  confer-mcp roots add . --include 'vendor/ours/**'
  confer-mcp roots add --agents-may-write=false .`,
		Args: needsArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if given.Path, err = filepath.Abs(config.ExpandHome(args[0])); err != nil {
				return err
			}
			info, err := os.Stat(given.Path)
			if err != nil || !info.IsDir() {
				return fmt.Errorf("%s is not a folder", given.Path)
			}
			return addRoot(cmd, given)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&given.LocalOnly, "local-only", false, "send its code to local providers only")
	flags.BoolVar(&given.AgentsMayWrite, "agents-may-write", false, "let get_second_opinion edit its files")
	// These are arrays and not lists, since a glob such as *.{csv,tsv} has commas.
	flags.StringArrayVar(&given.Exclude, "exclude", nil, "hide the files that match this `GLOB`; may be repeated")
	flags.StringArrayVar(&given.Include, "include", nil, "show ignored or skipped files that match this `GLOB`; may be repeated")
	return cmd
}

// addRoot leaves a listed root whatever was not given, and says what it now has.
func addRoot(cmd *cobra.Command, given config.Root) error {
	// A file that was edited by hand can list the folder more than once.
	var entries []config.Root
	err := config.EditRoot(given.Path, func(root *config.Root) {
		if cmd.Flags().Changed("local-only") {
			root.LocalOnly = given.LocalOnly
		}
		if cmd.Flags().Changed("agents-may-write") {
			root.AgentsMayWrite = given.AgentsMayWrite
		}
		root.Exclude = appendNew(root.Exclude, given.Exclude)
		root.Include = appendNew(root.Include, given.Include)
		entries = append(entries, *root)
	}, access.Accept)
	if err != nil {
		return err
	}
	// Restrictions add up, and the first entry decides the rest.
	stored := access.Root{Root: entries[0], Resolved: given.Path}
	for _, entry := range entries[1:] {
		stored.LocalOnly = stored.LocalOnly || entry.LocalOnly
		stored.Exclude = appendNew(stored.Exclude, entry.Exclude)
	}
	for _, fault := range access.RootFaults(cmd.Context(), stored.Root) {
		cmd.PrintErrf("Warning: %s. %s\n", fault.Detail, fault.Fix)
	}
	if notes := rootNotes(stored); notes != "" {
		return printText(cmd, "Allowed "+given.Path+": "+notes)
	}
	return printText(cmd, "Allowed "+given.Path)
}

func appendNew(globs, more []string) []string {
	for _, glob := range more {
		if !slices.Contains(globs, glob) {
			globs = append(globs, glob)
		}
	}
	return globs
}

func removeRoot(cmd *cobra.Command, args []string) error {
	path, err := filepath.Abs(config.ExpandHome(args[0]))
	if err != nil {
		return err
	}
	if err := config.RemoveRoot(path); err != nil {
		return err
	}
	return printText(cmd, "Removed "+path)
}

func listRoots(cmd *cobra.Command, _ []string) error {
	roots, err := localService().Roots()
	if err != nil {
		return err
	}
	if len(roots) == 0 {
		return printText(cmd, "No folder is allowed. Add one with: confer-mcp roots add DIR")
	}
	rows := [][]string{{"FOLDER", "SOURCE", "NOTES"}}
	for _, root := range roots {
		source := string(root.Source)
		if root.Source == access.FromEnvironment {
			source += " (" + access.RootsVariable + ")"
		}
		rows = append(rows, []string{root.Folder(), source, rootNotes(root)})
	}
	return printTable(cmd, rows)
}

func rootNotes(root access.Root) string {
	var notes []string
	note := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	absolute := filepath.IsAbs(root.Folder())
	note(!absolute, "ignored: not an absolute path")
	note(absolute && root.Resolved == "", "does not exist")
	note(root.LocalOnly, "local only")
	note(root.AgentsMayWrite, "agents may write")
	note(len(root.Exclude) > 0, "excludes "+strings.Join(root.Exclude, " "))
	note(len(root.Include) > 0, "includes "+strings.Join(root.Include, " "))
	return strings.Join(notes, ", ")
}
