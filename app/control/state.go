package control

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"confer/app/supervisor"
	"confer/server/access"
	"confer/server/config"
	"confer/server/provider"
	"confer/server/runs"
)

// State is all that the tray and the window show. Its slices and maps are replaced,
// never changed, so a copy may be kept.
type State struct {
	// Settings are those in force, or the defaults while Unusable.
	Settings *config.Settings
	// Fault is what is wrong with the settings file.
	Fault string
	// Unusable is set while there are no settings to trust, and no call is taken.
	Unusable bool
	// Vanished is set when that is because a file with restrictions has gone.
	Vanished bool
	// Warnings are the other problems with the settings.
	Warnings []provider.Health
	AtLogin  bool
	Shared
	// Download says how far a model's download has come, and is empty while there is none.
	Download string

	Providers []Provider // the chain first
	Checking  bool       // the user asked for a fresh check, which has not ended
	Roots     []access.Root
	Runs      []runs.Record // newest first
	// localAnalyses tells, for each of today's ended runs, whether it is an analysis
	// that returned a result and sent code only to local models.
	localAnalyses map[string]bool

	// The rest is empty until the window asks for it.
	Clients  []Client
	Projects []Project
	// Questions has the first line of each run's question, by the run's id.
	Questions map[string]string
	Tasks     map[TaskName]Task
	// Question is the last that was asked in the window, and Answer is nil until it has one.
	Question string
	Answer   *Answer
}

// A Mood is what the tray's icon shows. It is also the icon's file name.
type Mood string

// The moods.
const (
	Stopped   Mood = "stopped"
	Ready     Mood = "ready"
	Working   Mood = "working"
	Attention Mood = "attention"
)

// Summary is the one thing most worth knowing now.
func (s State) Summary() (Mood, string) {
	running := len(s.Running())
	switch {
	case s.Vanished:
		return Attention, "The settings file has gone"
	case s.Fault != "":
		return Attention, "The settings file has an error"
	case s.Held:
		return Attention, "Only the shared server is stopped"
	case s.Settings.Paused:
		// Before the calls, which take a moment to end once the user has said Stop.
		return Stopped, "Confer is stopped"
	case s.Server.Phase == supervisor.Failed:
		return Attention, "Server failed: " + s.Server.Reason
	case s.Server.Reason != "":
		return Attention, "Restarting: " + s.Server.Reason
	case running > 0:
		return Working, "Working on " + english.Plural(running, "call", "")
	case s.Download != "":
		return Working, s.Download
	case s.Server.Phase != supervisor.Running:
		return Stopped, "Starting…"
	case len(s.Warnings) > 0:
		return Attention, "Running, but a setting needs a look"
	case s.chainIsDown():
		return Attention, "Running, but no provider in the chain is ready"
	default:
		return Ready, "Confer is running"
	}
}

// Explanation adds to the Summary what it means for the user's clients.
func (s State) Explanation() string {
	switch {
	case s.Settings.Paused:
		return "Every call is refused, also by the servers that your clients started."
	case s.Server.Phase == supervisor.Failed:
		return "Clients that start their own server still work. Start tries again."
	case s.Server.Phase == supervisor.Running:
		return "Shared server at " + s.Server.URL
	default:
		return ""
	}
}

// chainIsDown is false for a chain that the user has wholly switched off.
func (s State) chainIsDown() bool {
	anyOn := slices.ContainsFunc(s.Providers, func(p Provider) bool { return p.InChain && p.On() })
	return anyOn && s.NeedsProvider()
}

// NeedsProvider reports whether the checks have found nobody to answer a question.
func (s State) NeedsProvider() bool {
	mayAnswer := func(p Provider) bool { return p.InChain && p.On() && (p.Health.OK || !p.Checked()) }
	return !slices.ContainsFunc(s.Providers, mayAnswer)
}

// NeedsClient reports whether no agent is known to use Confer.
func (s State) NeedsClient() bool {
	connected := slices.ContainsFunc(s.Clients, func(c Client) bool { return c.Connected && !c.Off })
	called := slices.ContainsFunc(s.Runs, cameFromAgent)
	return s.Clients != nil && !connected && !called
}
