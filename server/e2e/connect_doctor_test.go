package e2e

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"confer/server/clientconfig"
	"confer/server/testkit"
)

// clientChecks returns what doctor says of each connected client, by its ID.
func clientChecks(t *testing.T, home *testkit.Home) map[string]clientconfig.Check {
	t.Helper()
	out := testkit.Run(t, home.Command("doctor", "--json")) // its exit code is about the providers
	var report struct{ Clients []clientconfig.Check }
	if err := json.Unmarshal([]byte(out.Stdout), &report); err != nil {
		t.Fatalf("%v: %+v", err, out)
	}
	checks := map[string]clientconfig.Check{}
	for _, check := range report.Clients {
		checks[check.Client] = check
	}
	return checks
}

func TestDoctorStartsEachClientsEntry(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	if checks := clientChecks(t, home); len(checks) > 0 {
		t.Errorf("with no client connected: %+v", checks)
	}
	for _, id := range clientconfig.IDs() {
		home.Run("connect", id)
	}
	testkit.Client{Name: "cursor-vscode"}.Connect(t, home.Command("serve")).Call("search_code", testkit.Args{"query": "x"})
	checks := clientChecks(t, home)
	for _, id := range clientconfig.IDs() {
		check := checks[id]
		if !check.OK || check.Command != "" || !strings.Contains(check.Detail, "lists 9 tools") || check.LastCall.IsZero() == (id == "cursor") {
			t.Errorf("%s: %+v", id, check)
		}
	}
}

func TestDoctorNamesWhatIsWrongWithAnEntry(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	entry := func(command string, args ...string) string {
		return asJSON(map[string]any{"mcpServers": map[string]any{"confer": map[string]any{"command": command, "args": args}}})
	}
	testkit.WriteFiles(t, home.Dir, map[string]string{
		".cursor/mcp.json":                  entry(filepath.Join(home.Dir, "gone")),
		".claude.json":                      entry(home.SettingsFile()),
		".qwen/settings.json":               entry(testkit.Binary(t), "--version"),
		".codeium/windsurf/mcp_config.json": entry(testkit.Binary(t), "workspace", home.Project),
		".gemini/settings.json":             entry(testkit.Binary(t), "serve"),
	})
	checks := clientChecks(t, home)
	if check := checks["gemini"]; !check.OK || !strings.Contains(check.Detail, "out of date") {
		t.Errorf("an entry without variables or a timeout: %+v", check)
	}
	for id, want := range map[string]string{
		"cursor": "no longer there", "claude": "not this program", "qwen": "not as Confer's MCP server", "windsurf": "not as Confer's MCP server",
	} {
		if check := checks[id]; check.OK || !strings.Contains(check.Detail, want) || check.Command != "confer-mcp connect "+id {
			t.Errorf("%s: %+v", id, check)
		}
	}
	expectText(t, testkit.Run(t, home.Command("doctor")).Stdout, "no longer there", "confer-mcp connect cursor")
}

func TestDoctorCallsTheSharedServerWithTheEntrysToken(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	server := home.ServeHTTP()
	address, _ := url.Parse(server.URL)
	port, _ := strconv.Atoi(address.Port())
	home.Set("http.port", port)
	for id, token := range map[string]string{"codex": testkit.Token, "zed": testkit.Token + "-old"} {
		home.Setenv("CONFER_TOKEN", token)
		home.Run("connect", id, "--http")
	}
	checks := clientChecks(t, home)
	if !checks["codex"].OK || !strings.Contains(checks["zed"].Detail, "refuses the token") {
		t.Errorf("got %+v", checks)
	}
	testkit.Must(t, server.Cmd.Process.Kill())
	testkit.Eventually(t, "doctor misses the server", func() bool {
		return strings.Contains(clientChecks(t, home)["codex"].Detail, "does not answer")
	})
}

func TestDoctorSaysThatConferIsSwitchedOffUntilConnect(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Run("connect", "claude")
	testkit.WriteFiles(t, home.Dir, map[string]string{".claude/settings.json": `{"deniedMcpServers":[{"serverName":"confer"}]}`})
	check := clientChecks(t, home)["claude"]
	if check.OK || !strings.Contains(check.Detail, "switched off") || check.Command != "confer-mcp connect claude" {
		t.Errorf("while it is off: %+v", check)
	}
	home.Run("connect", "claude")
	check = clientChecks(t, home)["claude"]
	if !check.OK {
		t.Errorf("after connect: %+v", check)
	}
}
