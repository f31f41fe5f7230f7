package app

import (
	"confer/app/control"
	"confer/app/window"
)

// The two processes exchange lines of JSON on the window's stdin and stdout. The
// end of its stdin tells the window process to exit, so it cannot outlive the tray.

// A toWindow is a message from the tray process.
type toWindow struct {
	Shared control.Shared
	// Show, if set, raises the window.
	Show *showRequest `json:",omitempty"`
}

// A showRequest asks for the window.
type showRequest struct {
	window.Place
	// Alert is why something chosen in the menu did not happen.
	Alert string `json:",omitempty"`
}

// A toTray is a message from the window process.
type toTray struct {
	Action action
	// Text goes with copyAction and downloadAction.
	Text string `json:",omitempty"`
	// Notice goes with notifyAction.
	Notice control.Notice `json:",omitzero"`
	// Shown goes with idleAction, and counts the showRequests that the window has had.
	Shown int `json:",omitempty"`
}

type action string

const (
	startAction action = "start"
	stopAction  action = "stop"
	quitAction  action = "quit"
	// copyAction leaves the text with the process that stays, since on X11 a
	// clipboard ends with its owner.
	copyAction action = "copy"
	// checkAction says that the window has seen a provider's health change.
	checkAction action = "check"
	// downloadAction passes on control.State.Download.
	downloadAction action = "download"
	// notifyAction leaves a notification with the process that stays to hear a click on it.
	notifyAction action = "notify"
	// idleAction says that the window is closed, and has no work left.
	idleAction action = "idle"
	// noDisplayAction is the last word of a window that could not open.
	noDisplayAction action = "no-display"
)
