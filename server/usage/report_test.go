package usage

import (
	"path/filepath"
	"slices"
	"testing"

	"confer/server/testkit"
)

func TestAServersFoldersBeginWithItsLastCall(t *testing.T) {
	h := newHome(t)
	in := func(name string) string { return filepath.Join(h.Dir, name) }
	const config = `{"mcpServers": {"db": {}}}`
	testkit.WriteFiles(t, h.Dir, map[string]string{
		"idle/.mcp.json": config, "old/.mcp.json": config, "recent/.mcp.json": config,
		".claude/projects/p/a.jsonl": claudeUse("1", "mcp__db__read", in("old"), "2026-03-01T10:00:00Z"),
		".claude/projects/p/b.jsonl": claudeUse("2", "mcp__db__read", in("recent"), "2026-03-02T10:00:00Z"),
		".claude/projects/p/c.jsonl": claudeUse("3", "Read", in("idle"), "2026-03-03T10:00:00Z"),
		".claude/projects/p/d.jsonl": claudeUse("4", "Read", in("without"), "2026-03-03T10:00:00Z"),
	})
	for project, want := range map[string][]string{"": {in("recent"), in("old"), in("idle")}, in("old"): {in("old")}} {
		servers := scan(t, Filter{Client: "claude", Project: project}).Servers
		if len(servers) != 1 || !slices.Equal(servers[0].Folders, want) {
			t.Errorf("in %q: got %+v, want the folders %q", project, servers, want)
		}
	}
}
