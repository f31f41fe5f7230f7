package clientconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"confer/server/opencode"
)

// The clients in this file run in a terminal, and start their servers in the project.

// codex passes on only the variables that its entry names. It hides a server's
// tools behind a search step unless they are omitted from "deferred", which it
// allows for all of them or for none.
func codex() Client {
	home := cmp.Or(pathFromEnv("CODEX_HOME"), under(os.UserHomeDir, ".codex"))
	deferred := []string{"deferred"}
	return Client{
		ID: "codex", Title: "Codex",
		command:      "codex",
		mcpNames:     []string{"codex"},
		home:         home,
		file:         filepath.Join(home, "config.toml"),
		projectFiles: []string{".codex/config.toml"},
		format:       tomlFormat,
		tables:       []keys{{"mcp_servers"}},
		rejects:      invalidUTF8,
		stdio: func(s Server) entry {
			return entry{
				Command: s.program, Args: serve, Env: locations(), EnvVars: s.variables(),
				TimeoutSeconds: timeoutSeconds, OmitToolsFrom: deferred,
			}
		},
		http: func(s Server) entry {
			return entry{URL: s.url, HTTPHeaders: s.headers(), TimeoutSeconds: timeoutSeconds, OmitToolsFrom: deferred}
		},
		offKeys: codexOffKeys,
		limit:   callLimit{usual: 5 * time.Minute, key: "tool_timeout_sec", unit: time.Second},
		teaching: teaching{
			skills:       filepath.Join(home, "skills"),
			instructions: filepath.Join(home, "AGENTS.md"),
			override:     filepath.Join(home, "AGENTS.override.md"),
		},
	}
}

// claude loads the tools whose own metadata asks for it, so its entry need not.
func claude() Client {
	moved := pathFromEnv("CLAUDE_CONFIG_DIR")
	home := cmp.Or(moved, under(os.UserHomeDir, ".claude"))
	return Client{
		ID: "claude", Title: "Claude Code",
		command:            "claude",
		mcpNames:           []string{"claude-code"},
		home:               home,
		file:               filepath.Join(cmp.Or(moved, under(os.UserHomeDir)), ".claude.json"),
		projectFiles:       []string{".mcp.json"},
		reach:              everyParent,
		hasPrivateSections: true,
		format:             jsonFormat,
		tables:             mcpServers,
		rejects:            commentOrTrailingComma,
		expands:            containsAny("${"),
		stdio: func(s Server) entry {
			return entry{Type: "stdio", Command: s.program, Args: serve, Env: locations(), Timeout: timeoutMillis}
		},
		http: func(s Server) entry {
			return entry{Type: "http", URL: s.url, Headers: s.headers(), Timeout: timeoutMillis}
		},
		offKeys:  claudeOffKeys,
		teaching: teachingIn(home, "CLAUDE.md"),
	}
}

// openCode gets the form of 1.x, which 2.x reads too. In code mode, 2.x would
// hide our tools and their descriptions behind its own "execute".
func openCode() Client {
	home := opencode.ConfigDir()
	file := filepath.Join(home, "opencode.jsonc")
	if !exists(file) {
		file = filepath.Join(home, "opencode.json")
	}
	teaching := teachingIn(home, "AGENTS.md")
	teaching.fallback = under(os.UserHomeDir, ".claude", "CLAUDE.md")
	return Client{
		ID: "opencode", Title: "OpenCode",
		command:         "opencode",
		mcpNames:        []string{"opencode"},
		home:            home,
		file:            file,
		otherFiles:      slices.DeleteFunc(opencode.ConfigFiles(), func(other string) bool { return other == file }),
		projectFiles:    []string{"opencode.json", "opencode.jsonc"},
		overridingFiles: []string{".opencode/opencode.json", ".opencode/opencode.jsonc"},
		reach:           untilRepository,
		format:          jsonFormat,
		tables:          []keys{{"mcp"}, {"mcp", "servers"}},
		expands:         containsAny("{env:", "{file:"),
		stdio: func(s Server) entry {
			return entry{
				Type: "local", Command: append([]string{s.program}, serve...), Environment: locations(),
				Timeout: timeoutMillis, CodeMode: new(false),
			}
		},
		http: func(s Server) entry {
			return entry{Type: "remote", URL: s.url, Headers: s.headers(), OAuth: new(false), Timeout: timeoutMillis, CodeMode: new(false)}
		},
		offKeys:  openCodeOffKeys,
		teaching: teaching,
	}
}

