package window

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"confer/app/control"
	"confer/app/look"
	"confer/server/usage"
)

// A history is what the tab needs of a usage.History.
type history interface {
	Report(usage.Filter) usage.Report
	Projects() []string
}

// watchUsage is a variable so that tests can supply a history.
var watchUsage = func(ctx context.Context, changed func(history)) {
	_ = usage.Watch(ctx, usage.Filter{}, func(h *usage.History) { changed(h) }) // only a filter can be wrong
}

// periods are in days.
var periods = []look.Option[int]{{Label: "All time"}, {Label: "Today", Value: 1}, {Label: "Last 7 days", Value: 7}, {Label: "Last 30 days", Value: 30}}

var allProjects = look.Option[string]{Label: "All projects"}

// leastTableHeight holds the titles and four rows.
const leastTableHeight = 164

type usageTab struct {
	w            *Window
	history      history // nil until the first scan ends
	report       usage.Report
	day          int // on which the report was made
	entries      control.Entries
	entryLookups loader
	titles       map[string]string // of the clients, by id

	search                 *look.Entry
	client, project        *look.Choice[string]
	period                 *look.Choice[int]
	table                  *look.Table[control.Server]
	problems               *look.Text
	reading, none, noMatch fyne.CanvasObject
	server                 *serverStrip
	detail                 *usageDetail
}

func newUsage(w *Window) *page {
	t := &usageTab{w: w, titles: map[string]string{}, search: look.NewEntry("Filter servers"), problems: look.Note("").Toned(look.Warn).Wrapped()}
	clients := []look.Option[string]{{Label: "All clients"}}
	for _, id := range usage.Clients() {
		t.titles[id] = control.ClientTitle(id)
		clients = append(clients, look.Option[string]{Label: t.titles[id], Value: id})
	}
	t.client = look.NewChoice(clients, t.recount)
	t.period = look.NewChoice(periods, t.recount)
	t.project = look.NewChoice([]look.Option[string]{allProjects}, t.recount)
	t.search.OnChanged = func(string) { t.show() }
	t.table = t.newTable()
	t.table.List.OnChoose = t.show
	t.server = newServerStrip(w, t.findEntries)
	t.detail = newUsageDetail(func() {
		t.table.List.Choose("")
		t.show()
	})
	t.reading = look.Empty(look.ChartIcon(), "Reading your clients' history…", "")
	t.none = look.Empty(look.ChartIcon(), "No MCP servers yet", "Calls that your coding agents make to any MCP server show here as they happen.")
	t.noMatch = look.Empty(look.ChartIcon(), "No server matches", "Try another name, client, project or period.")
	t.restore(w.kept.usage)

	ctx, stop := context.WithCancel(context.Background())
	spawn(func() {
		watchUsage(ctx, func(h history) { fyne.Do(func() { t.setHistory(h) }) })
	})

	filters := look.Row(8, look.Grow(t.search), t.client.Outlined(140), t.project.Outlined(170), t.period.Outlined(130))
	top := look.Column(16, heading("Usage", "Calls to every MCP server, counted from your clients' own history."), look.Column(8, filters, t.problems))
	list := look.Sized(0, leastTableHeight, look.Card(container.NewStack(t.table.Container, t.reading, t.none, t.noMatch)))
	// In a low window the page scrolls. look.Scrolling would take the wheel from the tables.
	content := container.NewVScroll(filling(top, list, look.Column(10, t.server.content, t.detail.content)))
	return &page{
		content: content,
		render:  func(control.State) { t.keepCurrent() },
		list:    t.table.List.View,
		enter:   t.findEntries,
		leave: func() {
			stop()
			w.kept.usage = t.choices()
		},
	}
}

func (t *usageTab) choices() usageChoices {
	choices := usageChoices{
		search:  t.search.Text,
		client:  t.client.SelectedIndex(),
		period:  t.period.SelectedIndex(),
		project: look.Option[string]{Label: t.project.Selected, Value: t.project.Value()},
	}
	chosen, isChosen := t.table.List.Chosen()
	if isChosen {
		choices.server = control.ServerKey(chosen.Server)
	}
	return choices
}

