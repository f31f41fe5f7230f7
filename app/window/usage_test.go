package window

import (
	"context"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"confer/app/look"
	"confer/server/clientconfig"
	"confer/server/testkit"
	"confer/server/usage"
)

type fixedHistory []usage.Server

func (fixedHistory) Projects() []string { return nil }

func (h fixedHistory) Report(filter usage.Filter) (report usage.Report) {
	for _, server := range h {
		if filter.Client == "" || filter.Client == server.Client {
			report.Servers = append(report.Servers, server)
		}
	}
	return report
}

// feedUsage stands in for the watcher, and returns how to report a change.
func feedUsage(t testing.TB) (feed *func(history), watching *context.Context) {
	feed, watching = new(func(history)), new(context.Context)
	original := watchUsage
	t.Cleanup(func() { watchUsage = original })
	watchUsage = func(ctx context.Context, changed func(history)) { *feed, *watching = changed, ctx }
	return feed, watching
}

func server(client, name string, calls, errors int) usage.Server {
	counts := usage.Counts{Calls: calls, Errors: errors}
	s := usage.Server{Client: client, Name: name, Configured: true, Counts: counts}
	s.Recent = counts
	s.Failing = errors*2 > calls
	if calls > 0 {
		s.LastCall = new(time.Now())
		s.Tools = []usage.Tool{{Name: name + "_tool", Counts: counts}}
		s.Days = []usage.Day{{Date: time.Now().Format(time.DateOnly), Calls: calls, Errors: errors}}
	}
	return s
}

func TestUsage(t *testing.T) {
	feed, watching := feedUsage(t)
	u := newUser(t, Usage)
	u.sees("Reading")
	(*feed)(fixedHistory{})
	u.sees("No MCP servers yet")

	(*feed)(fixedHistory{server("codex", "jira", 4, 3), server("claude", "github", 1200, 1), server("codex", "idle", 0, 0)})
	const github, jira, idle = "github|Claude Code||1,200|1|Just now|", "jira|Codex|Failing|4|3|Just now|", "idle|Codex|Unused|0|0|Never|"
	u.sees(github+jira+idle, "3 servers · 1 failing · 1 unused|1,204 calls, 4 errors")
	test.Tap(near[*look.Link](u, "Errors")[0])
	u.sees(jira + github + idle)
	test.Tap(near[*look.Link](u, "Errors ↓")[0])
	u.sees(idle + github + jira)

	all[*widget.List](u.screen())[0].Select(2)
	u.sees("jira in Codex|4 calls, 3 errors", "up to 4 calls a day", "|jira_tool|4|3")
	u.press("Show all")
	all[*look.Choice[string]](u.screen())[0].SetSelected("Codex")
	u.seesNo("github")
	u.fill("Filter servers", "JI")
	u.seesNo("idle")
	u.fill("Filter servers", "none")
	u.sees("No server matches")

	u.close()
	if (*watching).Err() == nil {
		t.Error("the history is still watched with the window closed")
	}
}

func TestActingOnAServerThatSeveralProjectsDefine(t *testing.T) {
	feed, _ := feedUsage(t)
	u := newUser(t, Usage)
	const before = "[mcp_servers.jira]\ncommand = \"jira\"\n"
	testkit.WriteFiles(t, u.home.Dir, map[string]string{"api/.codex/config.toml": before, "web/.codex/config.toml": before})
	api := filepath.Join(u.home.Dir, "api", ".codex", "config.toml")
	web := filepath.Join(u.home.Dir, "web", ".codex", "config.toml")
	jira := server("codex", "jira", 4, 3)
	jira.Folders = []string{filepath.Join(u.home.Dir, "web"), filepath.Join(u.home.Dir, "api")}
	(*feed)(fixedHistory{jira})
	all[*widget.List](u.screen())[0].Select(0)
	u.sees("Set in 2 places")

	u.press("Open its config")
	if !slices.Equal(u.edited, []string{web}) || len(u.opened) > 0 {
		t.Errorf("edited %q, and opened %q", u.edited, u.opened)
	}
	place := all[*look.Choice[clientconfig.ServerEntry]](u.screen())[0]
	place.SetSelectedIndex(1)
	u.press("Switch off…")
	u.sees(api, "git may show")
	u.press("Switch off")
	u.sees("jira|Codex|Failing", "jira is switched off in "+filepath.Join("~", "api"), "Switch on…")
	if u.read(api) == before || u.read(web) != before {
		t.Errorf("api has %q, and web has %q", u.read(api), u.read(web))
	}

	place.SetSelectedIndex(0)
	u.press("Switch off…")
	u.press("Switch off")
	u.sees("jira|Codex|Off")
}

