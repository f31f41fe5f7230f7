package service

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"confer/server/config"
	"confer/server/workspace"
)

// A Source says why a root is allowed.
type Source string

// The sources.
const (
	FromSettings    Source = "settings"
	FromEnvironment Source = "environment"
	FromDefaults    Source = "default"
	FromStartFolder Source = "start folder"
)

// RootsVariable lists more roots, separated by semicolons on every system.
const RootsVariable = "OPENCODE_HELPER_ALLOWED_ROOTS"

// A Root is an allowed folder, with its Path as the user gave it.
type Root struct {
	config.Root
	Source Source `json:"source"`
	// Resolved is where Path leads. It is empty when that is nowhere, or when
	// Path is not absolute, and then the root allows nothing.
	Resolved string `json:"resolved,omitempty"`
	// under is set for an alias: see workspace.Glob.
	under string
	// allowsNothing is set for an alias that only takes on restrictions.
	allowsNothing bool
}

// Roots lists the allowed roots, those from the settings first.
func (s *Service) Roots() ([]Root, error) {
	settings, err := s.Settings()
	if settings == nil {
		return nil, err
	}
	return s.roots(settings), nil
}

func (s *Service) roots(settings *config.Settings) []Root {
	var roots []Root
	add := func(source Source, entry config.Root) {
		root := Root{Root: entry, Source: source}
		if filepath.IsAbs(entry.Folder()) {
			root.Resolved, _ = workspace.Resolve(entry.Folder())
			if root.Resolved == "" && root.restricts() {
				// A slip of the shift key must not leave the folder unprotected.
				root.Resolved, _ = workspace.Resolve(inAnyCase(entry.Folder()))
			}
			root.Exclude, root.Include = root.anchor(entry.Exclude), root.anchor(entry.Include)
		}
		roots = append(roots, root)
	}
	for _, entry := range settings.Roots {
		add(FromSettings, entry)
	}
	for path := range strings.SplitSeq(os.Getenv(RootsVariable), ";") {
		if path = strings.Trim(path, "\" \t\r\n"); path != "" {
			add(FromEnvironment, config.Root{Path: path})
		}
	}
	if !settings.DefaultRoots {
		return roots
	}
	if runtime.GOOS == "windows" {
		add(FromDefaults, config.Root{Path: `C:\Develop`})
	} else {
		add(FromDefaults, config.Root{Path: "~/Develop"})
	}
	if IsProjectFolder(s.startDir) {
		add(FromStartFolder, config.Root{Path: s.startDir})
	}
	return roots
}

// inAnyCase respells the names in path that exist only in other letter case.
func inAnyCase(path string) string {
	if _, err := os.Lstat(path); err == nil || filepath.Dir(path) == path {
		return path
	}
	parent, name := inAnyCase(filepath.Dir(path)), filepath.Base(path)
	entries, _ := os.ReadDir(parent)
	if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 {
		name = entries[i].Name()
	}
	return filepath.Join(parent, name)
}

// anchor rewrites the globs that spell out the root's own path to start from the
// root, so that they hold behind a link and in its work trees too.
func (r Root) anchor(globs []string) []string {
	globs = slices.Clone(globs)
	for i, glob := range globs {
		path := filepath.Clean(config.ExpandHome(strings.TrimSpace(glob)))
		for _, base := range [...]string{r.Folder(), r.Resolved} {
			if below, err := filepath.Rel(base, path); err == nil && filepath.IsAbs(path) && filepath.IsLocal(below) && below != "." {
				globs[i] = "/" + filepath.ToSlash(below)
				break
			}
		}
	}
	return globs
}

// IsProjectFolder rules out where programs start when nobody chose a folder:
// the home folder or above it, and the top of a drive.
func IsProjectFolder(dir string) bool {
	if dir == "" {
		return false
	}
	dir, err := workspace.Resolve(dir)
	if err != nil || filepath.Dir(dir) == dir {
		return false
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return false
	}
	if resolved, err := workspace.Resolve(home); err == nil {
		home = resolved
	}
	return !workspace.Within(dir, home)
}
