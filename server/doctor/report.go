// Package doctor tells the user whether Confer works on this machine, and what to
// do if it does not. The command line and the app both show what it finds.
//
// A Report spends no tokens. A Test asks real questions, but only about a small
// project that is built in: none of the user's code is sent. Its few questions show
// whether a model can do the job at all, and are too few to rank good models.
package doctor

import (
	"cmp"
	"slices"
	"strings"

	"confer/server/clientconfig"
	"confer/server/config"
	"confer/server/provider"
	"confer/server/provider/agent"
	"confer/server/provider/suggest"
	"confer/server/service"
)

// A Report sums up the checks of the settings and the providers.
type Report struct {
	// Verdict is the sentence or two that the user should read first.
	Verdict string `json:"verdict"`
	// Ready is set when the settings can be used, and some provider is ready.
	Ready  bool              `json:"ready"`
	Checks []provider.Health `json:"checks"`
	// Clients are the MCP clients that have an entry for Confer, after AddClients.
	Clients []clientconfig.Check `json:"clients,omitempty"`
	// Fixes has each fix once, the most pressing first.
	Fixes []Fix `json:"fixes"`
	// Model is the Ollama model that fits this machine.
	Model suggest.Suggestion `json:"suggested_model"`
	// ModelAdvice says so in words. It is empty when a real call has shown otherwise.
	ModelAdvice string `json:"model_advice,omitempty"`
}

// A Fix is one thing to do, which may help several providers.
type Fix struct {
	// For names the checks that it helps.
	For  []string `json:"for"`
	Text string   `json:"text"`
	// Command, if set, carries it out and can be pasted into a shell.
	Command string `json:"command,omitempty"`
}

// NewReport takes what Service.Settings and Service.Health returned.
func NewReport(settings *config.Settings, settingsErr error, checks []provider.Health) Report {
	r := Report{Checks: checks, Fixes: []Fix{}, Model: suggest.Model()}
	anyReady := slices.ContainsFunc(checks, func(check provider.Health) bool { return check.OK })
	r.Ready = anyReady && settingsErr == nil
	switch {
	case settingsErr != nil:
		r.Verdict = "Not ready: the settings cannot be used."
	case settings.Paused:
		r.Verdict = "Confer is paused, and refuses every call."
		r.addFix(service.SettingsCheck, "To resume", "confer-mcp config set paused false")
	default:
		r.judgeProviders(settings)
	}
	r.addProviderFixes(settings)
	r.ModelAdvice = r.adviseOnModel()
	return r
}

// addProviderFixes puts last the providers that are off, which is no fault.
func (r *Report) addProviderFixes(settings *config.Settings) {
	var off []provider.Health
	for _, check := range r.Checks {
		switch {
		case check.OK:
		case check.Status == provider.Off:
			off = append(off, check)
		default:
			r.addFix(check.Name, check.Fix, check.Command)
		}
		if check.CallsFail {
			r.addFix(check.Name, "It counts as ready again once it has answered. To try it", TestCommand(check.Name))
		}
	}
	for _, check := range off {
		if !isKnownToRefuse(settings, check.Name) {
			r.addFix(check.Name, check.Fix, check.Command)
		}
	}
}

// isKnownToRefuse reports whether switching a provider on would only make it fail.
func isKnownToRefuse(settings *config.Settings, name string) bool {
	return settings != nil && agent.Warning(settings.Providers[name]) != ""
}

func (r *Report) adviseOnModel() string {
	advice := "For Ollama, the model that fits this machine is " + r.Model.String()
	for _, check := range r.Checks {
		installed := slices.Contains(check.Models, r.Model.Name)
		switch {
		case installed && check.CallsFail: // as when other programs leave it too little memory
			return ""
		case installed:
			return advice + ", which you have."
		}
	}
	if slices.ContainsFunc(r.Fixes, func(fix Fix) bool { return strings.Contains(fix.Command, r.Model.Command()) }) {
		return advice + "."
	}
	return advice + ". To download it: " + r.Model.Command()
}

// AddClients takes what clientconfig.CheckConnected returned.
func (r *Report) AddClients(clients []clientconfig.Check) {
	r.Clients = clients
	var broken []string
	for _, client := range clients {
		if client.OK {
			continue
		}
		broken = append(broken, client.Client)
		if client.Command != "" {
			r.addFix(client.Client, "To repair its entry for Confer", client.Command)
		}
	}
	if len(broken) > 0 {
		r.Verdict += " Clients that cannot reach Confer: " + strings.Join(broken, ", ") + "."
	}
}

func (r *Report) judgeProviders(settings *config.Settings) {
	var inChain, others, onlyByName []string
	for _, check := range r.Checks {
		switch {
		case !check.OK:
		case slices.Contains(settings.Chain, check.Name):
			inChain = append(inChain, check.Name)
		case check.OnlyByName:
			onlyByName = append(onlyByName, check.Name)
		default:
			others = append(others, check.Name)
		}
	}
	const noChain = "Not ready for analyses: no provider in the chain is ready"
	switch {
	case len(inChain) > 0:
		r.Verdict = "Ready: analyses go to " + strings.Join(inChain, ", then ") + "."
		if len(others) > 0 {
			r.Verdict += " Also ready: " + strings.Join(others, ", ") + "."
		}
	case len(others) > 0:
		best := preferred(settings, others)
		r.Verdict = noChain + ", but " + best + " is."
		r.addFix(best, "To send analyses to it, add it to the chain", service.AddToChainCommand(settings, best))
	case len(onlyByName) > 0:
		r.Verdict = noChain + ". Used only when asked for by name: " + strings.Join(onlyByName, ", ") + "."
	default:
		r.Verdict = "Not ready: no provider is ready. One is enough."
	}
}

// preferred returns the one of names that a call would choose first.
func preferred(settings *config.Settings, names []string) string {
	order := settings.ProvidersByPreference()
	return slices.MinFunc(names, func(a, b string) int { return cmp.Compare(slices.Index(order, a), slices.Index(order, b)) })
}

// addFix joins fixes that have the same command, or the same words and none: one
// missing OpenCode fails three providers of the default settings.
func (r *Report) addFix(name, text, command string) {
	if text == "" && command == "" {
		return
	}
	i := slices.IndexFunc(r.Fixes, func(fix Fix) bool { return cmp.Or(fix.Command, fix.Text) == cmp.Or(command, text) })
	switch {
	case i < 0:
		r.Fixes = append(r.Fixes, Fix{For: []string{name}, Text: text, Command: command})
	case !slices.Contains(r.Fixes[i].For, name):
		r.Fixes[i].For = append(r.Fixes[i].For, name)
	}
}
