// Package app joins the tray, the window and the controller into the desktop app.
package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"confer/app/autostart"
	"confer/app/control"
	"confer/app/instance"
	"confer/app/quiet"
	"confer/app/tray"
	"confer/app/window"
	"confer/assets"
	"confer/server/clientconfig"
	"confer/server/config"
	"confer/server/service"
)

const help = `Confer's desktop app: a tray icon, a settings window and the shared server.

  confer             start in the tray, or show the window if already running
  confer --settings  start, and open the window
  confer --version   print the version

The command line and the MCP server are confer-mcp.
`

var errNoDisplay = errors.New("there is no display for the app; use confer-mcp instead (see confer-mcp --help)")

// Run runs the app until the user quits. newApp makes the Fyne app.
func Run(args []string, newApp func(fyne.AppMetadata) fyne.App) error {
	option := strings.Join(args, " ")
	switch option {
	case "", "--settings", autostart.Flag:
	case "--version":
		fmt.Println("confer", service.Version)
		return nil
	case "--help", "-h":
		fmt.Print(help)
		return nil
	default:
		return fmt.Errorf("unknown argument %q; the commands are those of confer-mcp (see confer --help)", option)
	}
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "" {
		return errNoDisplay
	}
	if config.Home() == "" {
		return errors.New("there is no home folder; set HOME or CONFER_HOME")
	}
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return err
	}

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

	d := &desktop{control: control.New(program), fyne: newApp(fyne.AppMetadata{
		ID: autostart.ID, Name: "Confer", Version: service.Version,
		Icon:       fyne.NewStaticResource("confer.png", assets.Icon),
		Migrations: map[string]bool{"fyneDo": true},
	})}
	return d.run(option, only.Knocks)
}

type desktop struct {
	fyne    fyne.App
	control *control.Controller
	tray    *tray.Tray
	window  *window.Window // made when first shown, since it loads OpenGL
}

func (d *desktop) run(option string, knocks <-chan struct{}) (err error) {
	ctx, quit := context.WithCancel(context.Background())
	defer quit()
	serverGone := make(chan struct{})
	d.fyne.Lifecycle().SetOnStarted(func() {
		quiet.End()
		leaveDock()
		d.tray = tray.Open(d.control.State(), d.trayActions())
		go func() {
			defer close(serverGone)
			d.control.Run(ctx)
		}()
		go d.follow(ctx, knocks)
		go d.greet(option)
	})

	// Fyne tells of a display that it cannot open only by panicking.
	defer func() {
		if d.tray == nil && recover() != nil {
			err = errNoDisplay
		}
	}()
	d.fyne.Run()

	d.tray.Close()
	quit()
	<-serverGone
	return nil
}

// follow keeps the tray and the window up to date.
func (d *desktop) follow(ctx context.Context, knocks <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-knocks:
			d.open(window.Current)
		case <-d.control.Changed:
			d.tray.Render(d.control.State())
			fyne.Do(func() {
				if d.window != nil {
					d.window.Render(d.control.State())
				}
			})
			time.Sleep(50 * time.Millisecond) // a burst of changes is drawn once
		}
	}
}

// greet makes sure that the user can find the app that they just started.
func (d *desktop) greet(option string) {
	// At login the panel may start after us.
	for tries := 0; option == autostart.Flag && !tray.Hosted() && tries < 30; tries++ {
		time.Sleep(500 * time.Millisecond)
	}
	if option == "--settings" || !tray.Hosted() {
		d.open(window.Current)
	} else if _, err := os.Stat(config.Path()); err != nil && option == "" {
		d.fyne.SendNotification(fyne.NewNotification("Confer is in the tray", "Choose Settings in its menu to set it up."))
	}
}

func (d *desktop) trayActions() tray.Actions {
	return tray.Actions{
		Settings: func() { d.open(window.Current) },
		Overview: func() { d.open(window.Overview) },
		Activity: func() { d.open(window.Activity) },
		Quit:     func() { fyne.Do(d.quit) },
		Toggle:   func() { d.alert(d.control.Toggle()) },
		Cancel:   func(run string) { d.alert(d.control.Cancel(run)) },
		Copy: func(client clientconfig.Client) {
			snippet, err := d.control.Snippet(client, false)
			if d.alert(err); err == nil {
				fyne.Do(func() { d.fyne.Clipboard().SetContent(snippet) })
			}
		},
	}
}

func (d *desktop) quit() {
	if d.window != nil {
		d.window.Save()
	}
	d.fyne.Quit()
}

func (d *desktop) open(tab window.Tab) {
	fyne.Do(func() {
		if d.window == nil {
			d.window = window.New(d.fyne, d.control, func() {
				if !tray.Hosted() {
					d.fyne.Quit() // nothing would be left to see or to quit from
				}
			})
		}
		d.window.Show(tab)
	})
}

// alert shows why something chosen in the menu did not happen.
func (d *desktop) alert(err error) {
	if err != nil {
		d.open(window.Current)
		fyne.Do(func() { d.window.Alert(err) })
	}
}
