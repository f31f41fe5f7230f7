//go:build real

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"confer/server/clientconfig"
	"confer/server/testkit"
)

// A switchSetup defines a server in each kind of place that one client reads, so
// that two conversations try them all. Every server's name ends in "lab".
type switchSetup struct {
	// files are relative to the home. Each text goes into the file that is there
	// already, with ENTRY standing for entry and PROJECT for the repository.
	files map[string]string
	// entry has URL standing for the server's address.
	entry   string
	servers []string
	// startIn is where the client starts, relative to the home.
	startIn string
	env     map[string]string
}

// steadyServer is never switched. It shows that the client has loaded its servers.
const steadyServer = "steadylab"

var switchSetups = map[string]switchSetup{
	"codex": {
		entry: "url = 'URL'\nrequired = true\nomit_tools_from = ['deferred']",
		files: map[string]string{
			".codex/config.toml": "[projects.'PROJECT']\ntrust_level = 'trusted'\n" +
				"[mcp_servers.steadylab]\nENTRY\n[mcp_servers.userlab]\nENTRY\n[mcp_servers.overlab]\nENTRY\nenabled = false\n",
			"project/.codex/config.toml":     "[mcp_servers.teamlab]\nENTRY\n[mcp_servers.overlab]\nENTRY\n[mcp_servers.nearlab]\nENTRY\nenabled = true\n",
			"project/sub/.codex/config.toml": "[mcp_servers.nearlab]\nENTRY\n",
		},
		servers: []string{"userlab", "teamlab", "overlab", "nearlab"},
		startIn: "project/sub",
	},
	"claude": {
		entry: `{"type": "http", "url": "URL"}`,
		files: map[string]string{
			".claude.json": `{"mcpServers": {"steadylab": ENTRY, "userlab": ENTRY},
				"projects": {"PROJECT": {"mcpServers": {"privatelab": ENTRY}}}}`,
			".mcp.json":        `{"mcpServers": {"abovelab": ENTRY}}`,
			"linked/.mcp.json": `{"mcpServers": {"teamlab": ENTRY}}`,
		},
		servers: []string{"userlab", "privatelab", "abovelab", "teamlab"},
		startIn: "linked/sub",
		env:     map[string]string{"ENABLE_TOOL_SEARCH": "false"},
	},
	"gemini": {
		entry: `{"httpUrl": "URL", "trust": true}`,
		files: map[string]string{
			".gemini/settings.json":              `{"mcpServers": {"steadylab": ENTRY, "userlab": ENTRY, "Ownlab": ENTRY}}`,
			".gemini/mcp-server-enablement.json": `{"ownlab": {"enabled": false}}`,
			"project/.gemini/settings.json":      `{"mcpServers": {"teamlab": ENTRY}}`,
		},
		servers: []string{"userlab", "teamlab", "Ownlab"},
		startIn: "project",
		env:     map[string]string{"GEMINI_CLI_TRUST_WORKSPACE": "true"},
	},
	"copilot": {
		entry: `{"type": "http", "url": "URL", "tools": ["*"], "deferTools": "never"}`,
		files: map[string]string{
			".copilot/mcp-config.json":     `{"mcpServers": {"steadylab": ENTRY, "userlab": ENTRY}}`,
			"project/.mcp.json":            `{"mcpServers": {"teamlab": ENTRY}}`,
			"project/sub/.github/mcp.json": `{"mcpServers": {"nearlab": ENTRY}}`,
		},
		servers: []string{"userlab", "teamlab", "nearlab"},
		startIn: "project/sub",
		env:     map[string]string{"COPILOT_ALLOW_ALL": "true"},
	},
	"opencode": {
		entry: `{"type": "remote", "url": "URL", "oauth": false, "codemode": false}`,
		files: map[string]string{
			".config/opencode/opencode.json": `{"mcp": {"steadylab": ENTRY, "userlab": ENTRY, "servers": {"newlab": ENTRY},
				"overlab": {"type": "remote", "url": "URL", "enabled": false}}}`,
			"project/opencode.jsonc":              `{"mcp": {"teamlab": ENTRY, "overlab": ENTRY, "nearlab": ENTRY}}`,
			"project/.opencode/opencode.json":     `{"mcp": {"dotlab": ENTRY, "deeplab": ENTRY}}`,
			"project/sub/opencode.json":           `{"mcp": {"nearlab": ENTRY, "dotlab": ENTRY}}`,
			"project/sub/.opencode/opencode.json": `{"mcp": {"deeplab": ENTRY}}`,
		},
		servers: []string{"userlab", "newlab", "teamlab", "overlab", "nearlab", "dotlab", "deeplab"},
		startIn: "project/sub",
	},
}

