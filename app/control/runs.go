package control

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"confer/server/clientconfig"
	"confer/server/runs"
	"confer/server/service"
)

// SetRuns takes the records of all runs, newest first.
func (c *Controller) SetRuns(records []runs.Record) {
	before := c.State()
	localAnalyses := map[string]bool{}
	anyEnded := false
	for _, run := range startedSince(records, startOfDay(time.Now())) {
		if run.State == runs.Running {
			continue
		}
		local, known := before.localAnalyses[run.ID]
		if !known {
			local = run.WordsReturned > 0 && readStayedLocal(run)
			anyEnded = true
		}
		localAnalyses[run.ID] = local
	}
	c.update(func(s *State) {
		s.Runs = records
		s.localAnalyses = localAnalyses
	})
	if anyEnded && before.Runs != nil {
		c.checkSoon() // a provider's last call is part of its health
	}
}

// readStayedLocal goes by the receipt, since the settings may have changed since.
func readStayedLocal(run runs.Record) bool {
	receipt, err := run.ReadReceipt()
	leftTheMachine := slices.ContainsFunc(receipt.Sent, func(sent runs.Transfer) bool { return !sent.Local })
	return err == nil && len(receipt.Sent) > 0 && !leftTheMachine
}

func startedSince(newestFirst []runs.Record, since time.Time) []runs.Record {
	older := slices.IndexFunc(newestFirst, func(run runs.Record) bool { return run.Started.Before(since) })
	if older < 0 {
		return newestFirst
	}
	return newestFirst[:older]
}

// Cancel stops a call of any server process. One that just ended is no error.
func (c *Controller) Cancel(id string) error {
	cancelErr := runs.Cancel(id)
	run, err := runs.Get(id)
	if err != nil || run.State != runs.Running {
		return nil
	}
	return cancelErr
}

// Running returns the calls that have not ended.
func (s State) Running() []runs.Record {
	var running []runs.Record
	for i := range s.Runs {
		if s.Runs[i].State == runs.Running {
			running = append(running, s.Runs[i])
		}
	}
	return running
}

// LastResults returns the newest runs that have ended. It leaves out searches, of
// which an agent makes many for one answer, and the questions of a test.
func (s State) LastResults(limit int) []runs.Record {
	var results []runs.Record
	for i := 0; i < len(s.Runs) && len(results) < limit; i++ {
		if s.Runs[i].State != runs.Running && s.Runs[i].Tool != runs.SearchTool && !isTest(s.Runs[i]) {
			results = append(results, s.Runs[i])
		}
	}
	return results
}

// A Day sums up one day's calls. Every number in it was counted, and none estimated.
type Day struct {
	Calls, Failed int
	// TokensRead and WordsReturned are of the same calls: the analyses that only local
	// models worked on, and that returned something.
	TokensRead, WordsReturned int
}

// Today sums up the calls since midnight, apart from the questions of a test.
func (s State) Today(now time.Time) Day {
	var day Day
	for _, run := range startedSince(s.Runs, startOfDay(now)) {
		if isTest(run) {
			continue
		}
		day.Calls++
		if HasFailed(run) {
			day.Failed++
		}
		if s.localAnalyses[run.ID] {
			day.TokensRead += run.Tokens.Input
			day.WordsReturned += run.WordsReturned
		}
	}
	return day
}

// CallsText is such as "Today: 12 calls, 1 failed".
func (d Day) CallsText() string {
	switch {
	case d.Calls == 0:
		return "No calls today"
	case d.Failed == 0:
		return "Today: " + english.Plural(d.Calls, "call", "")
	default:
		return fmt.Sprintf("Today: %s, %d failed", english.Plural(d.Calls, "call", ""), d.Failed)
	}
}

// TokensText is empty when no local model has reported any.
func (d Day) TokensText() string {
	if d.TokensRead == 0 {
		return ""
	}
	return humanize.Comma(int64(d.TokensRead)) + " tokens read locally, " + humanize.Comma(int64(d.WordsReturned)) + " words returned"
}

// HasFailed reports whether a run ended badly, and not because the user wished it.
func HasFailed(run runs.Record) bool {
	return run.State == runs.Failed || run.State == runs.Interrupted
}

func isAnalysis(run runs.Record) bool { return strings.HasPrefix(run.Tool, runs.AnalyzeTool) }

func cameFromAgent(run runs.Record) bool {
	return run.Client != ownClient && run.Client != service.CommandLine
}

// Job names what a run does.
func Job(run runs.Record) string {
	switch {
	case isTest(run):
		return "Test"
	case isAnalysis(run):
		return "Analysis"
	case run.Tool == runs.OpinionTool:
		return "Second opinion"
	case run.Tool == runs.ReviewTool:
		return "Review"
	case run.Tool == runs.SearchTool:
		return "Search"
	default:
		return run.Tool
	}
}

// isAboutSample knows the temporary copy of the sample project by its name.
func isAboutSample(run runs.Record) bool {
	return strings.HasPrefix(filepath.Base(run.Folder), "confer-sample-")
}

// isTest tells a test's question from the user's own about the sample, which names no provider.
func isTest(run runs.Record) bool { return isAboutSample(run) && run.Tool != runs.AnalyzeTool }

// folderOf is the folder that a run was about, or was refused.
func folderOf(run runs.Record) string { return cmp.Or(run.Folder, run.FolderToAllow) }

// Subject is a run's job and its folder, such as "Review in shop-api".
func Subject(run runs.Record) string {
	switch {
	case isAboutSample(run):
		return Job(run) + " in the sample project"
	case folderOf(run) == "":
		return Job(run)
	default:
		return Job(run) + " in " + filepath.Base(folderOf(run))
	}
}

// callerTitles spares a filter from building the table of clients for each of a thousand runs.
var callerTitles sync.Map

// Caller names who made a call.
func Caller(run runs.Record) string {
	title, known := callerTitles.Load(run.Client)
	if !known {
		title = clientconfig.CallerTitle(run.Client)
		callerTitles.Store(run.Client, title)
	}
	return title.(string)
}

// Describe is the Subject with who asked, which tells a run from others like it.
func Describe(run runs.Record) string {
	if run.Client == "" {
		return Subject(run)
	}
	return Subject(run) + " (" + Caller(run) + ")"
}

// Outcome is who answered a run, or else how it stands.
func (s State) Outcome(run runs.Record) string {
	var titles []string
	for _, attempt := range run.Attempts {
		title := s.Provider(attempt.Provider).Title()
		if attempt.Status == runs.Answered && !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	switch {
	case run.FolderToAllow != "":
		return "not allowed"
	case run.Reuses != "":
		return "reused"
	case run.State == runs.Done && run.Tool == runs.ReviewTool && len(titles) < len(run.Asked):
		return fmt.Sprintf("%d of %d reviewers", len(titles), len(run.Asked))
	case run.State == runs.Done && len(titles) > 0:
		return strings.Join(titles, ", ")
	default:
		return string(run.State)
	}
}
