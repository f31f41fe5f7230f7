package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"confer/server/access"
	"confer/server/answer"
	"confer/server/config"
	"confer/server/git"
	"confer/server/review"
	"confer/server/runs"
)

// A ReviewRequest asks for a review of the changes in a folder. In a follow-up,
// what is left out is as in the earlier review.
type ReviewRequest struct {
	// Directory defaults to the server's own.
	Directory string
	Base      string
	Staged    bool
	Commit    string
	Paths     []string
	Agents    []string
	Focus     string
	// FollowUp is the id of an earlier review, and Dismiss has ids of its findings.
	FollowUp       string
	Dismiss        []string
	CrossCheck     bool
	TimeoutSeconds *Number
	Background     bool
}

// Review returns the findings as text, or in the background the run's id. The diff
// is taken before either, so the caller may go on editing.
func (s *Service) Review(ctx context.Context, caller Caller, q ReviewRequest) (Result, error) {
	return s.launchReview(ctx, caller, q, false, func(review.Review) {})
}

// ReviewInFull returns the review itself, for the command line. With reuse, a diff
// that has been reviewed before gets that result again, and nobody is asked.
func (s *Service) ReviewInFull(ctx context.Context, caller Caller, q ReviewRequest, reuse bool) (review.Review, error) {
	var made review.Review
	_, err := s.launchReview(ctx, caller, q, reuse, func(r review.Review) { made = r })
	return made, err
}

func (s *Service) launchReview(ctx context.Context, caller Caller, q ReviewRequest, reuse bool, done func(review.Review)) (Result, error) {
	record := runs.Record{ID: runs.NewID("review"), Tool: runs.ReviewTool}
	return s.launch(ctx, caller, record, q.Background, func(ctx context.Context, c *call) (task, error) {
		job, err := c.prepareReview(ctx, q, reuse)
		if err != nil {
			return nil, err
		}
		return func() answer.Result {
			made := review.Run(ctx, job)
			done(made)
			if made.Reused {
				c.run.Update(func(r *runs.Record) { r.Reuses = made.Run })
			}
			// The calling agent is most often not local, so it gets only the places of local-only code.
			if job.LocalOnly {
				made = made.WithoutCode()
			}
			return answer.Result{Text: made.Text(), Failed: !made.Reviewed, Path: made.Answers}
		}, nil
	})
}

// prepareReview checks a request, takes its diff and chooses its reviewers.
func (c *call) prepareReview(ctx context.Context, q ReviewRequest, reuse bool) (review.Job, error) {
	end, timeoutErr := deadline(q.TimeoutSeconds, c.settings.Timeouts.ReviewSeconds)
	earlier, earlierErr := q.earlier()
	request := q.request(earlier)
	named, agentsErr := c.namedProviders(c.settings, request.Agents)
	if err := errors.Join(q.check(), timeoutErr, earlierErr, agentsErr); err != nil {
		return review.Job{}, err
	}
	folder, err := c.reviewFolder(ctx, q.Directory, earlier)
	if err != nil {
		return review.Job{}, err
	}
	if earlier != nil {
		if err := earlier.Dismiss(q.Dismiss...); err != nil {
			return review.Job{}, err
		}
	}
	preparing, cancel := context.WithDeadlineCause(ctx, end, errors.New("TIMED OUT while taking the diff. Raise timeout_seconds"))
	defer cancel()
	// Choosing may ask an endpoint, which is not worth it with no changes.
	seats := sync.OnceValue(func() seating { return c.seat(preparing, folder, named) })

	// All get the same diff, so it holds only what all may see.
	shared := folder.SharedBy(func() []*access.Grant { return seats().grants() })
	c.progress("taking the diff")
	change, err := review.Take(preparing, shared.Workspace(), folder.AdmitAbove, request, earlier)
	if err != nil {
		return review.Job{}, err
	}
	job := review.Job{ID: c.id, Change: change, LocalOnly: shared.LocalOnly(), Deadline: end, Warning: c.warning, Watcher: c.watcher()}
	if reuse {
		change.Reuse()
	}
	if change.NeedsReviewers() {
		job.Reviewers, job.NoReviewer = seats().reviewers, noReviewer(!folder.AdmitsRemote())
		job.Replace = seats().replacer(shared)
	}
	return job, nil
}

func (q ReviewRequest) check() error {
	const maxPaths, maxNameBytes = 1000, 1024
	tooLong := func(name string) bool { return len(name) > maxNameBytes }
	switch {
	case len(q.Focus) > MaxPromptBytes:
		return ErrLongPrompt
	case len(q.Paths) > maxPaths:
		return fmt.Errorf("paths has more than %d entries; give folders or globs", maxPaths)
	case tooLong(q.Base) || tooLong(q.Commit) || slices.ContainsFunc(q.Paths, tooLong):
		return fmt.Errorf("base, commit and each of paths may have at most %d bytes", maxNameBytes)
	case len(q.Dismiss) > 0 && q.FollowUp == "":
		return errors.New("dismiss needs follow_up (--follow-up on the command line), with the id of the review that has the findings")
	}
	return nil
}

// earlier returns the review to follow up, or nil.
func (q ReviewRequest) earlier() (*review.Kept, error) {
	if q.FollowUp == "" {
		return nil, nil
	}
	return review.Load(q.FollowUp)
}

func (q ReviewRequest) request(earlier *review.Kept) review.Request {
	request := review.Request{
		Target:     git.Target{Base: q.Base, Staged: q.Staged, Commit: q.Commit, Paths: q.Paths},
		Focus:      strings.TrimSpace(q.Focus),
		Agents:     q.Agents,
		CrossCheck: q.CrossCheck,
	}
	if earlier != nil {
		return request.Following(earlier.Request)
	}
	return request
}

// reviewFolder opens the folder of a review. A follow-up sends what the earlier
// review found, so it stays local if that one's thread must.
func (c *call) reviewFolder(ctx context.Context, dir string, earlier *review.Kept) (access.Folder, error) {
	if earlier == nil {
		return c.folder(ctx, access.Request{Dir: dir})
	}
	thread, err := earlier.Thread()
	if err != nil {
		return access.Folder{}, err
	}
	return c.folder(ctx, access.Request{Dir: cmp.Or(dir, earlier.Folder), Earlier: thread.History})
}

func noReviewer(localOnly bool) string {
	if localOnly {
		return "No review was made: no local provider is ready, and this folder is local only. For the fix, run: confer-mcp doctor"
	}
	var titles []string
	for _, kind := range config.AgentKinds() {
		titles = append(titles, kind.Title)
	}
	return "No review was made: no agent is ready to review. Install and sign in to one of " + strings.Join(titles, ", ") +
		", or start Ollama. For details, run: confer-mcp doctor"
}
