package usage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"confer/server/workspace"
)

// Filter narrows a report. The zero value selects everything.
type Filter struct {
	Client  string    // one of Clients
	Project string    // conversations held in this folder or below it
	Since   time.Time // calls made at or after this time
	Until   time.Time // calls made before this time
}

// Report is what a Filter selects from a History.
type Report struct {
	Servers  []Server  `json:"servers"`  // by client, then busiest first
	Days     []Day     `json:"days"`     // all servers together
	Problems []Problem `json:"problems"` // why counts may be too low
}

// Server is one MCP server as one client uses it.
type Server struct {
	Client string `json:"client"`
	Name   string `json:"server"`
	Counts
	Configured bool   `json:"configured"` // false when only the history names it
	Tools      []Tool `json:"tools"`      // busiest first
	Days       []Day  `json:"days"`
	Health
	// Folders are where it was called, the latest first, and then the other known
	// folders for which it is configured.
	Folders []string `json:"-"`
}

// Tool is one tool of a server.
type Tool struct {
	Name string `json:"tool"`
	Counts
}

// Counts sums calls. Errors are among the calls.
type Counts struct {
	Calls    int        `json:"calls"`
	Errors   int        `json:"errors"`
	LastCall *time.Time `json:"last_call"` // nil when Calls is 0
}

// Day is a local date with at least one call. Lists of days run oldest first.
type Day struct {
	Date   string `json:"date"` // in the form time.DateOnly
	Calls  int    `json:"calls"`
	Errors int    `json:"errors"`
}

// Problem names a file that could not be read or understood, wholly or in part.
type Problem struct {
	Client string `json:"client"`
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// History holds every call at one moment. It never changes, so any goroutine
// may keep it and ask for reports.
type History struct {
	clients []*clientHistory
	// Polling is true when the system refused to watch more files, so that
	// Watch looks for changes on a timer.
	Polling bool
}

// Projects lists the folders in which calls were made, in order.
func (h *History) Projects() []string {
	var dirs []string
	for _, client := range h.clients {
		for _, group := range client.groups {
			if group.dir != "" {
				dirs = append(dirs, group.dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// Report counts the calls that filter selects, without reading any history again.
func (h *History) Report(filter Filter) Report {
	report := Report{Servers: []Server{}, Problems: []Problem{}}
	inProject := projectTest(filter.Project)
	all := days{}
	for _, client := range h.clients {
		if filter.Client == "" || filter.Client == client.id {
			report.Servers = append(report.Servers, client.servers(filter, inProject)...)
			report.Problems = append(report.Problems, client.problems...)
		}
	}
	for _, server := range report.Servers {
		for _, day := range server.Days {
			all.add(day)
		}
	}
	report.Days = all.sorted()
	return report
}

// projectTest accepts project as typed and with its links resolved, since
// clients record either.
func projectTest(project string) func(dir string) bool {
	if project == "" {
		return func(string) bool { return true }
	}
	resolved, err := workspace.Resolve(project)
	if err != nil {
		resolved = project // a deleted project still has its history
	}
	return func(dir string) bool { return workspace.Within(project, dir) || workspace.Within(resolved, dir) }
}

func (h *clientHistory) servers(filter Filter, inProject func(string) bool) []Server {
	tallies := map[string]*tally{}
	tallyOf := func(server string) *tally {
		if tallies[server] == nil {
			tallies[server] = &tally{tools: map[string]Counts{}, days: days{}, lastCalls: map[string]int64{}}
		}
		return tallies[server]
	}
	global := h.configured[""]
	for _, name := range global {
		tallyOf(name).configured = true
	}
	for _, dir := range slices.Sorted(maps.Keys(h.configured)) {
		if dir == "" || !inProject(dir) {
			continue
		}
		for _, name := range slices.Concat(global, h.configured[dir]) {
			t := tallyOf(name)
			t.configured = true
			t.configuredIn = append(t.configuredIn, dir)
		}
	}
	for _, group := range h.groups {
		calls := group.between(filter.Since, filter.Until)
		if len(calls) > 0 && inProject(group.dir) {
			tallyOf(group.server).add(group.target, calls)
		}
	}
	delete(tallies, ownServer)

	var servers []Server
	for name, t := range tallies {
		server := Server{Client: h.id, Name: name, Configured: t.configured, Tools: []Tool{}, Days: t.days.sorted(), Health: t.latest.health()}
		server.Folders = t.folders()
		for tool, counts := range t.tools {
			server.Tools = append(server.Tools, Tool{tool, counts})
			server.add(counts)
		}
		slices.SortFunc(server.Tools, func(a, b Tool) int { return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Name, b.Name)) })
		servers = append(servers, server)
	}
	slices.SortFunc(servers, func(a, b Server) int { return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Name, b.Name)) })
	return servers
}

// tally gathers one server's counts.
type tally struct {
	configured bool
	tools      map[string]Counts
	days       days
	latest     latestCalls

	configuredIn []string         // sorted
	lastCalls    map[string]int64 // by folder
}

func (t *tally) folders() []string {
	folders := slices.SortedFunc(maps.Keys(t.lastCalls), func(a, b string) int {
		return cmp.Or(cmp.Compare(t.lastCalls[b], t.lastCalls[a]), cmp.Compare(a, b))
	})
	for _, dir := range t.configuredIn {
		_, wasCalled := t.lastCalls[dir]
		if !wasCalled {
			folders = append(folders, dir)
		}
	}
	return slices.Compact(folders)
}

// add counts calls, which are in order of time.
func (t *tally) add(called target, calls []countedCall) {
	tool := called.tool
	t.latest.add(tool, calls)
	last := time.UnixMilli(calls[len(calls)-1].at).UTC()
	if called.dir != "" {
		t.lastCalls[called.dir] = max(t.lastCalls[called.dir], last.UnixMilli())
	}
	counts := Counts{Calls: len(calls), LastCall: &last}
	for len(calls) > 0 {
		first := time.UnixMilli(calls[0].at)
		midnight := time.Date(first.Year(), first.Month(), first.Day()+1, 0, 0, 0, 0, time.Local).UnixMilli()
		day := Day{Date: first.Format(time.DateOnly)}
		for ; len(calls) > 0 && (day.Calls == 0 || calls[0].at < midnight); calls = calls[1:] {
			day.Calls++
			if calls[0].failed {
				day.Errors++
			}
		}
		counts.Errors += day.Errors
		t.days.add(day)
	}
	counts.add(t.tools[tool])
	t.tools[tool] = counts
}

func (c *Counts) add(more Counts) {
	c.Calls += more.Calls
	c.Errors += more.Errors
	if more.LastCall == nil {
		return
	}
	if c.LastCall == nil || more.LastCall.After(*c.LastCall) {
		c.LastCall = more.LastCall
	}
}

type days map[string]Day

func (d days) add(day Day) {
	sum := d[day.Date]
	d[day.Date] = Day{day.Date, sum.Calls + day.Calls, sum.Errors + day.Errors}
}

func (d days) sorted() []Day {
	list := slices.AppendSeq([]Day{}, maps.Values(d))
	slices.SortFunc(list, func(a, b Day) int { return cmp.Compare(a.Date, b.Date) })
	return list
}
