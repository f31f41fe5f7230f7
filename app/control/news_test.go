package control

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"confer/server/config"
	"confer/server/provider"
	"confer/server/runs"
)

// A feed gives News one more run at a time.
type feed struct {
	news  *News
	state State
}

func newFeed() *feed {
	settings := config.Defaults()
	return &feed{NewNews(time.Now().Add(-time.Second)), State{Settings: settings, Providers: listProviders(settings, nil)}}
}

func (f *feed) end(run runs.Record, took time.Duration) (titles []string) {
	run.ID = fmt.Sprint(len(f.state.Runs))
	run.Folder = "/code/shop"
	run.Ended = time.Now()
	run.Started = run.Ended.Add(-took)
	f.state.Runs = slices.Insert(f.state.Runs, 0, run)
	for _, notice := range f.news.Next(f.state) {
		titles = append(titles, notice.Title)
	}
	return titles
}

func TestOnlyALongRunIsNews(t *testing.T) {
	f := newFeed()
	for _, c := range []struct {
		tool  string
		state runs.State
		took  time.Duration
		want  []string
	}{
		{runs.ReviewTool, runs.Done, 40 * time.Second, []string{"Review in shop is done"}},
		{runs.ReviewTool, runs.Done, 5 * time.Second, nil},
		{runs.ReviewTool, runs.Cancelled, time.Hour, nil},
		{runs.OpinionTool, runs.Failed, time.Minute, []string{"Second opinion in shop failed"}},
		{runs.AnalyzeTool, runs.Done, 40 * time.Second, nil},
		{runs.AnalyzeTool, runs.Done, 90 * time.Second, []string{"Analysis in shop is done"}},
	} {
		if got := f.end(runs.Record{Tool: c.tool, State: c.state}, c.took); !slices.Equal(got, c.want) {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestRunsFromBeforeTheAppStartedAreNoNews(t *testing.T) {
	f := newFeed()
	f.news = NewNews(time.Now().Add(time.Hour))
	if got := f.end(runs.Record{Tool: runs.ReviewTool, State: runs.Done}, time.Hour); got != nil {
		t.Errorf("got %q", got)
	}
}

func TestAKilledRunIsNews(t *testing.T) {
	f := newFeed()
	f.state.Runs = []runs.Record{{ID: "a", Tool: runs.ReviewTool, State: runs.Running, Started: time.Now().Add(-time.Hour)}}
	f.news.Next(f.state)
	f.state.Runs[0].State = runs.Interrupted
	if got := f.news.Next(f.state); len(got) != 1 || got[0].Run != "a" {
		t.Errorf("got %+v", got)
	}
}

func TestGoingElsewhereIsToldOncePerOutage(t *testing.T) {
	analysis := func(ollama provider.Status) runs.Record {
		run := runs.Record{Tool: runs.AnalyzeTool, State: runs.Done, Provider: "nvidia"}
		run.Attempts = []runs.Attempt{{Provider: "ollama", Status: string(ollama)}, {Provider: "nvidia", Status: runs.Answered}}
		return run
	}
	local := runs.Record{Tool: runs.AnalyzeTool, State: runs.Done, Provider: "ollama"}
	told := []string{"Analysis in shop went to NVIDIA"}
	f := newFeed()
	for i, step := range []struct {
		run  runs.Record
		want []string
	}{
		{analysis(provider.Off), nil},
		{analysis(provider.Unreachable), told},
		{analysis(provider.Unreachable), nil},
		{local, nil},
		{analysis(provider.Timeout), told},
	} {
		if got := f.end(step.run, time.Second); !slices.Equal(got, step.want) {
			t.Errorf("step %d gave %q", i, got)
		}
	}
}

func TestNoCallIsMeantForAnOllamaThatIsNotInstalled(t *testing.T) {
	f := newFeed()
	f.state.Providers[0].Health = provider.Health{Name: "ollama", Status: provider.Unreachable}
	attempts := []runs.Attempt{{Provider: "ollama", Status: string(provider.Unreachable)}, {Provider: "claude", Status: runs.Answered}}
	if got := f.end(runs.Record{Tool: runs.AnalyzeTool, State: runs.Done, Provider: "claude", Attempts: attempts}, time.Second); got != nil {
		t.Errorf("got %q", got)
	}
}
