package window

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"confer/app/control"
	"confer/app/look"
	"confer/server/clientconfig"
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

var periods = []look.Option[int]{{Label: "All time"}, {Label: "Today", Value: 1}, {Label: "Last 7 days", Value: 7}, {Label: "Last 30 days", Value: 30}}

type usageTab struct {
	history history // nil until the first scan ends
	report  usage.Report
	titles  map[string]string // of the clients
	stop    context.CancelFunc
	day     int // on which the report was made

	search                 *look.Entry
	client, project        *look.Choice[string]
	period                 *look.Choice[int]
	table                  *look.Table[usage.Server]
	problems               *look.Text
	reading, none, noMatch fyne.CanvasObject
	detail                 *usageDetail
}

func newUsage(*Window) *page {
	t := &usageTab{titles: map[string]string{}, search: look.NewEntry("Filter servers"), problems: look.Note("").Toned(look.Warn).Wrapped()}
	clients := []look.Option[string]{{Label: "All clients"}}
	for _, client := range clientconfig.All() {
		if t.titles[client.ID] = client.Title; slices.Contains(usage.Clients(), client.ID) {
			clients = append(clients, look.Option[string]{Label: client.Title, Value: client.ID})
		}
	}
	t.client, t.period = look.NewChoice(clients, t.count), look.NewChoice(periods, t.count)
	t.project = look.NewChoice([]look.Option[string]{{Label: "All projects"}}, t.count)
	t.search.OnChanged = func(string) { t.show() }
	t.table = t.newTable()
	t.table.SortBy(3)
	t.table.OnChoose = t.show
	t.detail = newUsageDetail(func() {
		t.table.Unchoose()
		t.show()
	})
	t.reading = look.Empty(look.ChartIcon(), "Reading your clients' history…", "")
	t.none = look.Empty(look.ChartIcon(), "No MCP servers yet", "Calls that Codex, Claude Code, OpenCode and Gemini make to any MCP server show here as they happen.")
	t.noMatch = look.Empty(look.ChartIcon(), "No server matches", "Try another name, client, project or period.")
	t.show()

	filters := look.Row(8, look.Grow(t.search), t.client.Outlined(130), t.project.Outlined(170), t.period.Outlined(130))
	top := look.Column(16, heading("Usage", "Calls to every MCP server, counted from your clients' own history."), look.Column(8, filters, t.problems))
	return &page{
		content: filling(top, look.Card(container.NewStack(t.table.Container, t.reading, t.none, t.noMatch)), t.detail.content),
		render:  func(control.State) { t.watch() },
		leave: func() {
			if t.stop != nil {
				t.stop()
				t.stop = nil
			}
		},
	}
}

// watch follows the clients' history while the window is open.
func (t *usageTab) watch() {
	if t.stop != nil {
		if time.Now().YearDay() != t.day {
			t.count()
		}
		t.table.List.Refresh() // for the times of last calls
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	t.stop = stop
	spawn(func() {
		watchUsage(ctx, func(h history) {
			fyne.Do(func() {
				t.history = h
				projects := []look.Option[string]{{Label: "All projects"}}
				for _, dir := range h.Projects() {
					projects = append(projects, look.Option[string]{Label: control.ShortPath(dir), Value: dir})
				}
				t.project.SetOptions(projects)
				t.count()
			})
		})
	})
}

func (t *usageTab) newTable() *look.Table[usage.Server] {
	type col = look.Col[usage.Server]
	return look.NewTable(func(s usage.Server) string { return s.Client + " " + s.Name },
		col{
			Title: "Server", Cell: func(s usage.Server) (string, look.Tone) { return s.Name, either(s.Calls == 0, look.Muted, look.Plain) },
			Compare: func(a, b usage.Server) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) },
		},
		col{
			Title: "Client", Width: 120, Cell: func(s usage.Server) (string, look.Tone) { return t.titles[s.Client], look.Muted },
			Compare: func(a, b usage.Server) int { return cmp.Compare(a.Client, b.Client) },
		},
		col{
			Title: "Status", Width: 110, Cell: verdictCell,
			Compare: func(a, b usage.Server) int { return cmp.Compare(control.Judge(a), control.Judge(b)) },
		},
		col{
			Title: "Calls", Width: 86, Number: true, Cell: func(s usage.Server) (string, look.Tone) {
				return number(s.Calls), either(s.Calls == 0, look.Muted, look.Plain)
			},
			Compare: func(a, b usage.Server) int { return a.Calls - b.Calls },
		},
		col{
			Title: "Errors", Width: 80, Number: true, Cell: func(s usage.Server) (string, look.Tone) { return errorsCell(s.Counts) },
			Compare: func(a, b usage.Server) int { return a.Errors - b.Errors },
		},
		col{
			Title: "Last call", Width: 112, Number: true,
			Cell: func(s usage.Server) (string, look.Tone) {
				return either(s.LastCall == nil, either(t.project.Value() == "" && t.period.Value() == 0, "Never", "–"), ago(lastCall(s))), look.Muted
			},
			Compare: func(a, b usage.Server) int { return lastCall(a).Compare(lastCall(b)) },
		},
	)
}

