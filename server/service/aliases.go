package service

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"confer/server/workspace"
)

// An alias is a folder whose code the user knows from another place: a git work
// tree, or the target of a link.
type alias struct {
	top string
	// original is the main checkout or bare repository, or else the link.
	original string
	// registered is set when a repository points back at its work tree. Any other
	// alias takes on only the restrictions of its original.
	registered bool
}

// withAliases repeats roots at the same places in their aliases: those that hold
// dir, and those that may lie inside dir and carry restrictions. named is dir as
// the caller spelt it.
func withAliases(roots []Root, dir, named string) []Root {
	roots = slices.Clone(roots)
	for i := range roots {
		roots[i].restrictThoughAbsent()
	}
	var aliases []alias
	for folder := range upFrom(dir) {
		aliases = append(aliases, workTreeAt(folder)...)
	}
	if slices.ContainsFunc(roots, Root.restricts) {
		for folder := range upFrom(named) {
			aliases = append(aliases, linkAt(folder)...)
		}
		if !inRepository(dir) {
			aliases = append(aliases, workTreesIn(dir, workTreeDepth)...)
		}
	}
	for _, root := range roots {
		if root.restricts() && root.Resolved != "" {
			aliases = slices.Concat(aliases, workTreesNear(root.Resolved), linksIn(root.Resolved))
		}
	}
	all := slices.Clone(roots)
	for i, alias := range aliases {
		if slices.Index(aliases, alias) < i {
			continue
		}
		for _, root := range roots {
			if root, ok := alias.repeat(root); ok {
				all = append(all, root)
			}
		}
	}
	return all
}

func (r Root) restricts() bool { return r.LocalOnly || len(r.Exclude) > 0 }

// restrictThoughAbsent places a root that does not exist where it would be. Its
// code may still be in a diff, or in another work tree.
func (r *Root) restrictThoughAbsent() {
	if r.Resolved != "" || !r.restricts() {
		return
	}
	absent := inAnyCase(r.Folder())
	for folder := range upFrom(absent) {
		if resolved, err := workspace.Resolve(folder); err == nil {
			r.Resolved, r.allowsNothing = filepath.Join(resolved, absent[len(folder):]), true
			return
		}
	}
}

// repeat moves a root that covers all or part of the original to the alias.
func (a alias) repeat(root Root) (Root, bool) {
	root.allowsNothing = root.allowsNothing || !a.registered
	switch {
	case root.Resolved == "":
		return root, false
	case workspace.Within(root.Resolved, a.original):
		under, err := filepath.Rel(root.Resolved, a.original)
		root.Resolved, root.under = a.top, strings.TrimSuffix(filepath.ToSlash(under), ".")
		return root, err == nil
	case workspace.Within(a.original, root.Resolved):
		below, err := filepath.Rel(a.original, root.Resolved)
		root.Resolved = filepath.Join(a.top, below)
		return root, err == nil
	}
	return root, false
}

// workTreeAt returns the work tree that starts at top, if one does.
func workTreeAt(top string) []alias {
	dotGit := filepath.Join(top, ".git")
	entry := workspace.FollowGitFile(dotGit)
	if filepath.Base(filepath.Dir(entry)) != "worktrees" {
		return nil
	}
	repository := filepath.Dir(filepath.Dir(entry))
	if filepath.Base(repository) == ".git" {
		repository = filepath.Dir(repository)
	}
	return []alias{{top, repository, workspace.FollowGitFile(filepath.Join(entry, "gitdir")) == dotGit}}
}

// workTreesNear finds the work trees of the repositories that hold root or
// stand directly in it.
func workTreesNear(root string) (trees []alias) {
	collect := func(folder, pattern string) {
		files, _ := fs.Glob(os.DirFS(folder), path.Join(pattern, ".git/worktrees/*/gitdir"))
		for _, file := range files {
			if dotGit := workspace.FollowGitFile(filepath.Join(folder, file)); dotGit != "" {
				trees = append(trees, workTreeAt(filepath.Dir(dotGit))...)
			}
		}
	}
	collect(root, "*")
	for folder := range upFrom(root) {
		collect(folder, ".")
	}
	return trees
}

// workTreeDepth reaches code/host/owner/project, and bounds the look in a large folder.
const workTreeDepth = 4

// workTreesIn finds the work trees in a folder of projects, whoever's they are.
func workTreesIn(dir string, depth int) (trees []alias) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch folder := filepath.Join(dir, entry.Name()); {
		case !entry.IsDir() || entry.Name() == "node_modules":
		case hasGit(folder):
			trees = append(trees, workTreeAt(folder)...)
		case depth > 1:
			trees = append(trees, workTreesIn(folder, depth-1)...)
		}
	}
	return trees
}

// inRepository does not count a home folder whose dot files are kept in git.
func inRepository(dir string) bool {
	for folder := range upFrom(dir) {
		if hasGit(folder) {
			return IsProjectFolder(folder)
		}
	}
	return false
}

func hasGit(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
}

// linkAt returns the target of path, if that is a link and does not lead upwards.
func linkAt(path string) []alias {
	if _, err := os.Readlink(path); err != nil {
		return nil
	}
	parent, _ := workspace.Resolve(filepath.Dir(path))
	target, err := workspace.Resolve(path)
	if err != nil || workspace.Within(target, parent) {
		return nil
	}
	return []alias{{top: target, original: filepath.Join(parent, filepath.Base(path))}}
}

// linksIn finds the projects that stand in root by a link. A client that starts
// in one knows it only by its target.
func linksIn(root string) (links []alias) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if !entry.IsDir() && !entry.Type().IsRegular() {
			links = append(links, linkAt(filepath.Join(root, entry.Name()))...)
		}
	}
	return links
}

// upFrom yields a folder and each one above it.
func upFrom(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && filepath.Dir(dir) != dir {
			dir = filepath.Dir(dir)
		}
	}
}
