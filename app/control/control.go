// Package control is the app without its looks. A Controller follows the settings,
// the runs and the providers' health, gives them to the tray and the window as a
// State, and does what the user asks.
//
// Every judgement that the app makes is here, so that the views only draw. Rules about
// access and about the settings are the server's, and are never repeated here.
package control

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"confer/app/autostart"
	"confer/server/config"
	"confer/server/runs"
	"confer/server/service"
)

// A Controller holds the State. It is safe for concurrent use. A method that can be
// slow says so, and must not be called on the window's thread.
type Controller struct {
	// Changed receives a value after the State has changed.
	Changed chan struct{}

	program string // the app's own path
	service *service.Service
	// reloading keeps an older reading of the settings from landing last.
	reloading sync.Mutex
	// checkPending is set while checkSoon's timer runs.
	checkPending atomic.Bool

	mu    sync.Mutex
	state State
	// Each of these ends one round of its loop, and so starts the next.
	restartServer, restartChecks context.CancelFunc
	// cancels has an entry for each Task that is running.
	cancels map[TaskName]context.CancelFunc
}

// New returns a Controller that has read the settings. program is the app's path.
func New(program string) *Controller {
	c := &Controller{
		Changed:       make(chan struct{}, 1),
		program:       program,
		service:       service.New(""),
		restartServer: func() {},
		restartChecks: func() {},
		cancels:       map[TaskName]context.CancelFunc{},
	}
	c.Reload()
	return c
}

// Close ends the calls that this process made, and waits until they are on record.
func (c *Controller) Close() { c.service.Close() }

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

// Watch keeps the State current until ctx ends.
func (c *Controller) Watch(ctx context.Context) {
	go config.Watch(ctx, c.Reload)
	go runs.Watch(ctx, c.SetRuns)
	c.repeat(ctx, &c.restartChecks, c.checkRegularly)
}

// repeat runs work again each time that it returns or *restart is called.
func (c *Controller) repeat(ctx context.Context, restart *context.CancelFunc, work func(context.Context)) {
	for ctx.Err() == nil {
		round, cancel := context.WithCancel(ctx)
		c.mu.Lock()
		*restart = cancel
		c.mu.Unlock()
		work(round)
		cancel()
	}
}

// Reload reads the settings again.
func (c *Controller) Reload() {
	c.reloading.Lock()
	defer c.reloading.Unlock()
	pauseSaved := c.State().Held && config.Set("paused", true) == nil
	settings, err := c.service.Settings()
	roots, _ := c.service.Roots() // it fails only as Settings does
	atLogin := autostart.Enabled(c.program)

	c.update(func(s *State) {
		oldPort := s.port()
		wasPaused := s.Settings != nil && s.Settings.Paused
		s.setSettings(settings, err)
		if s.Settings.Paused && !wasPaused {
			for _, cancel := range c.cancels {
				cancel() // Stop ends a download too, which is no call
			}
		}
		s.Roots = roots
		s.AtLogin = atLogin
		if pauseSaved {
			s.Held = false
		}
		if s.port() != oldPort {
			c.restartServer()
		}
		c.restartChecks()
	})
}

func (s *State) setSettings(settings *config.Settings, err error) {
	s.Fault = ""
	if err != nil {
		s.Fault = err.Error()
	}
	_, s.Vanished = errors.AsType[*config.VanishedError](err)
	s.Unusable = settings == nil
	s.Settings = settings
	if s.Unusable {
		s.Settings = config.Defaults()
	}
	s.Providers = listProviders(s.Settings, s.Providers)
}
