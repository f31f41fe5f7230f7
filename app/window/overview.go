package window

import (
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"confer/app/control"
	"confer/app/look"
	"confer/app/supervisor"
	"confer/server/provider"
)

func newOverview(w *Window) *page {
	status, renderStatus := newStatus(w)
	steps, renderSteps := newSteps(w)
	ask, renderAsk := newAsk(w)
	health := look.NewRows(func(p control.Provider) string { return p.Name }, w.newHealthRow)
	check := look.NewButton("Check again", func() {
		w.control.Check(true)
		w.done(nil)
	})
	return &page{
		content: scrolling(
			heading("Overview", "Confer lets your coding agent hand work to another model."),
			status, steps, look.Section("Health", look.Card(health.Container), check), ask,
		),
		render: func(state control.State) {
			renderStatus(state)
			renderSteps(state)
			renderAsk(state)
			health.Set(state.Providers)
			check.Set(either(state.Checking, "Checking…", "Check again"), false)
		},
	}
}

func newStatus(w *Window) (fyne.CanvasObject, func(control.State)) {
	dot, headline, detail := look.NewDot(), look.Strong("").Wrapped(), look.Note("").Wrapped()
	toggle := look.NewButton("", func() { w.done(w.control.Toggle()) })
	port := look.NewButton("Change the port", func() {
		w.open(Providers)
		w.fyne.Canvas().Focus(w.port)
	})
	token := look.Note("No keyring answered, so the server's token is kept in a file that only you can read.").Wrapped()
	warnings := look.Note("").Toned(look.Warn).Wrapped()
	words := look.Column(4, look.Row(8, dot.Container, look.Grow(headline)), detail, token, warnings)
	return look.Group(look.Row(8, look.Grow(look.Pad(3, 0, words)), port, toggle)), func(state control.State) {
		mood, summary := state.Summary()
		dot.Set(moods[mood].tone)
		headline.Set(summary)
		detail.SetOrHide(serverDetail(state))
		toggle.Set(state.Toggle(), state.Toggle() == control.Start)
		look.ShowIf(!state.Unusable, toggle)
		look.ShowIf(state.Server.PortRefused(), port)
		look.ShowIf(state.TokenInFile, token)
		var lines []string
		for _, warning := range state.Warnings {
			lines = append(lines, look.Sentence(warning.Detail)+" "+look.Sentence(warning.Fix))
		}
		warnings.SetOrHide(strings.Join(lines, "\n"))
	}
}

func serverDetail(state control.State) string {
	switch {
	case state.Settings.Paused:
		return "Every call is refused, also by the servers that your clients started."
	case state.Server.Phase == supervisor.Failed:
		return "Clients that start their own server still work. Start tries again."
	case state.Server.Phase == supervisor.Running:
		return "Shared server at " + state.Server.URL
	default:
		return ""
	}
}

func (w *Window) newHealthRow(first control.Provider) (fyne.CanvasObject, func(control.Provider)) {
	detail, fix, command := look.Note("").Wrapped(), look.Note("").Toned(look.Plain).Wrapped(), look.Mono("").Wrapped()
	badge := look.NewBadge("", look.Muted)
	copyFix := look.CopyButton("Copy", func(put func(string)) { put(command.String()) })
	well := look.Well(look.Row(4, look.Grow(look.Pad(6, 10, command)), copyFix))
	words := look.Column(5, look.TopRow(12, look.Grow(look.Pad(3, 0, detail)), badge.Container), fix, well)
	return look.TopRow(12, look.Sized(96, 21, look.Row(0, look.Grow(look.Strong(first.Name)))), look.Grow(words)), func(p control.Provider) {
		badge.Set(p.Word(), healthTone(p))
		detail.Set(look.Sentence(shortenHome(p.Health.Detail)))
		if p.Off() {
			detail.Set("Switched off in Providers. Nothing is sent to it.")
			p.Health = provider.Health{}
		}
		fix.SetOrHide(either(p.Health.Command == "", look.Sentence(p.Health.Fix), strings.TrimSuffix(p.Health.Fix, ":")+":"))
		command.Set(p.Health.Command)
		look.ShowIf(p.Health.Command != "", well)
	}
}

// healthTone keeps alarm for providers that the user seems to rely on.
func healthTone(p control.Provider) look.Tone {
	switch {
	case p.Health.OK && p.On():
		return look.Good
	case !p.On() || !p.Checked() || p.Health.Status == provider.NotInstalled && !p.Health.TooOld || p.Health.Status == provider.NotLocal:
		return look.Muted
	default:
		return look.Warn
	}
}

// freeModel is the provider that needs no account, and so waits for a yes.
const freeModel = "mimo"

func newSteps(w *Window) (fyne.CanvasObject, func(control.State)) {
	free := look.NewSwitch(func(on bool) { w.done(w.control.Set("providers."+freeModel+".enabled", on)) })
	freeChoice := look.Row(0, look.Sized(stepIndent, 0, look.Gap()), look.Grow(look.Setting("Use the free cloud model",
		"OpenCode's free MiMo needs no account. The code that it reads leaves this computer, and may be kept and used for training.", free)))
	folder, setFolder := newStep(1, "Choose a folder", look.NewButton("Choose…", func() { w.pickFolder(w.done) }))
	ready, setReady := newStep(2, "See which providers are ready", look.NewButton("Providers", func() { w.open(Providers) }))
	client, setClient := newStep(3, "Connect a client", look.NewButton("Clients", func() { w.open(Clients) }))
	content := look.Section("Get started", look.Group(folder, look.Column(12, ready, freeChoice), client))

	return content, func(state control.State) {
		steps, show := state.Steps()
		look.ShowIf(show, content)
		var providers, clients []string
		for _, p := range state.Providers {
			if p.InChain && p.Health.OK {
				providers = append(providers, p.Name)
			}
			if p.Name == freeModel {
				free.Set(p.On())
			}
		}
		for _, c := range state.Clients {
			if c.Connected {
				clients = append(clients, c.Title)
			}
		}
		setFolder(steps.Folder, either(steps.Folder, "Allowed: "+strings.Join(allowedFolders(state), ", "), "Models read only the folders that you allow, and never credentials."))
		setReady(steps.Provider, either(steps.Provider, "Ready: "+strings.Join(providers, ", "), "None is ready for analyses yet. Health, below, has the fix for each."))
		setClient(steps.Client, either(steps.Client, "Connected: "+strings.Join(clients, ", "), "One click adds Confer to Codex, Claude Code, OpenCode and others."))
	}
}

const stepIndent = 38

func newStep(number int, title string, action *look.Button) (fyne.CanvasObject, func(done bool, note string)) {
	mark, text := look.NewBadge("", look.Accent), look.Note("").Wrapped()
	row := look.Row(0, look.Sized(stepIndent, 0, look.Row(0, mark.Container)), look.Grow(look.Column(3, look.Strong(title), text)), look.Sized(96, 0, action))
	return row, func(done bool, note string) {
		mark.Set(either(done, "✓", fmt.Sprint(number)), either(done, look.Good, look.Accent))
		text.Set(note)
	}
}

// allowedFolders lists the roots that exist.
func allowedFolders(state control.State) (folders []string) {
	for _, root := range state.Roots {
		if path := control.ShortPath(root.Folder()); root.Resolved != "" && !slices.Contains(folders, path) {
			folders = append(folders, path)
		}
	}
	return folders
}