// gemini withholds the variables that look like secrets, unless its entry asks for them.
func gemini() Client {
	home := filepath.Join(cmp.Or(pathFromEnv("GEMINI_CLI_HOME"), under(os.UserHomeDir)), ".gemini")
	return Client{
		ID: "gemini", Title: "Gemini",
		command:      "gemini",
		mcpNames:     []string{"gemini-cli"},
		home:         home,
		file:         filepath.Join(home, "settings.json"),
		projectFiles: []string{".gemini/settings.json"},
		reach:        startingFolderOnly,
		format:       jsonFormat,
		tables:       mcpServers,
		rejects:      trailingComma,
		expands:      namesShellVariable,
		stdio: func(s Server) entry {
			return entry{Command: s.program, Args: serve, Env: s.withReferences(escapeDollars(locations())), Timeout: timeoutMillis}
		},
		http: func(s Server) entry {
			return entry{HTTPURL: s.url, Headers: s.headers(), Timeout: timeoutMillis}
		},
		limit:    callLimit{usual: 10 * time.Minute, key: "timeout", unit: time.Millisecond},
		offKeys:  geminiOffKeys,
		teaching: teachingIn(home, "GEMINI.md"),
	}
}

// copilot withholds OPENAI_API_KEY, ANTHROPIC_API_KEY and its own sign-in, even
// from an entry that asks for them. It defers all of a server's tools or none.
func copilot() Client {
	home := cmp.Or(pathFromEnv("COPILOT_HOME"), under(os.UserHomeDir, ".copilot"))
	allTools := []string{"*"}
	return Client{
		ID: "copilot", Title: "Copilot CLI",
		command:      "copilot",
		mcpNames:     []string{"copilot-cli", "github-copilot"},
		home:         home,
		file:         filepath.Join(home, "mcp-config.json"),
		projectFiles: []string{".github/mcp.json", ".mcp.json"},
		format:       jsonFormat,
		tables:       mcpServers,
		expands:      namesShellVariable,
		stdio: func(s Server) entry {
			return entry{
				Type: "local", Command: s.program, Args: serve, Env: locations(),
				Timeout: timeoutMillis, Tools: allTools, DeferTools: "never",
			}
		},
		http: func(s Server) entry {
			return entry{Type: "http", URL: s.url, Headers: s.headers(), Timeout: timeoutMillis, Tools: allTools, DeferTools: "never"}
		},
		offKeys:  copilotOffKeys,
		teaching: teachingIn(home, "copilot-instructions.md"),
	}
}

// qwen, unlike the Gemini CLI that it came from, passes on all variables. It
// defers all of a server's tools or none.
func qwen() Client {
	home := cmp.Or(pathFromEnv("QWEN_HOME"), under(os.UserHomeDir, ".qwen"))
	return Client{
		ID: "qwen", Title: "Qwen Code",
		command:      "qwen",
		mcpNames:     []string{"qwen"},
		home:         home,
		file:         filepath.Join(home, "settings.json"),
		projectFiles: []string{".qwen/settings.json"},
		format:       jsonFormat,
		tables:       mcpServers,
		expands:      namesShellVariable,
		stdio: func(s Server) entry {
			return entry{Command: s.program, Args: serve, Env: locations(), Timeout: timeoutMillis, AlwaysLoadTools: true}
		},
		http: func(s Server) entry {
			return entry{HTTPURL: s.url, Headers: s.headers(), Timeout: timeoutMillis, AlwaysLoadTools: true}
		},
		limit:    callLimit{usual: 10 * time.Minute, key: "timeout", unit: time.Millisecond},
		teaching: teachingIn(home, "QWEN.md"),
	}
}

// cline counts its timeout in seconds, and takes no more than an hour.
func cline() Client {
	const longestSeconds = 3600
	home := cmp.Or(pathFromEnv("CLINE_DIR"), under(os.UserHomeDir, ".cline"))
	data := cmp.Or(pathFromEnv("CLINE_DATA_DIR"), filepath.Join(home, "data"))
	return Client{
		ID: "cline", Title: "Cline",
		command:  "cline",
		mcpNames: []string{"cline", "@cline/"},
		home:     home,
		file:     cmp.Or(pathFromEnv("CLINE_MCP_SETTINGS_PATH"), filepath.Join(data, "settings", "cline_mcp_settings.json")),
		format:   jsonFormat,
		tables:   mcpServers,
		rejects:  commentOrTrailingComma,
		expands:  containsAny("${env:"),
		stdio: func(s Server) entry {
			return entry{Type: "stdio", Command: s.program, Args: serve, Env: locations(), Timeout: longestSeconds}
		},
		http: func(s Server) entry {
			return entry{Type: "streamableHttp", URL: s.url, Headers: s.headers(), Timeout: longestSeconds}
		},
		limit:    callLimit{usual: time.Minute, key: "timeout", unit: time.Second, longest: longestSeconds * time.Second},
		teaching: teachingIn(home, filepath.Join("rules", "confer.md")),
	}
}
