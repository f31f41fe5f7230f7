package access

import (
	"path/filepath"
	"slices"
	"strings"

	"confer/server/workspace"
)

// A History is what the earlier turns of a conversation could read. It is stored
// with their answers, which may quote any of it, so that a follow-up does not
// carry local-only code to a provider that is not local.
type History struct {
	// LocalOnly is set for good once a turn was local only.
	LocalOnly bool `json:"local_only"`
	// Views are the folders that the turns could read, the latest last.
	Views []SeenFolder `json:"views"`
}

// A SeenFolder is a folder, less those inside it that were hidden.
type SeenFolder struct {
	Dir    string   `json:"dir"`
	Hidden []string `json:"hidden,omitempty"`
	// Checkouts are the git checkouts inside Dir that the turn came upon. Each can
	// become local only by a root that lies elsewhere.
	Checkouts []string `json:"checkouts,omitempty"`
	// Files are those that the turn was sent, relative to Dir.
	Files []string `json:"files,omitempty"`
}

// With returns the history with one more turn, which was taken under grant.
func (h History) With(grant *Grant) History {
	h.LocalOnly = h.LocalOnly || grant.LocalOnly()
	if grant.workspace == nil {
		return h
	}
	view := grant.view()
	h.Views = slices.DeleteFunc(slices.Clone(h.Views), view.equal)
	h.Views = append(h.Views, view)
	return h
}

func (v SeenFolder) equal(other SeenFolder) bool {
	return v.Dir == other.Dir && slices.Equal(v.Hidden, other.Hidden) &&
		slices.Equal(v.Checkouts, other.Checkouts) && slices.Equal(v.Files, other.Files)
}

func (h History) lastDir() string {
	if len(h.Views) == 0 {
		return ""
	}
	return h.Views[len(h.Views)-1].Dir
}

// mustStayLocal reports whether a turn was local only, or could read a folder
// that is so now.
func (p *Policy) mustStayLocal(h History) bool {
	if h.LocalOnly {
		return true
	}
	if !p.anyLocalOnly() {
		return false
	}
	for _, view := range h.Views {
		for _, dir := range append([]string{view.Dir}, view.Checkouts...) {
			if p.showedLocalCode(view, dir) {
				return true
			}
		}
	}
	return false
}

// readExcluded reports whether a turn was sent a file that is excluded now.
func (p *Policy) readExcluded(h History) bool {
	for _, seen := range h.Views {
		for dir, files := range seen.filesByFolder() {
			if p.excludesAny(dir, files) {
				return true
			}
		}
	}
	return false
}

// filesByFolder puts each file under a folder that holds it. That is Dir, except for
// a file above it, such as the REVIEW.md at the top of a repository.
func (v SeenFolder) filesByFolder() map[string][]string {
	byFolder := map[string][]string{}
	for _, file := range v.Files {
		dir := v.Dir
		for strings.HasPrefix(file, "../") {
			dir = filepath.Dir(dir)
			file = strings.TrimPrefix(file, "../")
		}
		byFolder[dir] = append(byFolder[dir], file)
	}
	return byFolder
}

func (p *Policy) excludesAny(dir string, files []string) bool {
	a := p.allowanceAt(dir, dir)
	if len(a.exclude) == 0 {
		return false
	}
	w, err := workspace.Open(workspace.Rules{Dir: dir, Root: a.root, Excluded: a.exclude})
	return err != nil || slices.ContainsFunc(files, func(file string) bool {
		return workspace.ReasonOf(w.Tracked(file)) == workspace.ReasonExcluded
	})
}

// showedLocalCode reports whether the view showed a part of dir that is now local only.
func (p *Policy) showedLocalCode(view SeenFolder, dir string) bool {
	if view.hides(dir) {
		return false
	}
	resolved, err := workspace.Resolve(dir)
	if err != nil {
		return true // it is gone, so there is no telling whose work tree it was
	}
	a := p.allowanceAt(resolved, resolved)
	return a.localOnly || slices.ContainsFunc(a.localFolders, func(folder string) bool { return !view.hides(folder) })
}

func (v SeenFolder) hides(dir string) bool {
	return slices.ContainsFunc(v.Hidden, func(hidden string) bool { return workspace.Within(hidden, dir) })
}
