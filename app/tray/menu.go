package tray

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"confer/app/control"
	"confer/server/runs"
)

// The menu has this many lines for each; the window has the rest.
const maxProviders, maxCalls, maxResults = 12, 6, 3

// A menu is the tray's changing text. An empty text hides its line. The desktop
// hears only of what differs from the last menu.
type menu struct {
	icon           control.Mood
	status, toggle string
	today, tokens  string
	// calls are running, and moreCalls counts those that have no line.
	calls     [maxCalls]runLine
	moreCalls string
	results   [maxResults]runLine
	inUse     [maxProviders]string
	// absent are the other providers, in a submenu with the title absentTitle.
	absent      [maxProviders]string
	absentTitle string
}

// A runLine is a line of the menu that stands for one run.
type runLine struct{ id, label string }

// next returns the menu that follows m.
func (m menu) next(state control.State, now time.Time) menu {
	today := state.Today(now)
	next := menu{toggle: state.Toggle(), today: today.CallsText(), tokens: today.TokensText()}
	next.icon, next.status = state.Summary()
	next.placeCalls(state, m.calls)
	for i, run := range state.LastResults(maxResults) {
		next.results[i] = runLine{run.ID, resultLabel(state, run)}
	}

	inUse, absent := state.ProvidersByUse()
	copy(next.inUse[:], providerLabels(inUse))
	copy(next.absent[:], providerLabels(absent))
	if len(absent) > 0 {
		next.absentTitle = fmt.Sprintf("Providers not in use (%d)", len(absent))
	}
	return next
}

// placeCalls leaves each call on the line that it had before, so that Cancel cannot
// land on another call as the list shifts.
func (m *menu) placeCalls(state control.State, before [maxCalls]runLine) {
	var waiting []runLine
	for _, run := range state.Running() {
		line := runLine{run.ID, cancelLabel(state, run)}
		place := slices.IndexFunc(before[:], func(old runLine) bool { return old.id == run.ID })
		if place >= 0 {
			m.calls[place] = line
		} else {
			waiting = append(waiting, line)
		}
	}
	for i := range m.calls {
		if m.calls[i].id == "" && len(waiting) > 0 {
			m.calls[i] = waiting[0]
			waiting = waiting[1:]
		}
	}
	if len(waiting) > 0 {
		m.moreCalls = fmt.Sprintf("%d more running…", len(waiting))
	}
}

// cancelLabel gives the start and the provider, since an agent often makes several
// calls in one folder at once.
func cancelLabel(state control.State, run runs.Record) string {
	label := "Cancel: " + control.Describe(run) + " of " + run.Started.Local().Format(time.TimeOnly)
	if len(run.Asked) == 0 || run.Tool == runs.ReviewTool {
		return label
	}
	return label + ", asking " + state.Provider(run.Asked[len(run.Asked)-1]).Title()
}

// resultLabel gives a time of day and not an age, which would need a timer to stay true.
func resultLabel(state control.State, run runs.Record) string {
	return control.Clock(run.Started) + "  " + control.Subject(run) + ": " + state.Outcome(run)
}

func providerLabels(providers []control.Provider) []string {
	var labels []string
	for _, p := range providers {
		labels = append(labels, p.Line())
	}
	return labels
}

// tooltip names the app, which an icon among others does not.
func tooltip(status string) string {
	if strings.HasPrefix(status, "Confer") {
		return oneLine(status)
	}
	return oneLine("Confer: " + status)
}

// oneLine makes any text fit a menu. D-Bus drops a sender of invalid text.
func oneLine(text string) string {
	const longest = 85
	letters := []rune(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
	if len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return string(letters)
}

// escape doubles the sign that would mark the next letter as a shortcut.
func escape(text string) string {
	switch runtime.GOOS {
	case "darwin":
		return text
	case "windows":
		return strings.ReplaceAll(text, "&", "&&")
	default:
		return strings.ReplaceAll(text, "_", "__")
	}
}

func iconFile(mood control.Mood) string {
	if runtime.GOOS == "windows" {
		return "tray/" + string(mood) + ".ico"
	}
	return "tray/" + string(mood) + ".png"
}
