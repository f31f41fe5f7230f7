// Package git tells what changed in a folder and why: the diff of a working
// tree, of staged work, of a commit or of a range, and the commits behind a file.
//
// It guarantees that:
//   - every path is judged by the workspace's rules as they are today, whatever
//     commit it is read from, and text that moved from or to a hidden file is
//     withheld with it;
//   - text leaves it masked, and commits' messages without e-mail addresses;
//   - no program that the repository names is run, nothing is fetched, and
//     nothing is written to the repository.
//
// It cannot know text that was copied out of a hidden file, or that was moved
// from one that git never tracked. It does not put anything on a run's receipt:
// the grant that sends an excerpt does.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"confer/server/gitdir"
	"confer/server/proc"
	"confer/server/workspace"
)

// A repository is a git work tree, seen from one of its folders. Paths are
// relative to that folder, and only FileAbove looks at anything above it.
//
// git diff and git status run the filters that a repository's config names, so
// only commands that never open a working file are used here.
type repository struct {
	program string
	dir     string
	// prefix is dir from the top of the work tree down: empty, or ending in a slash.
	prefix string
	branch string
	// head is empty before the first commit.
	head string
	// hookIndex, when set, is the index to use in place of the usual one.
	hookIndex string

	files      gitdir.Repository
	config     gitdir.Config
	attributes *gitdir.Attributes
}

func openRepository(ctx context.Context, dir string) (*repository, error) {
	program, err := proc.Find("git", "")
	if err != nil {
		return nil, errors.New("git is not installed, and reviews and history need it")
	}
	r := &repository{program: program, dir: dir}
	if err := r.locate(ctx); err != nil {
		return nil, err
	}
	if r.borrowed() {
		return nil, fmt.Errorf("the .git of %s leads to another checkout's repository. "+
			"If this work tree was moved, run git worktree repair in it", r.files.Top)
	}
	r.config = r.files.Config()
	r.attributes = r.files.Attributes(r.config)
	return r, nil
}

// locate asks git for the folder's place in its work tree, and for HEAD.
func (r *repository) locate(ctx context.Context) error {
	// Before the first commit this fails at HEAD, having printed what comes earlier.
	out, err := r.output(ctx, "", "rev-parse", "--is-inside-work-tree", "--show-prefix", "HEAD", "--symbolic-full-name", "HEAD", "--")
	lines := strings.Split(strings.TrimSuffix(out, "\n--\n"), "\n")
	files, found := gitdir.Find(r.dir)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !found, lines[0] == "false", complained(err, "not a git repository"):
		return fmt.Errorf("%s is not a git repository, so it has no changes to review. Set working_directory to one, or use get_second_opinion", r.dir)
	case len(lines) < 3:
		return cmp.Or(err, fmt.Errorf("git rev-parse printed %.200q, which Confer cannot read", out))
	}
	r.files = files
	// A folder's name may hold a line end, so the prefix is all the lines up to HEAD's.
	if err != nil {
		r.prefix = strings.Join(lines[1:len(lines)-1], "\n")
		r.branch, err = r.line(ctx, "symbolic-ref", "--short", "HEAD")
		return err
	}
	headLine := len(lines) - 2
	r.prefix = strings.Join(lines[1:headLine], "\n")
	r.head = lines[headLine]
	r.branch = strings.TrimPrefix(lines[headLine+1], "refs/heads/")
	if r.branch == "HEAD" {
		r.branch = "detached at " + short(r.head)
	}
	return nil
}

// borrowed reports whether .git leads to a repository that belongs elsewhere.
// All of that one's files would show here as deleted, whatever its own rules.
func (r *repository) borrowed() bool {
	gitDir, _ := workspace.Resolve(r.files.GitDir)
	if r.files.Linked() {
		// A git folder inside the work tree could have been committed, to say anything.
		return !r.files.Registered() || workspace.Within(r.files.Top, gitDir)
	}
	return filepath.Base(gitDir) == ".git" && filepath.Dir(gitDir) != r.files.Top
}

// useHookIndex makes r see the index that the commit in progress is made from.
// During `git commit -a` or `git commit FILE` that is a temporary one, which git
// names to its hooks. One that belongs to another repository is ignored.
func (r *repository) useHookIndex() {
	named := os.Getenv("GIT_INDEX_FILE")
	if named == "" {
		return
	}
	index, err := workspace.Resolve(named)
	gitDir, _ := workspace.Resolve(r.files.GitDir)
	if err == nil && filepath.Dir(index) == gitDir {
		r.hookIndex = index
	}
}

func (r *repository) isShallow() bool {
	_, err := os.Stat(filepath.Join(r.files.CommonDir, "shallow"))
	return err == nil
}

// isPartial reports whether the clone has left some objects at its remote.
func (r *repository) isPartial() bool {
	packs, _ := os.ReadDir(filepath.Join(r.files.CommonDir, "objects", "pack"))
	return slices.ContainsFunc(packs, func(pack fs.DirEntry) bool { return strings.HasSuffix(pack.Name(), ".promisor") })
}

// short abbreviates a commit's id.
func short(id string) string { return fmt.Sprintf("%.12s", id) }
