// Package tray shows a control.State as an icon and a menu, and passes each click to
// an action. It uses systray itself and not Fyne's wrapper, which loads OpenGL at
// once (80 MiB) and rebuilds the whole menu on each change.
//
// It cannot make a desktop show the icon: see Hosted.
package tray

import (
	"runtime"
	"sync"
	"time"

	"fyne.io/systray"

	"confer/app/control"
	"confer/assets"
	"confer/server/clientconfig"
)

// Actions are what the menu does. They are called from other goroutines.
type Actions struct {
	Toggle, Settings, Overview, Activity, Quit func()
	Cancel, OpenRun                            func(run string)
	Copy                                       func(clientconfig.Client)
}

// A Tray is the icon and its menu.
type Tray struct {
	actions Actions

	mu    sync.Mutex
	items *items // nil unless the menu is showing
	state control.State
	shown menu
}

// items are the lines whose text is in a menu, under the same names.
type items struct {
	status, toggle, today, tokens *systray.MenuItem
	moreCalls, absentTitle        *systray.MenuItem
	calls                         [maxCalls]*systray.MenuItem
	results                       [maxResults]*systray.MenuItem
	inUse, absent                 [maxProviders]*systray.MenuItem
}

// New returns a tray that is not shown yet.
func New(state control.State, actions Actions) *Tray {
	return &Tray{state: state, actions: actions}
}

// Run shows the icon until stop is closed. It must be called on the main thread.
// When the system ends the app, as at logout, the process lasts until ending returns.
func (t *Tray) Run(stop <-chan struct{}, ending func()) {
	if !possible() {
		<-stop
		return
	}
	if runtime.GOOS == "linux" {
		systray.SetTitle("Confer") // the item's id; on macOS it would stand beside the icon
	}
	ready := func() {
		t.build()
		go func() {
			<-stop
			t.stopDrawing()
			systray.Quit()
		}()
	}
	systray.Run(ready, ending)
}

// stopDrawing waits for a Render that is under way. On Linux, systray panics at a change
// that comes after Quit.
func (t *Tray) stopDrawing() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.items = nil
}

// build makes every line that the menu may need, since systray can add lines only
// at the end. Those not in use are hidden.
func (t *Tray) build() {
	m := &items{}
	m.status = addLine("Confer", t.actions.Overview)
	m.toggle = addLine(control.Stop, t.actions.Toggle)
	for i := range m.calls {
		m.calls[i] = addSpareLine(func() { t.actions.Cancel(t.current().calls[i].id) })
	}
	m.moreCalls = addSpareLine(t.actions.Activity)

	systray.AddSeparator()
	m.today = addSpareLine(t.actions.Activity)
	m.tokens = addSpareLine(t.actions.Overview)
	for i := range m.results {
		m.results[i] = addSpareLine(func() { t.actions.OpenRun(t.current().results[i].id) })
	}

	systray.AddSeparator()
	for i := range m.inUse {
		m.inUse[i] = addSpareLine(t.actions.Overview)
	}
	m.absentTitle = systray.AddMenuItem("", "")
	for i := range m.absent {
		m.absent[i] = onClick(m.absentTitle.AddSubMenuItem("", ""), t.actions.Overview)
		m.absent[i].Hide()
	}
	m.absentTitle.Hide()

	systray.AddSeparator()
	snippets := systray.AddMenuItem("Copy MCP config", "")
	for _, client := range clientconfig.All() {
		onClick(snippets.AddSubMenuItem(client.Title, ""), func() { t.actions.Copy(client) })
	}
	addLine("Activity", t.actions.Activity)
	addLine("Settings", t.actions.Settings)
	systray.AddSeparator()
	addLine("Quit", t.actions.Quit)

	t.mu.Lock()
	defer t.mu.Unlock()
	t.items = m
	t.draw()
}

func addLine(title string, action func()) *systray.MenuItem {
	return onClick(systray.AddMenuItem(title, ""), action)
}

func addSpareLine(action func()) *systray.MenuItem {
	item := addLine("", action)
	item.Hide()
	return item
}

func onClick(item *systray.MenuItem, action func()) *systray.MenuItem {
	go func() {
		for range item.ClickedCh {
			go action() // systray drops a click that nobody is waiting for
		}
	}()
	return item
}

func (t *Tray) current() menu {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.shown
}

// Render shows a new state.
func (t *Tray) Render(state control.State) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state = state
	if t.items != nil {
		t.draw()
	}
}

func (t *Tray) draw() {
	old := t.shown
	next := old.next(t.state, time.Now())
	t.shown = next
	if next.icon != old.icon {
		icon, _ := assets.Tray.ReadFile(iconFile(next.icon))
		systray.SetTemplateIcon(icon, icon) // macOS draws the shape in the menu bar's own colour
	}
	if next.status != old.status {
		systray.SetTooltip(tooltip(next.status))
	}

	m := t.items
	retitle(m.status, old.status, next.status)
	retitle(m.toggle, old.toggle, next.toggle)
	retitle(m.moreCalls, old.moreCalls, next.moreCalls)
	retitle(m.today, old.today, next.today)
	retitle(m.tokens, old.tokens, next.tokens)
	retitle(m.absentTitle, old.absentTitle, next.absentTitle)
	for i := range maxCalls {
		retitle(m.calls[i], old.calls[i].label, next.calls[i].label)
	}
	for i := range maxResults {
		retitle(m.results[i], old.results[i].label, next.results[i].label)
	}
	for i := range maxProviders {
		retitle(m.inUse[i], old.inUse[i], next.inUse[i])
		retitle(m.absent[i], old.absent[i], next.absent[i])
	}
}

func retitle(item *systray.MenuItem, old, text string) {
	switch text {
	case old:
	case "":
		item.Hide()
	default:
		item.SetTitle(escape(oneLine(text)))
		item.Show()
	}
}
