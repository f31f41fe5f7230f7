// Package window is the app's window, with one file for each tab. A tab shows a
// control.State and passes what the user does to the Controller; it decides nothing
// itself. All here runs on Fyne's main thread, except work given to inBackground.
package window

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"confer/app/control"
	"confer/app/desktop"
	"confer/app/look"
)

// A Tab is one page of the window.
type Tab int

// The tabs, in their order. Current stands for the one last shown.
const (
	Current Tab = iota - 1
	Overview
	Folders
	Providers
	Usage
	Activity
	Clients
	General
	tabCount
)

// A Place is where the window is to open.
type Place struct {
	Tab Tab
	// Run is the id of the run to show in Activity, if any.
	Run string
}

// A Host is the part of the app that outlasts the window.
type Host interface {
	Start()
	Stop()
	Quit()
	Copy(text string)
	Notify(control.Notice)
	// Idle is called when the window is closed, and has no work left.
	Idle()
}

// A page is a tab's content.
type page struct {
	content fyne.CanvasObject
	render  func(control.State)
	// enter, if set, is called each time that the user comes to the page, also from
	// another program. leave, if set, is called when the page is dropped.
	enter, leave func()
	// typing, if set, is the field that takes what is typed while nothing has the keyboard.
	typing *look.Entry
	// list, if set, takes the arrows and the like while nothing has the keyboard.
	list *look.ListView
}

type tabInfo struct {
	name  string
	icon  func() fyne.Resource
	build func(*Window) *page
}

func tabs() [tabCount]tabInfo {
	return [...]tabInfo{
		Overview:  {"Overview", theme.HomeIcon, newOverview},
		Folders:   {"Folders", theme.FolderIcon, newFolders},
		Providers: {"Providers", theme.StorageIcon, newProviders},
		Usage:     {"Usage", look.ChartIcon, newUsage},
		Activity:  {"Activity", theme.HistoryIcon, newActivity},
		Clients:   {"Clients", theme.ComputerIcon, newClients},
		General:   {"General", theme.SettingsIcon, newGeneral},
	}
}

// A Window is the app's window. Closing it hides it, and the Host ends its process.
type Window struct {
	fyne    fyne.Window
	control *control.Controller
	host    Host

	state   control.State
	visible bool
	current Tab
	pages   [tabCount]*page // each made when first shown
	stage   *fyne.Container
	sidebar *sidebar
	banner  func(control.State)
	// pageStart stands between the sidebar and the page, in the order of the Tab key.
	pageStart *look.TabStart
	// dialogs has a function that closes each open dialog, the uppermost last.
	dialogs []func()
	// working counts what inBackground has running, such as a download.
	working int
	kept    keptChoices
	// keySaves counts the keys stored from this window, which the State does not show.
	keySaves int

	// Other tabs lead to these two, which are set once their page is made.
	port  *look.Entry
	inbox *inbox
}

// New makes the window. The app must be running: Fyne follows the desktop's light or
// dark setting only if no theme was set when it started.
func New(app fyne.App, controller *control.Controller, host Host) *Window {
	app.Settings().SetTheme(look.Theme{})
	look.Copy = host.Copy
	w := &Window{fyne: app.NewWindow("Confer"), control: controller, host: host, stage: container.NewStack()}
	w.sidebar = newSidebar(w)
	banner, renderBanner := newBanner(w)
	w.banner = renderBanner
	w.pageStart = look.NewTabStart(w.fyne.Canvas())
	main := look.Sized(760, 520, container.NewStack(w.pageStart, look.Frame(banner, nil, nil, w.stage)))
	w.fyne.SetPadded(false)
	w.fyne.SetContent(look.WithHints(look.Frame(nil, nil, w.sidebar.content, main)))
	w.fyne.Resize(fyne.NewSize(1100, 700))
	w.fyne.CenterOnScreen()
	w.fyne.SetCloseIntercept(w.close)
	w.fyne.SetOnDropped(w.dropped)
	app.Lifecycle().SetOnEnteredForeground(w.catchUp)
	app.Settings().AddListener(func(fyne.Settings) { w.dropOtherPages() })
	w.addKeys()
	return w
}

// Show raises the window. An open dialog stays, over the page that was asked for.
func (w *Window) Show(place Place) {
	w.visible = true
	switch {
	case place.Run != "":
		w.openRun(place.Run)
	case place.Tab == Current:
		w.open(w.current)
	default:
		w.open(place.Tab)
	}
	w.fyne.Show()
	w.fyne.RequestFocus()
}

// catchUp looks for what the user did elsewhere, such as carrying out a fix.
func (w *Window) catchUp() {
	w.run(w.control.Reload)
	w.enterPage()
}

func (w *Window) enterPage() {
	page := w.pages[w.current]
	if page != nil && page.enter != nil {
		page.enter()
	}
}

// dropOtherPages has them made anew, since a change of theme reaches only the page
// that is shown.
func (w *Window) dropOtherPages() {
	for tab := range tabCount {
		if tab != w.current {
			w.dropPage(tab)
		}
	}
}

func (w *Window) dropPage(tab Tab) {
	page := w.pages[tab]
	w.pages[tab] = nil
	if page != nil && page.leave != nil {
		page.leave()
	}
}

// Save stores the field being typed in.
func (w *Window) Save() { w.fyne.Canvas().Unfocus() }

func (w *Window) close() {
	for len(w.dialogs) > 0 {
		w.closeDialog()
	}
	w.Save()
	w.visible = false
	for tab := range tabCount {
		w.dropPage(tab)
	}
	w.fyne.Hide()
	w.reportIfIdle()
}

func (w *Window) reportIfIdle() {
	if !w.visible && w.working == 0 {
		w.host.Idle()
	}
}

func (w *Window) open(tab Tab) {
	focused := w.fyne.Canvas().Focused()
	if len(w.dialogs) == 0 && !w.sidebar.has(focused) {
		w.Save()
	}
	look.HideHint()
	w.state = w.control.State()
	if w.pages[tab] == nil {
		w.pages[tab] = tabs()[tab].build(w)
	}
	w.current = tab
	content := w.pages[tab].content
	content.Resize(w.stage.Size()) // a list that has no size yet scrolls past its chosen row
	w.refresh()
	look.Fill(w.stage, content)
	w.enterPage()
}

func (w *Window) openRun(id string) {
	w.open(Activity)
	w.inbox.reveal(id)
}

// Render shows a new state.
func (w *Window) Render(state control.State) {
	w.state = state
	if w.visible {
		w.sidebar.render(state, w.current)
		w.banner(state)
		w.pages[w.current].render(state)
	}
}

// refresh shows the outcome of an action at once, and not after the next change.
func (w *Window) refresh() { w.Render(w.control.State()) }

// finish is refresh for an action that can fail.
func (w *Window) finish(err error) {
	w.refresh()
	if err != nil {
		w.Alert(err)
	}
}

// These are variables for tests, which have no main thread to come back to and no
// desktop to open a file on.
var (
	spawn    = func(work func()) { go work() }
	openFile = desktop.Open
	editFile = desktop.Edit
)

// openButton returns a button that shows one of Confer's own files.
func (w *Window) openButton(label string, path func() string) *look.Button {
	return look.NewButton(label, func() {
		file := path()
		w.inBackground(func() error { return openFile(file) }, w.finish)
	})
}
