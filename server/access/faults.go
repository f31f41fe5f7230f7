package access

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"confer/server/config"
	"confer/server/workspace"
)

// A Fault is a restriction that does not do what the user must have meant. It is
// worth reporting because nothing else would show it: the calls go on working.
type Fault struct {
	Detail, Fix string
	// These are the parts of Detail when one glob has no effect, so that a form can
	// put its own name for the list in place of the key. Problem goes on from the glob.
	Key, Glob, Problem string
}

// The keys of a root's two lists of globs.
const (
	ExcludeKey = "exclude"
	IncludeKey = "include"
)

func globFault(key, glob, problem, fix string) Fault {
	detail := fmt.Sprintf("the %s %q %s", key, glob, problem)
	return Fault{Detail: detail, Fix: fix, Key: key, Glob: glob, Problem: problem}
}

// Faults checks the restrictions of every root. It may walk them, so it takes as
// long as a search.
func Faults(ctx context.Context, settings *config.Settings) []Fault {
	var faults []Fault
	for _, entry := range settings.Roots {
		faults = append(faults, RootFaults(ctx, entry)...)
	}
	return faults
}

// RootFaults checks the restrictions of one root.
func RootFaults(ctx context.Context, entry config.Root) []Fault {
	root := newRoot(FromSettings, entry)
	if root.restricts() && root.Resolved == "" {
		return []Fault{missingRoot(root)}
	}
	var faults []Fault
	fix := "Correct it in " + config.Path()
	for _, glob := range slices.Concat(root.Exclude, root.Include) {
		if err := workspace.CheckGlob(root.Folder(), glob); err != nil {
			faults = append(faults, Fault{Detail: fmt.Sprintf("in the root %s, %v", root.Path, err), Fix: fix})
		}
	}
	if len(root.Exclude) > 0 && isException(root.Exclude[0]) {
		problem := "of " + root.Path + " hides nothing: ! makes an exception to the globs before it"
		faults = append(faults, globFault(ExcludeKey, root.Exclude[0], problem, fix))
	}
	if len(faults) > 0 || root.Resolved == "" {
		return faults
	}
	globs := compileGlobs(root)
	exclude := zone{dir: root.Resolved}.place(globs.exclude)
	for _, glob := range exclude.Unmatched(ctx) {
		fix := "If it should hide something now, correct it in " + config.Path()
		faults = append(faults, globFault(ExcludeKey, glob, "matches nothing in "+root.Path, fix))
	}
	return append(faults, includeFaults(ctx, root, globs)...)
}

// includeFaults reports each include that matches no file which a model can see. It
// asks a workspace, so that the rules on what stays hidden are not repeated here: such
// a glob, taken as an exclude, leaves as many files visible as there were.
func includeFaults(ctx context.Context, root Root, globs rootGlobs) []Fault {
	if len(root.Include) == 0 {
		return nil
	}
	own := zone{dir: root.Resolved}
	exclude := own.place(globs.exclude)
	rules := workspace.Rules{Dir: root.Resolved, Excluded: []workspace.Globs{exclude}, Included: own.place(globs.include)}
	visible, err := countVisible(ctx, rules)
	if err != nil {
		return nil
	}
	var faults []Fault
	for _, text := range root.Include {
		glob, err := workspace.CompileGlobs(root.Folder(), []string{text})
		if err != nil || isException(text) {
			continue
		}
		glob = own.place(glob)
		rules.Excluded = []workspace.Globs{exclude, glob}
		left, err := countVisible(ctx, rules)
		if err != nil || left < visible {
			continue
		}
		problem := "shows nothing in " + root.Path + ": no rule shows credentials or what another rule hides, " +
			"and to reach into a skipped folder a rule must name it"
		if len(glob.Unmatched(ctx)) > 0 {
			problem = "matches nothing in " + root.Path
		}
		fix := "If it should show something now, correct it in " + config.Path()
		faults = append(faults, globFault(IncludeKey, text, problem, fix))
	}
	return faults
}

func countVisible(ctx context.Context, rules workspace.Rules) (int, error) {
	files, err := workspace.Open(rules)
	if err != nil {
		return 0, err
	}
	survey, err := files.Survey(ctx)
	return len(survey.Visible), err
}

// missingRoot is the fault of a misspelt path, which leaves the real folder unprotected.
func missingRoot(root Root) Fault {
	what := "the root " + root.Path
	if root.LocalOnly {
		what = "the local-only root " + root.Path
	}
	fix := "Correct its path in " + config.Path()
	if !filepath.IsAbs(root.Folder()) {
		return Fault{Detail: what + " is not an absolute path, so it restricts nothing", Fix: fix}
	}
	return Fault{Detail: what + " does not exist", Fix: fix}
}

// Accept refuses a change to the settings that adds a glob which cannot work.
// Those that were there before do not stand in the way of other changes.
func Accept(before, after *config.Settings) error {
	var old []string
	for _, root := range rootsWithGlobs(before) {
		old = slices.Concat(old, root.Exclude, root.Include)
	}
	var errs []error
	for _, root := range rootsWithGlobs(after) {
		for _, glob := range slices.Concat(root.Exclude, root.Include) {
			if !slices.Contains(old, glob) {
				errs = append(errs, workspace.CheckGlob(root.Folder(), glob))
			}
		}
	}
	return errors.Join(errs...)
}

// rootsWithGlobs leaves the others out, since each root takes a look at the disk.
func rootsWithGlobs(settings *config.Settings) []Root {
	var roots []Root
	for _, entry := range settings.Roots {
		if len(entry.Exclude)+len(entry.Include) > 0 {
			roots = append(roots, newRoot(FromSettings, entry))
		}
	}
	return roots
}
