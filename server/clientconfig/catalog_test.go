package clientconfig

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"confer/server/testkit"
)

// enter gives the test a home of its own with these files, and returns a client in it.
func enter(t *testing.T, id string, files map[string]string) (*testkit.Home, Client) {
	t.Helper()
	home := testkit.NewHome(t)
	home.Enter(t)
	testkit.WriteFiles(t, home.Dir, files)
	return home, find(t, id)
}

func find(t testing.TB, id string) Client {
	t.Helper()
	client, err := Find(id)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func wantNames(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOpenCodeServersComeFromGlobalAndProjectFiles(t *testing.T) {
	home, client := enter(t, "opencode", map[string]string{
		".config/opencode/config.json":    `{"mcp": {"old": {}}}`,
		".config/opencode/opencode.json":  "\uFEFF{\"mcp\": {\"my.api\": {}, /* \"no\": {} */},} // caf\xe9",
		".config/opencode/opencode.jsonc": `{"mcp": {"timeout": {"execution": 1}, "servers": {"type": {}, "new": {}}}}`,
		"opencode.json":                   `{"mcp": {"above": {}}}`,
		"repo/.git":                       "gitdir: elsewhere",
		"repo/opencode.jsonc":             `{"mcp": {"servers": {"type": "local", "command": ["x"]}}}`,
		"repo/a/.opencode/opencode.json":  `{"mcp": {"near": {}}}`,
		"repo/a/b/c/opencode.json":        `{"mcp": {"below": {}}}`,
	})
	catalog := client.Catalog()
	wantNames(t, catalog.Global(), "my.api", "new", "old", "type")
	wantNames(t, catalog.Project(filepath.Join(home.Dir, "repo", "a", "b")), "near", "servers")
	if missing := filepath.Join(home.Dir, "repo", "a", "opencode.json"); !slices.Contains(catalog.Files(), missing) {
		t.Errorf("%s is not among the files to watch", missing)
	}
	if problems := catalog.Problems(); len(problems) > 0 {
		t.Error(problems)
	}
}

func TestClaudeKeepsProjectServersInTwoPlaces(t *testing.T) {
	home, client := enter(t, "claude", map[string]string{"repo/.git/HEAD": "", "repo/.mcp.json": `{"mcpServers": {"team": {}}}`})
	repo := filepath.Join(home.Dir, "repo")
	testkit.WriteFiles(t, home.Dir, map[string]string{".claude.json": `{"mcpServers": {"all": {}}, "projects": {"/none": {}, ` +
		toJSON(filepath.ToSlash(repo)).Raw + `: {"mcpServers": {"mine": {}}}}}`})
	catalog := client.Catalog()
	wantNames(t, catalog.Global(), "all")
	wantNames(t, catalog.Projects(), repo)
	wantNames(t, catalog.Project(filepath.Join(repo, "src")), "mine", "team")
}

func TestHowFarUpAClientLooks(t *testing.T) {
	const above, top = `{"mcpServers": {"above": {}}}`, `{"mcpServers": {"top": {}}}`
	home, _ := enter(t, "claude", map[string]string{
		"work/.mcp.json": above, "work/repo/.git/HEAD": "", "work/repo/.mcp.json": top, "work/repo/.gemini/settings.json": top,
	})
	dir := filepath.Join(home.Dir, "work", "repo", "src")
	wantNames(t, find(t, "claude").Catalog().Project(dir), "above", "top")
	wantNames(t, find(t, "copilot").Catalog().Project(dir), "top")
	wantNames(t, find(t, "gemini").Catalog().Project(dir))
}

func TestCodexServersInEveryTOMLSpelling(t *testing.T) {
	home, client := enter(t, "codex", map[string]string{
		".codex/config.toml":      "limit = inf\n[mcp_servers]\na = {command = 'x'}\nb.command = 'x'\n[mcp_servers.\"c.d\".env]\n",
		"repo/.codex/config.toml": "mcp_servers = {here = {}}",
	})
	wantNames(t, client.Catalog().Global(), "a", "b", "c.d")
	wantNames(t, client.Catalog().Project(filepath.Join(home.Dir, "repo")), "here")
}

func TestABrokenFileIsNamedAndCostsNoOther(t *testing.T) {
	home, client := enter(t, "opencode", map[string]string{
		".config/opencode/config.json":   "{\n\"mcp\": oops}",
		".config/opencode/opencode.json": `{"mcp": {"good": {}}}`,
	})
	if err := os.Mkdir(filepath.Join(home.Dir, ".config", "opencode", "opencode.jsonc"), 0o700); err != nil {
		t.Fatal(err)
	}
	catalog := find(t, client.ID).Catalog()
	wantNames(t, catalog.Global(), "good")
	problems := catalog.Problems()
	if len(problems) != 2 || filepath.Base(problems[0].Path) != "config.json" || !strings.Contains(problems[0].Err.Error(), "line 2") {
		t.Errorf("problems = %v", problems)
	}
}

func TestVariablesMoveAClient(t *testing.T) {
	for id, want := range map[string]struct{ variable, home, file string }{
		"codex":    {"CODEX_HOME", ".", "config.toml"},
		"claude":   {"CLAUDE_CONFIG_DIR", ".", ".claude.json"},
		"gemini":   {"GEMINI_CLI_HOME", ".gemini", ".gemini/settings.json"},
		"opencode": {"XDG_CONFIG_HOME", "opencode", "opencode/opencode.json"},
	} {
		dir := t.TempDir()
		t.Setenv(want.variable, dir)
		if client := find(t, id); client.Home() != filepath.Join(dir, want.home) || client.File() != filepath.Join(dir, want.file) {
			t.Errorf("%s is in %s, with %s", id, client.Home(), client.File())
		}
	}
}
