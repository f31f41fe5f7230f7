package window

import (
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

func (w *Window) addKeys() {
	for tab := range tabCount {
		w.addShortcut(fyne.KeyName(strconv.Itoa(int(tab)+1)), func() {
			w.open(tab)
			w.pageStart.TakeKeyboard()
		})
	}
	w.addShortcut(fyne.KeyW, w.close)
	w.addShortcut(fyne.KeyQ, w.host.Quit)
	w.fyne.Canvas().SetOnTypedKey(w.typedKey)
	w.fyne.Canvas().SetOnTypedRune(w.startTyping)
}

// typedKey handles a key that no control has taken.
func (w *Window) typedKey(key *fyne.KeyEvent) {
	if key.Name == fyne.KeyEscape {
		w.closeDialog()
		return
	}
	page := w.pages[w.current]
	if page == nil || page.list == nil || len(w.dialogs) > 0 {
		return
	}
	if page.list.Moves(key.Name) {
		w.fyne.Canvas().Focus(page.list)
		page.list.TypedKey(key)
	}
}

// startTyping gives a page's main field the keyboard at the first letter, and no
// sooner: the Enter that started the app must not go on to ask a question.
func (w *Window) startTyping(letter rune) {
	page := w.pages[w.current]
	if page == nil || page.typing == nil || len(w.dialogs) > 0 {
		return
	}
	w.fyne.Canvas().Focus(page.typing)
	page.typing.TypedRune(letter)
}

// addShortcut adds one that waits while a dialog is open, whose text it would discard.
func (w *Window) addShortcut(key fyne.KeyName, action func()) {
	shortcut := &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
	w.fyne.Canvas().AddShortcut(shortcut, func(fyne.Shortcut) {
		if len(w.dialogs) == 0 {
			action()
		}
	})
}
