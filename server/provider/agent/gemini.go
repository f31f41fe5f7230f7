package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"confer/server/config"
	"confer/server/lazyregexp"
	"confer/server/provider"
	"confer/server/safefile"
)

func init() {
	register(config.Gemini, driver{
		releases: []release{{"@google/gemini-cli", "0.61.0"}},
		run:      runGemini,
		read:     readGemini,
		readLog:  readGeminiLog,
		signIn:   geminiSignIn,
		signInFiles: func() []string {
			return []string{geminiFile(".gemini/settings.json"), geminiFile(".gemini/google_accounts.json"), geminiFile(".gemini/.env")}
		},
		callerVariables: []string{"GEMINI_CLI", "GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_SYSTEM_MD", "GEMINI_WRITE_SYSTEM_MD", "GEMINI_CLI_IDE_*"},
		causes: []*cause{{
			status:  provider.NotSignedIn,
			matches: pattern(`IneligibleTier|no longer supported for Gemini Code Assist`),
			reason:  "Google has ended the sign-in with a personal account for Gemini CLI, so signing in again will not help",
			fix:     "Put an API key in GEMINI_API_KEY, or set up Vertex AI. Then start Gemini CLI, and choose that method under /auth",
			command: "{sign-in}",
		}},
	})
}

const geminiPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
mcpName = "` + serverName + `"
toolName = "*"
decision = "allow"
priority = 999
`

// geminiSettingKeys are carried over from the user's settings, for their model,
// account and privacy. All else could add a tool or run a program.
const geminiSettingKeys = `{model,modelConfigs,privacy,billing,"security":{security.auth}}`

const geminiConfinement = `{
  "tools": {"core": []},
  "experimental": {"enableAgents": false},
  "skills": {"enabled": false},
  "hooksConfig": {"enabled": false},
  "context": {"includeDirectoryTree": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}`

// namesOwnFolder matches what Gemini takes for a mention of its working folder,
// such as @./ or C#'s @"". It would then put a space before every @ in the prompt.
var namesOwnFolder = lazyregexp.New(`@(""|"?\.[./\\]*([^\w./\\]|$))`)

// runGemini makes the scratch Gemini's home, as it has no flag to keep a run out
// of the history or to leave the user's hooks and extra folders aside.
func runGemini(ctx context.Context, c *call) error {
	own, err := safefile.ReadForeign(geminiFile(".gemini/settings.json"))
	if err != nil {
		return badConfig(config.Gemini, geminiFile(".gemini/settings.json"), err)
	}
	settings := mergeObjects(own.Get(geminiSettingKeys), gjson.Parse(geminiConfinement))
	servers, env := c.mcpServers()
	if settings["mcpServers"], err = json.Marshal(servers); err != nil {
		return err
	}
	c.dir.writeJSON(".gemini/settings.json", settings)
	c.dir.write("policy.toml", geminiPolicy)
	for _, name := range []string{
		".gemini/oauth_creds.json", ".gemini/google_accounts.json", ".gemini/gemini-credentials.json",
		".gemini/installation_id", ".gemini/.env", ".env",
	} {
		c.dir.lend(geminiFile(name), name)
	}
	if !exists(c.dir.path(".env")) {
		c.dir.write(".env", "") // Gemini takes the first that it finds on the way up
	}
	if namesOwnFolder().MatchString(c.prompt) {
		// What follows a custom command reaches the model untouched.
		c.dir.write(".gemini/commands/confer.toml", `prompt = "Answer the following."`)
		c.prompt = "/confer " + c.prompt
	}
	args := []string{
		"-o", "stream-json", "--skip-trust", "-e", "none", "--allowed-mcp-server-names", serverName,
		"--policy", filepath.Join("..", "policy.toml"), // it would split a full path at a comma
	}
	env = append(env, "GEMINI_CLI_HOME="+c.dir.root, "GEMINI_CLI_NO_RELAUNCH=1", "GEMINI_SANDBOX=false", "NO_BROWSER=true")
	return c.exec(ctx, append(args, option("-m", c.model())...), env)
}

func geminiFile(name string) string { return filepath.Join(homeOf("GEMINI_CLI_HOME", ""), name) }

func geminiSignIn(a *agent) signInState {
	settings, _ := safefile.ReadForeign(geminiFile(".gemini/settings.json"))
	method := settings.Get("security.auth.selectedType").Str
	if method == "oauth-personal" { // which Gemini keeps to, whatever keys there are
		if !hasStoredGeminiSignIn() {
			return signInState{}
		}
		return signedIn("signed in with Google, which serves only a paid Code Assist plan")
	}
	if how := keyIn(a.SignInVariables...); how != "" {
		return signedIn(how)
	}
	for _, name := range []string{".gemini/.env", ".env"} {
		data, _ := os.ReadFile(geminiFile(name))
		if slices.ContainsFunc(a.SignInVariables, func(variable string) bool { return strings.Contains(string(data), variable) }) {
			return signedIn("signed in through " + geminiFile(name))
		}
	}
	hasKeychain := runtime.GOOS != "linux" || strings.HasPrefix(os.Getenv("DBUS_SESSION_BUS_ADDRESS"), "unix:")
	switch {
	case method == "":
		return signInState{}
	case hasStoredGeminiSignIn():
		return signedIn("signed in")
	case method == "gemini-api-key" && !hasKeychain:
		return signInState{}
	}
	return signedIn("set to sign in by " + method + ", which only a call can confirm")
}

func hasStoredGeminiSignIn() bool {
	return exists(geminiFile(".gemini/oauth_creds.json")) || exists(geminiFile(".gemini/gemini-credentials.json"))
}

func readGemini(s *stream, event gjson.Result) {
	switch event.Get("type").Str {
	case "init":
		s.progress("thinking")
	case "message":
		if event.Get("role").Str == "assistant" {
			s.say(event.Get("content").Str)
		}
	case "tool_use":
		s.newMessage()
		s.toolCall(event.Get("tool_name").Str)
	case "result":
		s.count(event.Get("stats"), []string{"input_tokens"}, []string{"output_tokens"})
		if event.Get("status").Str == "success" {
			s.finish()
			return
		}
		message := event.Get("error.type").Str + ": " + event.Get("error.message").Str
		s.finishBadly(s.classify(0, message), message)
	}
}

var geminiRetry = lazyregexp.New(`^Attempt \d+ failed.*?Retrying (?:after (\d+)(?:\.\d+)?ms)?`)

func readGeminiLog(s *stream, line string) {
	if match := geminiRetry().FindStringSubmatch(line); match != nil {
		pause, _ := time.ParseDuration(cmp.Or(match[1], "0") + "ms")
		s.retrying(s.classify(0, line), line, pause)
	}
}
