package tray

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"confer/app/control"
	"confer/assets"
	"confer/server/config"
	"confer/server/provider"
	"confer/server/runs"
)

func withCalls(ids ...int) control.State {
	state := control.State{Settings: config.Defaults()}
	for _, id := range ids {
		state.Runs = append(state.Runs, runs.Record{ID: fmt.Sprint(id), Tool: runs.AnalyzeTool, State: runs.Running})
	}
	return state
}

func TestACallKeepsItsLine(t *testing.T) {
	now := time.Now()
	m := menu{}.next(withCalls(1, 2, 3), now).next(withCalls(9, 1, 3), now)
	if m.calls[0].id != "1" || m.calls[2].id != "3" {
		t.Errorf("calls moved: %+v", m.calls)
	}
	m = m.next(withCalls(1, 2, 3, 4, 5, 6, 7, 8), now)
	if m.moreCalls != "2 more running…" {
		t.Errorf("more calls: %q", m.moreCalls)
	}
}

func TestTheMenuHasNews(t *testing.T) {
	noon := time.Date(2026, 3, 2, 12, 0, 0, 0, time.Local)
	answered := []runs.Attempt{{Provider: "claude", Status: runs.Answered}}
	state := control.State{
		Settings: config.Defaults(),
		Providers: []control.Provider{
			{Name: "claude", Provider: config.Provider{Kind: config.Claude}, Health: provider.Health{Name: "claude", OK: true}},
			{Name: "codex", Provider: config.Provider{Kind: config.Codex}, Health: provider.Health{Name: "codex", Status: provider.NotInstalled}},
		},
		Runs: []runs.Record{
			{ID: "search", Tool: runs.SearchTool, State: runs.Done, Started: noon},
			{ID: "review", Tool: runs.ReviewTool, State: runs.Done, Started: noon, Folder: "/code/shop", Attempts: answered},
			{ID: "opinion", Tool: runs.OpinionTool, State: runs.Failed, Started: noon},
			{ID: "old", Tool: runs.AnalyzeTool, State: runs.Done, Started: noon.AddDate(0, 0, -1)},
			{ID: "older", Tool: runs.AnalyzeTool, State: runs.Done, Started: noon.AddDate(0, 0, -2)},
		},
	}
	m := menu{}.next(state, noon)
	for got, want := range map[string]string{
		m.today:            "Today: 3 calls, 1 failed",
		m.results[0].label: "Review in shop: Claude Code",
		m.results[1].label: "Second opinion: failed",
		m.results[2].id:    "old",
		m.inUse[0]:         "Claude Code: ready",
		m.absentTitle:      "Providers not in use (1)",
		m.absent[0]:        "Codex: not installed",
	} {
		if !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if m.inUse[1] != "" || m.tokens != "" {
		t.Errorf("lines that should be hidden: %q and %q", m.inUse[1], m.tokens)
	}
}

func TestAnyTextFitsALine(t *testing.T) {
	got := oneLine("a\x00b\n\xff" + strings.Repeat("é", 200))
	if !utf8.ValidString(got) || !strings.HasPrefix(got, "a b ") || utf8.RuneCountInString(got) != 85 {
		t.Errorf("got %q", got)
	}
}

func TestEachMoodHasAnIcon(t *testing.T) {
	for _, mood := range []control.Mood{control.Stopped, control.Ready, control.Working, control.Attention} {
		if _, err := assets.Tray.ReadFile(iconFile(mood)); err != nil {
			t.Error(err)
		}
	}
}

func TestLikeCallsAreToldApartByTheirStart(t *testing.T) {
	state := withCalls()
	run := runs.Record{Tool: runs.AnalyzeTool, Folder: "shop", Asked: []string{"team"}, Started: time.Date(2027, 1, 4, 9, 30, 5, 0, time.Local)}
	if got, want := cancelLabel(state, run), "Cancel: Analysis in shop of 09:30:05, asking team"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
