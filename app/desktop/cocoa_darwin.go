package desktop

/*
#cgo LDFLAGS: -framework Cocoa

void confer_adopt_tray(void);
void confer_adopt_window(void);
void confer_activate(void);
*/
import "C"

// onReopen is set once, before the event loop starts.
var onReopen func()

//export conferReopened
func conferReopened() { go onReopen() }

// AdoptTray has reopened called when the user opens the running app again, which on
// macOS starts no second process. Call it on the main thread, before the tray runs.
func AdoptTray(reopened func()) {
	onReopen = reopened
	C.confer_adopt_tray()
}

// AdoptWindow is AdoptTray for the window's process. It also keeps that process out
// of the Dock, and at logout closes the window and ends the process, with no return
// from Fyne's loop. Call it once, on the main thread, when Fyne runs.
func AdoptWindow(reopened func()) {
	onReopen = reopened
	C.confer_adopt_window()
}

// Activate brings this process to the front, which macOS does not do by itself for
// an app that is not in the Dock. Call it on the main thread.
func Activate() { C.confer_activate() }
