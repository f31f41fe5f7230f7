package window

import (
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"confer/app/control"
	"confer/app/look"
)

func newOverview(w *Window) *page {
	ask := newAskBox(w)
	setup, renderSetup := newSetup(w)
	status, renderStatus := newStatus(w)
	health, renderHealth := newHealth(w)
	return &page{
		content: scrolling(heading("Overview", "Confer lets your coding agent hand work to another model."), ask.content, setup, status, health),
		typing:  ask.question,
		render: func(state control.State) {
			ask.render(state)
			renderSetup(state)
			renderStatus(state)
			renderHealth(state)
		},
		enter: func() {
			w.run(w.control.FindProjects)
			w.run(w.control.ReadClients)
		},
	}
}

func newStatus(w *Window) (fyne.CanvasObject, func(control.State)) {
	dot := look.NewDot()
	headline := look.Strong("").Wrapped()
	detail := look.Note("").Wrapped()
	token := look.Note("No keyring answered, so the server's token is kept in a file that only you can read.").Wrapped()
	warnings := look.Note("").Toned(look.Warn).Wrapped()
	toggle := look.NewButton("", func() {
		if w.state.Toggle() == control.Start {
			w.host.Start()
		} else {
			w.host.Stop()
		}
	})
	port := look.NewButton("Change the port", func() {
		w.open(General)
		w.fyne.Canvas().Focus(w.port)
	})
	words := look.Column(4, look.Row(8, dot.Container, look.Grow(headline)), detail, token, warnings)
	server := look.Row(8, look.Grow(look.Pad(3, 0, words)), port, toggle)

	calls, tokens := look.Body(""), look.Note("")
	today := look.Row(8, look.Grow(look.Column(3, calls, tokens)), look.NewButton("Activity", func() { w.open(Activity) }))

	return look.Group(server, today), func(state control.State) {
		mood, summary := state.Summary()
		dot.Set(moods[mood].tone)
		headline.Set(summary)
		detail.SetOrHide(state.Explanation())
		toggle.Set(state.Toggle(), state.Toggle() == control.Start)
		look.ShowIf(!state.Unusable, toggle)
		look.ShowIf(state.Server.PortRefused, port)
		look.ShowIf(state.TokenInFile, token)
		var lines []string
		for _, warning := range state.Warnings {
			lines = append(lines, look.Sentence(shortenHome(warning.Detail))+" "+look.Sentence(warning.Fix))
		}
		for _, client := range state.Clients {
			if client.Connected && client.Problem != "" {
				lines = append(lines, client.Title+": "+shortenHome(client.Problem))
			}
		}
		warnings.SetOrHide(strings.Join(lines, "\n"))

		day := state.Today(time.Now())
		calls.Set(day.CallsText())
		tokens.SetOrHide(day.TokensText())
	}
}
