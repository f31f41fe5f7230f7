package agent

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"confer/server/config"
)

// A table is a TOML table. The user's own hold keys that only Codex knows.
type table = map[string]any

func codexHome() string { return homeOf("CODEX_HOME", ".codex") }

// readCodexConfig returns the settings that choose the user's model, provider
// and sign-in. All else in the file could add a tool or run a program.
func readCodexConfig() (table, error) {
	path := filepath.Join(codexHome(), "config.toml")
	all := table{}
	data, err := os.ReadFile(path)
	if err == nil {
		err = toml.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &all)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, badConfig(config.Codex, path, err)
	}
	maps.Copy(all, subtable(all, "profiles", all["profile"]))
	own := table{}
	for _, key := range []string{
		"model", "model_provider", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity",
		"model_context_window", "model_auto_compact_token_limit", "model_catalog_json", "service_tier",
		"openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id",
	} {
		if value, ok := all[key]; ok {
			own[key] = value
		}
	}
	if catalog, ok := own["model_catalog_json"].(string); ok && !filepath.IsAbs(config.ExpandHome(catalog)) {
		own["model_catalog_json"] = filepath.Join(codexHome(), catalog)
	}
	if entry := subtable(all, "model_providers", own["model_provider"]); entry != nil {
		own["model_providers"] = table{fmt.Sprint(own["model_provider"]): entry}
	}
	return own, nil
}

func subtable(t table, section string, name any) table {
	entries, _ := t[section].(table)
	entry, _ := entries[fmt.Sprint(name)].(table)
	return entry
}

// hideCodexSecrets moves the provider's token and headers to the environment,
// since every user of the machine can read a command line.
func hideCodexSecrets(own table) (env []string) {
	entry := subtable(own, "model_providers", own["model_provider"])
	if token, ok := entry["experimental_bearer_token"].(string); ok {
		delete(entry, "experimental_bearer_token")
		if entry["env_key"] == nil {
			entry["env_key"], env = "CONFER_CODEX_TOKEN", append(env, "CONFER_CODEX_TOKEN="+token)
		}
	}
	if headers, ok := entry["http_headers"].(table); ok {
		delete(entry, "http_headers")
		variables, _ := entry["env_http_headers"].(table)
		if variables == nil {
			variables = table{}
		}
		for header, value := range headers {
			if variable, _ := variables[header].(string); os.Getenv(variable) == "" {
				variables[header] = fmt.Sprint("CONFER_CODEX_HEADER_", len(env))
				env = append(env, fmt.Sprint(variables[header], "=", value))
			}
		}
		entry["env_http_headers"] = variables
	}
	return env
}

func usesOpenAIAccount(own table) bool {
	name := own["model_provider"]
	return name == nil || name == "openai" || subtable(own, "model_providers", name)["requires_openai_auth"] == true
}

func codexSignIn() string {
	own, _ := readCodexConfig()
	if usesOpenAIAccount(own) {
		if exists(filepath.Join(codexHome(), "auth.json")) {
			return "signed in"
		}
		return keyIn("CODEX_API_KEY", "OPENAI_API_KEY", "CODEX_ACCESS_TOKEN")
	}
	if variable := codexKeyVariable(own); variable != "" {
		return keyIn(variable)
	}
	return fmt.Sprint("uses the provider ", own["model_provider"])
}

// codexKeyVariable names the key of a provider of the user's own, if it has one.
func codexKeyVariable(own table) string {
	variable, _ := subtable(own, "model_providers", own["model_provider"])["env_key"].(string)
	return variable
}
