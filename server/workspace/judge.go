package workspace

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// ErrHidden marks a path that the rules keep from view.
var ErrHidden = errors.New("hidden")

var (
	errCredential = fmt.Errorf("%w: it may hold credentials", ErrHidden)
	errExcluded   = fmt.Errorf(`%w: it matches "exclude" in Confer's settings`, ErrHidden)
	errPrivate    = fmt.Errorf("%w: it is in a local_only folder", ErrHidden)
	errSkipped    = fmt.Errorf(`%w: dot files, dependencies and build output are skipped, unless "include" in Confer's settings names them`, ErrHidden)
	errIgnored    = fmt.Errorf(`%w: git ignores it, and "include" in Confer's settings does not name it`, ErrHidden)
)

// An entry is a file or folder to be judged.
type entry struct {
	path      string // absolute, with forward slashes
	lowerPath string
	isDir     bool
}

func newEntry(path string, isDir bool) *entry {
	return &entry{path, strings.ToLower(path), isDir}
}

func (e *entry) lowerName() string {
	return e.lowerPath[strings.LastIndexByte(e.lowerPath, '/')+1:]
}

// A scope is what the folders above have to say about one folder's entries.
type scope struct {
	prefix  string // the folder's path, as folderPrefix gives it
	ignores patterns
	// skipped is set in a skipped folder that was entered only because an
	// include glob leads through it.
	skipped error
}

// forbidden applies the rules that nothing overrides.
func (w *Workspace) forbidden(e *entry) error {
	name := e.lowerName()
	switch {
	case e.isDir && credentialFolder(name), !e.isDir && (credentialFile(name) || inSecretsFolder(e.lowerPath)),
		strings.HasSuffix(e.lowerPath, "/.docker/config.json"), strings.HasSuffix(e.lowerPath, "/.config/gcloud"),
		strings.HasSuffix(e.lowerPath, "/.config/gh"):
		return errCredential
	case w.exclude.matchInAnyRoot(e):
		return errExcluded
	case len(w.private) > 0 && slices.Contains(w.private, e.lowerPath+"/"):
		return errPrivate
	}
	return nil
}

// judge says why an entry of s is hidden, if it is. For a folder that may be
// entered it returns the scope inside, still without the folder's .gitignore.
func (w *Workspace) judge(s scope, e *entry) (scope, error) {
	if err := w.forbidden(e); err != nil {
		return s, err
	}
	inside := scope{ignores: s.ignores}
	if e.isDir {
		inside.prefix = e.path + "/"
	}
	var own error
	switch {
	case skippedName(e.lowerName(), e.isDir):
		own = errSkipped
	case s.ignores.match(e):
		own = errIgnored
	}
	switch {
	case own == nil && s.skipped == nil, w.include.match(e):
		return inside, nil
	case own == nil && e.isDir:
		inside.skipped = s.skipped
		return inside, nil
	case own == nil:
		return inside, s.skipped
	case e.isDir && slices.ContainsFunc(w.include, func(p pattern) bool { return p.leadsThrough(e) }):
		inside.skipped = own
		return inside, nil
	}
	return inside, own
}

// withGitignore adds the patterns of the .gitignore in s's own folder.
func (s scope) withGitignore() scope {
	s.ignores = s.ignores.withIgnoreFile(s.prefix, readGitFile(s.prefix+".gitignore"))
	return s
}

// withRepository adds the private patterns of the repository whose work tree
// starts at s's folder.
func (s scope) withRepository(gitDir string) scope {
	if gitDir != "" {
		s.ignores = s.ignores.withIgnoreFile(s.prefix, readGitFile(filepath.Join(gitDir, "info", "exclude")))
	}
	return s
}

// enter adds all the patterns that s's own folder brings.
func (s scope) enter() scope {
	return s.withRepository(gitDirOf(s.prefix)).withGitignore()
}

// descend judges the folders from the top of the disk down to Dir, and returns
// the scope inside Dir. Above Root and at it, the user's choice outranks the
// skipped names and .gitignore. Below it, a git work tree starts afresh.
func (w *Workspace) descend() (scope, error) {
	volume := filepath.VolumeName(w.rules.Dir)
	s := scope{prefix: folderPrefix(volume)}
	var hidden error
	inRepository := false
	for name := range strings.SplitSeq(filepath.ToSlash(w.rules.Dir[len(volume):]), "/") {
		if name == "" {
			continue
		}
		if !plain(name) {
			return s, errBadName
		}
		e := newEntry(s.prefix+name, true)
		if err := w.forbidden(e); err != nil {
			return s, err
		}
		inside, err := w.judge(s, e)
		if Within(filepath.FromSlash(e.path), w.rules.Root) {
			inside.skipped, err = nil, nil
			if s.ignores.match(e) {
				inside.ignores = slices.DeleteFunc(slices.Clone(s.ignores), func(p pattern) bool { return !p.negated && p.matches(e) })
			}
		}
		if hidden == nil {
			hidden = err
		}
		s = inside
		// A hidden folder that is itself a clone, such as ~/.config, stays hidden.
		gitDir := gitDirOf(s.prefix)
		if gitDir != "" && (!errors.Is(err, errSkipped) || !Within(s.prefix, gitDir)) {
			s, hidden, inRepository = scope{prefix: s.prefix}.withRepository(gitDir), nil, true
		}
		if inRepository || Within(w.rules.Root, filepath.FromSlash(e.path)) {
			s = s.withGitignore()
		}
	}
	return s, hidden
}
