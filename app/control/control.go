// Package control is the app without its looks: it follows the settings, the
// runs, the providers' health and the server child, and does what the user asks.
package control

import (
	"context"
	"slices"
	"sync"

	"confer/app/autostart"
	"confer/app/supervisor"
	"confer/server/config"
	"confer/server/runs"
	"confer/server/secret"
	"confer/server/service"
)

// A Controller holds the State. It is safe for concurrent use.
type Controller struct {
	// Changed receives a value after the State has changed.
	Changed chan struct{}

	program string // the app's own path
	service *service.Service
	// reloading keeps an older reading of the settings from landing last.
	reloading sync.Mutex

	mu    sync.Mutex
	state State
	token string // of the running server
	// Each ends one round of its loop, and so starts the next.
	restart, recheck context.CancelFunc
}

// New returns a Controller that has read the settings. program is the app's path.
func New(program string) *Controller {
	c := &Controller{
		Changed: make(chan struct{}, 1),
		program: program,
		service: service.New(""),
		restart: func() {},
		recheck: func() {},
	}
	c.Reload()
	return c
}

// State returns the state now.
func (c *Controller) State() State {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

func (c *Controller) update(change func(*State)) {
	c.mu.Lock()
	change(&c.state)
	c.mu.Unlock()
	select {
	case c.Changed <- struct{}{}:
	default:
	}
}

// Run keeps the state current and the server running until ctx ends. It returns
// when the server is gone.
func (c *Controller) Run(ctx context.Context) {
	go config.Watch(ctx, c.Reload)
	go runs.Watch(ctx, c.noteRuns)
	go c.repeat(ctx, &c.recheck, c.checkHealth)
	c.repeat(ctx, &c.restart, c.serve)
}

// repeat runs work again each time that it returns or *end is called.
func (c *Controller) repeat(ctx context.Context, end *context.CancelFunc, work func(context.Context)) {
	for ctx.Err() == nil {
		round, cancel := context.WithCancel(ctx)
		c.mu.Lock()
		*end = cancel
		c.mu.Unlock()
		work(round)
		cancel()
	}
}

// Reload reads the settings again.
func (c *Controller) Reload() {
	c.reloading.Lock()
	defer c.reloading.Unlock()
	pausedAtLast := c.State().Held && config.Set("paused", true) == nil
	settings, err := c.service.Settings()
	roots, _ := c.service.Roots()
	atLogin := autostart.Enabled(c.program)
	c.update(func(s *State) {
		before := *s
		s.Settings, s.Fault, s.Unusable, s.Roots, s.AtLogin = settings, "", settings == nil, roots, atLogin
		s.Held = s.Held && !pausedAtLast
		if err != nil {
			s.Fault = err.Error()
		}
		if s.Unusable {
			s.Settings = config.Defaults()
		}
		s.Providers = providers(s.Settings, before.Providers)
		if s.port() != before.port() {
			c.restart()
		}
		c.recheck()
	})
}

// providers lists the providers of the settings, with their last results.
func providers(settings *config.Settings, before []Provider) (list []Provider) {
	for _, name := range settings.ProviderNames() {
		p := Provider{Provider: settings.Providers[name], Name: name, InChain: slices.Contains(settings.Chain, name)}
		for _, old := range before {
			if old.Name == name && old.Off() == p.Off() && (old.Enabled == nil) == (p.Enabled == nil) {
				p.Health = old.Health
			}
		}
		list = append(list, p)
	}
	return list
}

func (c *Controller) serve(round context.Context) {
	defer func() { <-round.Done() }()
	report := func(status supervisor.Status) { c.update(func(s *State) { s.Server = status }) }
	port := c.State().port()
	if port == 0 {
		report(supervisor.Status{Phase: supervisor.Stopped})
		return
	}
	c.update(func(s *State) {
		if s.Server = (supervisor.Status{Phase: supervisor.Starting}); s.TokenInFile {
			c.token = "" // the keyring may have been unlocked since
		}
	})
	token, err := c.sharedToken()
	if err != nil {
		report(supervisor.Status{Phase: supervisor.Failed, Reason: err.Error()})
		return
	}
	supervisor.Server{Program: supervisor.Beside(c.program), Port: port, Token: token}.Keep(round, report)
}

// sharedToken may wait a moment for a keyring, the first time.
func (c *Controller) sharedToken() (string, error) {
	c.mu.Lock()
	token := c.token
	c.mu.Unlock()
	if token != "" {
		return token, nil
	}
	token, inFile, err := secret.Token(config.Home())
	if err == nil {
		c.update(func(s *State) { c.token, s.TokenInFile = token, inFile })
	}
	return token, err
}

func (c *Controller) noteRuns(records []runs.Record) { c.update(func(s *State) { s.Runs = records }) }
