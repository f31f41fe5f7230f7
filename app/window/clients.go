package window

import (
	"fyne.io/fyne/v2"

	"confer/app/control"
	"confer/app/look"
	"confer/server/clientconfig"
)

type clientsTab struct {
	w      *Window
	shared *look.Switch
}

func newClients(w *Window) *page {
	t := &clientsTab{w: w, shared: formSwitch(w.kept.connectsShared)}
	byID := func(c control.Client) string { return c.ID }
	here, absent := look.NewRows(byID, t.newRow), look.NewRows(byID, t.newRow)
	hereCard := look.Card(here.Container)
	absentSection := look.Section("Not found on this computer", look.Card(absent.Container))
	how := look.Group(look.Setting("Connect through the shared server",
		"For Connect and Copy snippet. It needs this app running, and puts its token in the client's config. "+
			"Otherwise each client starts a server of its own.", t.shared))

	return &page{
		content: scrolling(
			heading("Clients", "Connect adds Confer to a client's own config. You see the change first, and a backup is kept."),
			look.Column(10, hereCard, how), absentSection,
		),
		render: func(state control.State) {
			var found, others []control.Client
			for _, client := range state.Clients {
				if client.IsHere() {
					found = append(found, client)
				} else {
					others = append(others, client)
				}
			}
			here.Set(found)
			absent.Set(others)
			look.ShowIf(len(found) > 0, hereCard)
			look.ShowIf(len(others) > 0, absentSection)
		},
		enter: func() { w.run(w.control.ReadClients) },
		leave: func() { w.kept.connectsShared = t.shared.On },
	}
}

func (t *clientsTab) newRow(client control.Client) (fyne.CanvasObject, func(control.Client)) {
	file, problem := look.Note(""), look.Note("").Toned(look.Warn).Wrapped()
	state, taught := look.NewBadge("", look.Muted), look.NewBadge("", look.Accent)
	snippet := look.CopyButton("Copy snippet", func(put func(string)) { t.fetchSnippet(client.Client, put) })
	connect := look.NewButton("Connect", func() { t.connect(client) })
	disconnect := look.Sized(100, 0, look.NewButton("Disconnect", func() { t.disconnect(client) }))
	title := look.Row(8, look.Sized(0, 21, look.Row(0, look.Strong(client.Title).Whole())), state.Container, taught.Container)
	row := look.Row(8, look.Grow(look.Column(2, title, file, problem)), snippet, look.Sized(100, 0, connect), disconnect)

	return row, func(now control.Client) {
		client = now
		file.Set(control.ShortPath(client.File()))
		problem.SetOrHide(look.Sentence(shortenHome(client.Problem)))
		switch {
		case client.Off:
			state.Set("Switched off", look.Warn)
		case client.Problem != "":
			state.Set("Needs attention", look.Warn)
		case client.Connected:
			state.Set(either(client.Shared, "Connected, shared", "Connected"), look.Good)
		default:
			state.Set(either(client.Installed, "Not connected", ""), look.Muted)
		}
		taught.Set(either(client.Taught, "Taught", ""), look.Accent)
		needsConnecting := !client.Connected || client.Off
		connect.Set(either(client.Connected, "Reconnect", "Connect"), client.Installed && needsConnecting)
		look.ShowInRow(row, client.Connected, disconnect)
	}
}

func (t *clientsTab) fetchSnippet(client clientconfig.Client, put func(string)) {
	shared := t.shared.On
	var text string
	t.w.inBackground(func() (err error) {
		text, err = t.w.control.Snippet(client, shared)
		return err
	}, func(err error) {
		t.w.finish(err)
		if err == nil {
			put(text)
		}
	})
}

func (t *clientsTab) connect(client control.Client) {
	shared := t.shared.On
	proposal := proposal{verb: "Connect", title: "Connect " + client.Title, client: client.Title, ticked: client.Taught}
	proposal.plan = func(teach bool) (*clientconfig.Change, error) {
		return t.w.control.Connect(client, control.Connection{Shared: shared, Teach: teach})
	}
	if client.CanTeach() {
		proposal.tick = "Teach it when to use Confer, with a short skill and a few lines in its global instructions"
	}
	t.w.propose(proposal)
}

func (t *clientsTab) disconnect(client control.Client) {
	t.w.propose(proposal{
		verb: "Disconnect", title: "Disconnect " + client.Title, client: client.Title,
		plan: func(bool) (*clientconfig.Change, error) { return client.Disconnect() },
	})
}
