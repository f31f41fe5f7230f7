package window

import (
	"context"

	"fyne.io/fyne/v2"

	"confer/app/control"
)

// inBackground does work that may be slow off the main thread, and then calls then on
// it. Closing the window does not end the work.
func (w *Window) inBackground(work func() error, then func(error)) {
	w.working++
	spawn(func() {
		err := work()
		fyne.Do(func() {
			w.working--
			then(err)
			w.reportIfIdle()
		})
	})
}

// run is inBackground for work whose outcome is in the State.
func (w *Window) run(work func()) {
	w.inBackground(func() error {
		work()
		return nil
	}, w.finish)
}

// runTask is run for a task that has no call's record to tell how it ended.
func (w *Window) runTask(name control.TaskName, subject string, work func()) {
	w.inBackground(func() error {
		work()
		return nil
	}, func(error) {
		w.refresh()
		notice, isDue := w.state.Tasks[name].Notice(subject, w.visible)
		if isDue {
			w.host.Notify(notice)
		}
	})
}

// A loader fetches in the background what one view shows. Only its latest load
// counts, so that a slow one cannot replace a later one. The zero value is ready.
type loader struct {
	cancel context.CancelFunc
}

// load is inBackground, except that it stops the load before it.
func (l *loader) load(w *Window, work func(context.Context) error, then func(error)) {
	l.stop()
	ctx, cancel := context.WithCancel(context.Background())
	l.cancel = cancel
	w.inBackground(func() error { return work(ctx) }, func(err error) {
		if ctx.Err() == nil {
			then(err)
		}
	})
}

// stop ends the context of the load that is under way, and drops its outcome.
func (l *loader) stop() {
	if l.cancel != nil {
		l.cancel()
	}
}
