package access

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"confer/server/config"
)

// checkEvery is how often a running call looks at the settings. It also looks
// before each tool and each thing that it sends, so this only decides how soon a
// call that is merely waiting ends.
const checkEvery = 200 * time.Millisecond

// A RevokedError ends a call that the user's settings no longer allow.
type RevokedError struct{ Cause error }

func (e *RevokedError) Error() string { return "the call was stopped: " + e.Cause.Error() }

func (e *RevokedError) Unwrap() error { return e.Cause }

var errNarrowed = errors.New("the user changed what may be seen or written in its folder. Ask again")

// A lease keeps a call's decision true while the call runs. A change that takes
// something away revokes it for good. One that gives more, or that concerns other
// folders and providers, changes nothing.
type lease struct {
	request Request
	began   *Policy
	decided decision

	mu     sync.Mutex
	latest *Policy
	// providers have been given something in this call.
	providers map[string]bool
	// checkouts are those inside the folder that the call has come upon, by their tops.
	checkouts map[string]allowance
	// filesAbove are those outside the folder that AdmitAbove let the call have.
	filesAbove []string
	revoked    error
}

func newLease(policy *Policy, req Request, decided decision) *lease {
	return &lease{
		request: req, began: policy, decided: decided, latest: policy,
		providers: map[string]bool{}, checkouts: map[string]allowance{},
	}
}

// watch checks the lease until ctx ends or it is revoked.
func (l *lease) watch(ctx context.Context) {
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if l.check("") != nil {
				return
			}
		}
	}
}

// check fails, and ends the call, once the settings no longer allow it. The
// provider, unless it is empty, is about to be given something.
func (l *lease) check(provider string) error {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if provider != "" {
		l.providers[provider] = true
	}
	if l.revoked != nil {
		return l.revoked
	}
	cause := l.whyRevoked()
	if cause == nil {
		return nil
	}
	l.revoked = &RevokedError{cause}
	if l.request.End != nil {
		l.request.End(l.revoked)
	}
	return l.revoked
}

func (l *lease) whyRevoked() error {
	// The store returns the same settings for as long as the file is unchanged.
	settings, _ := l.began.gate.Settings()
	if settings != l.latest.Settings {
		now, err := l.began.gate.Admit(l.began.caller)
		if err != nil {
			return err
		}
		if err := l.compareFolder(now); err != nil {
			return err
		}
		l.latest = now
	}
	for name := range l.providers {
		if l.isWithdrawn(name) {
			return fmt.Errorf("the user switched off or changed the provider %s. Ask again", name)
		}
	}
	return nil
}

// compareFolder fails when the policy now gives less of the folder than the call got.
func (l *lease) compareFolder(now *Policy) error {
	d, err := now.decide(l.request)
	if err != nil {
		return err
	}
	if d.remoteRefusal != nil && l.decided.remoteRefusal == nil {
		return errNarrowed
	}
	if l.decided.files == nil {
		return nil
	}
	if d.files == nil || d.files.narrows(*l.decided.files, l.request.writes()) {
		return errNarrowed
	}
	for top, earlier := range l.checkouts {
		if now.allowanceAt(top, top).narrows(earlier, l.request.writes()) {
			return errNarrowed
		}
	}
	for _, file := range l.filesAbove {
		if !l.isShownBy(now, file) {
			return errNarrowed
		}
	}
	return nil
}

// isWithdrawn reports whether the user no longer sends code to the provider as
// the call knows it.
func (l *lease) isWithdrawn(name string) bool {
	then := l.began.Settings.Providers[name]
	now, exists := l.latest.Settings.Providers[name]
	switchedOff := !exists || (now.Off() && !then.Off())
	lostLocal := then.Local && !now.Local
	leftChain := l.request.UsesChain && !slices.Contains(l.latest.Settings.Chain, name)
	return switchedOff || lostLocal || leftChain || destinationOf(now) != destinationOf(then)
}

// A destination is the settings that decide where a provider sends a prompt. The
// model is one of them: it names OpenCode's service, and may be Ollama's cloud.
type destination struct {
	kind                    config.Kind
	url, fallbackURL, model string
}

func destinationOf(p config.Provider) destination {
	return destination{p.Kind, p.URL, p.FallbackURL, p.Model}
}

// checkoutAt returns the allowance of a checkout inside the call's folder.
func (l *lease) checkoutAt(top string) allowance {
	l.mu.Lock()
	defer l.mu.Unlock()
	a, known := l.checkouts[top]
	if !known {
		a = l.latest.allowanceAt(top, top)
		l.checkouts[top] = a
	}
	return a
}

// checkoutsMet returns all that checkoutAt has been asked about.
func (l *lease) checkoutsMet() map[string]allowance {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.checkouts)
}
