package control

import (
	"path/filepath"
	"testing"

	"confer/server/testkit"
	"confer/server/usage"
)

func TestAServerHasOneEntryForEachPlaceThatDefinesIt(t *testing.T) {
	home := testkit.NewHome(t)
	home.Enter(t)
	testkit.WriteFiles(t, home.Dir, map[string]string{
		".codex/config.toml":         "[mcp_servers.db]\ncommand = 'db'\n",
		"project/.git/HEAD":          "",
		"project/.codex/config.toml": "[mcp_servers.db]\nenabled = false\n",
	})
	db := usage.Server{Client: "codex", Name: "db", Folders: []string{filepath.Join(home.Project, "src"), home.Project}}
	entries := FindEntries([]usage.Server{db})

	everywhere := entries.Attach(db, false)
	if len(everywhere.Entries) != 2 || everywhere.Entries[0].Project != home.Project || everywhere.IsOff() {
		t.Errorf("in all projects: %+v", everywhere.Entries)
	}
	inProject := entries.Attach(db, true)
	if len(inProject.Entries) != 1 || inProject.Verdict() != SwitchedOff {
		t.Errorf("in the project: %+v", inProject.Entries)
	}

	if entries.Lacks(db) {
		t.Error("a server that was looked up is lacking")
	}
	db.Folders = append(db.Folders, home.Dir)
	if !entries.Lacks(db) {
		t.Error("a new folder is not noticed")
	}
}
