package window

import (
	"fyne.io/fyne/v2"

	"confer/app/control"
	"confer/app/look"
)

// newSetup shows a newcomer what is left to do, and nothing once that is done.
func newSetup(w *Window) (fyne.CanvasObject, func(control.State)) {
	offers := look.NewRows(func(offer control.Offer) string { return offer.Provider }, w.newOfferRow)
	advice := look.Note("").Wrapped()
	nothing := look.Inset(look.Column(3, look.Body("No model is ready"), advice))
	chooseModel := look.Section("Choose who answers", look.Card(look.Column(0, offers.Container, nothing)))

	connect := look.Group(look.Setting("Connect your coding agent",
		"One click adds Confer to Codex, Claude Code, Cursor and others, which can then ask these questions for you.",
		look.NewButton("Clients", func() { w.open(Clients) })))

	content := look.Column(22, chooseModel, connect)
	return content, func(state control.State) {
		var open []control.Offer
		if state.NeedsProvider() {
			open = state.Offers()
		}
		offers.Set(open)
		advice.Set(state.Advice())
		look.ShowIf(len(open) == 0, nothing)
		look.ShowIf(state.NeedsProvider(), chooseModel)
		look.ShowIf(state.NeedsClient(), connect)
		look.ShowIf(state.NeedsProvider() || state.NeedsClient(), content)
	}
}

func (w *Window) newOfferRow(offer control.Offer) (fyne.CanvasObject, func(control.Offer)) {
	name := control.OfferTask(offer.Provider)
	title := look.Body("")
	note := look.Note("").Wrapped()
	progress := newTaskView()
	button := w.taskButton(name, func() {
		taken := offer
		w.runTask(name, taken.Subject(), func() { w.control.Take(taken) })
	})
	row := look.Column(8, look.Row(12, look.Grow(look.Column(3, title, note)), button), progress.content)
	return row, func(now control.Offer) {
		offer = now
		task := w.state.Tasks[name]
		title.Set(offer.Title)
		note.Set(offer.Note)
		progress.set(task)
		button.Set(either(task.Running, "Cancel", offer.Label), !task.Running)
	}
}
