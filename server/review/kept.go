package review

// This file keeps a review privately for seven days, in its run's folder: the
// findings, the state of the files that they were found in, and a thread, so
// that the review can be followed up as an opinion too.

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"confer/server/access"
	"confer/server/answer"
	"confer/server/git"
	"confer/server/opinion"
	"confer/server/runs"
)

const (
	findingsFile = "findings.json"
	snapshotFile = "snapshot.json"
	// A dismissal is a file of its own, so that the app and a running follow-up
	// cannot undo each other's writes. It holds false once it is taken back.
	dismissalFile = "dismissed-%s.json"
)

// A Kept is a finished review, with what a follow-up needs of it.
type Kept struct {
	Review
	// Request is what a follow-up repeats.
	Request     Request `json:"request"`
	Fingerprint string  `json:"fingerprint"`
	// FirstStart is the commit that the first review of the series started from.
	FirstStart string `json:"first_start,omitempty"`
	// LastReviewed is the latest run of the series in which somebody reviewed the
	// change. It is empty when nobody has yet.
	LastReviewed string `json:"last_reviewed,omitempty"`
}

// ErrNotKept marks a run that is not a finished review of the last seven days.
var ErrNotKept = errors.New("there is no such review")

// Load returns the review that a run's id or its answer file's path names, with
// the findings that have since been dismissed or reopened marked so. A run that
// reused a review names that review.
func Load(reference string) (*Kept, error) {
	id := answer.ID(reference)
	record, _ := runs.Get(id) // what is kept can outlast the record
	return recall(cmp.Or(record.Reuses, id))
}

// recall returns the review that a run made itself.
func recall(id string) (*Kept, error) {
	var kept Kept
	err := answer.Recall(id, findingsFile, &kept)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %.100q. Give the id of a finished review from the last seven days, made by version 0.3.0 or later", ErrNotKept, id)
	}
	if err != nil || slices.ContainsFunc(kept.Findings, Finding.isDamaged) {
		return nil, fmt.Errorf("what was kept of %.100q is damaged. Ask for a new review", id)
	}
	for i := range kept.Findings {
		kept.Findings[i].recallDismissal(kept.Run)
	}
	return &kept, nil
}

func (f Finding) isDamaged() bool { return len(f.Reports) == 0 || len(f.Reports) != len(f.Agents) }

// recallDismissal gives a finding of a run the state that the user last chose for it.
func (f *Finding) recallDismissal(run string) {
	var dismissed bool
	name := fmt.Sprintf(dismissalFile, f.ID)
	err := answer.Recall(f.FirstRun, name, &dismissed)
	if err != nil {
		err = answer.Recall(run, name, &dismissed)
	}
	if err == nil {
		f.setDismissed(dismissed)
	}
}

func (f *Finding) setDismissed(dismissed bool) {
	if dismissed {
		f.State = Dismissed
	} else if f.State == Dismissed {
		f.State = Open
	}
}

// Dismiss marks findings as not to be fixed, in this review and in every other
// that has them, earlier or later. With an unknown id it dismisses none.
func (k *Kept) Dismiss(ids ...string) error { return k.keepDismissals(ids, true) }

// Reopen takes back the dismissal of a finding, wherever Dismiss made it hold.
func (k *Kept) Reopen(id string) error { return k.keepDismissals([]string{id}, false) }

func (k *Kept) keepDismissals(ids []string, dismissed bool) error {
	var chosen []*Finding
	for _, id := range ids {
		i := slices.IndexFunc(k.Findings, func(f Finding) bool { return strings.EqualFold(f.ID, strings.TrimSpace(id)) })
		if i < 0 {
			return fmt.Errorf("%s has no finding %.40q. It has %s", k.Run, id, describeIDs(k.Findings))
		}
		chosen = append(chosen, &k.Findings[i])
	}
	for _, f := range chosen {
		// The first run's is seen by all its follow-ups, and this run's outlives it.
		for _, run := range []string{f.FirstRun, k.Run} {
			if err := answer.Keep(run, fmt.Sprintf(dismissalFile, f.ID), dismissed); err != nil {
				return fmt.Errorf("the new state of %s could not be kept: %w", f.ID, err)
			}
		}
		f.setDismissed(dismissed)
	}
	return nil
}

func describeIDs(findings []Finding) string {
	switch len(findings) {
	case 0:
		return "no findings"
	case 1:
		return "only f1"
	}
	return fmt.Sprintf("f1 to f%d", len(findings))
}

func (k *Kept) snapshot() (git.Snapshot, error) {
	var snapshot git.Snapshot
	if err := answer.Recall(k.Run, snapshotFile, &snapshot); err != nil {
		return snapshot, fmt.Errorf("what was kept of %s is damaged. Ask for a new review", k.Run)
	}
	return snapshot, nil
}

// reviewedSnapshot is the state that somebody last reviewed. With none, all that
// has changed since the series began is still to be reviewed.
func (k *Kept) reviewedSnapshot() git.Snapshot {
	var snapshot git.Snapshot
	if err := answer.Recall(k.LastReviewed, snapshotFile, &snapshot); err != nil {
		return git.Snapshot{Start: k.FirstStart}
	}
	return snapshot
}

// Thread is the conversation so far, which also says who may go on with it.
func (k *Kept) Thread() (opinion.Thread, error) { return opinion.Recall(k.Run) }

// keep stores a review for its follow-ups.
func (job Job) keep(review Review, turns []turn) error {
	change := job.Change
	kept := Kept{Review: review, Request: change.nextRequest(), Fingerprint: change.fingerprint(), FirstStart: change.firstStart()}
	if review.Reviewed {
		kept.LastReviewed = job.ID
	} else if change.earlier != nil {
		kept.LastReviewed = change.earlier.LastReviewed
	}
	var thread opinion.Thread
	if change.earlier != nil {
		var err error
		thread, err = change.earlier.Thread()
		if err != nil {
			return err
		}
	}
	thread.LocalOnly = thread.LocalOnly || job.LocalOnly
	// This turn lists all the findings, so the earlier ones would only repeat them.
	said := answer.Outcome{Agent: thread.Agent()}
	said.Text = review.WithoutCode().threadText()
	thread.Turns = nil

	// All reviewers saw the same files. If one that is not local did, the thread need not stay local.
	grant := &access.Grant{}
	for _, t := range slices.Backward(turns) {
		if t.reviewer.Refused == nil && (grant.Workspace() == nil || !t.reviewer.Grant.LocalOnly()) {
			grant = t.reviewer.Grant.Through(change.view)
		}
		if t.Err == nil {
			said.Agent = t.Agent
		}
	}
	prompt := fmt.Sprintf("Review the changes on branch %s (%s). %s", review.Branch, review.Scope, change.request.Focus)

	// Each write waits for the disk, so they wait together.
	var writing errgroup.Group
	writing.Go(func() error { return thread.Keep(job.ID, grant, strings.TrimSpace(prompt), said) })
	writing.Go(func() error { return answer.Keep(job.ID, snapshotFile, change.diff.Snapshot()) })
	writing.Go(func() error { return answer.Keep(job.ID, findingsFile, kept) })
	return writing.Wait()
}
