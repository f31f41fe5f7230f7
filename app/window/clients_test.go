package window

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"github.com/zalando/go-keyring"

	"confer/app/look"
	"confer/server/testkit"
)

func TestConnectShowsTheChangeFirst(t *testing.T) {
	u := newUser(t, Clients)
	const before = "# mine\nmodel = \"x\"\n"
	file := filepath.Join(u.home.Dir, ".codex", "config.toml")
	testkit.WriteFiles(t, u.home.Dir, map[string]string{".codex/config.toml": before})
	u.catchUp()
	u.sees("Codex|Not connected", "Not found on this computer")

	u.press("Copy snippet", "Codex")
	if !strings.Contains(u.tray.clipboard, "[mcp_servers.confer]") {
		t.Errorf("copied %q", u.tray.clipboard)
	}
	u.press("Connect", "Codex")
	u.sees("+[mcp_servers.confer]")
	u.press("Cancel")
	if u.read(file) != before {
		t.Fatal("the file changed without a yes")
	}
	u.press("Connect", "Codex")
	u.press("Connect")
	u.sees("Codex|Connected")
	u.press("Disconnect", "Codex")
	u.press("Disconnect")
	u.sees("Codex|Not connected")
	if u.read(file) != before {
		t.Errorf("Disconnect left:\n%s", u.read(file))
	}

	if err := os.WriteFile(file, []byte("[broken"), 0o600); err != nil {
		t.Fatal(err)
	}
	u.press("Connect", "Codex")
	u.sees("That did not work", "is left as it is")
}

func TestConnectThroughTheSharedServer(t *testing.T) {
	keyring.MockInit()
	u := newUser(t, Clients)
	u.flip("Connect through the shared server")
	u.press("Connect", "Cursor")
	u.press("Connect")
	u.sees("Cursor|Connected, shared")

	u.flip("Connect through the shared server")
	u.press("Copy snippet", "Cursor")
	if !strings.Contains(u.tray.clipboard, "command") || strings.Contains(u.tray.clipboard, "Bearer") {
		t.Errorf("with the switch off, it copied %q", u.tray.clipboard)
	}
	u.press("Reconnect", "Cursor")
	u.sees("Nothing to change")
	u.press("Cancel")
	u.flip("Connect through the shared server")

	file := filepath.Join(".cursor", "mcp.json")
	stale := strings.Replace(u.read(filepath.Join(u.home.Dir, file)), "Bearer ", "Bearer old", 1)
	testkit.WriteFiles(t, u.home.Dir, map[string]string{file: stale})
	u.catchUp()
	u.sees("old token", "Reconnect")
}

func TestTheTickTeachesAndUnteaches(t *testing.T) {
	u := newUser(t, Clients)
	instructions := filepath.Join(u.home.Dir, ".codex", "AGENTS.md")
	testkit.WriteFiles(t, u.home.Dir, map[string]string{".codex/AGENTS.md": "Be brief.\n"})
	u.catchUp()

	u.press("Connect", "Codex")
	u.seesNo("AGENTS.md")
	test.Tap(all[*look.Tick](u.screen())[0])
	u.sees("AGENTS.md", "SKILL.md")
	u.press("Connect")
	u.sees("Codex|Connected|Taught")
	if !strings.Contains(u.read(instructions), "Confer") {
		t.Fatalf("the instructions are %q", u.read(instructions))
	}

	u.press("Reconnect", "Codex")
	test.Tap(all[*look.Tick](u.screen())[0])
	u.press("Connect")
	if u.read(instructions) != "Be brief.\n" {
		t.Errorf("the instructions are %q", u.read(instructions))
	}
}

func TestAClientWithConferSwitchedOffSaysSo(t *testing.T) {
	u := newUser(t, Clients)
	u.press("Connect", "Claude Code")
	u.press("Connect")
	testkit.WriteFiles(t, u.home.Dir, map[string]string{".claude/settings.json": `{"deniedMcpServers":[{"serverName":"confer"}]}`})
	u.catchUp()
	u.sees("Claude Code|Switched off")
	u.press("Reconnect", "Claude Code")
	u.sees("deniedMcpServers")
	u.press("Connect")
	u.sees("Claude Code|Connected")
}

// rightEdge returns where the last button beside a label ends, in the window.
func (u *user) rightEdge(label string) float32 {
	buttons := near[*look.Button](u, label)
	last := buttons[len(buttons)-1]
	return fyne.CurrentApp().Driver().AbsolutePositionForObject(last).X + last.Size().Width
}

func TestConnectIsBackInLineAfterDisconnect(t *testing.T) {
	u := newUser(t, Clients)
	testkit.WriteFiles(t, u.home.Dir, map[string]string{
		".codex/config.toml": "", ".claude.json": `{"theme":"dark","mcpServers":{"confer":{"command":"confer-mcp"}}}`,
	})
	u.catchUp()
	u.press("Disconnect", "Claude Code")
	u.press("Disconnect")
	if u.rightEdge("Claude Code") != u.rightEdge("Codex") {
		t.Errorf("the buttons end at %v and %v", u.rightEdge("Claude Code"), u.rightEdge("Codex"))
	}
}

func TestTheSharedSwitchOutlastsAChangeOfTheme(t *testing.T) {
	const label = "Connect through the shared server"
	u := newUser(t, Clients)
	u.flip(label)
	u.open(General)
	u.dropOtherPages()
	u.open(Clients)
	if !near[*look.Switch](u, label)[0].On {
		t.Error("the switch is off again")
	}
}
