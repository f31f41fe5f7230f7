package review

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"confer/server/workspace"
)

// A Diff is the changes in a folder, as far as one workspace may show them.
type Diff struct {
	w      *workspace.Workspace
	branch string
	// since says what the work tree was compared with.
	since    string
	patches  []patch
	withheld []*file
	// unmatched are the given paths that have no change.
	unmatched []string
	// nothing says why there is nothing to send, if that is so.
	nothing string
}

// Take finds the uncommitted work in w's folder or, given a base, everything
// since the merge base with it. Paths, if any, narrow it. No program that the
// repository names is run.
func Take(ctx context.Context, w *workspace.Workspace, base string, paths []string) (*Diff, error) {
	wanted, err := matcher(w.Rules().Dir, paths)
	if err != nil {
		return nil, err
	}
	r, err := openRepository(ctx, w.Rules().Dir)
	if err != nil {
		return nil, err
	}
	d := &Diff{w: w, branch: r.branch}
	base = strings.TrimSpace(base)
	commit, err := r.start(ctx, base)
	if err != nil {
		return nil, err
	}
	switch {
	case base != "":
		d.since = fmt.Sprintf("everything since the merge base with %s, %.12s", base, commit)
	case commit == "":
		d.since = "no commits yet, so every file is new"
	default:
		d.since = "uncommitted work"
	}
	changes, err := r.changes(ctx, commit)
	if err != nil {
		return nil, err
	}
	files, err := r.read(ctx, w, changes, wanted)
	if err != nil {
		return nil, err
	}
	for _, given := range paths {
		matches, _ := matcher(w.Rules().Dir, []string{given})
		if !slices.ContainsFunc(changes, func(c change) bool { return matches(c.path) }) {
			d.unmatched = append(d.unmatched, displayName(given))
		}
	}
	var sent []*file
	for _, f := range files {
		if f.withheld == "" {
			sent = append(sent, f)
		} else {
			d.withheld = append(d.withheld, f)
		}
	}
	d.patches = make([]patch, len(sent))
	if err := inParallel(ctx, len(sent), func(i int) { d.patches[i] = newPatch(sent[i]) }); err != nil {
		return nil, err
	}

	switch {
	case len(sent) > 0:
		return d, nil
	case len(files) > 0:
		d.nothing = "No changed file can be sent, so nobody was asked."
	case len(changes) > 0:
		d.nothing = fmt.Sprintf("No changes match paths. %s changed elsewhere in the folder.", count(len(changes), "file"))
	case base == "" && commit != "":
		d.nothing = `No changes to review. For work that is already committed, give base (--base on the command line), such as "main" or "HEAD~1".`
	default:
		d.nothing = "No changes to review."
	}
	d.nothing += r.changesElsewhere(ctx, base)
	return d, context.Cause(ctx)
}

// Nothing returns the whole result when there is nothing to send, and else "".
func (d *Diff) Nothing() string {
	if d.nothing == "" {
		return ""
	}
	return d.heading() + "\n" + d.nothing
}

// changesElsewhere names the work trees where the caller's work may be instead.
func (r *repository) changesElsewhere(ctx context.Context, base string) string {
	const maxTrees = 32
	trees := r.workTrees(ctx)
	trees = trees[:min(len(trees), maxTrees)]
	found := make([]string, len(trees))
	_ = inParallel(ctx, len(trees), func(i int) {
		dir, err := workspace.Resolve(trees[i])
		if err != nil || dir == r.dir {
			return
		}
		other, err := openRepository(ctx, dir)
		if err != nil {
			return
		}
		if commit, err := other.start(ctx, base); err == nil {
			if changes, _ := other.changes(ctx, commit); len(changes) > 0 {
				found[i] = fmt.Sprintf("\n- %s (%s, %s)", displayName(dir), other.branch, count(len(changes), "file"))
			}
		}
	})
	if list := strings.Join(found, ""); list != "" {
		return "\nThese work trees have changes; give one as working_directory:" + list
	}
	return ""
}

// matcher reads paths as files, folders or globs, relative to dir or under it.
func matcher(dir string, paths []string) (func(file string) bool, error) {
	var patterns []string
	for _, given := range paths {
		rel := strings.TrimSpace(given)
		if filepath.IsAbs(rel) {
			if !workspace.Within(dir, rel) && !workspace.Remote(rel) {
				rel, _ = workspace.Resolve(rel)
			}
			rel, _ = filepath.Rel(dir, rel)
		}
		pattern := path.Clean(strings.ReplaceAll(rel, `\`, "/"))
		if first, _, _ := strings.Cut(pattern, "/"); first == ".." || rel == "" && strings.TrimSpace(given) != "" {
			return nil, fmt.Errorf("paths: %.200q is outside %s", given, dir)
		}
		if err := workspace.CheckGlobCost(pattern); err != nil {
			return nil, fmt.Errorf("paths: %w", err)
		}
		patterns = append(patterns, pattern)
	}
	return func(file string) bool {
		return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
			if pattern == "." || strings.HasPrefix(file+"/", pattern+"/") {
				return true
			}
			if !strings.Contains(pattern, "/") && strings.Contains(pattern, "*") {
				pattern = "**/" + pattern // as in git, *.go means at any depth
			}
			matched, _ := doublestar.Match(pattern+"/**", file)
			return matched
		})
	}, nil
}

// heading states the folder, the branch, the number of files, and each file
// that is not sent.
func (d *Diff) heading() string {
	var added, removed int
	for _, p := range d.patches {
		added, removed = added+p.added, removed+p.removed
	}
	text := fmt.Sprintf("folder: %s\nbranch: %s (%s)\nfiles: %d", d.w.Rules().Dir, d.branch, d.since, len(d.patches)+len(d.withheld))
	if len(d.patches) > 0 {
		text += fmt.Sprintf(" (%d sent, +%d -%d)", len(d.patches), added, removed)
	}
	if len(d.unmatched) > 0 {
		text += "\npaths with no change: " + workspace.Clip(strings.Join(d.unmatched, ", "), 500)
	}
	return text + "\n" + d.notSent()
}

// notSent has a line for each reason. Files in a local_only folder go unnamed.
func (d *Diff) notSent() string {
	const maxNames = 25
	var reasons []string
	names := map[string][]string{}
	for _, f := range d.withheld {
		if names[f.withheld] == nil {
			reasons = append(reasons, f.withheld)
		}
		names[f.withheld] = append(names[f.withheld], displayName(f.path))
	}
	var b strings.Builder
	for _, why := range reasons {
		all := names[why]
		list := strings.Join(all[:min(len(all), maxNames)], ", ")
		if why == whyPrivate {
			list = count(len(all), "file")
		} else if len(all) > maxNames {
			list += fmt.Sprintf(" and %d more", len(all)-maxNames)
		}
		fmt.Fprintf(&b, "not sent (%s): %s\n", why, list)
	}
	return b.String()
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