func (t *usageTab) restore(choices usageChoices) {
	t.search.SetText(choices.search)
	t.client.SetSelectedIndex(choices.client)
	t.period.SetSelectedIndex(choices.period)
	if choices.project.Value != "" {
		// The other projects are not known until the history has been read.
		t.project.SetOptions([]look.Option[string]{allProjects, choices.project})
		t.project.SetSelected(choices.project.Label)
	}
	t.table.List.Choose(choices.server)
	t.show()
}

// keepCurrent moves the times of the last calls on, and the periods at midnight.
func (t *usageTab) keepCurrent() {
	if time.Now().YearDay() != t.day {
		t.recount()
	}
	t.table.List.View.Refresh()
}

func (t *usageTab) setHistory(h history) {
	t.history = h
	projects := []look.Option[string]{allProjects}
	for _, dir := range h.Projects() {
		projects = append(projects, look.Option[string]{Label: control.ShortPath(dir), Value: dir})
	}
	t.project.SetOptions(projects)
	t.recount()

	if slices.ContainsFunc(t.report.Servers, t.entries.Lacks) {
		t.findEntries()
	}
}

// findEntries reads what the clients' configs say of each server.
func (t *usageTab) findEntries() {
	h := t.history
	if h == nil {
		return
	}
	var entries control.Entries
	t.entryLookups.load(t.w, func(context.Context) error {
		entries = control.FindEntries(h.Report(usage.Filter{}).Servers)
		return nil
	}, func(error) {
		t.entries = entries
		t.show()
	})
}

// recount makes a new report for the filters.
func (t *usageTab) recount() {
	if t.history == nil {
		return
	}
	now := time.Now()
	filter := usage.Filter{Client: t.client.Value(), Project: t.project.Value()}
	days := t.period.Value()
	if days > 0 {
		filter.Since = time.Date(now.Year(), now.Month(), now.Day()-days+1, 0, 0, 0, 0, time.Local)
	}
	t.report = t.history.Report(filter)
	t.day = now.YearDay()
	t.show()
}

// isNarrowed reports whether the counts leave some of a server's calls out.
func (t *usageTab) isNarrowed() bool { return t.project.Value() != "" || t.period.Value() > 0 }

func (t *usageTab) show() {
	search := strings.ToLower(strings.TrimSpace(t.search.Text))
	var servers []control.Server
	for _, server := range t.report.Servers {
		if strings.Contains(strings.ToLower(server.Name), search) {
			servers = append(servers, t.entries.Attach(server, t.project.Value() != ""))
		}
	}
	t.table.Set(servers)

	isEmpty := t.history != nil && len(servers) == 0
	isFiltered := search != "" || t.client.Value() != "" || t.isNarrowed()
	look.ShowIf(len(servers) > 0, t.table.Container, t.detail.content)
	look.ShowIf(t.history == nil, t.reading)
	look.ShowIf(isEmpty && !isFiltered, t.none)
	look.ShowIf(isEmpty && isFiltered, t.noMatch)
	t.problems.SetOrHide(describeProblems(t.report.Problems))

	chosen, isChosen := t.table.List.Chosen()
	look.ShowIf(isChosen, t.server.content)
	if isChosen {
		t.server.show(chosen, t.titles[chosen.Client])
		t.detail.show(chosen.Name+" in "+t.titles[chosen.Client], []control.Server{chosen}, true)
	} else {
		t.detail.show(tally(servers), servers, false)
	}
}

func describeProblems(problems []usage.Problem) string {
	if len(problems) == 0 {
		return ""
	}
	text := fmt.Sprintf("Counts may be too low. %s: %s", control.ShortPath(problems[0].Path), look.Sentence(problems[0].Reason))
	if len(problems) > 1 {
		text += fmt.Sprintf(" confer-mcp usage names %d more.", len(problems)-1)
	}
	return text
}
