package look

import (
	"iter"
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
)

// Pad leaves room around an object.
func Pad(vertical, horizontal float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), object)
}

// Column stacks objects at full width.
func Column(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(columnLayout{gap}, objects...)
}

// Row lines objects up from the left, centred on one line. Those made by Grow
// share the room that the others leave.
func Row(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(rowLayout{gap: gap}, objects...)
}

// TopRow is a Row whose objects hang from its top.
func TopRow(gap float32, objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(rowLayout{gap: gap, top: true}, objects...)
}

// Frame gives middle the room that the others leave; any of those may be nil.
// Unlike Fyne's border container, it has the Tab key visit them in reading order.
func Frame(top, bottom, left, middle fyne.CanvasObject) *fyne.Container {
	objects := slices.DeleteFunc([]fyne.CanvasObject{top, left, middle, bottom}, func(o fyne.CanvasObject) bool { return o == nil })
	border := layout.NewBorderLayout(top, bottom, left, nil)
	return container.New(frameLayout{border: border, top: top, bottom: bottom}, objects...)
}

// Grow marks an object to take the spare room of its Row.
func Grow(object fyne.CanvasObject) *fyne.Container { return container.New(growLayout{}, object) }

// Gap is spare room in a Row.
func Gap() *fyne.Container { return container.New(growLayout{}) }

// Sized gives an object a width or a height. A zero leaves that side its own.
func Sized(width, height float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(sizedLayout{size: fyne.NewSize(width, height)}, object)
}

// ShowIf shows or hides objects.
func ShowIf(visible bool, objects ...fyne.CanvasObject) {
	for _, object := range objects {
		switch {
		case visible == object.Visible():
		case visible:
			object.Show()
			redraw(object)
		default:
			object.Hide()
		}
	}
}

// ShowInRow is ShowIf for an object in a Row. A row does not by itself close the
// gap that a hidden object leaves.
func ShowInRow(row *fyne.Container, visible bool, object fyne.CanvasObject) {
	if visible != object.Visible() {
		ShowIf(visible, object)
		row.Refresh()
	}
}

// redraw is for an object that has just been shown. A container does not redraw by
// itself, and Refresh finds the window only of one that has been drawn before.
func redraw(object fyne.CanvasObject) {
	object.Refresh()
	for _, window := range fyne.CurrentApp().Driver().AllWindows() {
		window.Canvas().Refresh(object)
	}
}

// Fill replaces what is in a container.
func Fill(parent *fyne.Container, objects ...fyne.CanvasObject) {
	parent.Objects = objects
	parent.Refresh()
}

// EnableIf enables or disables a control.
func EnableIf(enabled bool, control fyne.Disableable) {
	if enabled {
		control.Enable()
	} else {
		control.Disable()
	}
}

func shown(objects []fyne.CanvasObject) iter.Seq[fyne.CanvasObject] {
	return func(yield func(fyne.CanvasObject) bool) {
		for _, object := range objects {
			if object.Visible() && !yield(object) {
				return
			}
		}
	}
}

// fit gives an object its width first, since wrapped text has no height before.
func fit(object fyne.CanvasObject, width float32) (height float32) {
	object.Resize(fyne.NewSize(width, object.Size().Height))
	height = object.MinSize().Height
	if height == object.Size().Height {
		return height
	}
	// A container lays itself out only when its size changes. Text in it that was
	// hidden until now gets its width from this, so it has to be measured again.
	object.Resize(fyne.NewSize(width, height))
	height = object.MinSize().Height
	object.Resize(fyne.NewSize(width, height))
	return height
}

// whole keeps text and lines on the pixel grid, where they are sharp.
func whole(position float32) float32 { return float32(math.Round(float64(position))) }

// A frameLayout fits the top and the bottom first. Fyne's border layout measures them
// before they have a width, when wrapped text takes a line for each letter.
type frameLayout struct {
	border      fyne.Layout
	top, bottom fyne.CanvasObject
}

func (l frameLayout) MinSize(objects []fyne.CanvasObject) fyne.Size { return l.border.MinSize(objects) }

func (l frameLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	for object := range shown(objects) {
		if object == l.top || object == l.bottom {
			fit(object, size.Width)
		}
	}
	l.border.Layout(objects, size)
}

type columnLayout struct{ gap float32 }

func (l columnLayout) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for object := range shown(objects) {
		least := object.MinSize()
		size = fyne.NewSize(max(size.Width, least.Width), size.Height+least.Height+l.gap)
	}
	return fyne.NewSize(size.Width, max(0, size.Height-l.gap))
}

func (l columnLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	var y float32
	for object := range shown(objects) {
		object.Move(fyne.NewPos(0, whole(y)))
		y += fit(object, size.Width) + l.gap
	}
}

type rowLayout struct {
	gap float32
	top bool
}

func (l rowLayout) MinSize(objects []fyne.CanvasObject) (size fyne.Size) {
	for object := range shown(objects) {
		least := object.MinSize()
		size = fyne.NewSize(size.Width+least.Width+l.gap, max(size.Height, least.Height))
	}
	return fyne.NewSize(max(0, size.Width-l.gap), size.Height)
}

func (l rowLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	spare, growing := size.Width+l.gap, float32(0)
	for object := range shown(objects) {
		spare -= l.gap
		if grows(object) {
			growing++
		} else {
			spare -= object.MinSize().Width
		}
	}
	var x float32
	for object := range shown(objects) {
		width := object.MinSize().Width
		if grows(object) {
			width = max(0, spare/growing)
		}
		y := whole((size.Height - fit(object, width)) / 2)
		if l.top {
			y = 0
		}
		object.Move(fyne.NewPos(whole(x), y))
		x += width + l.gap
	}
}

func grows(object fyne.CanvasObject) bool {
	c, ok := object.(*fyne.Container)
	return ok && c.Layout == growLayout{}
}

type growLayout struct{ sizedLayout }

type sizedLayout struct{ size fyne.Size }

func (l sizedLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	size := layout.NewStackLayout().MinSize(objects)
	if l.size.Width > 0 {
		size.Width = l.size.Width
	}
	if l.size.Height > 0 {
		size.Height = l.size.Height
	}
	return size
}

func (sizedLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	layout.NewStackLayout().Layout(objects, size)
}
