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
	c.reuse(slices.MinFunc(same, func(a, b *Kept) int { return a.worstReached().compare(b.worstReached()) }))
}

func (c *Change) reuse(kept *Kept) {
	kept.Reused = true
	// The same diff can be staged work in one call and uncommitted work in the next.
	kept.Branch = c.diff.Branch
	kept.Scope = c.diff.Scope
	c.reused = kept
}

// sameReviews returns the reviews of exactly this change, newest first. It leaves out
// those that one of them follows up, since a follow-up has judged their findings.
func (c *Change) sameReviews() []*Kept {
	fingerprint := c.fingerprint()
	var same []*Kept
	followedUp := map[string]bool{}
	records, _ := runs.List() // with no list, the change is reviewed again
	for _, record := range records {
		if record.Tool != runs.ReviewTool || record.Folder != c.diff.Dir || record.Reuses != "" {
			continue
		}
		kept, err := Load(record.ID)
		if err != nil {
			continue
		}
		if followedUp[kept.Run] {
			followedUp[kept.Follows] = true
		} else if kept.Reviewed && kept.Fingerprint == fingerprint {
			followedUp[kept.Follows] = true
			same = append(same, kept)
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

// reuseIfUnstaged is for a follow-up of staged work that is now only in the working
// files, as after a hook has stopped "git commit -a". Compared with the empty index,
// the code of every finding would seem gone, and the finding fixed.
func (c *Change) reuseIfUnstaged(ctx context.Context, w *workspace.Workspace) error {
	nothingIsStaged := c.request.Target.Staged && len(c.diff.Files) == 0 && len(c.diff.Withheld) == 0
	if !nothingIsStaged {
		return nil
	}
	snapshot, err := c.earlier.snapshot()
	if err != nil || snapshot.Start != c.diff.Start { // it has been committed since
		return err
	}
	unstaged, err := git.Take(ctx, w, git.Target{Paths: c.request.Target.Paths})
	if err != nil {
		return err
	}
	hasFinding := func(file *git.File) bool {
		return slices.ContainsFunc(c.earlier.Findings, func(f Finding) bool { return f.Path == file.Path })
	}
	if !slices.ContainsFunc(unstaged.Files, hasFinding) {
		return nil
	}
	// As in any follow-up, only the findings carry over. The rest may quote files that are now hidden.
	standing := c.describe(c.earlier.Run)
	standing.Follows = c.earlier.Follows
	standing.Reviewed = c.earlier.Reviewed
	standing.Findings = c.earlier.Findings
	standing.Notes = []string{"Nothing is staged, so these are the earlier findings. To have a fix reviewed, stage it with git add."}
	c.reuse(&Kept{Review: standing})
	return nil
}
