// Package chat drives a model endpoint, Ollama or OpenAI-compatible, through a
// tool loop over the workspace.
//
// It guarantees that code reaches the endpoint only through the request's grant,
// that redirects are never followed, and that a local-only call connects only to a
// private address. What a server says when it refuses goes to the log alone: callers
// get the cause in our own words. It fits each request to the model's context and
// speed by estimates, so a model that is slower than it was can still time out.
package chat

import (
	"context"
	"strconv"
	"sync"

	"confer/server/config"
	"confer/server/lazyregexp"
	"confer/server/provider"
)

// New returns a provider for one call. It looks at its endpoint once, so what
// it said about being local still holds when it is asked.
func New(name string, settings config.Provider) provider.Provider {
	m := &model{name: name, settings: settings, endpoint: newEndpoint(settings)}
	if settings.Kind == config.Ollama {
		m.api = newOllama(m)
	} else {
		m.api = newOpenAI(m)
	}
	return m
}

// An api is one wire format.
type api interface {
	// ready fails when a call is known to, without asking the server.
	ready() error
	// probe finds out, without sending a prompt, which model will serve.
	probe(ctx context.Context) (target, error)
	// load gets the model into memory.
	load(ctx context.Context, t target, progress func(string))
	chat(ctx context.Context, t target, req chatRequest) (completion, error)
	// explain puts a failed request in words, with its fix.
	explain(err error) *provider.Failure
	check(ctx context.Context) provider.Health
}

// A target is the model that will serve, and what is known of it beforehand.
type target struct {
	model string
	// remote is set when the prompt would leave the user's machines.
	remote bool
	// unlisted is set when the server does not say what the model is.
	unlisted bool
	// noTools is set when the server says that the model cannot call tools.
	noTools bool
	// billions is its number of parameters, or 0 when that is not known.
	billions float64
	// trainedContext is the most tokens that it takes, or 0 when that is not known.
	trainedContext int
}

// isTiny reports whether the model does better with one request than with tools.
// In published tests, 4B models can drive a search and 1.7B ones cannot.
func (t target) isTiny() bool { return t.billions > 0 && t.billions < 3.5 }

// isSmall reports whether the model should get only the tools that it cannot do
// without, since each further one makes its choice worse.
func (t target) isSmall() bool { return t.billions > 0 && t.billions < 7 }

// sizeInName matches the size in qwen3-1.7b or gemma3:270m. It does not match the
// active part of a mixture, as in 30b-a3b, or a context, as in sonnet-1m.
var sizeInName = lazyregexp.New(`(?i)(?:^|[-_:/ ])(?:(\d+(?:\.\d+)?)b|(\d{3})m)(?:$|[-_.: @])`)

// billionsIn returns the number of parameters that a model's name gives, or 0.
func billionsIn(name string) float64 {
	match := sizeInName().FindStringSubmatch(name)
	if match == nil {
		return 0
	}
	billions, _ := strconv.ParseFloat(match[1], 64)
	millions, _ := strconv.ParseFloat(match[2], 64)
	return billions + millions/1000
}

// A model is a provider of either kind of endpoint.
type model struct {
	name     string
	settings config.Provider
	endpoint *endpoint
	api      api

	probed   sync.Once
	target   target
	probeErr error
}

func (m *model) Name() string { return m.name }

func (m *model) Ready() error { return m.api.ready() }

func (m *model) Check(ctx context.Context, _ bool) provider.Health { return m.api.check(ctx) }

// Local is true of an Ollama that cannot be reached: Ask fails the same way
// without sending anything, and its status tells the user more.
func (m *model) Local(ctx context.Context) bool {
	if m.settings.Kind == config.OpenAI {
		return m.settings.Local
	}
	t, err := m.probe(ctx)
	return err != nil || !t.remote
}

func (m *model) probe(ctx context.Context) (target, error) {
	m.probed.Do(func() { m.target, m.probeErr = m.api.probe(ctx) })
	return m.target, m.probeErr
}

func (m *model) Ask(ctx context.Context, req provider.Request) (provider.Answer, error) {
	t, err := m.probe(ctx)
	switch {
	case err != nil:
		return provider.Answer{}, err
	case req.Grant.LocalOnly() && t.remote:
		return provider.Answer{}, provider.Fail(provider.NotLocal, "%s is not a local model", t.model)
	case req.Grant.LocalOnly() && t.unlisted:
		// It could be an alias of a cloud model that the list does not show.
		return provider.Answer{}, m.api.explain(errNotListed)
	}
	// The grant was given to a local model, so its name must not now lead elsewhere.
	m.endpoint.localOnly = !t.remote && !m.settings.Local
	answer, err := newConversation(m, req).run(ctx)
	if t.model != m.settings.Model {
		answer.Model = t.model
	}
	return answer, err
}

// setting is the full key of one of this provider's settings, for a fix to name.
func (m *model) setting(name string) string { return "providers." + m.name + "." + name }
