package control

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"confer/server/activity"
	"confer/server/opinion"
	"confer/server/provider"
	"confer/server/review"
	"confer/server/runs"
	"confer/server/service"
	"confer/server/workspace"
)

// A Report is all that the window shows of one run.
type Report struct {
	activity.Details
	// Body is the answer. A review has its findings instead.
	Body   Document
	Review *review.Kept
	// Tried are the attempts that the user would want to hear of, and Skipped names
	// the other providers, which are not in use.
	Tried   []Attempt
	Skipped []string
	// Absence says why there is no answer to show, when there was one.
	Absence string
}

// An Attempt is one provider's turn, in words.
type Attempt struct {
	Title, Word string
	Outcome     Outcome
	// Took is empty for a turn that took no time.
	Took                string
	Cause, Fix, Command string
}

// An Outcome is how a provider's turn ended.
type Outcome int

const (
	// TurnCutShort is for a call that ended before the provider did.
	TurnCutShort Outcome = iota
	TurnAnswered
	TurnFailed
)

// ReadReport gathers what is known of a run. It is slow.
func (c *Controller) ReadReport(id string) (Report, error) {
	details, err := activity.Get(id)
	if details.ID == "" {
		return Report{}, err
	}
	state := c.State()
	report := Report{Details: details}
	report.listAttempts(state)
	if details.Tool == runs.ReviewTool {
		report.Review, _ = review.Load(id) // a review of 0.2.0 has only its text
	}
	if report.Review == nil {
		report.Body = c.document(answerText(details), details.Folder)
		report.Body.Caveats = details.Caveats
	}

	hadAnswer := details.State == runs.Done && details.Tool != runs.SearchTool
	if hadAnswer && details.Text == "" && report.Review == nil {
		report.Absence = "The answer is no longer kept. Answers stay for seven days."
		if !state.Settings.KeepAnswers {
			report.Absence = "The answer was not kept, since Keep answers is off in General."
		}
	}
	return report, err
}

// answerText leaves out the list of edits that an answer file ends with. The window has
// its own, which stays true after an undo.
func answerText(details activity.Details) string {
	thread, err := opinion.Recall(details.ID)
	if err != nil || details.Writes.Dir == "" || details.State != runs.Done {
		return details.Text
	}
	return thread.Turns[len(thread.Turns)-1].Answer
}

func (r *Report) listAttempts(state State) {
	for _, attempt := range r.Attempts {
		title := state.Provider(attempt.Provider).Title()
		// With nobody else to ask, even a missing program is the cause of the failure.
		if wasNotSetUp(attempt, state) && len(r.Attempts) > 1 {
			r.Skipped = append(r.Skipped, title)
			continue
		}
		tried := Attempt{
			Title: title, Word: StatusWord(attempt.Status), Outcome: TurnFailed,
			Cause: attempt.Cause, Fix: attempt.Fix, Command: attempt.Command,
		}
		if attempt.Status == runs.Answered {
			tried.Outcome = TurnAnswered
			tried.Word = "Answered"
		}
		if attempt.Millis > 0 {
			tried.Took = Duration(time.Duration(attempt.Millis) * time.Millisecond)
		}
		r.Tried = append(r.Tried, tried)
	}
	if r.State == runs.Running {
		return
	}
	for _, name := range r.Asked {
		hasEnded := slices.ContainsFunc(r.Attempts, func(attempt runs.Attempt) bool { return attempt.Provider == name })
		if !hasEnded {
			r.Tried = append(r.Tried, Attempt{Title: state.Provider(name).Title(), Word: "No answer", Outcome: TurnCutShort})
		}
	}
}

// wasNotSetUp reports whether an attempt failed only because the user does not use its provider.
func wasNotSetUp(attempt runs.Attempt, state State) bool {
	p := state.Provider(attempt.Provider)
	switch provider.Status(attempt.Status) {
	case provider.Off, provider.NotInstalled:
		return true
	case provider.Unreachable:
		return p.isAbsent()
	case provider.NotSignedIn:
		return p.Checked() && !p.Chosen()
	default:
		return false
	}
}

// Problem says why the run ended as it did, where no attempt does.
func (r Report) Problem() string {
	switch {
	case r.FolderToAllow != "":
		return ShortPath(r.FolderToAllow) + " was not among the allowed folders, so nothing was read or sent."
	case r.State == runs.Interrupted:
		return "The server that ran this call ended before the call did."
	case slices.ContainsFunc(r.Tried, r.causeRepeats):
		return ""
	default:
		return r.Cause
	}
}

func (r Report) causeRepeats(attempt Attempt) bool {
	return attempt.Cause != "" && strings.Contains(r.Cause, attempt.Cause)
}

// Place is the run's folder, as a person would name it.
func (r Report) Place() string {
	if isAboutSample(r.Record) {
		return "sample project"
	}
	return ShortPath(folderOf(r.Record))
}

// SourceFolder is where ReadSource finds the run's files.
func (r Report) SourceFolder() string {
	if isAboutSample(r.Record) {
		return ""
	}
	return folderOf(r.Record)
}

// CanUndo reports whether the run has changed a file that has not been put back.
func (r Report) CanUndo() bool {
	stands := func(change workspace.Change) bool { return !change.Undone }
	return r.State != runs.Running && slices.ContainsFunc(r.Writes.Changes, stands)
}

// HasLog reports whether the log may say more about a failure.
func (r Report) HasLog() bool {
	failed := slices.ContainsFunc(r.Tried, func(attempt Attempt) bool { return attempt.Outcome == TurnFailed })
	return failed && HasLog()
}

// HasLog reports whether any provider has failed in a way that was logged.
func HasLog() bool { return exists(service.LogPath()) }

// HasAnswerFile reports whether the run's answer file is still there.
func (r Report) HasAnswerFile() bool { return r.State != runs.Running && exists(r.Answer) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Dismiss marks a finding of a review as not to be fixed.
func (c *Controller) Dismiss(run, finding string) error {
	kept, err := review.Load(run)
	if err != nil {
		return err
	}
	return kept.Dismiss(finding)
}

// Reopen takes back the dismissal of a finding.
func (c *Controller) Reopen(run, finding string) error {
	kept, err := review.Load(run)
	if err != nil {
		return err
	}
	return kept.Reopen(finding)
}

// Undo puts back the files that a run changed, and names each that it could not. It is slow.
func (c *Controller) Undo(run string) error {
	results, err := activity.Undo(context.Background(), run)
	for _, result := range results {
		if result.Err != nil {
			err = errors.Join(err, fmt.Errorf("%s was left as it is: %w", result.Path, result.Err))
		}
	}
	return err
}