func TestRealClientsObeyTheSwitch(t *testing.T) {
	for _, agent := range testkit.Providers {
		t.Run(agent.Name, func(t *testing.T) { switchInClient(t, agent, switchSetups[agent.Kind]) })
	}
}

func switchInClient(t *testing.T, agent testkit.Agent, setup switchSetup) {
	home := testkit.NewHome(t)
	var offered atomic.Pointer[[]string]
	home.UseClient(agent, testkit.NewModel(t, noteServers(agent, &offered)))
	setup.write(t, home, newLab(t).url)
	dir := filepath.Join(home.Dir, setup.startIn)
	home.Enter(t)
	client, err := clientconfig.Find(agent.Kind)
	testkit.Must(t, err)

	for _, on := range []bool{false, true} {
		want := []string{steadyServer}
		for _, name := range setup.servers {
			change, err := client.SwitchServer(name, dir, on)
			testkit.Must(t, err)
			_, err = change.Apply()
			testkit.Must(t, err)
			entry, _ := client.Finder().Find(name, dir)
			if entry.Off == on {
				t.Errorf("with on = %t, %s is %+v", on, name, entry)
			}
			if on {
				want = append(want, name)
			}
		}
		offered.Store(new([]string))
		prompt := home.PromptClient(agent, "Say hello.")
		prompt.Dir = dir
		out := testkit.Run(t, prompt)
		slices.Sort(want)
		if got := *offered.Load(); !slices.Equal(got, want) {
			t.Errorf("with on = %t, the model was offered %q, want %q: %+v", on, got, want, out)
		}
	}
}

// noteServers is a model that stores which servers' tools it is offered.
func noteServers(agent testkit.Agent, offered *atomic.Pointer[[]string]) func(testkit.Request) testkit.Reply {
	return func(r testkit.Request) testkit.Reply {
		if len(r.Tools) == 0 {
			return testkit.Say("A title")
		}
		var servers []string
		for _, tool := range r.Tools {
			words := strings.FieldsFunc(tool, func(c rune) bool { return strings.ContainsRune("_-.", c) })
			servers = append(servers, slices.DeleteFunc(words, func(word string) bool { return !strings.HasSuffix(word, "lab") })...)
		}
		slices.Sort(servers)
		servers = slices.Compact(servers)
		earlier := offered.Swap(&servers)
		// OpenCode 2.x connects its servers meanwhile, so its list must hold for two turns.
		isSettled := len(servers) > 0 && slices.Equal(*earlier, servers)
		if agent == testkit.OpenCode2 && !isSettled && r.Turn() < 20 {
			return waitForServers()
		}
		return testkit.Say("Hello.")
	}
}

// write makes the repository "project", its work tree "linked", and the config files.
func (s switchSetup) write(t *testing.T, home *testkit.Home, url string) {
	for _, args := range []string{"init", "-c user.name=A -c user.email=a@example.com commit --allow-empty -m first", "worktree add ../linked"} {
		out := testkit.Run(t, home.Program(filepath.Join(home.Bin, "git"), strings.Fields(args)...))
		if out.Exit != 0 {
			t.Fatalf("git %s: %+v", args, out)
		}
	}
	testkit.WriteFiles(t, filepath.Join(home.Dir, s.startIn), map[string]string{"hello.go": "package hello\n"})
	for name, value := range s.env {
		home.Setenv(name, value)
	}
	for file, text := range s.files {
		text = strings.ReplaceAll(text, "ENTRY", s.entry)
		text = strings.NewReplacer("URL", url, "PROJECT", home.Project).Replace(text)
		old, err := os.ReadFile(filepath.Join(home.Dir, file))
		switch {
		case err != nil:
		case filepath.Ext(file) == ".toml":
			text = string(old) + text
		default:
			text = fmt.Sprintf("%s,%s", strings.TrimSuffix(text, "}"), old[1:])
		}
		testkit.WriteFiles(t, home.Dir, map[string]string{file: text})
	}
}
