package window

import (
	"slices"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"confer/app/control"
	"confer/app/look"
	"confer/app/markdown"
	"confer/server/runs"
)

var runTones = map[runs.State]look.Tone{
	runs.Running: look.Accent, runs.Done: look.Good, runs.Failed: look.Bad,
	runs.Cancelled: look.Muted, runs.Interrupted: look.Warn,
}

var runKinds = []look.Option[control.Kind]{
	{Label: "All calls", Value: control.AllRuns},
	{Label: "Failed", Value: control.FailedRuns},
	{Label: "Analyses", Value: control.Analyses},
	{Label: "Second opinions", Value: control.Opinions},
	{Label: "Reviews", Value: control.Reviews},
	{Label: "Searches", Value: control.Searches},
}

// An inbox is the Activity tab: a list of runs, and the chosen one beside it.
type inbox struct {
	w      *Window
	search *look.Entry
	kind   *look.Choice[control.Kind]
	list   *look.List[runs.Record]
	pane   *runPane

	split, empty, noMatch fyne.CanvasObject
	// wanted is a run to choose as soon as it is listed.
	wanted string
	// afterRetry is set from a Retry until its run has appeared, which lastOwn then no longer is.
	afterRetry bool
	lastOwn    string

	readingQuestions, ticking bool
}

func newActivity(w *Window) *page {
	in := &inbox{w: w, search: look.NewEntry("Filter by question, folder, provider or client")}
	w.inbox = in
	in.search.OnChanged = func(string) { w.refresh() }
	in.kind = look.NewChoice(runKinds, w.refresh)
	in.list = look.NewList(func(run runs.Record) string { return run.ID }, in.newRow)
	in.list.OnChoose = func() {
		in.wanted = ""
		w.refresh()
	}
	in.pane = newRunPane(w, in.retry)
	in.split = look.Split(290, look.Pad(6, 6, in.list.View), in.pane.content)
	in.empty = look.Empty(theme.HistoryIcon(), "No calls yet",
		"When an agent uses Confer, the call shows here with its answer and what was sent. To see one now, ask a question in Overview.")
	in.noMatch = look.Empty(theme.SearchIcon(), "No call matches", "Try other words, or another kind of call.")

	top := look.Column(16,
		heading("Activity", "What your agents asked, what came back, and what was sent to whom."),
		look.Row(8, look.Grow(in.search), in.kind.Outlined(160)))
	return &page{
		content: look.Pad(margin-4, margin, look.Frame(look.Column(10, top, look.Gap()), nil, nil, look.Card(container.NewStack(in.split, in.empty, in.noMatch)))),
		render:  in.render,
		typing:  in.search,
		list:    in.list.View,
		enter:   in.pane.reload, // an agent may have dismissed a finding, or the user edited a cited file
	}
}

func (in *inbox) newRow() (fyne.CanvasObject, func(runs.Record)) {
	dot := look.NewDot()
	headline := look.Body("")
	when := look.Note("").Aligned(fyne.TextAlignTrailing)
	byline := look.Note("")
	words := look.Column(3, look.Row(4, look.Grow(headline), look.Sized(44, 0, when)), byline)
	row := look.Pad(7, 10, look.TopRow(9, look.Pad(4, 0, dot.Container), look.Grow(words)))
	return row, func(run runs.Record) {
		dot.Set(runTones[run.State])
		headline.Set(markdown.Printable(in.w.state.Headline(run)))
		byline.Set(in.w.state.Byline(run))
		when.Set(control.Clock(run.Started))
	}
}

func (in *inbox) render(state control.State) {
	listed := state.Inbox(in.kind.Value(), in.search.Text)
	in.list.Set(listed)
	look.ShowIf(len(listed) > 0, in.split)
	look.ShowIf(len(state.Runs) == 0, in.empty)
	look.ShowIf(len(state.Runs) > 0 && len(listed) == 0, in.noMatch)
	if len(listed) > 0 {
		in.pane.show(in.chosenOf(state, listed))
	}
	in.readQuestions(state)
	in.tickWhileRunning(state)
}

// chosenOf keeps the user's choice while that is listed, and else takes the newest run.
func (in *inbox) chosenOf(state control.State, listed []runs.Record) runs.Record {
	if in.afterRetry && state.LastOwnRun() != in.lastOwn {
		in.afterRetry = false
		in.wanted = state.LastOwnRun()
	}
	isWanted := func(run runs.Record) bool { return run.ID == in.wanted }
	if in.wanted != "" && slices.ContainsFunc(listed, isWanted) {
		in.list.Choose(in.wanted)
		in.wanted = ""
	}
	chosen, found := in.list.Chosen()
	if !found {
		chosen = listed[0]
		in.list.Choose(chosen.ID)
	}
	return chosen
}

// reveal shows a run, whatever the filter was.
func (in *inbox) reveal(id string) {
	in.wanted = id
	in.clearFilter()
}

func (in *inbox) clearFilter() {
	in.search.SetText("")
	in.kind.SetSelectedIndex(0)
	in.w.refresh()
}

func (in *inbox) retry(report control.Report) {
	in.afterRetry = true
	in.lastOwn = in.w.state.LastOwnRun()
	in.clearFilter()
	in.w.run(func() { in.w.control.Retry(report) })
}

func (in *inbox) readQuestions(state control.State) {
	if in.readingQuestions || !state.LacksQuestions() {
		return
	}
	in.readingQuestions = true
	in.w.inBackground(func() error {
		in.w.control.ReadQuestions()
		return nil
	}, func(error) {
		in.w.refresh()
		in.readingQuestions = false
	})
}

// tickWhileRunning moves the clocks of running calls, and keeps their receipts current.
func (in *inbox) tickWhileRunning(state control.State) {
	if in.ticking || len(state.Running()) == 0 {
		return
	}
	in.ticking = true
	look.After(time.Second, func() {
		in.ticking = false
		if in.pane.run.State == runs.Running && in.w.visible {
			in.pane.reload()
		}
		in.w.refresh()
	})
}
