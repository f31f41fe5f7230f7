package clientconfig

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"confer/server/testkit"
)

func TestAServerIsSwitchedOffAndBack(t *testing.T) {
	for _, c := range []struct{ id, file, text, changed, off string }{
		{"codex", ".codex/config.toml", "[mcp_servers.'my.lab'] # c\r\ncommand = 'hunter2'", ".codex/config.toml", "# c\r\nenabled = false\r\n"},
		{"codex", ".codex/config.toml", "[mcp_servers.'my.lab']\nenabled=true # c\n", ".codex/config.toml", "enabled = false"},
		{"opencode", ".config/opencode/config.json", `{"mcp":{"my.lab":{"type":"local","enabled":true}}}`, ".config/opencode/config.json", `"enabled":false`},
		{"opencode", ".config/opencode/opencode.json", `{"mcp":{"servers":{"my.lab":{"type":"local"}}}}`, ".config/opencode/opencode.json", `"disabled": true`},
		{"gemini", ".gemini/settings.json", `{"mcpServers":{"my.lab":{"env":{"K":"hunter2"}}}}`, ".gemini/settings.json", `"excluded": ["my.lab"]`},
		{"claude", ".claude.json", `{"mcpServers":{"my.lab":{}}}`, ".claude/settings.json", `"serverName": "my.lab"`},
		{"copilot", ".copilot/mcp-config.json", `{"mcpServers":{"my.lab":{}}}`, ".copilot/settings.json", "\"disabledMcpServers\": [\n    \"my.lab\""},
	} {
		home, client := enter(t, c.id, map[string]string{c.file: c.text})
		before := filesUnder(t, home.Dir)
		flip := func(on bool) {
			t.Helper()
			change, err := client.SwitchServer("my.lab", "", on)
			preview := apply(t, change, err).Preview()
			entry, found := client.Finder().Find("my.lab", "")
			if !found || !entry.CanSwitch || entry.Off == on || strings.Count(preview, "\n") != 3 || strings.Contains(preview, "hunter2") {
				t.Errorf("%s: %+v after\n%s", c.id, entry, preview)
			}
		}
		connect(t, client, stdio) // the two changes must not disturb each other's undo
		flip(false)
		if text := testkit.ReadFile(t, home.Dir+"/"+c.changed); !strings.Contains(text, c.off) {
			t.Errorf("%s: want %q in %q", c.id, c.off, text)
		}
		flip(true)
		disconnect(t, client)
		if after := filesUnder(t, home.Dir); !maps.Equal(before, after) {
			t.Errorf("%q became %q", before, after)
		}
	}
}

func TestAServerThatCannotBeSwitchedIsStillFound(t *testing.T) {
	for id, text := range map[string]string{"qwen": `{"mcpServers":{"lab":{}}}`, "codex": "[mcp_servers]\nlab = {command = 'x'}\n"} {
		_, client := enter(t, id, nil)
		write(t, client.File(), text)
		entry, found := client.Finder().Find("lab", "")
		if !found || entry.File != client.File() {
			t.Errorf("%s: %+v", id, entry)
		}
		for _, name := range []string{"lab", "absent"} {
			if _, err := client.SwitchServer(name, "", false); err == nil {
				t.Errorf("%s: %s was switched", id, name)
			}
		}
	}
}

// switchLab switches the server "lab" as seen from dir, and returns the preview.
func switchLab(t *testing.T, client Client, dir string, on bool) string {
	t.Helper()
	change, err := client.SwitchServer("lab", dir, on)
	preview := apply(t, change, err).Preview()
	wantOff(t, client, dir, !on)
	return preview
}

func wantOff(t *testing.T, client Client, dir string, off bool) {
	t.Helper()
	entry, found := client.Finder().Find("lab", dir)
	if !found || entry.Off != off {
		t.Errorf("%s in %q: want off = %t, got %+v", client.ID, dir, off, entry)
	}
}

