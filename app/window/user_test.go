package window

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"confer/app/control"
	"confer/app/look"
	"confer/server/config"
	"confer/server/proc"
	"confer/server/runs"
	"confer/server/testkit"
)

func TestMain(m *testing.M) {
	proc.RunWatcher()
	spawn = func(work func()) { work() }
	watchUsage = func(context.Context, func(history)) {} // it would never return
	look.After = func(time.Duration, func()) {}
	m.Run()
}

// A user works the real window and controller, in a home of their own. Nothing runs
// in the background, so a test calls catchUpFully where the watchers would have acted.
type user struct {
	*Window
	t    testing.TB
	home *testkit.Home
	tray *fakeHost
	// opened and edited are the files that were handed to the desktop.
	opened, edited []string
}

// A fakeHost does in this process what the tray's would.
type fakeHost struct {
	control    *control.Controller
	clipboard  string
	idle, quit bool
	notices    []control.Notice
}

func (h *fakeHost) Start()           { _ = h.control.Start() }
func (h *fakeHost) Stop()            { _ = h.control.Stop() }
func (h *fakeHost) Quit()            { h.quit = true }
func (h *fakeHost) Copy(text string) { h.clipboard = text }
func (h *fakeHost) Idle()            { h.idle = true }

func (h *fakeHost) Notify(notice control.Notice) { h.notices = append(h.notices, notice) }

func newUser(t testing.TB, tab Tab) *user { return newUserIn(t, testkit.NewHome(t), tab) }

func newUserIn(t testing.TB, home *testkit.Home, tab Tab) *user {
	home.Enter(t)
	testkit.WriteFiles(t, home.Bin, map[string]string{"confer-mcp": "", "confer-mcp.exe": ""})
	controller := control.New(filepath.Join(home.Bin, "confer"))
	t.Cleanup(controller.Close)
	u := &user{t: t, home: home, tray: &fakeHost{control: controller}}
	openFile = func(path string) error {
		u.opened = append(u.opened, path)
		return nil
	}
	editFile = func(path string) error {
		u.edited = append(u.edited, path)
		return nil
	}
	u.Window = New(test.NewTempApp(t), controller, u.tray)
	u.Show(Place{Tab: tab})
	return u
}

// catchUpFully lets the window hear of the settings, the providers' health and the runs.
func (u *user) catchUpFully() {
	u.t.Helper()
	u.control.Reload()
	u.control.CheckNow(u.t.Context())
	records, err := runs.List()
	testkit.Must(u.t, err)
	u.control.SetRuns(records)
	u.refresh()
}

// editByHand changes the file, and lets the window hear of it.
func (u *user) editByHand(key string, value any) {
	u.home.Set(key, value)
	u.catchUp()
}

func (u *user) saved() *config.Settings {
	u.t.Helper()
	settings, err := config.Load()
	if err != nil {
		u.t.Fatal(err)
	}
	return settings
}

func children(object fyne.CanvasObject) []fyne.CanvasObject {
	switch o := object.(type) {
	case *look.Text, *look.Button, *look.Entry, *look.Switch, *look.Prose:
	case *widget.List: // Its rows belong to the ListView that embeds it.
	case *look.ListView:
		return append([]fyne.CanvasObject{&o.List}, test.WidgetRenderer(o).Objects()...)
	case *fyne.Container:
		return o.Objects
	case fyne.Widget:
		return test.WidgetRenderer(o).Objects()
	}
	return nil
}

// all returns the visible objects of a type, in reading order.
func all[T fyne.CanvasObject](root fyne.CanvasObject) (found []T) {
	if !root.Visible() {
		return nil
	}
	if match, ok := root.(T); ok {
		found = append(found, match)
	}
	for _, child := range children(root) {
		found = append(found, all[T](child)...)
	}
	return found
}

func words(root fyne.CanvasObject) (texts []string) {
	for _, object := range all[fyne.CanvasObject](root) {
		switch o := object.(type) {
		case *look.Text:
			texts = append(texts, o.String())
		case *look.Button:
			texts = append(texts, o.Text+o.Name)
		case *look.Entry:
			texts = append(texts, o.Text, o.PlaceHolder)
		case *look.Prose:
			texts = append(texts, o.String())
		}
	}
	return texts
}

// screen is the open dialog, or else the window.
func (u *user) screen() fyne.CanvasObject {
	if dialog := u.fyne.Canvas().Overlays().Top(); dialog != nil {
		return dialog
	}
	return u.fyne.Content()
}

// near returns the controls of the smallest part of the screen that has both
// the label and such a control.
func near[T fyne.CanvasObject](u *user, label string) []T {
	u.t.Helper()
	var search func(root fyne.CanvasObject) []T
	search = func(root fyne.CanvasObject) []T {
		if !slices.Contains(words(root), label) {
			return nil
		}
		for _, child := range children(root) {
			if found := search(child); found != nil {
				return found
			}
		}
		return all[T](root)
	}
	found := search(u.screen())
	if found == nil {
		u.t.Fatalf("no %T near %q in %q", *new(T), label, words(u.screen()))
	}
	return found
}

// press presses the button with a label: the one beside another label, if given.
func (u *user) press(label string, beside ...string) {
	u.t.Helper()
	for _, button := range near[*look.Button](u, append(beside, label)[0]) {
		if button.Text+button.Name == label {
			test.Tap(button)
			return
		}
	}
	u.t.Fatalf("no button %q beside %q", label, beside)
}

func (u *user) flip(label string) { test.Tap(near[*look.Switch](u, label)[0]) }

func (u *user) fill(label, text string) *look.Entry {
	u.t.Helper()
	entry := near[*look.Entry](u, label)[0]
	u.fyne.Canvas().Focus(entry)
	entry.SetText(text)
	return entry
}

func (u *user) key(name fyne.KeyName) { u.fyne.Canvas().Focused().TypedKey(&fyne.KeyEvent{Name: name}) }

func (u *user) enter(label, text string) {
	u.t.Helper()
	u.fill(label, text)
	u.key(fyne.KeyReturn)
}

func (u *user) sees(texts ...string) {
	u.t.Helper()
	for _, text := range texts {
		if screen := strings.Join(words(u.screen()), "|"); !strings.Contains(screen, text) {
			u.t.Fatalf("no %q in:\n%s", text, screen)
		}
	}
}

func (u *user) seesNo(text string) {
	u.t.Helper()
	if screen := strings.Join(words(u.screen()), "|"); strings.Contains(screen, text) {
		u.t.Fatalf("unwanted %q in:\n%s", text, screen)
	}
}

func (u *user) read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// shortcut presses Ctrl with a key, and delivers that as Fyne's driver does.
func (u *user) shortcut(key fyne.KeyName) {
	shortcut := &desktop.CustomShortcut{KeyName: key, Modifier: fyne.KeyModifierShortcutDefault}
	taker, takes := u.fyne.Canvas().Focused().(fyne.Shortcutable)
	if !takes {
		taker = u.fyne.Canvas().(fyne.Shortcutable)
	}
	taker.TypedShortcut(shortcut)
}

// prose returns the selectable text that holds some words.
func (u *user) prose(words string) *look.Prose {
	u.t.Helper()
	for _, prose := range all[*look.Prose](u.screen()) {
		if strings.Contains(prose.String(), words) {
			return prose
		}
	}
	u.t.Fatalf("no selectable text has %q", words)
	return nil
}

// followCitation follows the first link in a text, with the keyboard.
func (u *user) followCitation(words string) {
	u.t.Helper()
	u.fyne.Canvas().Focus(u.prose(words))
	u.key(fyne.KeyRight)
	u.key(fyne.KeyReturn)
}
