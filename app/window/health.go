package window

import (
	"strings"

	"fyne.io/fyne/v2"

	"confer/app/control"
	"confer/app/look"
	"confer/server/service"
)

// newHealth lists the providers that are in use, and folds the others away.
func newHealth(w *Window) (fyne.CanvasObject, func(control.State)) {
	byName := func(p control.Provider) string { return p.Name }
	inUse, others := look.NewRows(byName, w.newHealthRow), look.NewRows(byName, w.newHealthRow)
	inUseCard, othersCard := look.Card(inUse.Container), look.Card(others.Container)
	unfolded := false
	fold := look.NewButton("", func() {
		unfolded = !unfolded
		w.refresh()
	})
	names := look.Note("").Wrapped()
	folded := look.Row(12, look.Grow(names), fold)
	check := look.NewButton("", func() {
		w.control.Check(true)
		w.refresh()
	})

	content := look.Section("Providers", look.Column(10, inUseCard, folded, othersCard), check)
	return content, func(state control.State) {
		used, unused := state.ProvidersByUse()
		inUse.Set(used)
		if unfolded {
			others.Set(unused)
		}
		var titles []string
		for _, p := range unused {
			titles = append(titles, p.Title())
		}
		names.Set("Not in use: " + strings.Join(titles, ", ") + ".")
		fold.Set(either(unfolded, "Hide", "Show"), false)
		check.Set(either(state.Checking, "Checking…", "Check again"), false)
		look.ShowIf(len(used) > 0, inUseCard)
		look.ShowIf(len(unused) > 0, folded)
		look.ShowIf(len(unused) > 0 && unfolded, othersCard)
	}
}

func (w *Window) newHealthRow(p control.Provider) (fyne.CanvasObject, func(control.Provider)) {
	testName := control.TestTask(p.Name)
	title := look.Strong("").Whole()
	detail := look.Note("").Wrapped()
	badge := look.NewBadge("", look.Muted)
	fix, outcome := newFixView(), newTaskView()
	test := w.taskButton(testName, func() { w.test(p) })
	log := w.openButton("Open the log", service.LogPath)
	repairRow, setRepair := w.newOfferRow(control.Offer{Provider: p.Name})
	repair := look.Well(look.Inset(repairRow))
	words := look.Column(4, look.Row(8, title, badge.Container), detail)

	return look.Column(8, look.Row(12, look.Grow(words), log, test), fix.content, repair, outcome.content), func(now control.Provider) {
		p = now
		title.Set(p.Title())
		badge.Set(p.Word(), healthTone(p))
		detail.SetOrHide(look.Sentence(shortenHome(p.Health.Detail)))
		offer, canRepair := p.Repair()
		switch {
		case p.Off():
			detail.SetOrHide("Switched off in Providers. Nothing is sent to it.")
			fix.set("", "")
		case canRepair:
			fix.set("", "")
			setRepair(offer)
		default:
			fix.set(p.Health.Fix, p.Health.Command)
		}
		look.ShowIf(canRepair && !w.state.NeedsProvider(), repair) // or else it is offered above

		task := w.state.Tasks[testName]
		outcome.set(task)
		test.Set(either(task.Running, "Cancel", "Test"), false)
		look.ShowIf(p.Health.CallsFail && control.HasLog(), log)
		look.ShowIf(p.CanBeAsked() || task.Running, test)
	}
}

// test asks first when the questions may be paid for.
func (w *Window) test(p control.Provider) {
	start := func() {
		w.runTask(control.TestTask(p.Name), "The test of "+p.Title(), func() { w.control.Test(p.Name) })
	}
	if p.IsLocal() {
		start()
		return
	}
	w.confirm("Test "+p.Title()+"?",
		"It gets five questions about a small sample project, and none of your code. They count against your account.", "Test", start)
}

// healthTone keeps alarm for the providers that the user relies on.
func healthTone(p control.Provider) look.Tone {
	switch {
	case !p.InUse():
		return look.Muted
	case p.Health.OK:
		return look.Good
	default:
		return look.Warn
	}
}
