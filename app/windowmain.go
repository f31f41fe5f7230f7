package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"fyne.io/fyne/v2"

	"confer/app/autostart"
	"confer/app/control"
	"confer/app/desktop"
	"confer/app/quiet"
	"confer/app/window"
	"confer/assets"
	"confer/server/service"
)

// windowMain is the process that shows the window. It is the window's Host.
type windowMain struct {
	fyne    fyne.App
	control *control.Controller
	// These two belong to the main thread.
	window *window.Window
	shown  int

	sending sync.Mutex
	toTray  *json.Encoder
}

func runWindow(program string, toolkit Toolkit) error {
	fromTray := json.NewDecoder(os.Stdin)
	var first toWindow
	if err := fromTray.Decode(&first); err != nil {
		return fmt.Errorf("%s is for the tray's own use; to open the window, run confer %s", windowFlag, settingsFlag)
	}
	w := &windowMain{control: control.New(program), toTray: json.NewEncoder(os.Stdout)}
	os.Stdout = os.Stderr // a library that prints must not break a message
	defer w.control.Close()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go w.control.Watch(ctx)

	w.fyne = toolkit.NewApp(fyne.AppMetadata{
		ID: autostart.ID, Name: "Confer", Version: service.Version,
		Icon:       fyne.NewStaticResource("confer.png", assets.Icon),
		Migrations: map[string]bool{"fyneDo": true},
	})
	w.fyne.Lifecycle().SetOnStarted(func() {
		quiet.End()
		w.window = window.New(w.fyne, w.control, w)
		desktop.AdoptWindow(func() {
			fyne.Do(func() { w.window.Show(window.Place{Tab: window.Current}) })
		})
		w.receive(first)
		go w.listen(fromTray)
		go w.follow(ctx)
	})
	w.runFyne()
	return nil
}

func (w *windowMain) runFyne() {
	// Fyne tells of a display that it cannot open only by panicking.
	defer func() {
		if w.window == nil && recover() != nil {
			w.send(toTray{Action: noDisplayAction})
		}
	}()
	w.fyne.Run()
}

// listen obeys the tray process until that lets go.
func (w *windowMain) listen(fromTray *json.Decoder) {
	for {
		var message toWindow
		if fromTray.Decode(&message) != nil {
			break
		}
		fyne.Do(func() { w.receive(message) })
	}
	fyne.Do(func() {
		w.window.Save()
		w.fyne.Quit()
	})
}

func (w *windowMain) receive(message toWindow) {
	w.control.SetShared(message.Shared)
	if message.Show == nil {
		return
	}
	w.shown++
	w.window.Show(message.Show.Place)
	desktop.Activate()
	if message.Show.Alert != "" {
		w.window.Alert(errors.New(message.Show.Alert))
	}
}

// follow redraws the window after each change.
func (w *windowMain) follow(ctx context.Context) {
	var before control.State
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.control.Changed:
		}
		fyne.Do(func() { w.window.Render(w.control.State()) })
		now := w.control.State()
		w.tellTray(before, now)
		before = now
		time.Sleep(redrawPause)
	}
}

// tellTray passes on what the tray cannot see, or would take up to a minute to.
func (w *windowMain) tellTray(before, now control.State) {
	if !slices.Equal(now.ProviderLines(), before.ProviderLines()) {
		w.send(toTray{Action: checkAction})
	}
	if now.Download != before.Download {
		w.send(toTray{Action: downloadAction, Text: now.Download})
	}
}

func (w *windowMain) send(message toTray) {
	w.sending.Lock()
	defer w.sending.Unlock()
	_ = w.toTray.Encode(message) // if the tray has gone, listen ends this process
}

func (w *windowMain) Start()           { w.send(toTray{Action: startAction}) }
func (w *windowMain) Stop()            { w.send(toTray{Action: stopAction}) }
func (w *windowMain) Quit()            { w.send(toTray{Action: quitAction}) }
func (w *windowMain) Copy(text string) { w.send(toTray{Action: copyAction, Text: text}) }
func (w *windowMain) Idle()            { w.send(toTray{Action: idleAction, Shown: w.shown}) }

func (w *windowMain) Notify(notice control.Notice) {
	w.send(toTray{Action: notifyAction, Notice: notice})
}
