package look

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// A TabStart is an unseen place from which the Tab key goes on. It leaves all that is
// typed to the window, as if no control had the keyboard.
type TabStart struct {
	widget.BaseWidget
	canvas fyne.Canvas
	taking bool
}

// NewTabStart returns one for a canvas. It goes in the layout before the control that
// Tab is to reach first.
func NewTabStart(canvas fyne.Canvas) *TabStart {
	s := &TabStart{canvas: canvas}
	s.ExtendBaseWidget(s)
	return s
}

// TakeKeyboard has the next Tab start from here.
func (s *TabStart) TakeKeyboard() {
	s.taking = true
	s.canvas.Focus(s)
	s.taking = false
}

// Visible is true only while it has the keyboard, so that Tab never stops at it.
func (s *TabStart) Visible() bool { return s.taking || s.canvas.Focused() == s }

// FocusGained implements fyne.Focusable.
func (s *TabStart) FocusGained() {}

// FocusLost implements fyne.Focusable.
func (s *TabStart) FocusLost() {}

// TypedRune implements fyne.Focusable.
func (s *TabStart) TypedRune(letter rune) { s.canvas.OnTypedRune()(letter) }

// TypedKey implements fyne.Focusable.
func (s *TabStart) TypedKey(key *fyne.KeyEvent) { s.canvas.OnTypedKey()(key) }

// CreateRenderer implements fyne.Widget.
func (s *TabStart) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack())
}
