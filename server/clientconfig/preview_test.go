package clientconfig

import (
	"path/filepath"
	"strings"
	"testing"
)

// unmarked returns the lines of a preview's diff that neither come nor go.
func unmarked(preview string) string {
	var kept []string
	for line := range strings.Lines(preview) {
		if strings.HasPrefix(line, " ") {
			kept = append(kept, strings.TrimSpace(line))
		}
	}
	return strings.Join(kept, " ")
}

func TestAPreviewMarksOnlyWhatComesOrGoes(t *testing.T) {
	for _, c := range []struct{ id, text, stays string }{
		{"claude", "", ""},
		{"claude", `{"hunter2":1}`, `{ ... }`},
		{"claude", `{"mcpServers":{}}`, `{ "mcpServers": { } }`},
		{"claude", `{"hunter2":1,"mcpServers":{"hunter2":{}}}`, `{ "mcpServers": { ... } ... }`},
		{"opencode", `{"mcp":{"servers":{"hunter2":{}}}}`, `{ "mcp": { "servers": { ... } } }`},
		{"zed", `{"context_servers":{"hunter2":{}}} // hunter2`, `{ "context_servers": { ... } }`},
		{"zed", "// hunter2\n", `{ }`},
		{"codex", "[mcp_servers.hunter2]\n", ""},
	} {
		_, client := enter(t, c.id, nil)
		if c.text != "" {
			write(t, client.File(), c.text)
		}
		added := connect(t, client, stdio).Preview()
		removed := disconnect(t, client).Preview()
		for _, preview := range []string{added, removed} {
			if unmarked(preview) != c.stays || strings.Contains(preview, "hunter2") {
				t.Errorf("%s, %s: want %s unmarked in\n%s", c.id, c.text, c.stays, preview)
			}
		}
	}
}

func TestAChangedEntryIsShownUnderItsKeys(t *testing.T) {
	_, client := enter(t, "claude", nil)
	connect(t, client, stdio)
	preview := connect(t, client, Stdio(program+"2", settings)).Preview()
	isUnderKeys := strings.HasPrefix(unmarked(preview), `{ "mcpServers": { "confer": {`)
	if !isUnderKeys || strings.Count(preview, "\n+") != 1 || strings.Count(preview, "\n-") != 1 {
		t.Errorf("the preview is\n%s", preview)
	}
}

func TestAnEntryWithCommentsIsPreviewedWithoutThem(t *testing.T) {
	_, client := enter(t, "zed", nil)
	write(t, client.File(), `{"context_servers":{"confer":{"args":["serve", /* hunter2 */],},},}`)
	preview := disconnect(t, client).Preview()
	if !strings.Contains(preview, `-        "serve"`) || strings.Contains(preview, "hunter2") {
		t.Errorf("the preview is\n%s", preview)
	}
}

func TestASwitchIsPreviewedInWords(t *testing.T) {
	const listed = `{"mcpServers":{"lab":{}}}`
	for _, c := range []struct{ id, file, text, off, on string }{
		{"claude", ".mcp.json", listed, "adding it to the list disabledMcpServers", "taking it out of the list disabledMcpServers"},
		{"gemini", ".gemini/settings.json", listed, "adding it to the list mcp.excluded", "taking it out of the list mcp.excluded"},
		{"codex", ".codex/config.toml", "[mcp_servers.lab]\nargs = []\n", `setting "enabled" to false`, `removing "enabled"`},
		{"opencode", "opencode.json", `{"mcp":{"lab":{"type":"local","enabled":true}}}`, `setting "enabled" to false`, `setting "enabled" to true`},
	} {
		home, client := enter(t, c.id, map[string]string{"a/" + c.file: c.text})
		project := filepath.Join(home.Dir, "a")
		previews := switchLab(t, client, project, false) + switchLab(t, client, project, true)
		for _, want := range []string{`Switches "lab" off, by ` + c.off, `Switches "lab" on, by ` + c.on} {
			if !strings.Contains(previews, "\n"+want+".\n") {
				t.Errorf("%s: want %q in\n%s", c.id, want, previews)
			}
		}
	}
}