func TestAProjectsServerIsSwitchedOffAndBack(t *testing.T) {
	const listed = `{"mcpServers":{"lab":{}}}`
	for _, c := range []struct {
		id, file, text, changed string
		isEverywhere            bool
	}{
		{"codex", ".codex/config.toml", "[mcp_servers.lab]\nenabled=true # c\ncommand='x'\n", "a/.codex/config.toml", false},
		{"opencode", "opencode.jsonc", `{"mcp":{"lab":{"type":"local"}}} // c`, "a/opencode.jsonc", false},
		{"opencode", ".opencode/opencode.json", `{"mcp":{"servers":{"lab":{"type":"local"}}}}`, "a/.opencode/opencode.json", false},
		{"gemini", ".gemini/settings.json", listed, "a/.gemini/settings.json", false},
		{"claude", ".mcp.json", listed, ".claude.json", false},
		{"copilot", ".github/mcp.json", listed, ".copilot/settings.json", true},
	} {
		home, client := enter(t, c.id, map[string]string{"a/" + c.file: c.text, "b/" + c.file: c.text})
		a := filepath.Join(home.Dir, "a")
		before := filesUnder(t, home.Dir)
		entry, _ := client.Finder().Find("lab", a)
		if entry != (ServerEntry{File: filepath.Join(a, c.file), IsProjectFile: true, Project: a, Dir: a, CanSwitch: true}) {
			t.Errorf("%s: %+v", c.id, entry)
		}

		preview := switchLab(t, client, a, false)
		if !strings.HasPrefix(preview, filepath.Join(home.Dir, c.changed)+"\n") || strings.Contains(preview, "every project") != c.isEverywhere {
			t.Errorf("%s: the preview is\n%s", c.id, preview)
		}
		wantOff(t, client, filepath.Join(home.Dir, "b"), c.isEverywhere)
		if files := filesUnder(t, a); len(files) != 1 {
			t.Errorf("%s: the project holds %q", c.id, files)
		}

		switchLab(t, client, a, true)
		if after := filesUnder(t, home.Dir); !maps.Equal(before, after) {
			t.Errorf("%q became %q", before, after)
		}
		if left, _ := filepath.Glob(filepath.Join(home.Confer, "backups", "*")); len(left) > 0 {
			t.Errorf("%s: left behind: %q", c.id, left)
		}
	}
}

func TestNoLinkLeadsASwitchOutOfTheProject(t *testing.T) {
	const text = "[mcp_servers.lab]\ncommand = 'x'\n"
	for link, target := range map[string]string{".codex": "other", ".codex/config.toml": "other/config.toml"} {
		home, client := enter(t, "codex", map[string]string{"other/config.toml": text, "project/.codex/config.toml": text})
		planned, err := client.SwitchServer("lab", home.Project, false)
		testkit.Must(t, err)
		testkit.Must(t, os.RemoveAll(filepath.Join(home.Project, link)))
		testkit.Symlink(t, filepath.Join(home.Dir, target), filepath.Join(home.Project, link))

		_, planErr := client.SwitchServer("lab", home.Project, false)
		_, applyErr := planned.Apply()
		for _, err := range []error{planErr, applyErr} {
			if err == nil || !strings.Contains(err.Error(), "out of the project") {
				t.Errorf("%s: %v", link, err)
			}
		}
		wantFile(t, filepath.Join(home.Dir, "other", "config.toml"), text)
	}
}

func TestALinkInsideTheProjectIsKept(t *testing.T) {
	home, client := enter(t, "opencode", map[string]string{"project/etc/oc.json": `{"mcp":{"lab":{"type":"local"}}}`})
	link := filepath.Join(home.Project, "opencode.json")
	testkit.Symlink(t, filepath.Join("etc", "oc.json"), link)
	switchLab(t, client, home.Project, false)
	if !isLink(link) {
		t.Error("the link was replaced")
	}
}

func TestAProjectSwitchesOnWhatIsOffBeneathIt(t *testing.T) {
	const global = "[mcp_servers.lab]\ncommand = 'x'\nenabled = false\n"
	home, client := enter(t, "codex", map[string]string{".codex/config.toml": global, "project/.codex/config.toml": "[mcp_servers.lab]\nargs = []\n"})
	wantOff(t, client, home.Project, true)
	switchLab(t, client, home.Project, true)
	wantFile(t, filepath.Join(home.Project, ".codex", "config.toml"), "[mcp_servers.lab]\nenabled = true\nargs = []\n")
	wantFile(t, client.File(), global)
}

func TestAnEntryThatIsOnlyAFlagKeepsIt(t *testing.T) {
	home, client := enter(t, "opencode", map[string]string{"project/opencode.json": `{"mcp":{"lab":{"enabled":false}}}`})
	preview := switchLab(t, client, home.Project, true)
	wantFile(t, filepath.Join(home.Project, "opencode.json"), `{"mcp":{"lab":{"enabled":true}}}`)
	if !strings.Contains(preview, "Only OpenCode 1.x") {
		t.Errorf("the preview is\n%s", preview)
	}
}

