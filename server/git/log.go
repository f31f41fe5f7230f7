package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"confer/server/lazyregexp"
	"confer/server/secret"
	"confer/server/workspace"
)

const (
	// maxDiffCommits is how many commits a Diff describes, of the maxReadCommits
	// newest.
	maxDiffCommits = 20
	maxReadCommits = 500
)

// MessagesPath stands for commits' messages among the files of a receipt.
const MessagesPath = "(commit messages)"

// addMessage adds text that holds a commit's message, so that the receipt counts it.
func addMessage(out *workspace.Excerpt, format string, args ...any) {
	for line := range strings.Lines(fmt.Sprintf(format, args...)) {
		out.AddLine(MessagesPath, 0, line)
	}
}

// A Commit is what a commit says about itself. It holds no e-mail address.
type Commit struct {
	// ID is abbreviated, and Date is the day on which the author made it.
	ID, Author, Date string
	Message          secret.Masked
}

// A loggedCommit is a commit as git log prints it: not judged, and not masked.
type loggedCommit struct {
	id, author, date, message string
	// files are what it changed, from the top of the work tree down. A merge has none.
	files []loggedFile
}

// A loggedFile is a path that a commit changed. From is set for a rename or a copy.
type loggedFile struct{ from, path string }

// plainLog starts a git log whose output does not depend on git's config. Without
// the second line, that could name programs to run.
var plainLog = []string{
	"log", "--date=short", "--encoding=UTF-8", "--no-color", "--no-notes", "--root",
	"--no-show-signature", "--no-ext-diff", "--no-textconv",
}

// log calls visit with each commit that args select, newest first, until it
// returns false.
func (r *repository) log(ctx context.Context, args []string, visit func(loggedCommit) bool) error {
	form := []string{"-z", "--format=%H%x00%an%x00%ad%x00%B", "--name-status"}
	return r.stream(ctx, "", slices.Concat(plainLog, form, args), func(out *bufio.Reader) error {
		return readLog(out, visit)
	})
}

// readLog reads fields that each end in a NUL. A commit is its id, author, date and
// message, and then for each file a status and one path, or two for a rename.
func readLog(out *bufio.Reader, visit func(loggedCommit) bool) error {
	const shortestID = 40
	var err error
	// A field that was cut short, as when git is stopped, reads as empty.
	field := func() string {
		var text string
		if text, err = out.ReadString(0); err != nil {
			return ""
		}
		return strings.TrimSuffix(text, "\x00")
	}
	var commit loggedCommit
	for {
		word := strings.TrimSpace(field())
		startsCommit := len(word) >= shortestID
		endsCommit := commit.id != "" && (startsCommit || err != nil)
		if endsCommit && !visit(commit) {
			return errEnough
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case startsCommit:
			commit = loggedCommit{id: word, author: field(), date: field(), message: field()}
		case strings.HasPrefix(word, "R"), strings.HasPrefix(word, "C"):
			commit.files = append(commit.files, loggedFile{from: field(), path: field()})
		default:
			commit.files = append(commit.files, loggedFile{path: field()})
		}
	}
}

// masked returns the commit as a model may read it.
func (c loggedCommit) masked() Commit {
	// Masking comes first: user:password@host in a URL looks like an address.
	clean := func(text string) string {
		return strings.TrimSpace(withoutAddresses(secret.Mask(strings.ToValidUTF8(text, "\uFFFD"))))
	}
	return Commit{ID: short(c.id), Author: clean(c.author), Date: c.date, Message: secret.NewMasked(clean(c.message))}
}

var (
	// In a trailer such as Signed-off-by, anything in angle brackets is an address.
	bracketedAddress = lazyregexp.New(` ?<[^<>\s]+@[^<>\s]+>`)
	// Elsewhere the last label must be letters, which leaves react@18.2.0 alone.
	bareAddress = lazyregexp.New(`[\pL\pN_.%+'-]+(\[bot\])?@([\pL\pN-]+\.)+\pL{2,}`)
)

func withoutAddresses(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	text = bracketedAddress().ReplaceAllLiteralString(text, "")
	return bareAddress().ReplaceAllLiteralString(text, "[e-mail address]")
}

// commitsOf lists the newest commits of a span.
func (r *repository) commitsOf(ctx context.Context, s span) ([]loggedCommit, error) {
	last := cmp.Or(s.to, r.head)
	if last == s.from {
		return nil, nil
	}
	args := []string{"--no-renames", "--max-count=" + strconv.Itoa(maxReadCommits), last}
	if s.from != "" {
		args = append(args, "^"+s.from)
	}
	var commits []loggedCommit
	err := r.log(ctx, append(args, "--"), func(c loggedCommit) bool {
		commits = append(commits, c)
		return true
	})
	return commits, err
}

// addCommits keeps the commits that changed a visible file of the diff. The message
// of any other may be all about hidden files.
func (d *Diff) addCommits(commits []loggedCommit) {
	prefix := d.repository.prefix
	visible := map[string]bool{}
	for _, f := range d.Files {
		visible[prefix+f.Path] = true
		if f.Status == Renamed {
			visible[prefix+f.From] = true
		}
	}
	for _, f := range d.Withheld {
		if !f.hidden {
			visible[prefix+f.Path] = true
		}
	}
	for _, c := range commits {
		changedVisibleFile := slices.ContainsFunc(c.files, func(f loggedFile) bool { return visible[f.path] })
		// A merge lists no files, but the diff of that one commit shows them.
		isWholeTarget := c.id == d.span.to && !d.span.fromMergeBase && len(visible) > 0
		switch {
		case !changedVisibleFile && !isWholeTarget:
		case len(d.Commits) < maxDiffCommits:
			d.Commits = append(d.Commits, c.masked())
		default:
			d.MoreCommits++
		}
	}
}
