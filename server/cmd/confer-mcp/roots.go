package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"confer/server/config"
	"confer/server/service"
)

func init() { commands = append(commands, rootsCommand) }

func rootsCommand() *cobra.Command {
	var root config.Root
	add := &cobra.Command{
		Use:     "add DIR",
		Short:   "Allow a folder and all below it, or change its switches",
		Example: "  confer-mcp roots add --local-only ~/work\n  confer-mcp roots add --agents-may-write=false .",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if root.Path, err = filepath.Abs(config.ExpandHome(args[0])); err != nil {
				return err
			}
			if info, err := os.Stat(root.Path); err != nil || !info.IsDir() {
				return fmt.Errorf("%s is not a folder", root.Path)
			}
			return addRoot(cmd, root)
		},
	}
	add.Flags().BoolVar(&root.LocalOnly, "local-only", false, "send its code to local providers only")
	add.Flags().BoolVar(&root.AgentsMayWrite, "agents-may-write", false, "let get_second_opinion edit its files")
	remove := &cobra.Command{
		Use:   "remove DIR",
		Short: "Take a folder out of the settings",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := filepath.Abs(config.ExpandHome(args[0]))
			if err != nil {
				return err
			}
			if err := config.RemoveRoot(path); err != nil {
				return err
			}
			return printText(cmd, "Removed "+path)
		},
	}
	list := &cobra.Command{Use: "list", Short: "List the allowed roots, each with its source", Args: cobra.NoArgs, RunE: listRoots}
	cmd := &cobra.Command{Use: "roots", Short: "List or change the folders that providers may read", Args: cobra.NoArgs, RunE: listRoots}
	cmd.AddCommand(list, add, remove)
	return cmd
}

// addRoot leaves a listed root the switches that were not given, and says which it has.
func addRoot(cmd *cobra.Command, root config.Root) error {
	if err := config.AddRoot(root); err != nil {
		return err
	}
	turnedOff := func(flag string, on bool) bool { return cmd.Flags().Changed(flag) && !on }
	stored := service.Root{Root: config.Root{Path: root.Path}, Resolved: root.Path}
	err := config.SwitchRoot(root.Path, func(old config.Root) (localOnly, mayWrite bool) {
		localOnly = old.LocalOnly && !turnedOff("local-only", root.LocalOnly)
		mayWrite = old.AgentsMayWrite && !turnedOff("agents-may-write", root.AgentsMayWrite)
		stored.LocalOnly, stored.AgentsMayWrite = stored.LocalOnly || localOnly, mayWrite // the first entry comes last, and decides on writing
		return localOnly, mayWrite
	})
	if err != nil {
		return err
	}
	if notes := rootNotes(stored); notes != "" {
		return printText(cmd, "Allowed "+root.Path+": "+notes)
	}
	return printText(cmd, "Allowed "+root.Path)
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
		if root.Source == service.FromEnvironment {
			source += " (" + service.RootsVariable + ")"
		}
		rows = append(rows, []string{root.Folder(), source, rootNotes(root)})
	}
	return printTable(cmd, rows)
}

func rootNotes(root service.Root) string {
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