func TestTheGlobalFileThatOpenCodeObeysIsSwitched(t *testing.T) {
	const text = `{"mcp":{"lab":{"type":"local"}}}`
	home, client := enter(t, "opencode", map[string]string{
		".config/opencode/config.json": text, ".config/opencode/opencode.json": text, ".config/opencode/opencode.jsonc": "{}",
	})
	entry, _ := client.Finder().Find("lab", "")
	if entry.File != filepath.Join(home.Dir, ".config", "opencode", "opencode.json") {
		t.Errorf("%+v", entry)
	}
}

func TestClaudesOwnSwitchOfAGlobalServerIsSeenAndCleared(t *testing.T) {
	home, client := enter(t, "claude", nil)
	write(t, client.File(), `{"mcpServers":{"lab":{}},"projects":{`+toJSON(filepath.ToSlash(home.Project)).Raw+`:{"disabledMcpServers":["lab"]}}}`)
	wantOff(t, client, "", false)
	entry, _ := client.Finder().Find("lab", home.Project)
	if !entry.Off || entry.Project != home.Project {
		t.Errorf("%+v", entry)
	}
	switchLab(t, client, home.Project, true)
}

func TestADeclinedServerIsNotApproved(t *testing.T) {
	home, client := enter(t, "claude", map[string]string{
		"project/.mcp.json": `{"mcpServers":{"lab":{}}}`, "project/.claude/settings.local.json": `{"disabledMcpjsonServers":["lab"]}`,
	})
	entry, _ := client.Finder().Find("lab", home.Project)
	if !entry.Off || entry.CanSwitch || filepath.Base(entry.DeclinedIn) != "settings.local.json" {
		t.Errorf("%+v", entry)
	}
	if _, err := client.SwitchServer("lab", home.Project, true); err == nil {
		t.Error("it was switched on")
	}
}

func TestTwoServersOfOneFileComeBackInEitherOrder(t *testing.T) {
	for id, file := range map[string]struct{ name, text string }{
		"gemini":   {".gemini/settings.json", "{\n  \"mcpServers\": {\"a\": {}, \"b\": {}}\n}\n"},
		"opencode": {"opencode.json", `{"mcp":{"a":{"type":"local","enabled":true},"b":{"type":"local","enabled":true}}}`},
	} {
		for _, order := range [][]string{{"a", "b", "a", "b"}, {"a", "b", "b", "a"}} {
			home, client := enter(t, id, map[string]string{"project/" + file.name: file.text})
			for i, name := range order {
				change, err := client.SwitchServer(name, home.Project, i >= 2)
				apply(t, change, err)
			}
			wantFile(t, filepath.Join(home.Project, file.name), file.text)
		}
	}
}

func TestNoBackupOutlastsItsSwitch(t *testing.T) {
	home, client := enter(t, "gemini", map[string]string{"a/.gemini/settings.json": `{"mcpServers":{"lab":{},"wiki":{}}}`})
	for _, on := range []bool{false, true} {
		for _, name := range []string{"lab", "wiki"} {
			change, err := client.SwitchServer(name, filepath.Join(home.Dir, "a"), on)
			apply(t, change, err)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(home.Confer, "backups", "*")); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestTheGlobalFileIsNoProjectsThroughALink(t *testing.T) {
	home, client := enter(t, "gemini", map[string]string{".gemini/settings.json": `{"mcpServers":{"lab":{}}}`})
	link := filepath.Join(home.Temp, "link")
	testkit.Symlink(t, home.Dir, link)
	entry, found := client.Finder().Find("lab", link)
	if !found || entry.IsProjectFile || entry.Project != "" {
		t.Errorf("%+v", entry)
	}
}

func TestOfTwoSpellingsOfAProjectClaudesOwnCounts(t *testing.T) {
	home, client := enter(t, "claude", map[string]string{"a/.mcp.json": `{"mcpServers":{"lab":{}}}`})
	project := filepath.Join(home.Dir, "a")
	key := filepath.ToSlash(project)
	write(t, client.File(), `{"projects":{"`+key+`/":{},"`+key+`":{"disabledMcpServers":["lab"]},"`+key+`/.":{}}}`)
	wantOff(t, client, project, true)
}
