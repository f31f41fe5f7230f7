package control

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"confer/server/runs"
)

// A Project is a git repository that the user might want to ask about.
type Project struct {
	Folder string
	used   time.Time
}

// codeFolders are where people keep their repositories, below the home folder. Documents
// and Desktop are left out, since macOS asks the user's leave to look there.
var codeFolders = []string{"code", "Code", "dev", "Develop", "Developer", "git", "projects", "Projects", "repos", "source/repos", "src", "work"}

// FindProjects fills in State.Projects. It reads only names, two levels deep, but a
// network drive can make that slow.
func (c *Controller) FindProjects() {
	var places []string
	for _, root := range c.State().Roots {
		if root.Resolved != "" {
			places = append(places, root.Folder())
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, name := range codeFolders {
			places = append(places, filepath.Join(home, name))
		}
	}

	var projects []Project
	var seen []os.FileInfo // a disk that ignores letter case has both code and Code
	for _, folder := range withSubfolders(places) {
		git, err := os.Stat(filepath.Join(folder, ".git"))
		if err != nil || IsTooWide(folder) || slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(git, other) }) {
			continue
		}
		seen = append(seen, git)
		projects = append(projects, Project{Folder: folder, used: git.ModTime()})
	}
	slices.SortStableFunc(projects, func(a, b Project) int { return b.used.Compare(a.used) })
	c.update(func(s *State) { s.Projects = projects })
}

func withSubfolders(folders []string) []string {
	var all []string
	for _, folder := range folders {
		all = append(all, folder)
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
				all = append(all, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return all
}

// FoldersToAsk lists folders for the question box: the one last asked about there, and
// then those that are allowed before those that are not.
func (s State) FoldersToAsk() []string {
	const mostProjects = 10
	var allowed, others []string
	for _, project := range s.Projects[:min(len(s.Projects), mostProjects)] {
		if s.Allows(project.Folder) {
			allowed = append(allowed, ShortPath(project.Folder))
		} else {
			others = append(others, ShortPath(project.Folder))
		}
	}
	for _, root := range s.Roots {
		folder := ShortPath(root.Folder())
		if root.Resolved != "" && !slices.Contains(allowed, folder) {
			allowed = append(allowed, folder)
		}
	}
	last := s.lastAskedFolder()
	if last != "" {
		allowed = slices.DeleteFunc(allowed, func(folder string) bool { return folder == last })
		allowed = slices.Insert(allowed, 0, last)
	}
	return append(allowed, others...)
}

// lastAskedFolder is empty unless that folder is still allowed.
func (s State) lastAskedFolder() string {
	last := slices.IndexFunc(s.Runs, func(run runs.Record) bool {
		return run.Client == ownClient && run.Folder != "" && !isAboutSample(run)
	})
	if last < 0 || !s.Allows(s.Runs[last].Folder) {
		return ""
	}
	return ShortPath(s.Runs[last].Folder)
}
