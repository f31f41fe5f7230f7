package window

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"confer/app/control"
	"confer/app/look"
	"confer/server/config"
)

var kindNames = map[config.Kind]string{
	config.Ollama: "Ollama", config.OpenAI: "OpenAI-compatible", config.OpenCode: "OpenCode",
	config.Codex: "Codex", config.Claude: "Claude Code", config.Gemini: "Gemini",
}

func newProviders(w *Window) *page {
	key := func(p control.Provider) string { return p.Name + " " + string(p.Kind) }
	chain, others, endpoints := look.NewRows(key, w.newProviderRow), look.NewRows(key, w.newProviderRow), look.NewRows(key, w.newEndpointRow)
	emptyChain := look.Inset(look.Note("The chain is empty, so an analysis only says where to look. Add a provider from below.").Wrapped())
	othersSection := look.Section("Outside the chain", look.Column(8, look.Card(others.Container),
		look.Note("These give second opinions and reviews. If a caller names nobody, an opinion goes to Codex, and a review to two that are ready.").Wrapped()))

	analyze, opinion, review := w.field("timeouts.analyze_seconds", ""), w.field("timeouts.opinion_seconds", ""), w.field("timeouts.review_seconds", "")
	port := w.field("http.port", "")
	w.port = port.Entry
	atLogin := look.NewSwitch(func(on bool) { w.done(w.control.SetAtLogin(on)) })
	return &page{
		content: scrolling(
			heading("Providers", "Who answers, and in which order. Code goes only to providers that are switched on."),
			look.Section("Chain", look.Column(8, look.Card(look.Column(0, chain.Container, emptyChain)),
				look.Note("An analysis tries these from the top, until one answers.").Wrapped())),
			look.Section("Model servers", look.Card(endpoints.Container), look.NewButton("Add an OpenAI-compatible server…", w.addEndpoint)),
			othersSection,
			look.Section("Timeouts", look.Group(
				numberSetting("Analysis", "Seconds for the whole chain, when the caller sets no budget.", analyze),
				numberSetting("Second opinion", "Seconds, when the caller sets no timeout.", opinion),
				numberSetting("Review", "Seconds, when the caller sets no timeout.", review),
			)),
			look.Section("This app", look.Group(
				numberSetting("Port", "Of the shared server, which only this computer can reach. Connect its clients again after a change.", port),
				look.Setting("Start at login", "Confer waits in the tray.", atLogin),
			)),
		),
		render: func(state control.State) {
			inChain := len(state.Settings.Chain)
			chain.Set(state.Providers[:inChain])
			others.Set(state.Providers[inChain:])
			look.ShowIf(inChain == 0, emptyChain)
			look.ShowIf(inChain < len(state.Providers), othersSection)
			endpoints.Set(slices.DeleteFunc(slices.Clone(state.Providers), func(p control.Provider) bool { return p.Kind.IsAgent() }))
			analyze.Set(strconv.Itoa(state.Settings.Timeouts.AnalyzeSeconds))
			opinion.Set(strconv.Itoa(state.Settings.Timeouts.OpinionSeconds))
			review.Set(strconv.Itoa(state.Settings.Timeouts.ReviewSeconds))
			port.Set(strconv.Itoa(state.Settings.HTTP.Port))
			atLogin.Set(state.AtLogin)
		},
	}
}

// field edits the setting with a dotted key.
func (w *Window) field(key, placeholder string) *look.Field {
	return look.NewField(placeholder, func(text string) error {
		if err := w.control.SetText(key, text); err != nil {
			// The field's place says which setting is meant.
			return errors.New(strings.Replace(err.Error(), key, "this", 1))
		}
		return nil
	})
}

func numberSetting(name, explanation string, field *look.Field) fyne.CanvasObject {
	return look.Column(4, look.Setting(name, explanation, look.Sized(90, 0, field.Entry)), field.Fault.Aligned(fyne.TextAlignTrailing))
}

func (w *Window) newProviderRow(first control.Provider) (fyne.CanvasObject, func(control.Provider)) {
	name := first.Name
	note, badge := look.Note(""), look.NewBadge("", look.Muted)
	on := look.NewSwitch(func(on bool) { w.done(w.control.Set("providers."+name+".enabled", on)) })
	up := look.IconButton(theme.MoveUpIcon(), func() { w.done(w.control.Move(name, -1)) })
	down := look.IconButton(theme.MoveDownIcon(), func() { w.done(w.control.Move(name, +1)) })
	moves := look.Row(0, up, down, look.IconButton(theme.ContentRemoveIcon(), func() { w.done(w.control.SetInChain(name, false)) }))
	if !first.InChain {
		moves = look.Row(0, look.NewButton("Add to chain", func() { w.done(w.control.SetInChain(name, true)) }))
	}
	return look.Row(14, on, look.Grow(look.Column(3, look.Strong(name), note)), badge.Container, moves), func(p control.Provider) {
		on.Set(p.Chosen())
		note.Set(kindNames[p.Kind] + " · " + cmp.Or(p.Model, "its own choice of model"))
		badge.Set(p.Word(), healthTone(p))
		place := slices.Index(w.state.Settings.Chain, name)
		look.EnableIf(place > 0, up)
		look.EnableIf(place < len(w.state.Settings.Chain)-1, down)
	}
}
