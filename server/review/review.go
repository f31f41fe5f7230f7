// Package review has several providers review a change at once, and keeps their
// findings so that a follow-up can tell which were fixed.
//
// A review goes through these steps:
//
//  1. Take reads the diff, the repository's rules, and the uses of changed names
//     that the diff did not touch (change.go, rules.go, uses.go).
//  2. Each reviewer gets a brief (brief.go, fit.go) and takes a turn (turn.go).
//  3. It reports through tools (tools.go) or, failing that, in prose, which is
//     read from its structure (outline.go, prose_group.go, prose.go, draft.go).
//  4. Reports of one fault become one finding (agree.go), and earlier findings
//     get their new states (followup.go). Lone ones may be put to another agent
//     (crosscheck.go).
//  5. The Review is kept (kept.go), and shown as text, JSON or SARIF.
//
// The package guarantees that nothing a reviewer says is dropped unseen, that a
// review which nobody made is never shown as clean, and that a finding becomes
// fixed only when a reviewer says so or its code is gone. It checks that a
// finding's place exists, and not that the finding is right. It knows no rule of
// access: it reads only what it is given or admitted to, and sends only through
// each reviewer's grant.
package review

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"confer/server/answer"
	"confer/server/git"
	"confer/server/workspace"
)

// A Job is one change for some reviewers.
type Job struct {
	ID        string
	Change    *Change
	Reviewers []Reviewer
	// NoReviewer says why Reviewers is empty, and what to do about it.
	NoReviewer string
	// Replace, when set, returns who takes the seat of a reviewer that failed with err.
	Replace func(ctx context.Context, err error) (Reviewer, bool)
	// LocalOnly is set when the change holds text that only local providers may see.
	LocalOnly bool
	Deadline  time.Time
	// Warning says why the user's latest settings did not apply.
	Warning string
	answer.Watcher
}

// A Review is the result of a run. Its JSON form is what "review --json" prints.
type Review struct {
	Run string `json:"run"`
	// Reviewed is false when there was something to review and no agent did it,
	// or the run was cancelled.
	Reviewed bool `json:"reviewed"`
	// Reused is set when this is an earlier run's result, for a diff that has not changed.
	Reused bool `json:"reused,omitempty"`
	// Follows is the run that this one follows up, if any.
	Follows string `json:"follows,omitempty"`
	Folder  string `json:"folder"`
	Branch  string `json:"branch"`
	// Scope says what was compared, such as "uncommitted work".
	Scope string `json:"scope"`
	Files Files  `json:"files"`
	// Agents has the status of each reviewer that was asked.
	Agents []AgentStatus `json:"agents"`
	// Notes are lines for the caller: what was left out, what failed, what else the agents said.
	Notes []string `json:"notes"`
	// Findings are in order of urgency, whatever their state.
	Findings []Finding `json:"findings"`
	// LeftBehind are the uses of names that the change removed.
	LeftBehind []Use `json:"left_behind"`
	// Answers is the path of the file with the agents' whole answers, if they gave any.
	Answers string `json:"answers,omitempty"`
}

