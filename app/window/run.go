package window

import (
	"context"
	"reflect"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"confer/app/control"
	"confer/app/look"
	"confer/app/markdown"
	"confer/server/runs"
	"confer/server/service"
)

// A runPane shows one run. Its head stays as the run goes on, so that Cancel keeps the
// keyboard, and its body is made anew for each Report that differs.
type runPane struct {
	w       *Window
	content *container.Scroll
	run     runs.Record
	report  control.Report
	reports loader
	// receiptWanted is the id of a run to show from its receipt, once that has loaded.
	receiptWanted string

	title, facts, progress *look.Text
	state                  *look.Badge
	actions, body          *fyne.Container
	// offers has each button, and when it fits the report.
	offers map[*look.Button]func(control.Report) bool
}

func newRunPane(w *Window, retry func(control.Report)) *runPane {
	p := &runPane{
		w:        w,
		title:    look.Heading(""),
		facts:    look.Note("").Wrapped(),
		progress: look.Note("").Toned(look.Accent).Wrapped(),
		state:    look.NewBadge("", look.Muted),
		actions:  look.Row(8),
		body:     look.Column(20),
		offers:   map[*look.Button]func(control.Report) bool{},
	}
	isRunning := func(r control.Report) bool { return r.State == runs.Running }
	needsFolder := func(r control.Report) bool { return r.FolderToAllow != "" && !w.state.Allows(r.FolderToAllow) }
	canRetry := func(r control.Report) bool { return r.CanRetry() && !needsFolder(r) }
	p.offer(look.NewButton("Cancel", func() { w.finish(w.control.Cancel(p.run.ID)) }), isRunning)
	p.offer(look.NewButton("Allow this folder", func() { w.addFolder(p.report.FolderToAllow, w.finish) }).Primary(), needsFolder)
	p.offer(look.NewButton("Retry", func() { retry(p.report) }).Primary(), canRetry)
	p.offer(look.NewButton("Undo", p.undo), control.Report.CanUndo)
	p.offer(w.openButton("Open the answer", func() string { return p.report.Answer }), control.Report.HasAnswerFile)
	p.offer(w.openButton("Open the log", service.LogPath), control.Report.HasLog)

	head := look.Column(5, look.Row(8, look.Grow(p.title), p.state.Container), p.facts, p.progress)
	p.content = look.Scrolling(look.Pad(16, 20, look.Column(16, head, p.actions, p.body)))
	return p
}

func (p *runPane) offer(button *look.Button, fits func(control.Report) bool) {
	p.actions.Add(button)
	p.offers[button] = fits
}

func (p *runPane) show(run runs.Record) {
	isAnother := run.ID != p.run.ID
	hasMoved := run.State != p.run.State || len(run.Attempts) != len(p.run.Attempts)
	p.run = run
	if isAnother {
		p.setReport(control.Report{})
		p.content.ScrollToTop()
	}
	if isAnother || hasMoved {
		p.reload()
	}
	p.renderHead()
}

func (p *runPane) reload() {
	id := p.run.ID
	if id == "" {
		return
	}
	var report control.Report
	p.reports.load(p.w, func(context.Context) (err error) {
		report, err = p.w.control.ReadReport(id)
		return err
	}, func(err error) {
		if err != nil {
			report.Absence = "Some of this call cannot be read: " + err.Error()
		}
		p.setReport(report)
		p.renderHead()
		if report.ID == p.receiptWanted {
			p.receiptWanted = ""
			p.content.ScrollToBottom()
		}
	})
}

// showReceipt scrolls down to a run's receipt, which is its last part.
func (p *runPane) showReceipt(id string) {
	p.receiptWanted = id
	p.reload()
}

func (p *runPane) renderHead() {
	run := p.run
	p.title.Set(control.Subject(run))
	p.state.Set(control.StatusWord(string(run.State)), runTones[run.State])
	facts := []string{run.Started.Local().Format("2 Jan, 15:04:05")}
	if run.Client != "" {
		facts = append(facts, "from "+control.Caller(run))
	}
	if run.Duration() > 0 {
		facts = append(facts, control.Duration(run.Duration()))
	}
	if run.Tokens != (runs.Tokens{}) {
		facts = append(facts, count(run.Tokens.Input, "token")+" read, "+number(run.Tokens.Output)+" written")
	}
	p.facts.Set(control.JoinFacts(facts...))
	p.progress.SetOrHide(look.Sentence(run.Progress))

	anyFits := false
	for button, fits := range p.offers {
		offered := p.report.ID != "" && fits(p.report)
		look.ShowInRow(p.actions, offered, button)
		anyFits = anyFits || offered
	}
	look.ShowIf(anyFits, p.actions)
}