func TestActingOnAServer(t *testing.T) {
	feed, _ := feedUsage(t)
	u := newUser(t, Usage)
	const before = "[mcp_servers.jira]\ncommand = \"jira\" # mine\n"
	file := filepath.Join(u.home.Dir, ".codex", "config.toml")
	testkit.WriteFiles(t, u.home.Dir, map[string]string{".codex/config.toml": before})
	jira := server("codex", "jira", 1012, 12)
	jira.Health = usage.Health{
		Failing: true, Recent: usage.Counts{Calls: 20, Errors: 12},
		LastError: &usage.CallError{Time: time.Now(), Tool: "search", Text: "401 for\ntoken [masked-secret]"},
	}
	(*feed)(fixedHistory{jira})
	all[*widget.List](u.screen())[0].Select(0)
	u.sees("jira|Codex|Failing", "12 of the last 20 calls to jira failed", "in search", "401 for token [masked-secret]")

	u.press("Open its config")
	if !slices.Equal(u.opened, []string{file}) {
		t.Errorf("opened %q", u.opened)
	}
	u.press("Switch off…")
	u.sees(`Switches "jira" off, by setting "enabled" to false.`)
	u.press("Switch off")
	u.sees("jira|Codex|Off")
	u.press("Switch on…")
	u.press("Switch on")
	if u.read(file) != before {
		t.Errorf("switching on again left:\n%s", u.read(file))
	}
}

type oneProjectHistory struct {
	fixedHistory
	project string
}

func (h oneProjectHistory) Projects() []string { return []string{h.project} }

func TestTheFiltersOutlastAChangeOfTheme(t *testing.T) {
	feed, _ := feedUsage(t)
	u := newUser(t, Usage)
	servers := oneProjectHistory{
		fixedHistory: fixedHistory{server("codex", "jira", 4, 3), server("claude", "jive", 2, 0), server("codex", "wiki", 1, 0)},
		project:      u.home.Project,
	}
	(*feed)(servers)
	all[*look.Choice[string]](u.screen())[1].SetSelectedIndex(1)
	all[*look.Choice[string]](u.screen())[0].SetSelected("Codex")
	all[*look.Choice[int]](u.screen())[0].SetSelected("Today")
	u.fill("Filter servers", "ji")
	all[*widget.List](u.screen())[0].Select(0)

	u.open(General)
	u.dropOtherPages()
	u.open(Usage)
	(*feed)(servers)
	u.sees("jira in Codex")
	u.seesNo("jive")
	u.seesNo("wiki")
	if all[*look.Choice[int]](u.screen())[0].Value() != 1 {
		t.Error("the period is no longer today")
	}
	if all[*look.Choice[string]](u.screen())[1].Value() != u.home.Project {
		t.Error("the project is no longer chosen")
	}
}

func TestTheSmallestWindowKeepsSeveralRows(t *testing.T) {
	feed, _ := feedUsage(t)
	u := newUser(t, Usage)
	smallest := fyne.NewSize(964, 520)
	u.fyne.Resize(smallest)
	jira := server("codex", "jira", 9, 8)
	jira.LastError = &usage.CallError{Time: time.Now(), Tool: "search", Text: "401"}
	(*feed)(fixedHistory{jira, server("codex", "a", 3, 0), server("codex", "b", 2, 0), server("codex", "c", 1, 0), server("codex", "d", 0, 0)})
	list := all[*widget.List](u.screen())[0]
	list.Select(0)
	u.fyne.Content().Refresh() // unlike a real driver, the test's does not lay out what has grown
	rows := list.Size().Height / list.CreateItem().MinSize().Height
	if rows < 4 || u.fyne.Canvas().Size() != smallest {
		t.Errorf("a window of %v has room for %.1f rows", u.fyne.Canvas().Size(), rows)
	}
}
