package window

import (
	"strings"

	"fyne.io/fyne/v2"

	"confer/app/control"
	"confer/app/look"
	"confer/app/markdown"
	"confer/server/clientconfig"
	"confer/server/workspace"
)

// A serverStrip says how the chosen server stands, and offers what can be done about it.
type serverStrip struct {
	w           *Window
	content     fyne.CanvasObject
	server      control.Server
	clientTitle string
	// entry is the one of the server's entries that the buttons act on.
	entry clientconfig.ServerEntry

	state, where *look.Text
	place        *look.Choice[clientconfig.ServerEntry]
	placeCount   *look.Text
	placeRow     fyne.CanvasObject
	lastError    *look.Text
	errorWell    fyne.CanvasObject
	open, toggle *look.Button
	head         *fyne.Container
}

var noPlaces = []look.Option[clientconfig.ServerEntry]{{}}

// newServerStrip calls switched after it has changed a client's config.
func newServerStrip(w *Window, switched func()) *serverStrip {
	s := &serverStrip{w: w, state: look.Body(""), where: look.Note(""), placeCount: look.Note("").Whole(), lastError: look.Mono("").Wrapped()}
	s.errorWell = look.Well(look.Pad(6, 10, s.lastError))
	s.place = look.NewChoice(noPlaces, s.showEntry)
	s.placeRow = look.Row(8, s.placeCount, look.Grow(s.place.Outlined(0)))
	s.open = look.NewButton("Open its config", s.openConfig)
	s.toggle = look.NewButton("", func() { s.proposeSwitch(switched) })
	s.head = look.Row(8, look.Grow(look.Column(3, s.state, s.where)), s.open, s.toggle)
	s.content = look.Group(look.Column(8, s.head, s.placeRow, s.errorWell))
	return s
}

func (s *serverStrip) openConfig() {
	file := s.entry.File
	// A project's file may be a link to a script, which its usual program would run.
	open := either(s.entry.IsProjectFile, editFile, openFile)
	s.w.inBackground(func() error { return open(file) }, s.w.finish)
}

func (s *serverStrip) proposeSwitch(switched func()) {
	server := s.server
	entry := s.entry
	verb := either(entry.Off, "Switch on", "Switch off")
	s.w.propose(proposal{
		verb: verb, title: verb + " " + server.Name + " in " + s.clientTitle, client: s.clientTitle,
		plan:    func(bool) (*clientconfig.Change, error) { return server.PlanSwitch(entry) },
		applied: switched,
	})
}

func (s *serverStrip) show(server control.Server, clientTitle string) {
	if control.ServerKey(server.Server) != control.ServerKey(s.server.Server) {
		s.place.SetOptions(noPlaces) // so that another server starts on its own first place
	}
	s.server = server
	s.clientTitle = clientTitle
	s.place.SetOptions(placeOptions(server.Entries))
	s.placeCount.Set("Set in " + count(len(server.Entries), "place"))
	look.ShowIf(len(server.Entries) > 1, s.placeRow)

	var message string
	if server.LastError != nil {
		message = strings.Join(strings.Fields(markdown.Printable(server.LastError.Text)), " ")
	}
	s.lastError.Set(message)
	look.ShowIf(message != "", s.errorWell)
	s.showEntry()
}

// showEntry shows what depends on the chosen place.
func (s *serverStrip) showEntry() {
	s.entry = s.place.Value()
	isFailing := s.server.Verdict() == control.Failing && !s.entry.Off
	s.state.SetToned(describeServer(s.server, s.entry), either(isFailing, look.Bad, look.Plain))
	var when, place string
	if s.server.LastError != nil {
		when = "Last error: " + strings.ToLower(ago(s.server.LastError.Time)) + ", in " + s.server.LastError.Tool
	}
	if len(s.server.Entries) == 1 {
		place = describePlace(s.entry)
	}
	s.where.SetOrHide(control.JoinFacts(when, place))
	s.toggle.Set(either(s.entry.Off, "Switch on…", "Switch off…"), false)
	look.ShowInRow(s.head, s.entry.File != "", s.open)
	look.ShowInRow(s.head, s.entry.CanSwitch, s.toggle)
}

func placeOptions(entries []clientconfig.ServerEntry) []look.Option[clientconfig.ServerEntry] {
	if len(entries) == 0 {
		return noPlaces
	}
	var options []look.Option[clientconfig.ServerEntry]
	for _, entry := range entries {
		options = append(options, look.Option[clientconfig.ServerEntry]{Label: describePlace(entry), Value: entry})
	}
	return options
}

// describePlace names an entry's file, and its project where the file's path does not.
func describePlace(entry clientconfig.ServerEntry) string {
	file := control.ShortPath(entry.File)
	isInProject := entry.IsProjectFile && workspace.Within(entry.Project, entry.File)
	if entry.Project == "" || isInProject {
		return file
	}
	return file + ", for " + control.ShortPath(entry.Project)
}

func describeServer(server control.Server, entry clientconfig.ServerEntry) string {
	switch {
	case entry.DeclinedIn != "":
		return server.Name + " was declined in " + control.ShortPath(entry.DeclinedIn)
	case server.IsOff() && entry.Project == "":
		return server.Name + " is switched off"
	case entry.Off && entry.Project == "":
		return server.Name + " is switched off, except where a project has its own"
	case entry.Off:
		return server.Name + " is switched off in " + control.ShortPath(entry.Project)
	case server.Calls == 0:
		return server.Name + " has not been called"
	case server.Recent.Calls == 1:
		return "The last call to " + server.Name + either(server.Recent.Errors == 0, " worked", " failed")
	default:
		failed := either(server.Recent.Errors == 0, "None", number(server.Recent.Errors))
		return failed + " of the last " + count(server.Recent.Calls, "call") + " to " + server.Name + " failed"
	}
}