// setReport leaves the body alone if it would be the same, which keeps a selection.
func (p *runPane) setReport(report control.Report) {
	report.Progress = "" // it is in the head, and changes all the time
	if reflect.DeepEqual(report, p.report) {
		return
	}
	p.report = report
	var sections []fyne.CanvasObject
	for _, section := range []fyne.CanvasObject{p.problem(), p.question(), p.answer(), p.findings(), p.writes(), p.attempts(), p.receipt()} {
		if section != nil {
			sections = append(sections, section)
		}
	}
	look.Fill(p.body, sections...)
	p.content.Refresh()
}

// part is a titled part of the body.
func part(title string, content fyne.CanvasObject, controls ...fyne.CanvasObject) fyne.CanvasObject {
	head := look.Row(4, look.Grow(look.Strong(title).Toned(look.Muted)))
	head.Objects = append(head.Objects, controls...)
	return look.Column(6, head, content)
}

// Each of the following returns nil when the report has nothing for it.

func (p *runPane) problem() fyne.CanvasObject {
	problem := p.report.Problem()
	if problem == "" {
		return nil
	}
	return look.Wash(runTones[p.report.State], look.Body(look.Sentence(shortenHome(markdown.Printable(problem)))).Wrapped())
}

func (p *runPane) question() fyne.CanvasObject {
	question := p.report.Question
	if question == "" || p.report.Review != nil {
		return nil
	}
	// An agent's prompt can run to pages, and would push the answer out of sight.
	start, isLong := startOf(question)
	text := look.Column(0, newPlainText(start))
	var all *look.Button
	all = look.NewButton("Show all", func() {
		all.Hide()
		look.Fill(text, newPlainText(question))
		p.content.Refresh()
	}).Quiet()
	look.ShowIf(isLong, all)
	return part("Question", look.Well(look.Pad(8, 12, text)), all)
}

func startOf(text string) (start string, isCut bool) {
	const mostBytes, mostLines = 500, 6
	lines := strings.SplitN(text[:min(len(text), mostBytes)], "\n", mostLines+1)
	start = strings.Join(lines[:min(len(lines), mostLines)], "\n")
	if start == text {
		return text, false
	}
	return strings.ToValidUTF8(start, "") + "…", true
}

func (p *runPane) answer() fyne.CanvasObject {
	body := p.report.Body
	switch {
	case body.Markdown != "":
		return part("Answer", p.w.newDocument(body), copyButton(body.Markdown))
	case p.report.Absence != "":
		return look.Note(p.report.Absence).Wrapped()
	default:
		return nil
	}
}

func (p *runPane) attempts() fyne.CanvasObject {
	var rows []fyne.CanvasObject
	for _, attempt := range p.report.Tried {
		rows = append(rows, attemptRow(attempt))
	}
	if len(p.report.Skipped) > 0 {
		rows = append(rows, look.Note("Not in use: "+strings.Join(p.report.Skipped, ", ")+".").Wrapped())
	}
	if len(rows) == 0 {
		return nil
	}
	return part("Attempts", look.Group(rows...))
}

func (p *runPane) writes() fyne.CanvasObject {
	var rows []fyne.CanvasObject
	for _, change := range p.report.Writes.Changes {
		badge := look.NewBadge(either(change.Created, "Created", "Edited"), look.Accent)
		if change.Undone {
			badge.Set("Undone", look.Muted)
		}
		rows = append(rows, look.Row(8, look.Grow(p.fileLink(change.Path, 0)), badge.Container))
	}
	for _, refusal := range p.report.Writes.Refusals {
		title := look.Row(8, look.Grow(look.Mono(markdown.Printable(refusal.Path))), look.NewBadge("Refused", look.Warn).Container)
		rows = append(rows, look.Column(3, title, look.Note(look.Sentence(markdown.Printable(refusal.Reason))).Wrapped()))
	}
	if len(rows) == 0 {
		return nil
	}
	return part("Edits", look.Group(rows...))
}

// fileLink opens a file of the run's folder, at a line unless that is 0.
func (p *runPane) fileLink(path string, line int) fyne.CanvasObject {
	label := markdown.Printable(path)
	if line > 0 {
		label += ":" + strconv.Itoa(line)
	}
	folder := p.report.SourceFolder()
	return look.NewLink(look.Pad(2, 0, look.Mono(label).Toned(look.Accent)), func() { p.w.showSource(folder, path, line, line) })
}

func (p *runPane) undo() {
	id := p.run.ID
	p.w.confirm("Undo these edits?",
		"Files that this call edited go back to how they were, and those that it created are deleted. A file that has changed since is left alone.",
		"Undo", func() { p.act(func() error { return p.w.control.Undo(id) }) })
}

// act does something to the run, and shows the run as it then is.
func (p *runPane) act(action func() error) {
	p.w.inBackground(action, func(err error) {
		p.reload()
		p.w.finish(err)
	})
}
