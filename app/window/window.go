// Package window is the settings window, with one file for each tab. A tab
// shows a control.State and passes what the user does to the Controller.
// Everything here runs on Fyne's main thread, except work given to behind.
package window

import (
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"

	"confer/app/control"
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
)

// A page is a tab's content.
type page struct {
	content fyne.CanvasObject
	render  func(control.State)
	// leave, if set, is called when the window is closed.
	leave func()
}

var tabs = [...]struct {
	name string
	icon func() fyne.Resource
}{
	Overview:  {"Overview", theme.HomeIcon},
	Folders:   {"Folders", theme.FolderIcon},
	Providers: {"Providers", theme.StorageIcon},
	Usage:     {"Usage", look.ChartIcon},
	Activity:  {"Activity", theme.HistoryIcon},
	Clients:   {"Clients", theme.ComputerIcon},
}

// A Window is the settings window. Closing it only hides it.
type Window struct {
	fyne    fyne.Window
	control *control.Controller
	closed  func()

	state   control.State
	visible bool
	current Tab
	pages   [len(tabs)]*page // each made when first shown
	stage   *fyne.Container
	sidebar *sidebar
	banner  func(control.State)
	port    *look.Entry // in Providers; Overview leads to it
	dismiss func()      // closes the dialog, if one is open
}

// New makes the window, and calls closed each time that the user closes it.
// The app must be running: Fyne follows the desktop's light or dark setting
// only if no theme was set when it started.
func New(app fyne.App, controller *control.Controller, closed func()) *Window {
	app.Settings().SetTheme(look.Theme{})
	w := &Window{fyne: app.NewWindow("Confer"), control: controller, closed: closed, stage: container.NewStack(), dismiss: func() {}}
	w.sidebar = newSidebar(w)
	banner, renderBanner := newBanner(w)
	w.banner = renderBanner
	main := look.Sized(700, 520, look.Frame(banner, nil, nil, w.stage))
	w.fyne.SetPadded(false)
	w.fyne.SetContent(look.Frame(nil, nil, w.sidebar.content, main))
	w.fyne.Resize(fyne.NewSize(1000, 700))
	w.fyne.CenterOnScreen()
	w.fyne.SetCloseIntercept(w.close)
	w.fyne.SetOnDropped(w.dropped)
	app.Lifecycle().SetOnEnteredForeground(w.catchUp)
	app.Settings().AddListener(func(fyne.Settings) { w.dropOtherPages() })

	for tab := range tabs {
		w.shortcut(fyne.KeyName(strconv.Itoa(tab+1)), func() { w.open(Tab(tab)) })
	}
	w.shortcut(fyne.KeyW, w.close)
	w.shortcut(fyne.KeyQ, func() {
		w.Save()
		app.Quit()
	})
	w.fyne.Canvas().SetOnTypedKey(func(key *fyne.KeyEvent) {
		if key.Name == fyne.KeyEscape {
			w.dismiss()
		}
	})
	return w
}

func (w *Window) shortcut(key fyne.KeyName, action func()) {
	shortcut := &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
	w.fyne.Canvas().AddShortcut(shortcut, func(fyne.Shortcut) { action() })
}

// Show raises the window, at a tab.
func (w *Window) Show(tab Tab) {
	if tab == Current {
		tab = w.current
	}
	w.visible = true
	w.control.ReadClients()
	w.open(tab)
	w.fyne.Show()
	w.fyne.RequestFocus()
}

// catchUp looks for what the user did elsewhere, such as carrying out a fix.
func (w *Window) catchUp() {
	w.behind(func() error {
		w.control.Reload()
		w.control.ReadClients()
		return nil
	}, w.done)
}

// dropOtherPages has them made anew, since a change of theme reaches only the
// page that is shown.
func (w *Window) dropOtherPages() {
	for tab, page := range w.pages {
		if page != nil && Tab(tab) != w.current {
			if w.pages[tab] = nil; page.leave != nil {
				page.leave()
			}
		}
	}
}

// Save stores the field being typed in.
func (w *Window) Save() { w.fyne.Canvas().Unfocus() }

func (w *Window) close() {
	w.Save()
	w.visible = false
	for _, page := range w.pages {
		if page != nil && page.leave != nil {
			page.leave()
		}
	}
	w.fyne.Hide()
	w.closed()
}

func (w *Window) open(tab Tab) {
	if tab != w.current {
		w.dismiss()
	}
	if tab == Clients {
		w.behind(func() error { w.control.ReadClients(); return nil }, func(error) {})
	}
	if _, inSidebar := w.fyne.Canvas().Focused().(*look.Link); !inSidebar {
		w.fyne.Canvas().Unfocus()
	}
	if w.pages[tab] == nil {
		build := [len(tabs)]func(*Window) *page{newOverview, newFolders, newProviders, newUsage, newActivity, newClients}
		w.pages[tab] = build[tab](w)
	}
	w.current = tab
	w.Render(w.control.State())
	w.stage.Objects = []fyne.CanvasObject{w.pages[tab].content}
	w.stage.Refresh()
}

// Render shows a new state.
func (w *Window) Render(state control.State) {
	if w.state = state; w.visible {
		w.sidebar.render(state, w.current)
		w.banner(state)
		w.pages[w.current].render(state)
	}
}

// done shows the outcome of an action at once, and an error in a dialog.
func (w *Window) done(err error) {
	w.Render(w.control.State())
	if err != nil {
		w.Alert(err)
	}
}

// behind does work that may be slow off the main thread, then goes on with then.
func (w *Window) behind(work func() error, then func(error)) {
	spawn(func() {
		err := work()
		fyne.Do(func() { then(err) })
	})
}

// spawn is a variable for tests, which have no main thread to come back to.
var spawn = func(work func()) { go work() }

// openFile shows a file in the program that the desktop has for it.
func (w *Window) openFile(path string) {
	link := &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	w.behind(func() error { return fyne.CurrentApp().OpenURL(link) }, w.done)
}

const margin = 28

func heading(title, purpose string) *fyne.Container {
	return look.Column(5, look.Title(title), look.Body(purpose).Toned(look.Muted).Wrapped())
}

// scrolling lays out a tab that may be taller than the window.
func scrolling(parts ...fyne.CanvasObject) fyne.CanvasObject {
	return look.Scrolling(look.Pad(margin-4, margin, look.Column(22, parts...)))
}

// filling lays out a tab whose middle takes the height that there is.
func filling(top, middle, bottom fyne.CanvasObject) fyne.CanvasObject {
	return look.Pad(margin-4, margin, look.Frame(top, bottom, nil, look.Pad(10, 0, middle)))
}
