package service

import (
	"context"
	"fmt"
	"time"

	"confer/server/answer"
	"confer/server/config"
	"confer/server/runs"
)

const resultFile = "result.json"

// A task is the slow part of a call, once its checks have passed.
type task func() answer.Result

// launch runs a call that may be long. In the background it returns the run's
// id as soon as prepare has passed, so a refusal is still the call's own error.
func (s *Service) launch(ctx context.Context, caller Caller, record runs.Record, background bool,
	prepare func(context.Context, *call) (task, error),
) (Result, error) {
	accepted := make(chan struct{})
	job := func(ctx context.Context, c *call) (Result, error) {
		run, err := prepare(ctx, c)
		if err != nil {
			return Result{}, err
		}
		if _, err := runs.Get(c.id); err != nil && background {
			return Result{}, fmt.Errorf("the run cannot be recorded in %s, so get_result could not find it. Call again without background", config.Home())
		}
		close(accepted)
		result := run()
		c.run.Update(func(r *runs.Record) { r.Answer = result.Path })
		if background { // for get_result, in any process
			if err := answer.Keep(c.id, resultFile, result); err != nil {
				c.log.Warn("the result was not kept", "run", c.id, "cause", err)
			}
		}
		return Result{Text: result.Text, IsError: result.Failed}, nil
	}
	if !background {
		return s.do(ctx, caller, record, job)
	}

	// The call's context ends with its reply, and some clients cancel it again
	// later. So it governs the run only until the caller has the id.
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	ended := make(chan error, 1)
	go func() {
		defer cancel()
		_, err := s.do(detached, caller, record, job)
		ended <- err
	}()
	select {
	case <-accepted:
	case err := <-ended:
		if err != nil {
			return Result{}, err
		}
	}
	return Result{Text: record.ID}, nil
}

func (c *call) watcher() answer.Watcher { return answer.Watcher{Progress: c.progress, Tried: c.tried} }

// deadline is when a call that starts now must end.
func deadline(seconds *Number, fallback int) (time.Time, error) {
	limit, err := number("timeout_seconds", seconds, fallback, 1, config.MaxSeconds)
	return time.Now().Add(time.Duration(limit) * time.Second), err
}
