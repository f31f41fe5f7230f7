package access

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"confer/server/gitdir"
	"confer/server/workspace"
)

// A zone is a root's settings at one place on the disk. Most roots have one
// zone, their own folder. A root has more when its code is also somewhere else:
// behind a link, or in another checkout of the same repository.
type zone struct {
	root Root
	// dir is resolved, as far as it exists.
	dir string
	// under is dir's path from the root, when dir stands in for a folder inside
	// the root. The root's globs may spell that path out.
	under string
	// allows is false for a zone that carries only the root's restrictions.
	allows bool
	// fromWorkTree is set when the zone was copied from a linked work tree.
	fromWorkTree bool
}

// zonesFor returns every zone that may bear on a resolved folder. named is that
// folder as the caller spelt it.
func (p *Policy) zonesFor(dir, named string) []zone {
	layout := p.layout()
	zones := slices.Concat(layout.zones, linkedZones(layout.zones, slices.Collect(upFrom(named))))
	// A submodule's work tree is tied to its parent's other checkouts in two steps,
	// by way of the place where the submodule stands in the parent.
	repos := slices.Clone(layout.restricted)
	if own, ok := gitdir.Find(dir); ok {
		repos = append(repos, own)
	}
	for _, place := range submodulePlaces(repos) {
		zones = append(zones, restrictionsOf(checkoutZones(zones, layout.restricted, place))...)
	}
	return append(zones, checkoutZones(zones, layout.restricted, dir)...)
}

// A layout is where the roots lie on the disk. It is the same for every folder
// that a call asks about, so a policy works it out once.
type layout struct {
	zones []zone
	// restricted are the checkouts around the zones that have restrictions.
	restricted []gitdir.Repository
}

func newLayout(roots []Root) layout {
	own := ownZones(roots)
	var linked []zone
	var restricted []gitdir.Repository
	for _, z := range own {
		if !z.root.restricts() {
			continue
		}
		entries, _ := os.ReadDir(z.dir)
		linked = append(linked, linkedZones([]zone{z}, linksIn(z.dir, entries))...)
		restricted = append(restricted, checkoutsAround(z.dir, entries)...)
	}
	for _, z := range linked {
		entries, _ := os.ReadDir(z.dir)
		restricted = append(restricted, checkoutsAround(z.dir, entries)...)
	}
	for i, repo := range restricted {
		restricted[i].CommonDir = resolveAbsent(repo.CommonDir)
	}
	return layout{zones: append(own, linked...), restricted: restricted}
}

// checkoutsAround returns the checkout that holds dir, and those among its entries.
func checkoutsAround(dir string, entries []os.DirEntry) []gitdir.Repository {
	var repos []gitdir.Repository
	if repo, ok := gitdir.Find(dir); ok {
		repos = append(repos, repo)
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if repo, ok := gitdir.Claimed(filepath.Join(dir, entry.Name())); ok {
			repos = append(repos, repo)
		}
	}
	return repos
}

func ownZones(roots []Root) []zone {
	var zones []zone
	for _, root := range roots {
		switch {
		case root.Resolved != "":
			zones = append(zones, zone{root: root, dir: root.Resolved, allows: true})
		case root.restricts() && filepath.IsAbs(root.Folder()):
			// The folder is gone, but its code may still be in a diff or in another checkout.
			zones = append(zones, zone{root: root, dir: resolveAbsent(asOnDisk(root.Folder()))})
		}
	}
	return zones
}

// resolveAbsent resolves as much of a path as exists.
func resolveAbsent(path string) string {
	for folder := range upFrom(path) {
		if resolved, err := workspace.Resolve(folder); err == nil {
			return filepath.Join(resolved, path[len(folder):])
		}
	}
	return path
}

// copyTo returns the zone as it applies to the folder to, which holds the same
// code as the folder from. It fails when the zone covers no part of from.
func (z zone) copyTo(to, from string) (zone, bool) {
	if under, ok := pathBelow(z.dir, from); ok {
		z.dir = to
		z.under = strings.Trim(z.under+"/"+under, "/")
		return z, true
	}
	if below, ok := pathBelow(from, z.dir); ok {
		z.dir = filepath.Join(to, below)
		return z, true
	}
	return zone{}, false
}

// pathBelow returns the path from parent down to path, with forward slashes. It
// is empty when they are the same.
func pathBelow(parent, path string) (string, bool) {
	rel, err := filepath.Rel(parent, path)
	if err != nil || !workspace.Within(parent, path) {
		return "", false
	}
	if rel == "." {
		return "", true
	}
	return filepath.ToSlash(rel), true
}

// linkedZones carries restrictions to the projects that stand in a root by a
// link. A client that starts in such a project knows it only by the link's
// target. Links are looked for directly in the root, and along the named path.
func linkedZones(zones []zone, paths []string) []zone {
	var linked []zone
	for _, path := range paths {
		link, target, ok := followLink(path)
		if !ok {
			continue
		}
		for _, z := range zones {
			copied, ok := z.copyTo(target, link)
			if ok && z.root.restricts() {
				copied.allows = false
				linked = append(linked, copied)
			}
		}
	}
	return linked
}

// linksIn lists the entries of dir that may be links. A junction on Windows is
// neither a folder nor a regular file.
func linksIn(dir string, entries []os.DirEntry) []string {
	var links []string
	for _, entry := range entries {
		if !entry.IsDir() && !entry.Type().IsRegular() {
			links = append(links, filepath.Join(dir, entry.Name()))
		}
	}
	return links
}

// followLink returns a link's own resolved place and its target. A link that
// leads upwards, such as one to the home folder, is not a project.
func followLink(path string) (link, target string, ok bool) {
	if _, err := os.Readlink(path); err != nil {
		return "", "", false
	}
	parent, _ := workspace.Resolve(filepath.Dir(path))
	target, err := workspace.Resolve(path)
	if err != nil || workspace.Within(target, parent) {
		return "", "", false
	}
	return filepath.Join(parent, filepath.Base(path)), target, true
}

// upFrom yields a folder and each one above it.
func upFrom(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && filepath.Dir(dir) != dir {
			dir = filepath.Dir(dir)
		}
	}
}
