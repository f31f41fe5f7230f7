//go:build real && linux

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"confer/server/testkit"
	"confer/server/testkit/standin"
)

// These know colours of the light theme.
func isSidebar(red, green, blue int) bool { return red == 0xef && green == 0xf0 && blue == 0xf4 }
func isAccent(red, _, blue int) bool      { return blue > red+60 }

// openWindow starts the app, and returns once its window has been drawn.
func (d *desktop) openWindow() {
	d.Setenv("FYNE_THEME", "light")
	d.launch("--settings")
	d.awaitDrawn()
}

func (d *desktop) awaitDrawn() {
	d.t.Helper()
	testkit.Eventually(d.t, "the window is drawn", func() bool { return d.pixels(isSidebar) > 50_000 })
}

func TestTheFirstTabShowsARing(t *testing.T) {
	d := newDesktop(t).withBus().withTray().withModel()
	d.openWindow()
	d.await("Ollama: ready") // so that nothing else is left to redraw the window
	before := d.pixels(isAccent)
	d.press("Tab")
	testkit.Eventually(t, "the ring shows", func() bool { return d.pixels(isAccent) > before+200 })
}

func TestAQuestionToAnAgentOutlastsTheWindow(t *testing.T) {
	d := newDesktop(t).withBus().withTray().withModel()
	claude := standin.Install(t, d.Home, "claude", standin.Script{
		Calls: []testkit.ToolCall{{Name: "read_file", Args: testkit.Args{"path": "main.go"}}},
		Hang:  true,
	})
	d.Set("chain", []string{"claude"})
	d.openWindow()
	const pastTheSidebar = 8
	d.press(append(slices.Repeat([]string{"Tab"}, pastTheSidebar), "Return")...)
	testkit.Eventually(t, "the agent has read the file through the app", func() bool {
		calls := claude.Calls()
		return len(calls) == 1 && strings.Contains(strings.Join(calls[0].Results, ""), "package main")
	})

	d.press("ctrl+w")
	testkit.Eventually(t, "the window is closed", func() bool { return d.window() == "" })
	d.click("Cancel: Analysis in project (Confer) of *, asking Claude Code")
	d.await("*Analysis in project: cancelled")
	testkit.Eventually(t, "only the tray is left", func() bool { return len(d.appProcesses()) == 1 && claude.Calls()[0].Gone() })
}

func TestCtrlQQuitsTheWholeApp(t *testing.T) {
	d := newDesktop(t).withBus().withTray().withModel()
	d.openWindow()
	d.await(running)
	d.press("ctrl+q")
	testkit.Eventually(t, "nothing is left", func() bool { return len(d.appProcesses())+len(d.servers()) == 0 })
}

const notificationService, notificationPath, notificationID = "org.freedesktop.Notifications", "/org/freedesktop/Notifications", uint32(7)

// notifications plays the desktop's part, and gives each one's title and body.
func (d *desktop) notifications() <-chan string {
	notified := make(chan string, 4)
	notify := func(_ string, _ uint32, _, title, body string, _ []string, _ map[string]dbus.Variant, _ int32) (uint32, *dbus.Error) {
		notified <- title + ". " + body
		return notificationID, nil
	}
	testkit.Must(d.t, d.bus.ExportMethodTable(map[string]any{"Notify": notify}, notificationPath, notificationService))
	_, err := d.bus.RequestName(notificationService, 0)
	testkit.Must(d.t, err)
	return notified
}

func TestADownloadIsFollowedFromTheTray(t *testing.T) {
	d := newDesktop(t).withBus().withTray()
	notified := d.notifications()
	diskFills := make(chan struct{})
	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/pull" {
			_, _ = io.WriteString(w, `{"models":[]}`)
			return
		}
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, `{"digest":"a","total":4000,"completed":1000}`)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-diskFills:
			_, _ = io.WriteString(w, `{"error":"no space left on device"}`)
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(ollama.Close)
	d.Set("providers.ollama.url", ollama.URL)
	d.openWindow()
	const pixelsOfTwoButtons = 4500 // Ask and Download
	testkit.Eventually(t, "the download is offered", func() bool { return d.pixels(isAccent) > pixelsOfTwoButtons })
	const toDownload = 12
	d.press(append(slices.Repeat([]string{"Tab"}, toDownload), "space")...)
	d.await("Downloading *: 25%")

	d.press("ctrl+w")
	testkit.Eventually(t, "the window is closed", func() bool { return d.window() == "" })
	close(diskFills)
	testkit.Eventually(t, "there is a notification", func() bool { return len(notified) > 0 })
	contains(t, <-notified, "no space left on device")
	d.await("Running, but no provider*")
}

func TestANotificationSaysThatACallWentElsewhere(t *testing.T) {
	d := newDesktop(t).withBus().withTray().withModel()
	notified := d.notifications()
	standin.Install(t, d.Home, "claude", standin.Script{Answer: "## Analysis\nThe whole program is one empty package."})
	d.Set("chain", []string{"ollama", "claude"})
	d.Set("providers.ollama.url", "http://"+testkit.FreeAddress(t))
	d.launch()
	d.await(running)
	contains(t, d.ask(d.token(), "What is this?"), "one empty package")
	testkit.Eventually(t, "there is a notification", func() bool { return len(notified) > 0 })
	contains(t, <-notified, "Analysis in project went to Claude Code. It was meant for Ollama")

	testkit.Eventually(t, "a click on it opens the window", func() bool {
		testkit.Must(t, d.bus.Emit(notificationPath, notificationService+".ActionInvoked", notificationID, "default"))
		return d.window() != ""
	})
}
