package control

import (
	"context"
	"fmt"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zalando/go-keyring"

	"confer/app/supervisor"
	"confer/server/config"
	"confer/server/proc"
	"confer/server/provider"
	"confer/server/runs"
	"confer/server/testkit"
)

func TestMain(m *testing.M) {
	proc.RunWatcher()
	keyring.MockInit()
	m.Run()
}

func TestSummary(t *testing.T) {
	chain := func(statuses ...provider.Status) (list []Provider) {
		for _, status := range statuses {
			list = append(list, Provider{InChain: true, Health: provider.Health{Name: "p", OK: status == "", Status: status}})
		}
		return list
	}
	for name, c := range map[string]struct {
		change func(*State)
		want   Mood
	}{
		"one provider is enough": {func(s *State) { s.Providers = chain(provider.Unreachable, "") }, Ready},
		"no provider":            {func(s *State) { s.Providers = chain(provider.Unreachable, provider.Off) }, Attention},
		"chain switched off":     {func(s *State) { s.Providers = chain(provider.Off) }, Ready},
		"not yet checked":        {func(s *State) { s.Providers = []Provider{{InChain: true}} }, Ready},
		"a call":                 {func(s *State) { s.Runs = []runs.Record{{State: runs.Running}} }, Working},
		"paused":                 {func(s *State) { s.Settings.Paused, s.Providers = true, chain(provider.Unreachable) }, Stopped},
		"paused during a call":   {func(s *State) { s.Settings.Paused, s.Runs = true, []runs.Record{{State: runs.Running}} }, Stopped},
		"broken settings":        {func(s *State) { s.Fault = "line 3" }, Attention},
		"failed server":          {func(s *State) { s.Server.Phase = supervisor.Failed }, Attention},
	} {
		state := State{Settings: config.Defaults(), Shared: Shared{Server: supervisor.Status{Phase: supervisor.Running}}}
		c.change(&state)
		if mood, text := state.Summary(); mood != c.want {
			t.Errorf("%s: %s (%s), want %s", name, mood, text, c.want)
		}
	}
}

func TestFollowsTheSettings(t *testing.T) {
	app := filepath.Join(filepath.Dir(testkit.Binary(t)), "confer")
	home := testkit.NewHome(t)
	home.Write(map[string]string{"main.go": "package main\n"})
	home.UseOllama(testkit.NewModel(t, func(request testkit.Request) testkit.Reply {
		if strings.Contains(request.Text("user"), "Please hang") {
			return testkit.Reply{Delay: time.Hour}
		}
		return testkit.Say("## Analysis\nThe whole program is one empty package.")
	}))
	newPort := func() (url string) {
		_, text, _ := net.SplitHostPort(testkit.FreeAddress(t))
		port, _ := strconv.Atoi(text)
		home.Set("http.port", port)
		return fmt.Sprintf("http://127.0.0.1:%d/mcp", port)
	}
	url := newPort()
	home.Enter(t)
	c := New(app)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { c.Watch(ctx) })
	running.Go(func() { c.KeepServer(ctx) })
	defer running.Wait()
	defer stop()

	testkit.Eventually(t, "the server runs", func() bool { return c.State().Server.URL == url })
	testkit.Eventually(t, "ollama is ready", func() bool { return c.State().Providers[0].Word() == "Ready" })
	url = newPort()
	testkit.Eventually(t, "the server has moved", func() bool { return c.State().Server.URL == url })

	if err := c.AddFolder(home.Project); err != nil {
		t.Fatal(err)
	}
	c.Ask(home.Project, "What is this?")
	testkit.Eventually(t, "the run shows", func() bool { return len(c.State().Runs) == 1 && c.State().Runs[0].State == runs.Done })
	const result = "provider: ollama citations: none ## Analysis The whole program is one empty package."
	want := Day{Calls: 1, TokensRead: c.State().Runs[0].Tokens.Input, WordsReturned: len(strings.Fields(result))}
	if today := c.State().Today(time.Now()); today != want || today.TokensRead == 0 {
		t.Errorf("today: %+v", today)
	}

	running.Go(func() { c.Ask(home.Project, "Please hang") })
	testkit.Eventually(t, "the call runs", func() bool { return len(c.State().Running()) == 1 })
	c.CancelTask(AskTask)
	testkit.Eventually(t, "the call is dropped", func() bool { return c.State().Runs[0].State == runs.Cancelled })

	stopped := func() bool { return c.State().Server.Phase == supervisor.Stopped }
	testkit.Must(t, c.Toggle())
	testkit.Eventually(t, "the server stops", stopped)
	testkit.Must(t, c.Toggle())
	testkit.Eventually(t, "the server starts again", func() bool { return c.State().Server.Phase == supervisor.Running })

	good := testkit.ReadFile(t, home.SettingsFile())
	testkit.WriteFiles(t, home.Confer, map[string]string{"config.jsonc": "{"})
	if err := c.Toggle(); err == nil {
		t.Error("Stop did not say that it could not save the pause")
	}
	testkit.Eventually(t, "the server stops, though the file is broken", stopped)
	testkit.WriteFiles(t, home.Confer, map[string]string{"config.jsonc": good})
	testkit.Eventually(t, "the pause is saved", func() bool { return c.State().Settings.Paused && !c.State().Held })
}
