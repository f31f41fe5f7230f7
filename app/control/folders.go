package control

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"confer/server/access"
	"confer/server/config"
	"confer/server/workspace"
)

// FindFolder returns the folder that was typed, pasted or dropped.
func FindFolder(given string) (string, error) {
	folder := config.Root{Path: plainPath(given)}.Folder()
	if !filepath.IsAbs(folder) {
		return "", fmt.Errorf("give the folder's full path, such as %s", filepath.Join("~", "code"))
	}
	info, err := os.Stat(folder)
	if err != nil {
		return "", fmt.Errorf("there is no folder at %s", folder)
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s is a file, not a folder", folder)
	}
	return folder, nil
}

// plainPath undoes what file managers add to a path that is copied: quotes, or file://.
func plainPath(path string) string {
	if !exists(path) { // a real name can end in a quote
		path = strings.Trim(path, "\"' \t\r\n")
	}
	link, err := url.Parse(path)
	if err != nil || link.Scheme != "file" {
		return path
	}
	withoutSlash := strings.TrimPrefix(link.Path, "/")
	if filepath.VolumeName(withoutSlash) != "" {
		return withoutSlash
	}
	return link.Path
}

// IsTooWide reports whether allowing a folder would open the user's private files too.
func IsTooWide(folder string) bool { return !access.IsProjectFolder(folder) }

// Allows reports whether some root covers a folder.
func (s State) Allows(folder string) bool {
	resolved, err := workspace.Resolve(config.ExpandHome(folder))
	covers := func(root access.Root) bool { return root.Resolved != "" && workspace.Within(root.Resolved, resolved) }
	return err == nil && slices.ContainsFunc(s.Roots, covers)
}

// ListedRoots leaves out a default folder that this computer does not have.
func (s State) ListedRoots() []access.Root {
	return slices.DeleteFunc(slices.Clone(s.Roots), func(root access.Root) bool {
		return root.Source == access.FromDefaults && root.Resolved == ""
	})
}

// Protects reports whether removing a root could show more, since another root may
// still allow its folder.
func Protects(root config.Root) bool {
	return root.LocalOnly || len(root.Exclude) > 0 || len(root.Include) > 0
}

// AddFolder allows a folder that FindFolder gave.
func (c *Controller) AddFolder(folder string) error {
	return c.editRoot(ShortPath(folder), func(*config.Root) {})
}

// RemoveFolder takes a root off the list.
func (c *Controller) RemoveFolder(path string) error { return c.reloadAfter(config.RemoveRoot(path)) }

// SetLocalOnly keeps a root from the providers that are not local, or stops that.
func (c *Controller) SetLocalOnly(path string, on bool) error {
	return c.editRoot(path, func(root *config.Root) { root.LocalOnly = on })
}

// SetMayWrite lets agents edit files in a root, or stops that.
func (c *Controller) SetMayWrite(path string, on bool) error {
	return c.editRoot(path, func(root *config.Root) { root.AgentsMayWrite = on })
}

// A RuleList is one of a root's two lists of globs.
type RuleList int

// The lists.
const (
	Exclude RuleList = iota
	Include
)

// String is what the window calls the list.
func (l RuleList) String() string {
	if l == Exclude {
		return "Hide"
	}
	return "Show"
}

func (l RuleList) in(root *config.Root) *[]string {
	if l == Exclude {
		return &root.Exclude
	}
	return &root.Include
}

// Rules returns one list of a root's globs, as the user wrote them.
func (s State) Rules(path string, list RuleList) []string {
	var globs []string
	for _, root := range s.Settings.Roots {
		if root.Folder() == (config.Root{Path: path}).Folder() {
			globs = append(globs, *list.in(&root)...)
		}
	}
	slices.Sort(globs)
	return slices.Compact(globs)
}

// AddRule adds a glob to a root's list, unless it cannot work. A root that came from
// the defaults is then listed in the settings.
func (c *Controller) AddRule(path string, list RuleList, glob string) error {
	return c.editRoot(path, func(root *config.Root) {
		globs := list.in(root)
		if !slices.Contains(*globs, glob) {
			*globs = append(*globs, glob)
		}
	})
}

// RemoveRule takes a glob off a root's list.
func (c *Controller) RemoveRule(path string, list RuleList, glob string) error {
	return c.editRoot(path, func(root *config.Root) {
		globs := list.in(root)
		*globs = slices.DeleteFunc(*globs, func(other string) bool { return other == glob })
	})
}

func (c *Controller) editRoot(path string, change func(*config.Root)) error {
	return c.reloadAfter(config.EditRoot(path, change, access.Accept))
}

// A Preview is what a model can see of a root, and why the rest is hidden.
type Preview struct {
	workspace.Survey
	// Partial is set when the folder was too large to look through in the time.
	Partial bool
	// Faults are rules that do not do what the user must have meant.
	Faults []string
}

// describeFault calls a list of rules by its name in the window, and not by its key.
func describeFault(fault access.Fault) string {
	lists := map[string]RuleList{access.ExcludeKey: Exclude, access.IncludeKey: Include}
	list, isAboutRule := lists[fault.Key]
	if !isAboutRule {
		return fault.Detail
	}
	return fmt.Sprintf("the %s rule %q %s", list, fault.Glob, fault.Problem)
}

// WhyHidden gives a reason in the window's words.
func WhyHidden(reason workspace.Reason) string {
	if reason == workspace.ReasonExcluded {
		return fmt.Sprintf("a %s rule matches it", Exclude)
	}
	return reason.String()
}

// Preview looks through a root by the rules of a real call. It is slow.
func (c *Controller) Preview(ctx context.Context, path string) (Preview, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	folder := config.Root{Path: path}.Folder()
	files, err := c.service.Workspace(folder)
	if err != nil {
		return Preview{}, err
	}
	survey, err := files.Survey(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return Preview{Survey: survey, Partial: true}, nil
	}
	preview := Preview{Survey: survey}
	for _, root := range c.State().Settings.Roots {
		if root.Folder() != folder {
			continue
		}
		for _, fault := range access.RootFaults(ctx, root) {
			preview.Faults = append(preview.Faults, describeFault(fault))
		}
	}
	return preview, err
}
