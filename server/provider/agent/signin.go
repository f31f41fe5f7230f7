package agent

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"confer/server/config"
	"confer/server/proc"
	"confer/server/provider"
)

// statuses remembers, by stamp, whether a CLI said that it is signed in.
var statuses sync.Map

// checkSignIn says how the user is signed in. It asks the CLI only when files
// and variables show nothing, as when the system's keychain holds the sign-in.
func (a *agent) checkSignIn(ctx context.Context, path string, fresh bool) (string, error) {
	if a.settings.Kind == config.OpenCode {
		return a.checkOpenCodeSignIn()
	}
	if how := a.signIn(); how != "" {
		return how, nil
	}
	if a.status != nil {
		key := stamp(path)
		signedIn, known := statuses.Load(key)
		if fresh || !known {
			_, err := probe(ctx, path, nil, a.status...)
			if _, said := errors.AsType[*proc.ExitError](err); err != nil && !said {
				return "", &provider.Failure{Status: provider.Timeout, Reason: "it did not say whether it is signed in", Fix: "Check again", Cause: err}
			}
			signedIn = err == nil
			statuses.Store(key, signedIn)
		}
		if signedIn == true {
			return "signed in", nil
		}
	}
	fix, command := a.signInFix()
	return "", &provider.Failure{Status: provider.NotSignedIn, Reason: "not signed in", Fix: fix, Command: command}
}

func (a *agent) signInFix() (fix, command string) {
	if a.settings.Kind == config.Codex {
		if own, _ := readCodexConfig(); !usesOpenAIAccount(own) && codexKeyVariable(own) != "" {
			return "Put a valid key in " + codexKeyVariable(own) + ", the variable that Codex's config names", ""
		}
	}
	return "Sign in", a.loginCommand()
}

// homeOf is the folder that the variable names, or else one in the user's home.
func homeOf(variable, name string) string {
	if dir := os.Getenv(variable); dir != "" {
		return dir
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, name)
}

// keyIn describes the first of the variables that is set.
func keyIn(variables ...string) string {
	for _, name := range variables {
		if os.Getenv(name) != "" {
			return "signed in through " + name
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
