package window

import (
	"testing"

	"fyne.io/fyne/v2"

	"confer/app/look"
)

// strike delivers a key as Fyne's driver does: to the window while no control has the keyboard.
func (u *user) strike(name fyne.KeyName) {
	if u.fyne.Canvas().Focused() == nil {
		u.fyne.Canvas().OnTypedKey()(&fyne.KeyEvent{Name: name})
		return
	}
	u.key(name)
}

func TestTabAfterAShortcutLandsInThePage(t *testing.T) {
	u := newUser(t, Overview)
	canvas := u.fyne.Canvas()
	for key, tab := range map[fyne.KeyName]Tab{fyne.Key1: Overview, fyne.Key5: Activity} {
		u.shortcut(key)
		canvas.FocusNext()
		if canvas.Focused() != u.pages[tab].typing {
			t.Errorf("after Ctrl+%s, Tab went to a %T", key, canvas.Focused())
		}
		canvas.FocusPrevious()
		if !u.sidebar.has(canvas.Focused()) {
			t.Errorf("a %T stands between the sidebar and the page", canvas.Focused())
		}
	}
}

func TestAShortcutLeavesTheQuestionAloneUntilALetterIsTyped(t *testing.T) {
	u := newUser(t, Overview)
	canvas := u.fyne.Canvas()
	if canvas.Focused() != nil {
		t.Fatalf("the window opened with the keyboard on a %T", canvas.Focused())
	}
	for range len(u.sidebar.links) + 1 {
		canvas.FocusNext()
	}
	if canvas.Focused() != u.pages[Overview].typing {
		t.Fatalf("the first stop after the sidebar is a %T", canvas.Focused())
	}
	u.shortcut(fyne.Key1)
	u.strike(fyne.KeyReturn)
	if len(u.control.State().Tasks) > 0 {
		t.Fatal("Enter asked a question")
	}
	canvas.Focused().TypedRune('W')
	if u.pages[Overview].typing.Text != "W" {
		t.Error("the letter did not reach the question box")
	}
}

func TestKeysChooseInThePagesList(t *testing.T) {
	u := newUser(t, Overview)
	records := manyRuns(100)
	u.control.SetRuns(records)
	u.shortcut(fyne.Key5)
	expect := func(key fyne.KeyName, row int) {
		t.Helper()
		u.strike(key)
		if u.inbox.pane.run.ID != records[row].ID {
			t.Fatalf("after %s the detail is of %s, not of row %d", key, u.inbox.pane.run.ID, row)
		}
	}
	expect(fyne.KeyDown, 1)
	expect(fyne.KeyUp, 0)
	expect(fyne.KeyUp, 0)
	expect(fyne.KeyEnd, 99)
	expect(fyne.KeyPageDown, 99)
	expect(fyne.KeyHome, 0)

	u.strike(fyne.KeyPageDown)
	if u.inbox.list.View.GetScrollOffset() == 0 {
		t.Error("Page Down stayed among the rows that were in view")
	}
	expect(fyne.KeyPageUp, 0)
}

func TestEscapeClosesADialogFromItsList(t *testing.T) {
	u := newUser(t, Overview)
	lines := newSourceLines([]string{"package main"}, 1, 1)
	u.showDialog(dialog{width: 400, body: lines.View, buttons: []*look.Button{u.closeButton("Close")}, focus: lines.View})
	u.key(fyne.KeyEscape)
	if len(u.dialogs) > 0 {
		t.Error("the dialog is still open")
	}
}
