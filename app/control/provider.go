package control

import (
	"cmp"
	"slices"
	"strings"

	"confer/server/config"
	"confer/server/provider"
)

// A Provider is one provider's settings and its last check.
type Provider struct {
	config.Provider
	Name    string
	InChain bool
	Health  provider.Health
	// ollamaProgram is the path of Ollama, if this provider is the one on this
	// computer and it is installed.
	ollamaProgram string
}

// listProviders keeps each provider's last check, unless it has since been switched
// on or off.
func listProviders(settings *config.Settings, before []Provider) []Provider {
	var list []Provider
	for _, name := range settings.ProviderNames() {
		p := Provider{Provider: settings.Providers[name], Name: name, InChain: slices.Contains(settings.Chain, name)}
		for _, old := range before {
			sameSwitch := old.Off() == p.Off() && (old.Enabled == nil) == (p.Enabled == nil)
			if old.Name == name && sameSwitch {
				p.Health = old.Health
				p.ollamaProgram = old.ollamaProgram
			}
		}
		list = append(list, p)
	}
	return list
}

// Provider returns the named provider, or one with only that name if it has gone.
func (s State) Provider(name string) Provider {
	for _, p := range s.Providers {
		if p.Name == name {
			return p
		}
	}
	return Provider{Name: name}
}

// serviceTitles name the cloud services of the default chain, whose kind is only
// the way to reach them.
var serviceTitles = map[string]string{"nvidia": "NVIDIA", "mimo": "MiMo", "cloudflare": "Cloudflare"}

// Title is the name of the provider's product, or else the name that the user gave it.
func (p Provider) Title() string {
	if p.Name == string(p.Kind) {
		return p.Kind.Title()
	}
	return cmp.Or(serviceTitles[p.Name], p.Name)
}

// ModelText names the model that answers, which is not always the one in the settings.
func (p Provider) ModelText() string {
	switch {
	case p.Health.Model != "":
		return p.Health.Model
	case p.Health.Status == provider.ModelMissing && p.DefaultModel:
		return "No model yet"
	case p.Kind == config.Ollama && p.DefaultModel && !p.CanBeAsked():
		return "Whichever model it has"
	case p.Model == "":
		return "Its own choice of model"
	default:
		return p.Model
	}
}

// Caution is what a user should know before switching the provider on, if anything.
func (p Provider) Caution() string {
	if p.Kind == config.OpenCode && strings.HasSuffix(p.Model, "-free") {
		return "Needs no account. The code that it reads may be kept and used for training."
	}
	return ""
}

// IsBuiltIn reports whether the provider is among the defaults, and so cannot be removed.
func (p Provider) IsBuiltIn() bool {
	_, found := config.Defaults().Providers[p.Name]
	return found
}

// Checked reports whether there is a result to show.
func (p Provider) Checked() bool { return p.Health.Name != "" }

// On reports whether the provider may be asked. Some are off until the user signs
// in, which only a check can tell.
func (p Provider) On() bool { return !p.Off() && p.Health.Status != provider.Off }

// CanBeAsked reports whether a real question could reach the provider. The chain
// still tries one whose last call failed.
func (p Provider) CanBeAsked() bool { return p.On() && (p.Health.OK || p.Health.CallsFail) }

// Chosen is what the provider's switch shows. A cloud service that the user has said
// nothing about is chosen only by signing in to it.
func (p Provider) Chosen() bool {
	bySignIn := p.Kind == config.OpenCode && p.Model != "" && p.Enabled == nil
	if bySignIn {
		return p.CanBeAsked()
	}
	return p.On()
}

// IsLocal reports whether the provider is on the user's own machines. Of one that is
// down, it says what the settings mean it to be.
func (p Provider) IsLocal() bool {
	if p.CanBeAsked() {
		return p.Health.Local
	}
	return p.Local || p.Kind == config.Ollama
}

// isAbsent reports whether there is no sign of the provider on this computer.
func (p Provider) isAbsent() bool {
	noProgram := p.Health.Status == provider.NotInstalled && !p.Health.TooOld
	noOllama := p.isOllamaHere() && p.Health.Status == provider.Unreachable && p.ollamaProgram == ""
	return noProgram || noOllama
}

// isOllamaHere reports whether the provider is an Ollama that nobody has pointed elsewhere.
func (p Provider) isOllamaHere() bool {
	return p.Kind == config.Ollama && p.URL == config.Defaults().Providers["ollama"].URL && isLoopback(p.URL)
}

// InUse reports whether the user seems to rely on the provider, so that a fault in it
// deserves their attention.
func (p Provider) InUse() bool {
	isBarred := p.Health.Status == provider.NotLocal
	return p.Checked() && p.Chosen() && !p.isAbsent() && !isBarred && !p.isOnlyByName()
}

// isOnlyByName reports whether the provider is asked only when a caller names it, since it has no sign-in.
func (p Provider) isOnlyByName() bool { return p.Health.OK && p.Health.OnlyByName && !p.InChain }

// Word is the provider's state in a word or two.
func (p Provider) Word() string {
	switch {
	case !p.On():
		return "Off"
	case !p.Checked():
		return "Checking…"
	case p.isOnlyByName():
		return "Only when named"
	case p.Health.OK:
		return "Ready"
	case p.Health.TooOld:
		return "Too old"
	case p.isAbsent():
		return "Not installed"
	case p.Health.CallsFail:
		return "Failing"
	default:
		return StatusWord(string(p.Health.Status))
	}
}

// Line is the provider and its state, such as "Codex: not signed in".
func (p Provider) Line() string { return p.Title() + ": " + strings.ToLower(p.Word()) }

// StatusWord turns a status such as "not-signed-in" into words.
func StatusWord(status string) string {
	status = cmp.Or(status, string(provider.Error))
	return strings.ToUpper(status[:1]) + strings.ReplaceAll(status[1:], "-", " ")
}

// ProvidersByUse splits the providers into those that are InUse and the rest.
func (s State) ProvidersByUse() (inUse, others []Provider) {
	for _, p := range s.Providers {
		if p.InUse() {
			inUse = append(inUse, p)
		} else {
			others = append(others, p)
		}
	}
	return inUse, others
}

// ProviderLines has each provider's Line, and is nil until all have been checked.
func (s State) ProviderLines() []string {
	var lines []string
	for _, p := range s.Providers {
		if !p.Checked() {
			return nil
		}
		lines = append(lines, p.Line())
	}
	return lines
}
