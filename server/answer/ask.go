package answer

import (
	"context"
	"slices"
	"strings"
	"time"

	"confer/server/git"
	"confer/server/provider"
	"confer/server/provider/reply"
	"confer/server/workspace"
)

// A Watcher follows a job's providers.
type Watcher struct {
	Progress func(message string)
	// Began is told of each provider's turn, before anything is sent.
	Began func(name string)
	// Tried is told how each provider's turn ended, with a nil error for an answer.
	Tried func(name string, took time.Duration, tokens provider.Tokens, err error)
}

// A Requirement is what a job needs of an answer, beyond its being one.
type Requirement struct {
	// Check fails with a *provider.Failure for an answer that falls short.
	Check func(provider.Answer) error
	// Reminder is what the provider is then told, once.
	Reminder string
}

// Ask gives a provider its turn, which ends at the deadline. Every job asks every
// provider through it, so the rules here hold for all of them. The provider gets
// its grant's tools, which forgive near misses. The prompt is masked unless it
// stays local. Thinking is taken out of the answer, and a tool call, a fragment or
// nothing at all is a failure.
func (w Watcher) Ask(ctx context.Context, p provider.Provider, req provider.Request, deadline time.Time, requirements ...Requirement) Outcome {
	req.Progress = func(message string) { w.Progress(p.Name() + ": " + message) }
	w.Began(p.Name())
	req.Progress("starting")
	req.Prompt = req.Grant.Prompt(req.Prompt)
	req.Tools = slices.Concat(req.Grant.Tools(), git.HistoryTools(req.Grant), req.Tools)
	for i, tool := range req.Tools {
		req.Tools[i] = reply.Forgiving(tool)
	}
	limited, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()

	began := time.Now()
	t := &turn{provider: p, req: req, requirements: requirements}
	got, err := t.take(limited)
	outcome := Outcome{Agent: p.Name(), Answer: got, Took: time.Since(began), Err: err}
	outcome.Cancelled = err != nil && ctx.Err() != nil
	if outcome.Cancelled {
		// The provider only knows that it was stopped, and the caller wants to know why.
		outcome.Err = context.Cause(ctx)
	} else {
		w.Tried(outcome.Agent, outcome.Took, outcome.Tokens, err)
	}
	return outcome
}

// A turn is one provider's part in a job.
type turn struct {
	provider     provider.Provider
	req          provider.Request
	requirements []Requirement
	reminded     bool
}

// take returns an answer that meets the requirements, or fails.
func (t *turn) take(ctx context.Context) (provider.Answer, error) {
	t.req.Remind = t.remind
	got, err := t.ask(ctx)
	if err != nil {
		return got, err
	}
	// A model endpoint was reminded within its conversation. An agent CLI keeps
	// none, so it is started again.
	if reminder := t.remind(got); reminder != "" {
		t.req.Prompt += "\n\nYou replied:\n" + got.Text + "\n\n" + reminder
		spent := got.Tokens
		got, err = t.ask(ctx)
		got.Tokens.Input += spent.Input
		got.Tokens.Output += spent.Output
		if err != nil {
			return got, err
		}
	}
	_, err = t.check(got)
	return got, blame(got, err)
}

// ask runs the provider once, and fails unless what it says is an answer.
func (t *turn) ask(ctx context.Context) (provider.Answer, error) {
	got, err := t.provider.Ask(ctx, t.req)
	if err != nil {
		return got, err
	}
	meant := reply.Read(reply.Message{Content: got.Text}, t.req.Tools)
	got.Text = meant.Text
	// The caller may have asked for a call to some tool of its own.
	if meant.Kind == reply.Answer || (meant.Kind == reply.Calls && !t.callsOurTools(meant.Calls)) {
		return got, nil
	}
	// A long text has work in it, and is kept as an answer that is not finished.
	const worthKeeping = 1000
	if len(got.Text) < worthKeeping || meant.Kind == reply.Empty {
		got.Text = ""
	}
	return got, blame(got, meant.Failure())
}

func (t *turn) callsOurTools(calls []reply.Call) bool {
	return slices.ContainsFunc(calls, func(call reply.Call) bool {
		_, found := reply.Find(t.req.Tools, call.Name)
		return found
	})
}

// check fails, and gives the reminder, for the first requirement that is not met.
func (t *turn) check(got provider.Answer) (reminder string, err error) {
	for _, requirement := range t.requirements {
		if err := requirement.Check(got); err != nil {
			return requirement.Reminder, err
		}
	}
	return "", nil
}

// remind is the request's Remind.
func (t *turn) remind(got provider.Answer) string {
	if t.reminded {
		return ""
	}
	reminder, _ := t.check(got)
	t.reminded = reminder != ""
	return reminder
}

// blame marks a fault in an answer as that of a real call, which counts toward the
// provider's health.
func blame(got provider.Answer, err error) error {
	if err == nil {
		return nil
	}
	failure := provider.AsFailure(err)
	failure.Setup = got.Setup
	return failure
}

// Conventions points out the repository's own notes for agents, if it has any.
// They are not loaded for the agent, since the repository is not trusted.
func Conventions(w *workspace.Workspace) string {
	var names []string
	for _, name := range [...]string{"AGENTS.md", "CLAUDE.md"} {
		if _, err := w.Read(name); err == nil {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "The project describes its conventions in " + strings.Join(names, " and ") + ", which you can read with read_file.\n"
}
