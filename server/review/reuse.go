package review

// This file lets an earlier review stand for a new one, so that nobody is asked.

import (
	"context"
	"slices"

	"confer/server/git"
	"confer/server/runs"
	"confer/server/workspace"
)

// Reuse has a review that was made of exactly this change stand for a new one, if
// such a review is kept. Of several it takes the one with the worst finding that
// stands, or else asking again until a reviewer misses the fault would pass a gate.
func (c *Change) Reuse() {
	if len(c.diff.Files) == 0 {
		return
	}
	same := c.sameReviews()
	if len(same) == 0 {
		return
	}
	worst := slices.MinFunc(same, func(a, b Review) int { return a.worstReached().compare(b.worstReached()) })
	worst.Reused = true
	// The same diff can be staged work in one call and uncommitted work in the next.
	worst.Branch = c.diff.Branch
	worst.Scope = c.diff.Scope
	c.reused = &worst
}

// sameReviews returns the reviews of exactly this change, newest first. It leaves out
// those that one of them follows up, since a follow-up has judged their findings.
func (c *Change) sameReviews() []Review {
	fingerprint := c.fingerprint()
	var same []Review
	followedUp := map[string]bool{}
	records, _ := runs.List() // with no list, the change is reviewed again
	for _, record := range records {
		if record.Tool != runs.ReviewTool || record.Folder != c.diff.Dir {
			continue
		}
		kept, err := recall(record.ID)
		if err != nil { // as for a run that only reused a review
			continue
		}
		if followedUp[kept.Run] {
			followedUp[kept.Follows] = true
		} else if kept.Reviewed && kept.Fingerprint == fingerprint {
			followedUp[kept.Follows] = true
			same = append(same, kept.Review)
		}
	}
	return same
}

// worstReached is the highest threshold at which the review stops a gate. It is
// Unrated, which sorts last, for one that stops none.
func (r Review) worstReached() Severity {
	worst := slices.IndexFunc(worstFirst, r.Reaches)
	if worst < 0 {
		return Unrated
	}
	return worstFirst[worst]
}

// isOnlyUnstaged reports whether the staged work that is followed up is now only in
// the working files, as after a hook has stopped "git commit -a". Compared with the
// empty index, the code of every finding would seem gone, and the finding fixed.
func (c *Change) isOnlyUnstaged(ctx context.Context, w *workspace.Workspace, earlier git.Snapshot) (bool, error) {
	nothingIsStaged := c.request.Target.Staged && len(c.diff.Files) == 0 && len(c.diff.Withheld) == 0
	wasCommitted := earlier.Start != c.diff.Start
	if !nothingIsStaged || wasCommitted {
		return false, nil
	}
	unstaged, err := git.Take(ctx, w, git.Target{Paths: c.request.Target.Paths})
	if err != nil {
		return false, err
	}
	hasFinding := func(file *git.File) bool {
		return slices.ContainsFunc(c.earlier.Findings, func(f Finding) bool { return f.Path == file.Path })
	}
	return slices.ContainsFunc(unstaged.Files, hasFinding), nil
}

// repeatEarlierFindings has them stand for a follow-up. As in any follow-up, nothing
// else carries over, since it may quote files that are now hidden.
func (c *Change) repeatEarlierFindings() {
	standing := c.describe(c.earlier.Run)
	standing.Reused = true
	standing.Follows = c.earlier.Follows
	standing.Reviewed = c.earlier.Reviewed
	standing.Findings = c.earlier.Findings
	standing.Notes = []string{"Nothing is staged, so these are the earlier findings. To have a fix reviewed, stage it with git add."}
	c.reused = &standing
}