// Files counts the changed files, and the lines of those that were sent.
type Files struct {
	Changed int `json:"changed"`
	Sent    int `json:"sent"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
	// Notes name the files that were not sent, and say what else the diff leaves out.
	Notes []string `json:"notes,omitempty"`
}

// An AgentStatus is how a reviewer's turn ended: "ok", "cancelled" or a provider's status.
type AgentStatus struct {
	Name   string `json:"name"`
	Status string `json:"status"`
}

// Reaches reports whether a finding that is new or open is at least as bad as threshold.
func (r Review) Reaches(threshold Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Reaches(threshold) })
}

// Run asks every reviewer at once, and keeps the result.
func Run(ctx context.Context, job Job) Review {
	change := job.Change
	if change.reused != nil {
		change.dropHiddenCode(change.reused.Findings)
		return *change.reused
	}
	review := change.describe(job.ID)
	if job.Warning != "" {
		review.Notes = append(review.Notes, "warning: "+job.Warning)
	}
	var turns []turn
	switch {
	case !change.NeedsReviewers():
		// Changes that cannot be sent have not been reviewed, and must not pass a gate.
		review.Reviewed = len(change.diff.Files) > 0 || len(change.diff.Withheld) == 0
		review.Notes = append(review.Notes, change.whyNobodyIsAsked())
	case len(job.Reviewers) == 0:
		review.Notes = append(review.Notes, job.NoReviewer)
	default:
		turns = job.askAll(ctx)
		review.Reviewed = slices.ContainsFunc(turns, func(t turn) bool { return t.Err == nil })
	}
	for _, t := range turns {
		review.Agents = append(review.Agents, AgentStatus{Name: t.Agent, Status: t.status()})
		review.Notes = append(review.Notes, t.notes()...)
	}
	review.Findings = append(review.Findings, settle(change.carried, turns, review.Reviewed, job.ID, change.places)...)

	if change.request.CrossCheck && review.Reviewed && len(turns) > 0 {
		checks, notes := job.crossCheck(ctx, review.Findings, turns)
		for _, t := range checks {
			notes = append(notes, t.crossCheckNotes()...)
			review.Findings = addFoundInCrossCheck(review.Findings, t, job.ID)
		}
		review.Notes = append(review.Notes, notes...)
		turns = append(turns, checks...)
	}
	change.dropHiddenCode(review.Findings)
	review.Reviewed = review.Reviewed && ctx.Err() == nil
	review.writeAnswers(turns, change.places)
	if err := job.keep(review, turns); err != nil {
		review.Notes = append(review.Notes, "The findings could not be kept, so follow_up cannot continue them: "+err.Error())
	}
	return review
}

// askAll returns every turn that the reviewers and their replacements took, in the reviewers' order.
func (job Job) askAll(ctx context.Context) []turn {
	deadline := job.Deadline
	if job.Change.request.CrossCheck && len(job.Reviewers) > 1 {
		deadline = deadline.Add(-time.Until(deadline) / 4) // which is kept for the cross-check
	}
	seats := make([][]turn, len(job.Reviewers))
	var asking sync.WaitGroup
	for i, reviewer := range job.Reviewers {
		asking.Go(func() { seats[i] = job.fillSeat(ctx, reviewer, job.Change.carried, deadline) })
	}
	asking.Wait()
	return slices.Concat(seats...)
}

// describe returns what a review says about the change before anyone is asked.
// Its lists are empty and not nil, so that a script finds an array in the JSON.
func (c *Change) describe(run string) Review {
	review := Review{
		Run:        run,
		Folder:     c.diff.Dir,
		Branch:     c.diff.Branch,
		Scope:      c.diff.Scope,
		Files:      countFiles(c.diff),
		Agents:     []AgentStatus{},
		Notes:      append([]string{}, slices.Concat(c.notes, c.uses.notes)...),
		Findings:   []Finding{},
		LeftBehind: append([]Use{}, c.uses.stale...),
	}
	if c.earlier != nil {
		review.Follows = c.earlier.Run
	}
	if c.shown != c.diff && len(c.shown.Files) > 0 {
		review.Files.Notes = append(review.Files.Notes, "changed since the last review: "+english.Plural(len(c.shown.Files), "file", ""))
	}
	return review
}

func countFiles(diff *git.Diff) Files {
	files := Files{Changed: len(diff.Files) + len(diff.Withheld), Sent: len(diff.Files)}
	for _, file := range diff.Files {
		files.Added += file.Added
		files.Removed += file.Removed
	}
	if len(diff.Unmatched) > 0 {
		files.Notes = append(files.Notes, "paths with no change: "+workspace.Clip(strings.Join(diff.Unmatched, ", "), 500))
	}
	files.Notes = slices.Concat(files.Notes, notSent(diff.Withheld), diff.Notes)
	return files
}

func (c *Change) whyNobodyIsAsked() string {
	if c.shown == c.diff {
		return c.diff.Nothing
	}
	return "Nothing has changed since the last review and no finding is left to judge, so nobody was asked."
}

// writeAnswers saves what the agents said in full, or else adds it to the notes.
func (r *Review) writeAnswers(turns []turn, places *places) {
	var answers []string
	for _, t := range turns {
		text := t.markdown(places)
		if text != "" {
			answers = append(answers, text)
		}
	}
	if len(answers) == 0 {
		return
	}
	all := strings.Join(answers, "\n")
	path, err := answer.Write("", r.Run, all)
	if err != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("The full answers could not be written (%v), so here they are:\n\n%s", err, all))
	}
	r.Answers = path
}
