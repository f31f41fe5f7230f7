package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"confer/app/autostart"
	"confer/app/control"
	"confer/app/desktop"
	"confer/app/instance"
	"confer/app/tray"
	"confer/app/window"
	"confer/server/clientconfig"
	"confer/server/config"
)

// trayMain is the process that stays all day.
type trayMain struct {
	control *control.Controller
	tray    *tray.Tray
	window  *windowLauncher
	toolkit Toolkit

	// lifetime ends when the app is to quit. Only a cause that is a fatalError is a fault.
	lifetime context.Context
	quit     context.CancelCauseFunc
}

func runTray(program, option string, toolkit Toolkit) error {
	folder := filepath.Join(config.Home(), "app")
	only, err := instance.Claim(folder)
	switch {
	case errors.Is(err, instance.ErrRunning) && option == autostart.Flag:
		return nil
	case errors.Is(err, instance.ErrRunning):
		return instance.Knock(folder)
	case err != nil:
		return err
	}
	defer only.Close()

	// The tray does little and stays all day, so its memory matters more than its speed.
	debug.SetGCPercent(25)
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	t := &trayMain{control: control.New(program), toolkit: toolkit}
	t.lifetime, t.quit = context.WithCancelCause(signalled)
	t.window = &windowLauncher{command: windowCommand(program), handle: t.handle, closed: t.windowClosed}
	t.tray = tray.New(t.control.State(), t.actions())
	t.run(option, only.Knocks)

	if fatal, ok := errors.AsType[fatalError](context.Cause(t.lifetime)); ok {
		return fatal
	}
	return nil
}

// A fatalError is why the app quit when the user did not ask it to.
type fatalError struct{ error }

func (t *trayMain) run(option string, knocks <-chan struct{}) {
	go t.control.Watch(t.lifetime)
	// Nothing waits for follow: at logout on macOS it may itself be waiting for the main thread.
	go t.follow(knocks)
	go t.greet(option)

	childrenGone := make(chan struct{})
	go func() {
		defer close(childrenGone)
		t.control.KeepServer(t.lifetime)
		t.window.wait()
	}()
	desktop.AdoptTray(func() { t.open(window.Current) })
	t.tray.Run(childrenGone, func() {
		t.quit(nil)
		<-childrenGone
	})
}

// follow keeps the tray and the window up to date, and tells the news.
func (t *trayMain) follow(knocks <-chan struct{}) {
	news := control.NewNews(time.Now())
	settled := time.NewTimer(settleTime)
	for {
		select {
		case <-t.lifetime.Done():
			return
		case <-settled.C:
			debug.FreeOSMemory() // an idle Go program keeps its garbage for minutes
			unmapProgram()
		case <-knocks:
			t.open(window.Current)
		case <-t.control.Changed:
			state := t.control.State()
			t.tray.Render(state)
			t.window.share(state.Shared)
			for _, notice := range news.Next(state) {
				t.notify(notice)
			}
			settled.Reset(settleTime)
			time.Sleep(redrawPause)
		}
	}
}

const (
	// redrawPause has a burst of changes drawn once.
	redrawPause = 50 * time.Millisecond
	// settleTime is how long nothing must change for the tray to count as at rest.
	settleTime = 2 * time.Second
)

// greet makes sure that the user can find the app that they just started.
func (t *trayMain) greet(option string) {
	if option == autostart.Flag {
		t.awaitPanel()
	}
	_, err := os.Stat(config.Path())
	isFirstRun := err != nil && option == ""
	if option == settingsFlag || isFirstRun || !tray.Hosted() {
		t.open(window.Current)
	}
}

// awaitPanel allows for a panel that starts after us at login.
func (t *trayMain) awaitPanel() {
	waiting, cancel := context.WithTimeout(t.lifetime, 15*time.Second)
	defer cancel()
	for waiting.Err() == nil && !tray.Hosted() {
		time.Sleep(500 * time.Millisecond)
	}
}

func (t *trayMain) actions() tray.Actions {
	return tray.Actions{
		Settings: func() { t.open(window.Current) },
		Overview: func() { t.open(window.Overview) },
		Activity: func() { t.open(window.Activity) },
		OpenRun:  t.openRun,
		Quit:     func() { t.quit(nil) },
		Toggle:   func() { t.alert(t.control.Toggle()) },
		Cancel:   func(run string) { t.alert(t.control.Cancel(run)) },
		Copy:     func(client clientconfig.Client) { t.alert(t.copySnippet(client)) },
	}
}

func (t *trayMain) copySnippet(client clientconfig.Client) error {
	snippet, err := t.control.Snippet(client, false)
	if err != nil {
		return err
	}
	return t.toolkit.Copy(snippet)
}

// handle does what the window asks.
func (t *trayMain) handle(message toTray) {
	switch message.Action {
	case startAction:
		t.alert(t.control.Start())
	case stopAction:
		t.alert(t.control.Stop())
	case copyAction:
		t.alert(t.toolkit.Copy(message.Text))
	case checkAction:
		t.control.Check(false)
	case downloadAction:
		t.control.SetDownload(message.Text)
	case notifyAction:
		t.notify(message.Notice)
	case quitAction:
		t.quit(nil)
	case noDisplayAction:
		t.quit(fatalError{errNoDisplay})
	}
}

func (t *trayMain) windowClosed(err error) {
	t.control.SetDownload("") // a download ends with the window's process
	// With no icon, nothing would be left to see or to quit from.
	hosted := tray.Hosted()
	switch {
	case !hosted && err == nil:
		t.quit(nil)
	case !hosted:
		t.quit(fatalError{fmt.Errorf("the window failed: %w", err)})
	case err != nil:
		t.notify(control.Notice{Title: "Confer's window closed unexpectedly", Body: err.Error()})
	}
}

// notify shows a notice, which a click on leads to its run, or else to Overview.
func (t *trayMain) notify(notice control.Notice) {
	place := window.Place{Tab: window.Overview, Run: notice.Run}
	go desktop.Notify(notice.Title, notice.Body, func() { t.show(showRequest{Place: place}) })
}

func (t *trayMain) open(tab window.Tab) { t.show(showRequest{Place: window.Place{Tab: tab}}) }

func (t *trayMain) openRun(id string) {
	t.show(showRequest{Place: window.Place{Tab: window.Activity, Run: id}})
}

// alert shows why something that the user chose did not happen.
func (t *trayMain) alert(err error) {
	if err != nil {
		t.show(showRequest{Place: window.Place{Tab: window.Current}, Alert: err.Error()})
	}
}

func (t *trayMain) show(request showRequest) {
	err := t.window.show(t.lifetime, request)
	if err != nil && t.lifetime.Err() == nil {
		t.windowClosed(err)
	}
}
