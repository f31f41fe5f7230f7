package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"confer/server/git"
	"confer/server/workspace"
)

// A Request says what to review and how. It is kept, for a follow-up to repeat.
type Request struct {
	Target git.Target `json:"target"`
	Focus  string     `json:"focus,omitempty"`
	// Agents are those that the caller named, if any.
	Agents     []string `json:"agents,omitempty"`
	CrossCheck bool     `json:"cross_check,omitempty"`
}

// Following fills in what a follow-up leaves out from the earlier request.
func (r Request) Following(earlier Request) Request {
	paths := r.Target.Paths
	if r.Target.Base == "" && r.Target.Commit == "" && !r.Target.Staged {
		r.Target = earlier.Target
	}
	r.Target.Paths = paths
	if len(paths) == 0 {
		r.Target.Paths = earlier.Target.Paths
	}
	if len(r.Agents) == 0 {
		r.Agents = earlier.Agents
	}
	r.Focus = cmp.Or(r.Focus, earlier.Focus)
	return r
}

// A Change is all that a review takes from the repository before anyone is asked.
type Change struct {
	request Request
	// diff is the whole change, and shown the part that reviewers get: in a
	// follow-up, only what has changed since.
	diff, shown *git.Diff
	// view is the folder as it is in the target.
	view *workspace.Workspace
	// earlier is the review that this one follows up, or nil.
	earlier *Kept
	// carried are its findings, at their present lines.
	carried []Finding
	// reused is the earlier review that stands for this one, or nil.
	reused *Review
	rules  workspace.Excerpt
	uses   uses
	places *places
	// notes say what could not be taken.
	notes []string
}

// Take reads the change that a request names in w's folder. Earlier is the review
// to follow up, or nil. Admit is asked about the files of rules above w's folder.
func Take(ctx context.Context, w *workspace.Workspace, admit git.Admitter, request Request, earlier *Kept) (*Change, error) {
	if earlier != nil && earlier.Folder != w.Rules().Dir {
		return nil, fmt.Errorf("%s was a review of %s. Follow it up in that folder", earlier.Run, earlier.Folder)
	}
	diff, err := git.Take(ctx, w, request.Target)
	if err != nil {
		return nil, err
	}
	c := &Change{request: request, diff: diff, shown: diff, view: diff.View(), earlier: earlier}
	c.places = newPlaces(c.view, diff.Files)
	if err := c.checkPaths(ctx); err != nil {
		return nil, err
	}
	if earlier != nil {
		if err := c.compareWith(ctx, w, earlier); err != nil {
			return nil, err
		}
	}
	if len(diff.Files) == 0 && len(c.shown.Files) == 0 {
		return c, nil
	}
	c.readRules(ctx, admit)
	changed := diff.Files
	if len(changed) == 0 { // the fix has been committed
		changed = c.shown.Files
	}
	c.uses, err = findUses(ctx, c.view, changed)
	return c, err
}

// checkPaths refuses a path that was meant as something else. "review main" would
// otherwise find no changes in a file called main, and pass a gate.
func (c *Change) checkPaths(ctx context.Context) error {
	// Each check starts git, and a mistake of this kind is among the first words.
	const maxChecked = 3
	for _, given := range c.diff.Unmatched[:min(len(c.diff.Unmatched), maxChecked)] {
		isGlob := strings.ContainsAny(given, "*?[{")
		switch {
		case given == "-":
			return errors.New("a review reads no diff from stdin. Name the changes with --staged, --commit REV or --base REF")
		case strings.Contains(given, "..") && git.IsRevision(ctx, c.view, given):
			return fmt.Errorf("%[1]s is a range of commits, not a path. To review it, use --commit %[1]s (the input commit of review_changes)", given)
		case git.IsRevision(ctx, c.view, given):
			return fmt.Errorf("%[1]s is a revision, not a path. To review that commit, use --commit %[1]s; "+
				"for everything since it, use --base %[1]s (the inputs commit and base of review_changes)", given)
		case len(c.diff.Files) == 0 && c.earlier == nil && !isGlob && errors.Is(c.view.Visible(given), fs.ErrNotExist):
			return fmt.Errorf("there is no file or folder %.200s to review. For a branch or a commit, use --base or --commit", given)
		}
	}
	return nil
}

// compareWith finds what has changed since an earlier review, and moves its findings along.
func (c *Change) compareWith(ctx context.Context, w *workspace.Workspace, earlier *Kept) error {
	snapshot, err := earlier.snapshot()
	if err != nil {
		return err
	}
	isUnstaged, err := c.isOnlyUnstaged(ctx, w, snapshot)
	if err != nil {
		return err
	}
	if isUnstaged {
		c.repeatEarlierFindings()
		return nil
	}
	since, err := c.diff.Since(ctx, snapshot)
	if err != nil {
		return err
	}
	c.carried = earlier.Findings
	carry(c.carried, since, c.places)
	c.shown = since
	if !earlier.Reviewed {
		// What nobody has reviewed yet must be shown, even if it has been committed since.
		c.shown, err = c.diff.Since(ctx, earlier.reviewedSnapshot())
	}
	return err
}

// firstStart is the commit before the change, which stays the same through its follow-ups.
func (c *Change) firstStart() string {
	if c.earlier != nil {
		return c.earlier.FirstStart
	}
	return c.diff.Start
}

// NeedsReviewers reports whether there is anything to ask: code that nobody has
// reviewed, or an earlier finding that may have been fixed.
func (c *Change) NeedsReviewers() bool {
	if c.reused != nil {
		return false
	}
	return len(c.shown.Files) > 0 || slices.ContainsFunc(c.carried, func(f Finding) bool { return f.Stands() && c.mayShow(f) })
}

// mayShow reports whether a finding can be sent to a reviewer. Its words may
// quote its file, which the settings may have hidden since it was reported.
func (c *Change) mayShow(f Finding) bool {
	return !slices.ContainsFunc(f.Reports, func(report Report) bool {
		isHidden := errors.Is(c.view.Visible(report.Path), workspace.ErrHidden)
		return report.Path != "" && isHidden && c.places.changed[report.Path] == nil
	})
}

// dropHiddenCode takes the cited lines out of the findings whose files are now hidden.
func (c *Change) dropHiddenCode(findings []Finding) {
	for i := range findings {
		f := &findings[i]
		if c.mayShow(*f) {
			continue
		}
		f.Code = ""
		for r := range f.Reports {
			f.Reports[r].Code = ""
		}
	}
}

// nextRequest is what a follow-up asks unless it says otherwise. The fixes to the
// latest commit come after it, so its follow-up takes everything since its start.
func (c *Change) nextRequest() Request {
	next := c.request
	if c.diff.EndsAtHead && c.diff.Start != "" {
		next.Target = git.Target{Base: c.diff.Start, Paths: next.Target.Paths}
	}
	return next
}

// fingerprint is the same for two reviews only if they ask the same about the same diff.
func (c *Change) fingerprint() string {
	asked := fmt.Sprintf("%q %q %q %q %t", c.diff.Dir, c.diff.Fingerprint(), c.request.Focus, c.request.Agents, c.request.CrossCheck)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(asked)))
}
