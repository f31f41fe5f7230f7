package review

// This file reads what a repository asks of its reviewers.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"confer/server/git"
	"confer/server/secret"
)

const rulesFile = "REVIEW.md"

// readRules takes REVIEW.md from the folder and from each above it in the repository.
// They are read as they stand in the base, so that a change cannot rewrite its own
// rules. The nearest comes first, so that it is the last to be cut for room.
func (c *Change) readRules(ctx context.Context, admit git.Admitter) {
	text, err := c.diff.FileAt(ctx, c.firstStart(), rulesFile)
	c.addRules(rulesFile, text, err)
	for _, folder := range c.diff.FoldersAbove() {
		path := folder + rulesFile
		text, err := c.diff.FileAbove(ctx, c.firstStart(), path, admit)
		c.addRules(path, text, err)
	}
}

// addRules takes the results of reading one file of rules.
func (c *Change) addRules(path string, text secret.Masked, err error) {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return
	case errors.Is(err, git.ErrNotAdmitted):
		c.notes = append(c.notes, fmt.Sprintf("%s was not sent, as %v", path, err))
		return
	case err != nil:
		c.notes = append(c.notes, fmt.Sprintf("%s was not sent, as it could not be read from the base: %v", path, err))
		return
	case c.rules.Len() == 0:
		c.rules.AddNote("\nThe project's own rules for reviews, from %s as it was before this change. Follow them:\n", path)
	default:
		c.rules.AddNote("\nMore of its rules, from %s. Follow them unless those above say otherwise:\n", path)
	}
	for line := range strings.Lines(text.String()) {
		c.rules.AddLine(path, 0, "> "+strings.TrimSuffix(line, "\n")+"\n")
	}
}