var verdicts = [...]struct {
	word string
	tone look.Tone
}{
	control.Failing:     {"Failing", look.Bad},
	control.Unused:      {"Unused", look.Warn},
	control.HistoryOnly: {"History only", look.Muted},
	control.Fine:        {"", look.Muted},
}

func verdictCell(s usage.Server) (string, look.Tone) {
	verdict := verdicts[control.Judge(s)]
	return verdict.word, verdict.tone
}

// tally counts the servers that stand out, which may be far down the table.
func tally(servers []usage.Server) string {
	var counts [len(verdicts)]int
	for _, server := range servers {
		counts[control.Judge(server)]++
	}
	parts := []string{count(len(servers), "server")}
	for _, verdict := range []control.Verdict{control.Failing, control.Unused} {
		if counts[verdict] > 0 {
			parts = append(parts, number(counts[verdict])+" "+strings.ToLower(verdicts[verdict].word))
		}
	}
	return strings.Join(parts, " · ")
}

func errorsCell(c usage.Counts) (string, look.Tone) {
	return number(c.Errors), either(c.Errors == 0, look.Muted, look.Bad)
}

func lastCall(s usage.Server) time.Time { return *cmp.Or(s.LastCall, &time.Time{}) }

// count makes a new report for the filters.
func (t *usageTab) count() {
	if t.history == nil {
		return
	}
	filter := usage.Filter{Client: t.client.Value(), Project: t.project.Value()}
	if days := t.period.Value(); days > 0 {
		year, month, day := time.Now().Date()
		filter.Since = time.Date(year, month, day-days+1, 0, 0, 0, 0, time.Local)
	}
	t.report, t.day = t.history.Report(filter), time.Now().YearDay()
	t.show()
}

func (t *usageTab) show() {
	search := strings.ToLower(strings.TrimSpace(t.search.Text))
	servers := slices.DeleteFunc(slices.Clone(t.report.Servers), func(s usage.Server) bool {
		return !strings.Contains(strings.ToLower(s.Name), search)
	})
	t.table.Set(servers)
	filtered := search != "" || t.client.Value() != "" || t.project.Value() != "" || t.period.Value() > 0
	look.ShowIf(len(servers) > 0, t.table.Container, t.detail.content)
	look.ShowIf(t.history == nil, t.reading)
	look.ShowIf(t.history != nil && len(servers) == 0 && !filtered, t.none)
	look.ShowIf(t.history != nil && len(servers) == 0 && filtered, t.noMatch)

	var problem string
	if problems := t.report.Problems; len(problems) > 0 {
		problem = fmt.Sprintf("Counts may be too low. %s: %s", control.ShortPath(problems[0].Path), look.Sentence(problems[0].Reason))
		if len(problems) > 1 {
			problem += fmt.Sprintf(" confer-mcp usage names %d more.", len(problems)-1)
		}
	}
	t.problems.SetOrHide(problem)

	if server, ok := t.table.Chosen(); ok {
		t.detail.show(server.Name+" in "+t.titles[server.Client], []usage.Server{server}, true)
	} else {
		t.detail.show(tally(servers), servers, false)
	}
}
