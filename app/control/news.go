package control

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"confer/server/runs"
)

// A run is long when the user has probably turned to something else. Half a minute is
// usual for a local model's analysis, so that has a limit of its own.
const (
	longRun      = 30 * time.Second
	longAnalysis = time.Minute
)

// A Notice is worth a notification.
type Notice struct {
	Title, Body string
	// Run is the id of the run that it is about, if any.
	Run string
}

// News finds the notices in a series of states. It is not safe for concurrent use.
type News struct {
	since time.Time
	// states has each run's state as it was last seen.
	states map[string]runs.State
	// bypassed has the local providers that the user has been told are being passed
	// over. While Ollama is down every call goes elsewhere, and one notice is enough.
	bypassed map[string]bool
}

// NewNews returns News that ignores the runs that ended before a time.
func NewNews(since time.Time) *News {
	return &News{since: since, bypassed: map[string]bool{}}
}

// Next returns the notices that are new in a state, oldest first.
func (n *News) Next(state State) []Notice {
	var notices []Notice
	states := make(map[string]runs.State, len(state.Runs))
	for _, run := range slices.Backward(state.Runs) {
		states[run.ID] = run.State
		if !n.hasJustEnded(run) {
			continue
		}
		if notice, found := n.noticeOf(state, run); found {
			notices = append(notices, notice)
		}
	}
	n.states = states
	return notices
}

func (n *News) hasJustEnded(run runs.Record) bool {
	last, seen := n.states[run.ID]
	if seen {
		return last == runs.Running && run.State != runs.Running
	}
	return run.Ended.After(n.since)
}

func (n *News) noticeOf(state State, run runs.Record) (Notice, bool) {
	delete(n.bypassed, run.Provider)
	local, found := bypassedLocal(state, run)
	if found && !n.bypassed[local.Provider] {
		n.bypassed[local.Provider] = true
		return bypassNotice(state, run, local), true
	}
	if run.State == runs.Cancelled || !wasLong(run) {
		return Notice{}, false
	}
	if HasFailed(run) {
		return Notice{Title: Subject(run) + " failed", Body: "Activity has the cause.", Run: run.ID}, true
	}
	body := JoinFacts(state.Outcome(run), Duration(run.Duration()))
	return Notice{Title: Subject(run) + " is done", Body: body, Run: run.ID}, true
}

// bypassedLocal returns the failed attempt of a local model, if an analysis went from
// that to a provider that is not local.
func bypassedLocal(state State, run runs.Record) (runs.Attempt, bool) {
	if !isAnalysis(run) || run.Provider == "" || state.Provider(run.Provider).IsLocal() {
		return runs.Attempt{}, false
	}
	for _, attempt := range run.Attempts {
		wasMeant := !wasNotSetUp(attempt, state) && attempt.Status != runs.Answered
		// The window shows who answers its own questions.
		if wasMeant && state.Provider(attempt.Provider).IsLocal() && run.Client != ownClient {
			return attempt, true
		}
	}
	return runs.Attempt{}, false
}

func bypassNotice(state State, run runs.Record, local runs.Attempt) Notice {
	why := cmp.Or(local.Cause, strings.ToLower(StatusWord(local.Status)))
	return Notice{
		Title: Subject(run) + " went to " + state.Provider(run.Provider).Title(),
		Body:  "It was meant for " + state.Provider(local.Provider).Title() + ": " + why,
		Run:   run.ID,
	}
}

func wasLong(run runs.Record) bool {
	took := run.Duration()
	if run.State == runs.Interrupted {
		took = time.Since(run.Started) // its record has no end
	}
	if isAnalysis(run) {
		return took >= longAnalysis
	}
	return took >= longRun
}
