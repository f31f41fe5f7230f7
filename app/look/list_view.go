package look

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

// A ListView is Fyne's list, but its keys move the choice itself. Fyne's own move only
// a highlight, which starts at the top whichever row is chosen.
type ListView struct {
	widget.List
	// current is the chosen row, or else the one that the first arrow will choose.
	current            int
	hasChoice, focused bool
}

func newListView(chosen func(row int)) *ListView {
	v := &ListView{}
	v.HideSeparators = true
	v.OnUnselected = func(int) { v.hasChoice = false }
	v.OnSelected = func(row int) {
		v.current = row
		v.hasChoice = true
		if v.focused {
			v.Refresh() // The ring has moved.
		}
		chosen(row)
	}
	v.ExtendBaseWidget(v)
	return v
}

// FocusGained implements fyne.Focusable.
func (v *ListView) FocusGained() {
	v.focused = true
	if !v.hasChoice {
		v.current = int(math.Ceil(float64(v.GetScrollOffset() / v.rowHeight())))
	}
	v.Refresh()
}

// FocusLost implements fyne.Focusable.
func (v *ListView) FocusLost() {
	v.focused = false
	v.Refresh()
}

// TypedKey implements fyne.Focusable.
func (v *ListView) TypedKey(key *fyne.KeyEvent) {
	row, moves := v.rowAfter(key.Name)
	switch {
	case moves:
		v.moveTo(row)
	case activates(key):
		v.moveTo(v.current)
	default:
		passEscape(v, key)
	}
}

// Moves reports whether a key is one of those that move the choice.
func (v *ListView) Moves(key fyne.KeyName) bool {
	_, moves := v.rowAfter(key)
	return moves
}

// rowAfter returns the row that a key leads to, which may be past either end.
func (v *ListView) rowAfter(key fyne.KeyName) (row int, moves bool) {
	step := 0
	if v.hasChoice {
		step = 1
	}
	page := max(1, int(v.Size().Height/v.rowHeight()))
	rows := map[fyne.KeyName]int{
		fyne.KeyUp:       v.current - step,
		fyne.KeyDown:     v.current + step,
		fyne.KeyPageUp:   v.current - page,
		fyne.KeyPageDown: v.current + page,
		fyne.KeyHome:     0,
		fyne.KeyEnd:      v.Length() - 1,
	}
	row, moves = rows[key]
	return row, moves
}

func (v *ListView) moveTo(row int) {
	row = max(0, min(row, v.Length()-1))
	v.Select(row)
	// The row may have been chosen already, or its detail may have made the list shorter.
	v.ScrollTo(row)
}

func (v *ListView) rowHeight() float32 { return v.CreateItem().MinSize().Height + theme.Padding() }

func (v *ListView) hasKeyboardOn(row int) bool { return v.focused && row == v.current }
