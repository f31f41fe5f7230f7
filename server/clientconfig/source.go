package clientconfig

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"confer/server/gitdir"
)

// sectionsKey leads to the projects' sections of Claude Code's global file.
const sectionsKey = "projects"

// A source is one place where a client looks for servers.
type source struct {
	file string
	// project is the folder that the servers are for. It is empty for global ones.
	project string
	// isPrivate is set for a project's section of the global file.
	isPrivate bool
	// isOverriding is set for one of the client's overridingFiles.
	isOverriding bool
}

func (s source) isGlobal() bool { return s.project == "" }

// isProjectFile reports whether the file lies in the project, and not among the user's settings.
func (s source) isProjectFile() bool { return !s.isGlobal() && !s.isPrivate }

// A reach is how far above its starting folder a client looks for a project's files.
type reach int

const (
	withinRepository reach = iota // up to the repository's top; outside one, nowhere
	untilRepository               // up to the repository's top; outside one, every parent
	everyParent                   // past the repository's top too
	startingFolderOnly
)

// globalSources are read in every folder. A later one overrides an earlier one.
func (c Client) globalSources() []source {
	var sources []source
	for _, file := range c.otherFiles {
		sources = append(sources, source{file: file})
	}
	return append(sources, source{file: c.file})
}

// projectSources are read by a client that starts in dir, after the global ones.
// A later one overrides an earlier one.
func (c Client) projectSources(dir string) []source {
	if !filepath.IsAbs(dir) {
		return nil
	}
	dir = filepath.Clean(dir)
	folders := c.projectFolders(dir)
	var sources []source
	for _, names := range [][]string{c.projectFiles, c.overridingFiles} {
		for _, folder := range slices.Backward(folders) {
			for _, name := range names {
				file := filepath.Join(folder, name)
				// In the home folder, a project's file can be the global one.
				if !c.isGlobalFile(file) {
					sources = append(sources, source{file: file, project: folder, isOverriding: slices.Contains(c.overridingFiles, name)})
				}
			}
		}
	}
	if c.hasPrivateSections {
		sources = append(sources, source{file: c.file, project: sectionFolder(dir), isPrivate: true})
	}
	return sources
}

// isGlobalFile also knows one by another name, as through a link to the home folder.
func (c Client) isGlobalFile(file string) bool {
	info, err := os.Stat(file)
	return slices.ContainsFunc(c.files(), func(global string) bool {
		if err != nil {
			return global == file
		}
		globalInfo, globalErr := os.Stat(global)
		return globalErr == nil && os.SameFile(info, globalInfo)
	})
}

// sectionKeys returns each folder's key among the projects of Claude Code's global
// file. Of two spellings of one folder, it takes the one that Claude Code writes.
func sectionKeys(sections map[string]gjson.Result) map[string]string {
	byFolder := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(sections)) {
		folder := filepath.Clean(key)
		if byFolder[folder] == "" || key == filepath.ToSlash(folder) {
			byFolder[folder] = key
		}
	}
	return byFolder
}

// projectFolders are dir and the parents that the client reads, the nearest first.
func (c Client) projectFolders(dir string) []string {
	folders := withParents(dir)
	top := slices.IndexFunc(folders, isRepositoryTop)
	switch {
	case c.reach == startingFolderOnly:
		return folders[:1]
	case c.reach == everyParent:
		return folders
	case top >= 0:
		return folders[:top+1]
	case c.reach == untilRepository:
		return folders
	default:
		return folders[:1]
	}
}

// sectionFolder is the folder under which Claude Code files what is private to a
// project: the repository's main work tree, or outside a repository dir itself.
func sectionFolder(dir string) string {
	folders := withParents(dir)
	i := slices.IndexFunc(folders, isRepositoryTop)
	if i < 0 {
		return dir
	}
	repository, found := gitdir.At(folders[i])
	if found && repository.Linked() {
		return repository.Main()
	}
	return folders[i]
}

func withParents(dir string) []string {
	folders := []string{dir}
	for filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}

func isRepositoryTop(dir string) bool { return exists(filepath.Join(dir, ".git")) }
