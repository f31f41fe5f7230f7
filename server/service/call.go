package service

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"confer/server/access"
	"confer/server/analyze"
	"confer/server/answer"
	"confer/server/config"
	"confer/server/provider"
	"confer/server/runs"
	"confer/server/secret"
)

// CommandLine is the Client of a call that was typed in a terminal.
const CommandLine = "command line"

// A Caller is whoever waits for a call.
type Caller struct {
	// Client is the MCP client's name, or CommandLine.
	Client string
	// Folders are the projects that the client says it has open. They count as
	// the folder that the server was started in does.
	Folders []string
	// Patience is how long the caller waits for a reply before it gives up, less
	// a margin. Zero means for as long as it takes.
	Patience time.Duration
	// Progress is told what is happening. It must be safe for concurrent use.
	Progress func(message string)

	// sampleProject is set by the test of a model: see access.Caller.
	sampleProject string
}

// A Result is the text that a caller reads.
type Result struct {
	// Run is the id of the call's record.
	Run     string
	Text    string
	IsError bool
	// Analysis is what Text was made from, for a view that lays it out itself. It
	// is nil for other jobs.
	Analysis *analyze.Result
}

// A call is a job that was let in.
type call struct {
	*Service
	id     string
	caller Caller
	run    *runs.Run
	// stop ends the call, with the cause that its caller is told.
	stop context.CancelCauseFunc

	policy *access.Policy
	// settings are the policy's, as they stood when the call began.
	settings *config.Settings
	// warning is for the caller, when those are not the user's latest.
	warning string
	// keeping is the writing of what keep was given.
	keeping sync.WaitGroup
}

// do runs a job under a run record, unless calls are refused. An error means
// that the job was refused or cancelled, and is safe to show. A job must put
// c.warning in its result, and one that can be slow must mind caller.Patience.
func (s *Service) do(ctx context.Context, caller Caller, record runs.Record, job func(context.Context, *call) (Result, error)) (Result, error) {
	s.open.RLock()
	defer s.open.RUnlock()
	if err := context.Cause(s.lifetime); err != nil {
		return Result{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer context.AfterFunc(s.lifetime, func() { stop(errClosed) })()

	record.Client = caller.Client
	ctx, run, startErr := runs.Start(ctx, record)
	c := &call{Service: s, id: record.ID, caller: caller, run: run, stop: stop}
	var result Result
	err := c.begin()
	if err == nil {
		result, err = job(ctx, c)
	}
	c.keeping.Wait()
	if recordErr := errors.Join(startErr, c.finish(ctx, result, err)); recordErr != nil {
		s.log.Warn("the run was not recorded", "run", record.ID, "cause", recordErr)
	}
	answer.Prune()
	result.Run = record.ID
	return result, err
}

// begin takes the rules that the call runs under, or says why no call is taken.
func (c *call) begin() error {
	policy, err := c.admit(c.caller)
	if err != nil {
		return err
	}
	c.policy = policy
	c.settings = policy.Settings
	if policy.IgnoredEdit != nil {
		c.log.Warn("the last good settings were used", "cause", policy.IgnoredEdit)
		c.warning = "tell the user that Confer kept its last good settings: " + strings.ReplaceAll(policy.IgnoredEdit.Error(), "\n", "; ")
	}
	return nil
}

// finish records how the job ended.
func (c *call) finish(ctx context.Context, result Result, err error) error {
	if err == nil && !result.IsError {
		return c.run.Finish(runs.Done)
	}
	state := runs.Failed
	if ctx.Err() != nil {
		state = runs.Cancelled
		err = context.Cause(ctx)
	}
	c.run.Update(func(r *runs.Record) {
		if err != nil && !errors.Is(err, context.Canceled) {
			r.Cause = secret.Mask(err.Error()) // it may repeat an input
		}
		refusal, isRefusal := errors.AsType[*access.NotAllowedError](err)
		if isRefusal && !refusal.TooWide {
			r.FolderToAllow = refusal.Dir
		}
	})
	return c.run.Finish(state)
}

func (c *call) progress(message string) {
	c.run.Update(func(r *runs.Record) { r.Progress = message })
	c.caller.Progress(message)
}

// folder opens the call's folder, if the user allows it. From then on, what the
// call hands out is on its receipt, and it ends if the user withdraws the folder.
func (c *call) folder(ctx context.Context, req access.Request) (access.Folder, error) {
	req.Receipt = c.run
	req.End = c.stop
	folder, err := c.policy.Open(ctx, req)
	c.run.Update(func(r *runs.Record) { r.Folder = folder.Dir() })
	return folder, err
}

// keep stores what was asked and answered for the user to look at, if they wish
// it. A call keeps its question first, so that it can be retried however it ends.
func (c *call) keep(exchange answer.Exchange) {
	if !c.settings.KeepAnswers {
		return
	}
	// The provider need not wait for the disk. The answer must follow the question.
	c.keeping.Wait()
	c.keeping.Go(func() {
		if err := answer.KeepExchange(c.id, exchange); err != nil {
			c.log.Warn("the question and answer were not kept", "run", c.id, "cause", err)
		}
	})
}

// began records that a provider's turn has begun.
func (c *call) began(name string) {
	c.run.Update(func(r *runs.Record) {
		if !slices.Contains(r.Asked, name) {
			r.Asked = append(r.Asked, name)
		}
	})
}

// tried records how a provider's turn ended. Its raw error goes only to the log.
func (c *call) tried(name string, took time.Duration, tokens provider.Tokens, err error) {
	attempt := runs.Attempt{Provider: name, Status: runs.Answered, Millis: took.Milliseconds()}
	if err != nil {
		failure := provider.AsFailure(err)
		attempt.Status = string(failure.Status)
		attempt.Cause = failure.Reason
		attempt.Fix = failure.Fix
		attempt.Command = failure.Command
		attempt.Setup = failure.Setup
		if failure.Cause != nil {
			c.log.Warn("a provider failed", "run", c.id, "provider", name, "status", failure, "cause", failure.Cause)
		}
	}
	c.run.Update(func(r *runs.Record) {
		r.Attempts = append(r.Attempts, attempt)
		r.Tokens.Input += tokens.Input
		r.Tokens.Output += tokens.Output
		if err == nil {
			r.Provider = name
		}
	})
}
