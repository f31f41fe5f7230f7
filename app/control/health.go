package control

import (
	"context"
	"slices"
	"time"

	"confer/server/provider"
)

// checkEvery is how often the cheap health checks run unasked.
const checkEvery = time.Minute

// Check checks the providers again. Unless fresh is set, costly checks are
// repeated only if the files behind them have changed.
func (c *Controller) Check(fresh bool) {
	c.update(func(s *State) {
		s.Checking = s.Checking || fresh
		c.recheck()
	})
}

func (c *Controller) checkHealth(round context.Context) {
	note := func(change func(*State)) {
		c.update(func(s *State) {
			if round.Err() == nil {
				change(s)
			}
		})
	}
	// A host that is asleep must not hold back the others' results.
	checks := c.service.Health(round, c.State().Checking, func(check provider.Health) {
		note(func(s *State) { s.noteProvider(check) })
	})
	note(func(s *State) {
		s.Checking, s.Warnings = false, nil
		for _, check := range checks {
			if !s.noteProvider(check) && s.Fault == "" {
				s.Warnings = append(s.Warnings, check)
			}
		}
	})
	select {
	case <-round.Done():
	case <-time.After(checkEvery):
	}
}

// noteProvider reports whether the check was a provider's.
func (s *State) noteProvider(check provider.Health) bool {
	i := slices.IndexFunc(s.Providers, func(p Provider) bool { return p.Name == check.Name })
	if i >= 0 {
		s.Providers = slices.Clone(s.Providers)
		s.Providers[i].Health = check
	}
	return i >= 0
}
