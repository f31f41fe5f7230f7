package window

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"confer/app/control"
	"confer/app/look"
	"confer/app/markdown"
	"confer/server/access"
	"confer/server/config"
	"confer/server/workspace"
)

// A filesPage edits one root's exclude and include, and shows what a model then sees.
type filesPage struct {
	w       *Window
	path    string
	content fyne.CanvasObject

	filter         *look.Entry
	which          *look.Choice[bool] // true for the visible files
	table          *look.Table[fileRow]
	summary, notes *look.Text
	nothing        *look.Text

	preview control.Preview
	// settings are those that the preview is for, or is being made for.
	settings *config.Settings
	previews loader
}

type fileRow struct{ path, why string }

func newFilesPage(w *Window, root access.Root, back func()) *page {
	p := &filesPage{
		w: w, path: root.Path,
		filter:  look.NewEntry("Filter by path"),
		summary: look.Strong(""),
		notes:   look.Note("").Toned(look.Warn).Wrapped(),
		nothing: look.Note("").Whole(),
	}
	p.notes.Hide()
	p.filter.OnChanged = func(string) { p.showFiles() }
	p.which = look.NewChoice([]look.Option[bool]{{Label: "Hidden"}, {Label: "Visible", Value: true}}, p.showFiles)
	type col = look.Col[fileRow]
	p.table = look.NewTable(func(row fileRow) string { return row.path },
		col{Title: "Path", Cell: func(row fileRow) (string, look.Tone) { return markdown.Printable(row.path), look.Plain }},
		col{Title: "Why", Cell: func(row fileRow) (string, look.Tone) { return row.why, look.Muted }},
	)
	exclude, renderExclude := p.newRules(control.Exclude, "No model sees what these match.", "private/** or *.csv")
	include, renderInclude := p.newRules(control.Include, "Even if git ignores it, but never credentials.", "generated/**")

	title := look.Row(6, look.IconButton(theme.NavigateBackIcon(), "Back to all folders", back), look.Grow(look.Title(filepath.Base(root.Folder()))))
	top := look.Column(14,
		look.Column(5, title, look.Body("What a model can see in "+control.ShortPath(root.Path)+", and why the rest is hidden.").Toned(look.Muted)),
		look.TopRow(12, look.Grow(exclude), look.Grow(include)),
		p.notes,
		look.Row(8, look.Grow(p.summary), look.Sized(220, 0, p.filter), p.which.Outlined(110)))
	p.content = filling(top, look.Card(container.NewStack(p.table.Container, container.NewCenter(p.nothing))), nil)
	return &page{
		content: p.content,
		list:    p.table.List.View,
		render: func(state control.State) {
			renderExclude(state)
			renderInclude(state)
			if state.Settings != p.settings {
				p.survey()
			}
		},
		enter: p.survey,
		leave: p.previews.stop,
	}
}

// newRules edits one list of globs. Each change is saved at once, as elsewhere.
func (p *filesPage) newRules(list control.RuleList, meaning, example string) (fyne.CanvasObject, func(control.State)) {
	w := p.w
	entry, fault := look.NewEntry(example), look.Fault()
	add := func() {
		glob := strings.TrimSpace(entry.Text)
		if glob != "" && fault.Report(w.control.AddRule(p.path, list, glob)) {
			entry.SetText("")
		}
		w.refresh()
	}
	entry.OnSubmitted = func(string) { add() }
	entry.OnChanged = func(string) { fault.Report(nil) }

	rules := look.Column(0)
	scroll := container.NewVScroll(rules)
	var shown []string
	head := look.Row(8, look.Strong(list.String()).Whole(), look.Grow(look.Note(meaning)))
	card := look.Group(look.Column(8, head, look.Row(8, look.Grow(entry), look.NewButton("Add", add)), fault, scroll))
	return card, func(state control.State) {
		globs := state.Rules(p.path, list)
		look.ShowIf(len(globs) > 0, scroll)
		if slices.Equal(globs, shown) {
			return
		}
		shown = globs
		var rows []fyne.CanvasObject
		for _, glob := range globs {
			remove := look.IconButton(theme.CancelIcon(), "Remove this rule", func() { w.finish(w.control.RemoveRule(p.path, list, glob)) })
			rows = append(rows, look.Row(4, look.Grow(look.Mono(glob)), remove))
		}
		look.Fill(rules, rows...)
		const tallest = 104 // which leaves the preview room in the smallest window
		scroll.SetMinSize(fyne.NewSize(0, min(rules.MinSize().Height, tallest)))
	}
}

// survey makes the preview anew, in place of one that is still being made.
func (p *filesPage) survey() {
	p.settings = p.w.state.Settings
	p.summary.Set("Looking…")
	var preview control.Preview
	p.previews.load(p.w, func(ctx context.Context) (err error) {
		preview, err = p.w.control.Preview(ctx, p.path)
		return err
	}, func(err error) {
		p.preview = preview
		p.summary.Set(count(len(preview.Visible), "file") + " visible, " + count(len(preview.Hidden), "path") + " hidden")
		p.notes.SetOrHide(previewNotes(preview, err))
		p.showFiles()
		p.content.Refresh() // the notes may have taken or given back room
	})
}

func previewNotes(preview control.Preview, err error) string {
	var notes []string
	if err != nil {
		notes = append(notes, look.Sentence(err.Error()))
	}
	if preview.Partial {
		notes = append(notes, "This folder is too large to look through in ten seconds, so the lists are not whole.")
	}
	for _, fault := range preview.Faults {
		notes = append(notes, look.Sentence(shortenHome(fault)))
	}
	return strings.Join(notes, "\n")
}

func (p *filesPage) showFiles() {
	filter := strings.ToLower(strings.TrimSpace(p.filter.Text))
	rows := slices.DeleteFunc(fileRows(p.preview.Survey, p.which.Value()), func(row fileRow) bool {
		return !strings.Contains(strings.ToLower(row.path), filter)
	})
	p.table.Set(rows)
	switch {
	case len(rows) > 0:
		p.nothing.SetOrHide("")
	case filter != "":
		p.nothing.SetOrHide("No path matches.")
	default:
		p.nothing.SetOrHide(either(p.which.Value(), "A model sees nothing here.", "Nothing is hidden."))
	}
}

func fileRows(survey workspace.Survey, visible bool) []fileRow {
	var rows []fileRow
	if visible {
		for _, path := range survey.Visible {
			rows = append(rows, fileRow{path: path})
		}
		return rows
	}
	for _, hidden := range survey.Hidden {
		rows = append(rows, fileRow{hidden.Path, look.Sentence(control.WhyHidden(hidden.Reason))})
	}
	for _, path := range survey.Submodules {
		rows = append(rows, fileRow{path, "This submodule is not checked out."})
	}
	for _, path := range survey.Unreadable {
		rows = append(rows, fileRow{path, "It cannot be read."})
	}
	return rows
}
