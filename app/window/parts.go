package window

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"confer/app/control"
	"confer/app/look"
)

// This file has the parts that several tabs are made of.

const margin = 28

func heading(title, purpose string) *fyne.Container {
	return look.Column(5, look.Title(title), look.Body(purpose).Toned(look.Muted).Wrapped())
}

// scrolling lays out a tab that may be taller than the window.
func scrolling(parts ...fyne.CanvasObject) *container.Scroll {
	return look.Scrolling(look.Pad(margin-4, margin, look.Column(22, parts...)))
}

// filling lays out a tab whose middle takes the height that there is.
func filling(top, middle, bottom fyne.CanvasObject) fyne.CanvasObject {
	return look.Pad(margin-4, margin, look.Frame(top, bottom, nil, look.Pad(10, 0, middle)))
}

// settingSwitch returns a switch that stores a setting which is true or false.
func (w *Window) settingSwitch(key string) *look.Switch {
	return look.NewSwitch(func(on bool) { w.finish(w.control.Set(key, on)) })
}

// formSwitch returns a switch that only remembers how it was set.
func formSwitch(on bool) *look.Switch {
	var s *look.Switch
	s = look.NewSwitch(func(on bool) { s.Set(on) })
	s.Set(on)
	return s
}

// A fixView says what to do about a fault, with the command for it ready to copy.
type fixView struct {
	content       *fyne.Container
	words         *look.Text
	command       *look.Text
	commandToCopy fyne.CanvasObject
}

func newFixView() *fixView {
	f := &fixView{words: look.Note("").Toned(look.Plain).Wrapped(), command: look.Mono("").Wrapped()}
	copyButton := look.CopyButton("Copy", func(put func(string)) { put(f.command.String()) })
	f.commandToCopy = look.Well(look.Row(4, look.Grow(look.Pad(6, 10, f.command)), copyButton))
	f.content = look.Column(5, f.words, f.commandToCopy)
	return f
}

func (f *fixView) set(fix, command string) {
	words := look.Sentence(fix)
	if fix != "" && command != "" {
		words = strings.TrimSuffix(fix, ":") + ":"
	}
	f.words.SetOrHide(words)
	f.command.Set(command)
	look.ShowIf(command != "", f.commandToCopy)
	look.ShowIf(fix != "" || command != "", f.content)
}

// attemptRow shows one provider's turn, with the cause and the fix of a failure.
func attemptRow(attempt control.Attempt) fyne.CanvasObject {
	badge := look.NewBadge(attempt.Word, either(attempt.Outcome == control.TurnAnswered, look.Good, look.Warn))
	title := look.Row(8, look.Strong(attempt.Title).Whole(), badge.Container, look.Gap(), look.Note(attempt.Took).Whole())
	cause := look.Note("").Wrapped()
	cause.SetOrHide(look.Sentence(shortenHome(attempt.Cause)))
	fix := newFixView()
	fix.set(attempt.Fix, attempt.Command)
	return look.Column(5, title, cause, fix.content)
}

// A taskView shows how a control.Task is getting on, or how it ended.
type taskView struct {
	content *fyne.Container
	meter   *look.Meter
	words   *look.Text
}

func newTaskView() *taskView {
	t := &taskView{meter: look.NewMeter(), words: look.Note("").Wrapped()}
	t.content = look.Column(6, t.meter.Container, t.words)
	return t
}

func (t *taskView) set(task control.Task) {
	switch {
	case task.Running:
		t.words.SetToned(look.Sentence(task.Progress), look.Accent)
	case task.Err != nil:
		t.words.SetToned(look.Sentence(shortenHome(task.Err.Error())), look.Bad)
	default:
		t.words.SetToned(task.Result, look.Plain)
	}
	t.meter.Set(task.Fraction)
	look.ShowIf(task.Fraction > 0, t.meter.Container)
	look.ShowIf(t.words.String() != "", t.content)
}

// taskButton returns a button that starts a task, or cancels it while it runs.
func (w *Window) taskButton(name control.TaskName, start func()) *look.Button {
	return look.NewButton("", func() {
		if w.state.Tasks[name].Running {
			w.control.CancelTask(name)
		} else {
			start()
		}
	})
}
