package clientconfig

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"confer/server/testkit"
)

func switchConferOff(t *testing.T, client Client) {
	t.Helper()
	change, err := client.SwitchServer(serverName, "", false)
	apply(t, change, err)
}

func wantConferOn(t *testing.T, client Client) {
	t.Helper()
	entry, found := client.Finder().Find(serverName, "")
	status := client.Status(settings)
	if !found || entry.Off || status.Problem != "" {
		t.Errorf("the entry is %+v, and the status %+v", entry, status)
	}
}

func TestConnectSwitchesConferOnAgain(t *testing.T) {
	for _, known := range All() {
		if known.offKeys == nil {
			continue
		}
		t.Run(known.ID, func(t *testing.T) {
			home, client := enter(t, known.ID, nil)
			server := Stdio(home.Bin, settings)
			connect(t, client, server)
			connected := testkit.ReadFile(t, client.File())

			switchConferOff(t, client)
			status := client.Status(settings)
			if !strings.Contains(status.Problem, "switched off") {
				t.Errorf("status = %+v", status)
			}
			preview := connect(t, client, server).Preview()
			if !strings.Contains(preview, "switches it on") {
				t.Errorf("the preview is\n%s", preview)
			}
			wantConferOn(t, client)
			wantFile(t, client.File(), connected)

			switchConferOff(t, client)
			disconnect(t, client)
			connect(t, client, server)
			wantConferOn(t, client)
		})
	}
}

func TestConnectChangesTheEntryAndTheSwitchOfOneFile(t *testing.T) {
	home, client := enter(t, "gemini", map[string]string{".gemini/settings.json": `{"mcp":{"excluded":["lab"]}}`})
	before := filesUnder(t, home.Dir)
	connect(t, client, stdio)
	switchConferOff(t, client)
	connect(t, client, shared)
	wantConferOn(t, client)
	disconnect(t, client)
	after := filesUnder(t, home.Dir)
	if !maps.Equal(before, after) {
		t.Errorf("%q became %q", before, after)
	}
}

func TestConnectUndoesGeminisOwnDisableCommand(t *testing.T) {
	home, client := enter(t, "gemini", nil)
	connect(t, client, shared)
	file := filepath.Join(home.Dir, ".gemini", "mcp-server-enablement.json")
	write(t, file, `{"confer":{"enabled":false},"lab":{"enabled":false}}`)
	problem := client.Status(settings).Problem
	if !strings.Contains(problem, "switched off in "+file) {
		t.Errorf("problem = %q", problem)
	}
	connect(t, client, shared)
	wantFile(t, file, `{"confer":{"enabled":true},"lab":{"enabled":false}}`)
}

func TestConnectLeavesOneProjectsSwitchAlone(t *testing.T) {
	home, client := enter(t, "claude", nil)
	write(t, client.File(), `{"projects":{`+toJSON(filepath.ToSlash(home.Project)).Raw+`:{"disabledMcpServers":["confer"]}}}`)
	connect(t, client, shared)
	wantConferOn(t, client)
	entry, _ := client.Finder().Find(serverName, home.Project)
	if !entry.Off {
		t.Errorf("in the project: %+v", entry)
	}
}
