package control

import (
	"context"
	"maps"
	"time"

	"confer/server/service"
)

// A Task is something slow that the user started in the window, and can cancel.
type Task struct {
	Running bool
	// Progress says what it is doing. Fraction is how much is done, or 0 if unknown.
	Progress string
	Fraction float64
	// Result or Err says how it ended. Both are empty after Cancel.
	Result string
	Err    error
	// Took is 0 until it has ended, and after Cancel.
	Took time.Duration
}

// Notice tells how the task ended, if the user has probably turned to something else.
// subject is such as "The test of Ollama".
func (t Task) Notice(subject string, windowIsOpen bool) (Notice, bool) {
	wasWatched := windowIsOpen && t.Took < longRun
	switch {
	case t.Took == 0 || wasWatched:
		return Notice{}, false
	case t.Err != nil:
		return Notice{Title: subject + " failed", Body: t.Err.Error()}, true
	default:
		return Notice{Title: subject + " is done", Body: t.Result}, true
	}
}

// A TaskName tells tasks apart. Only one with each name runs at a time.
type TaskName string

// AskTask is the question that was asked in the window.
const AskTask TaskName = "ask"

// OfferTask is the taking of a provider's Offer.
func OfferTask(provider string) TaskName { return TaskName("offer " + provider) }

// TestTask is the test of a provider.
func TestTask(provider string) TaskName { return TaskName("test " + provider) }

// CancelTask stops a task, if it is running.
func (c *Controller) CancelTask(name TaskName) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel, running := c.cancels[name]; running {
		cancel()
	}
}

// A reporter tells the State how a task is getting on.
type reporter func(progress string, fraction float64)

// runTask returns when work has, or at once if the task is running already.
func (c *Controller) runTask(name TaskName, work func(context.Context, reporter) (result string, err error)) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	started := false
	c.update(func(s *State) {
		if !s.Tasks[name].Running {
			started = true
			c.cancels[name] = cancel
			s.setTask(name, Task{Running: true, Progress: "starting…"})
		}
	})
	if !started {
		return
	}

	began := time.Now()
	result, err := work(ctx, func(progress string, fraction float64) {
		c.update(func(s *State) {
			if ctx.Err() == nil && s.Tasks[name].Running {
				s.setTask(name, Task{Running: true, Progress: progress, Fraction: fraction})
			}
		})
	})
	ended := Task{Result: result, Err: err, Took: time.Since(began)}
	if ctx.Err() != nil {
		ended = Task{}
	}
	c.update(func(s *State) {
		delete(c.cancels, name)
		s.setTask(name, ended)
	})
}

func (s *State) setTask(name TaskName, task Task) {
	tasks := map[TaskName]Task{}
	maps.Copy(tasks, s.Tasks)
	tasks[name] = task
	s.Tasks = tasks
}

// ownClient is how the app's own calls show in the run records.
const ownClient = "Confer"

func (report reporter) caller() service.Caller {
	return service.Caller{Client: ownClient, Progress: func(message string) { report(message, 0) }}
}
