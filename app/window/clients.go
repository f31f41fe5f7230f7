package window

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"confer/app/control"
	"confer/app/look"
	"confer/server/clientconfig"
)

type clientsTab struct {
	*Window
	shared *look.Switch
}

func newClients(w *Window) *page {
	t := &clientsTab{Window: w}
	t.shared = look.NewSwitch(func(on bool) {
		t.shared.Set(on)
		w.done(nil)
	})
	rows := look.NewRows(func(c control.Client) string { return c.ID }, t.newRow)
	return &page{
		content: scrolling(
			heading("Clients", "Connect adds Confer to a client's own config. You see the change first, and a backup is kept."),
			look.Column(10, look.Card(rows.Container), look.Group(look.Setting("Connect through the shared server",
				"For Connect and Copy snippet. It needs this app running, and puts its token in the client's config. Otherwise each client starts a server of its own.", t.shared))),
		),
		render: func(state control.State) { rows.Set(state.Clients) },
	}
}

func (t *clientsTab) newRow(client control.Client) (fyne.CanvasObject, func(control.Client)) {
	shared := func() bool { return t.shared.On && client.CanShare() }
	file, problem, badge := look.Note(""), look.Note("").Toned(look.Warn).Wrapped(), look.NewBadge("", look.Muted)
	snippet := look.CopyButton("Copy snippet", func(put func(string)) {
		var text string
		of, shared := client.Client, shared()
		t.behind(func() (err error) {
			text, err = t.control.Snippet(of, shared)
			return err
		}, func(err error) {
			if t.done(err); err == nil {
				put(text)
			}
		})
	})
	connect := look.NewButton("Connect", func() {
		of, shared := client.Client, shared() || client.Shared && client.CanShare()
		t.propose("Connect", of, func() (*clientconfig.Change, error) { return t.control.Connect(of, shared) })
	})
	disconnect := look.NewButton("Disconnect", func() { t.propose("Disconnect", client.Client, client.Disconnect) })
	connectSlot, disconnectSlot := look.Sized(100, 0, connect), look.Sized(100, 0, disconnect)
	words := look.Column(2, look.Row(8, look.Sized(0, 21, look.Row(0, look.Strong(client.Title).Whole())), badge.Container), file, problem)
	return look.Row(8, look.Grow(words), snippet, connectSlot, disconnectSlot), func(now control.Client) {
		client = now
		file.Set(control.ShortPath(client.File()))
		problem.SetOrHide(look.Sentence(shortenHome(client.Problem)))
		switch {
		case client.Problem != "":
			badge.Set("Needs attention", look.Warn)
		case client.Connected:
			badge.Set(either(client.Shared, "Connected, shared", "Connected"), look.Good)
		default:
			badge.Set(either(client.Installed, "Not connected", "Not found"), look.Muted)
		}
		connect.Set(either(client.Connected, "Reconnect", "Connect"), client.Installed && !client.Connected)
		look.ShowIf(client.Connected, disconnectSlot)
	}
}

// propose shows a change to a client's config, and makes it on a yes.
func (t *clientsTab) propose(verb string, client clientconfig.Client, plan func() (*clientconfig.Change, error)) {
	var change *clientconfig.Change
	t.behind(func() (err error) {
		defer t.control.ReadClients()
		change, err = plan()
		return err
	}, func(err error) {
		if t.done(err); err != nil {
			return
		}
		if change.Empty() {
			t.dialog(420, "Nothing to change", look.Body(client.Title+"'s config is up to date.").Wrapped(), t.dismissing("OK").Primary())
			return
		}
		apply := func() {
			t.behind(func() error {
				defer t.control.ReadClients()
				_, err := change.Apply()
				return err
			}, t.done)
		}
		note := look.Note("Nothing else in the file changes. Restart " + client.Title + " afterwards.").Wrapped()
		t.dialog(660, verb+" "+client.Title, look.Column(10, diff(change.Preview()), note), t.dismissing("Cancel"), t.dismissing(verb, apply).Primary())
	})
}

func diff(text string) fyne.CanvasObject {
	lines := look.Column(3)
	for line := range strings.SplitSeq(strings.TrimSpace(text), "\n") {
		tone := look.Plain
		switch {
		case strings.HasPrefix(line, "+"):
			tone = look.Good
		case strings.HasPrefix(line, "-"):
			tone = look.Bad
		case strings.HasPrefix(line, "Warning:"):
			tone = look.Warn
		}
		lines.Add(look.Mono(line).Toned(tone).Whole())
	}
	content := look.Pad(10, 12, lines)
	return look.Well(look.Sized(0, min(content.MinSize().Height, 320), container.NewScroll(content)))
}
