package window

import (
	"runtime"
	"testing"

	"confer/app/control"
	"confer/app/look"
	"confer/app/supervisor"
)

func TestFieldsAreCheckedInPlace(t *testing.T) {
	u := newUser(t, General)
	u.enter("Port", "99999")
	u.sees("This is 99999, and must be from 1 to 65535")
	u.enter("Port", "http")
	u.sees("This must be a whole number")
	u.enter("Port", " 7500 ")
	u.seesNo("65535")
	u.fill("Review", "30")
	u.close() // with no Enter
	if saved := u.saved(); saved.HTTP.Port != 7500 || saved.Timeouts.ReviewSeconds != 30 {
		t.Errorf("saved %+v and %+v", saved.HTTP, saved.Timeouts)
	}
	u.Show(Place{Tab: Current})
	u.enter("Review", "")
	u.refresh()
	u.sees("|600|")
}

func TestARefusedPortIsExplainedAtItsField(t *testing.T) {
	u := newUser(t, General)
	u.enter("Port", "80")
	refused := supervisor.Status{Phase: supervisor.Failed, Reason: "cannot use port 80 (permission denied)", PortRefused: true}
	u.control.SetShared(control.Shared{Server: refused})
	u.refresh()
	u.fyne.Canvas().Unfocus() // Leaving a field clears its own refusal, but must not clear this one.
	u.sees("|80||The server cannot use port 80 (permission denied)")

	u.control.SetShared(control.Shared{Server: supervisor.Status{Phase: supervisor.Running}})
	u.refresh()
	u.seesNo("cannot use port")
}

func TestAnEditByHandShowsAndIsKept(t *testing.T) {
	u := newUser(t, General)
	port, review := near[*look.Entry](u, "Port")[0], u.fill("Review", "4")
	u.editByHand("http.port", 7600)
	if port.Text != "7600" || review.Text != "4" {
		t.Errorf("port %q and half-typed review %q", port.Text, review.Text)
	}
	u.editByHand("timeouts.review_seconds", 77)
	u.fyne.Canvas().Focus(port)
	u.close()
	if saved := u.saved(); saved.HTTP.Port != 7600 || saved.Timeouts.ReviewSeconds != 77 {
		t.Errorf("saved %+v and %+v", saved.HTTP, saved.Timeouts)
	}
}

func TestStartAtLogin(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it would change the user's own Run key")
	}
	u := newUser(t, General)
	for _, want := range []bool{true, false} {
		u.flip("Start at login")
		if u.state.AtLogin != want {
			t.Fatalf("at login: %v", !want)
		}
	}
}
