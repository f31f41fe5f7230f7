package service

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"confer/server/answer"
	"confer/server/config"
	"confer/server/runs"
)

// A task is the slow part of a call, once its checks have passed.
type task func() answer.Result

// launch runs a call that may be long. In the background it returns the run's
// id as soon as prepare has passed, so a refusal is still the call's own error.
func (s *Service) launch(ctx context.Context, caller Caller, record runs.Record, background bool,
	prepare func(context.Context, *call) (task, error),
) (Result, error) {
	handOver := newHandOver()
	job := func(ctx context.Context, c *call) (Result, error) {
		run, err := prepare(ctx, c)
		if err != nil {
			return Result{}, err
		}
		if background {
			if !isRecorded(c.id) {
				return Result{}, fmt.Errorf("the run cannot be recorded in %s, so get_result could not find it. Call again without background", config.Home())
			}
			handOver.now()
		}
		result := run()
		c.run.Update(func(r *runs.Record) { r.Answer = result.Path })
		return Result{Text: result.Text, IsError: result.Failed}, nil
	}
	if !background {
		return s.doOrHandOver(ctx, caller, record, func() string { return "" }, job)
	}
	return s.doUntil(ctx, caller, record, handOver, func() string { return record.ID }, job)
}

// doOrHandOver is do for a caller that may give up first. When its patience runs
// out it gets the run's id and what soFar returns, and the job goes on for
// get_result. soFar is called from another goroutine than the job's.
func (s *Service) doOrHandOver(ctx context.Context, caller Caller, record runs.Record, soFar func() string,
	job func(context.Context, *call) (Result, error),
) (Result, error) {
	if caller.Patience == 0 {
		return s.do(ctx, caller, record, job)
	}
	handOver := newHandOver()
	due := time.Now().Add(caller.Patience)
	timedJob := func(ctx context.Context, c *call) (Result, error) {
		// get_result cannot find a run that has no record, so its caller can only wait on.
		if isRecorded(c.id) {
			timer := time.AfterFunc(time.Until(due), handOver.now)
			defer timer.Stop()
		}
		return job(ctx, c)
	}
	reply := func() string {
		current, _ := runs.Get(record.ID)
		text := fmt.Sprintf("%s\nrun: %s\nIt goes on. Call get_result with this run to get the result.", describeRunning(current), record.ID)
		return strings.TrimSpace(text + "\n\n" + soFar())
	}
	return s.doUntil(ctx, caller, record, handOver, reply, timedJob)
}

// doUntil is do, except that once the job is handed over it returns reply and
// leaves the job running.
func (s *Service) doUntil(ctx context.Context, caller Caller, record runs.Record, handOver *handOver, reply func() string,
	job func(context.Context, *call) (Result, error),
) (Result, error) {
	// The call's context ends with its reply, and some clients cancel it again
	// later. So it governs the job only until this function returns.
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()

	var result Result
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer cancel()
		result, err = s.do(detached, caller, record, func(ctx context.Context, c *call) (Result, error) {
			result, err := job(ctx, c)
			// This comes before the run is recorded as ended, which is when get_result looks.
			if handOver.settle() {
				c.keepResult(record.Tool, result, err)
			}
			return result, err
		})
	}()
	select {
	case <-handOver.happened:
	case <-ended:
	}
	if handOver.settle() {
		return Result{Text: reply()}, nil
	}
	return result, err
}

// A handOver decides, once, whether a job's result goes to its own call or to get_result.
type handOver struct {
	decision sync.Once
	happened chan struct{} // closed if the result goes to get_result
}

func newHandOver() *handOver { return &handOver{happened: make(chan struct{})} }

// now hands the job over, unless settle came first.
func (h *handOver) now() { h.decision.Do(func() { close(h.happened) }) }

// settle rules out a later hand-over, and reports whether there was one.
func (h *handOver) settle() bool {
	h.decision.Do(func() {})
	select {
	case <-h.happened:
		return true
	default:
		return false
	}
}

func isRecorded(id string) bool {
	_, err := runs.Get(id)
	return err == nil
}

func (c *call) watcher() answer.Watcher {
	return answer.Watcher{Progress: c.progress, Began: c.began, Tried: c.tried}
}

// deadline is when a call that starts now must end.
func deadline(seconds *Number, fallback int) (time.Time, error) {
	limit, err := number("timeout_seconds", seconds, fallback, 1, config.MaxSeconds)
	return time.Now().Add(time.Duration(limit) * time.Second), err
}
