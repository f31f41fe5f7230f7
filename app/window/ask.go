package window

import (
	"cmp"
	"context"
	"strings"

	"fyne.io/fyne/v2"

	"confer/app/control"
	"confer/app/look"
	"confer/server/config"
)

const sampleQuestion = "What does this project do?"

// An askBox takes a question about a folder, and shows the answer.
type askBox struct {
	w                  *Window
	content            fyne.CanvasObject
	question, folder   *look.Entry
	button             *look.Button
	destination, fault *look.Text
	progress           *taskView
	answer             *fyne.Container

	// suggested is the folder that we filled in, which the user has not chosen.
	suggested string
	shown     *control.Answer
	// localOnly is what was last found out about the folder that is filled in.
	localOnly  bool
	lastLookup folderLookup
	lookups    loader
}

// A folderLookup is all that decides whether a folder is local only.
type folderLookup struct {
	folder   string
	settings *config.Settings
}

func newAskBox(w *Window) *askBox {
	a := &askBox{
		w:           w,
		question:    look.NewEntry(sampleQuestion),
		folder:      look.NewEntry("A small sample project").WithOptions(),
		destination: look.Note("").Wrapped(),
		fault:       look.Fault(),
		progress:    newTaskView(),
		answer:      look.Column(12),
	}
	a.button = w.taskButton(control.AskTask, a.ask)
	a.question.SetText(w.state.Question) // the page is made anew when the window is opened again
	a.question.OnSubmitted = func(string) { a.ask() }
	a.folder.OnSubmitted = a.question.OnSubmitted
	a.folder.OnChanged = func(string) {
		a.fault.Report(nil)
		a.renderFolder(w.state)
	}
	choose := look.NewButton("Choose…", func() {
		w.pickFolder("Choose", func(folder string) { a.folder.SetText(control.ShortPath(folder)) })
	})
	a.answer.Hide()

	about := look.Row(8, look.Note("About").Whole(), look.Sized(250, 0, a.folder), choose, look.Sized(4, 0, look.Gap()), look.Grow(a.destination))
	form := look.Column(10, look.Row(8, look.Grow(a.question), a.button), about, a.fault, a.progress.content, a.answer)
	a.content = look.Section("Ask about your code", look.Group(look.Pad(5, 0, form)))
	return a
}

func (a *askBox) render(state control.State) {
	folders := state.FoldersToAsk()
	a.folder.SetOptions(folders)
	best := cmp.Or(folders...)
	if a.folder.Text == a.suggested && best != a.suggested {
		a.suggested = best
		a.folder.SetText(best)
	}
	a.renderFolder(state)
	a.progress.set(state.Tasks[control.AskTask])
	if state.Answer != a.shown {
		a.shown = state.Answer
		a.showAnswer()
	}
}

// renderFolder shows what depends on the folder that is filled in.
func (a *askBox) renderFolder(state control.State) {
	folder, _ := control.FindFolder(a.folder.Text) // asking says why there is none
	a.renderButton(state, folder)
	a.renderDestination(state, folder)
}

// renderDestination looks the folder up in the background, since that reads the disk.
func (a *askBox) renderDestination(state control.State, folder string) {
	a.destination.Set(state.Destination(a.localOnly))
	lookup := folderLookup{folder, state.Settings}
	if lookup == a.lastLookup {
		return
	}
	a.lastLookup = lookup
	var localOnly bool
	a.lookups.load(a.w, func(context.Context) error {
		localOnly = folder != "" && a.w.control.IsLocalOnly(folder)
		return nil
	}, func(error) {
		a.localOnly = localOnly
		a.destination.Set(a.w.state.Destination(localOnly))
	})
}

// renderButton says so when asking would also allow a folder.
func (a *askBox) renderButton(state control.State, folder string) {
	look.EnableIf(!state.Settings.Paused, a.button)
	switch {
	case state.Tasks[control.AskTask].Running:
		a.button.Set("Cancel", false)
	case folder != "" && !state.Allows(folder):
		a.button.Set("Allow the folder and ask", true)
	default:
		a.button.Set("Ask", true)
	}
}

func (a *askBox) ask() {
	if a.button.Disabled() { // Enter does not go through it
		return
	}
	question := cmp.Or(strings.TrimSpace(a.question.Text), sampleQuestion)
	send := func(folder string) { a.w.run(func() { a.w.control.Ask(folder, question) }) }
	if strings.TrimSpace(a.folder.Text) == "" {
		send("")
		return
	}
	folder, err := control.FindFolder(a.folder.Text)
	switch {
	case err != nil:
		a.fault.Report(err)
	case a.w.state.Allows(folder):
		send(folder)
	default:
		a.w.addFolder(folder, func(err error) {
			if a.fault.Report(err) {
				send(folder)
			}
		})
	}
}

func (a *askBox) showAnswer() {
	look.ShowIf(a.shown != nil, a.answer)
	if a.shown == nil {
		return
	}
	text := a.w.newDocument(a.shown.Text)
	byline := look.Note(a.shown.Byline).Wrapped()
	parts := []fyne.CanvasObject{look.Rule()}
	if a.shown.Answered {
		run := a.shown.Run
		receipt := look.NewButton("What was sent", func() {
			a.w.openRun(run)
			a.w.inbox.pane.showReceipt(run)
		}).Quiet()
		parts = append(parts, text, look.Row(4, look.Grow(byline), receipt, copyButton(a.shown.Text.Markdown)))
	} else {
		parts = append(parts, byline.Toned(look.Plain), text)
	}
	// These come last, since above the answer they would look like its author.
	for _, failure := range a.shown.Failures {
		parts = append(parts, look.Rule(), attemptRow(failure))
	}
	look.Fill(a.answer, parts...)
}
