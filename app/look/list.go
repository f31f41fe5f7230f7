package look

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"
)

// A List shows any number of items, and makes widgets only for those in view. The
// choice of a row stays with its item when the items change.
type List[T any] struct {
	// View is what goes in a layout.
	View *ListView
	// OnChoose is called when the user chooses a row.
	OnChoose func()

	key    func(T) string
	items  []T
	chosen string
}

// NewList returns an empty list. build makes a row, and the function that fills it in.
func NewList[T any](key func(T) string, build func() (fyne.CanvasObject, func(T))) *List[T] {
	l := &List[T]{key: key}
	newRow := func() fyne.CanvasObject {
		row := &listRow[T]{ring: newRing(6)}
		row.content, row.fill = build()
		row.ExtendBaseWidget(row)
		return row
	}
	fillRow := func(i int, object fyne.CanvasObject) {
		row := object.(*listRow[T])
		row.fill(l.items[i])
		ShowIf(l.View.hasKeyboardOn(i), row.ring.fill)
	}
	l.View = newListView(func(i int) {
		key := l.key(l.items[i])
		if key != l.chosen && l.OnChoose != nil {
			l.chosen = key
			l.OnChoose()
		}
	})
	l.View.Length = func() int { return len(l.items) }
	l.View.CreateItem = newRow
	l.View.UpdateItem = fillRow
	return l
}

type listRow[T any] struct {
	widget.BaseWidget
	content fyne.CanvasObject
	fill    func(T)
	ring    ring
}

func (r *listRow[T]) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack(r.content, r.ring.fill))
}

// Set changes the items.
func (l *List[T]) Set(items []T) {
	l.items = items
	chosen := l.chosenIndex()
	if chosen >= 0 {
		offset := l.View.GetScrollOffset() // Select would scroll to the row
		l.View.Select(chosen)
		l.View.ScrollToOffset(offset)
	} else {
		l.View.UnselectAll()
	}
	l.View.Refresh()
}

// Chosen returns the item of the chosen row.
func (l *List[T]) Chosen() (item T, ok bool) {
	chosen := l.chosenIndex()
	if chosen < 0 {
		return item, false
	}
	return l.items[chosen], true
}

// Choose marks the item with a key as chosen, now or once it is listed, without a
// call of OnChoose. An empty key leaves no row chosen.
func (l *List[T]) Choose(key string) {
	l.chosen = key
	chosen := l.chosenIndex()
	if chosen < 0 {
		l.View.UnselectAll()
		return
	}
	l.View.Select(chosen)
}

func (l *List[T]) chosenIndex() int {
	if l.chosen == "" {
		return -1
	}
	return slices.IndexFunc(l.items, func(item T) bool { return l.key(item) == l.chosen })
}
