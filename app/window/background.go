package window

import (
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
