package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// ErrOutside marks an attempt to leave the folder. Any other error of a tool
// is an ordinary slip.
var ErrOutside = errors.New("outside the folder")

var errBadName = errors.New("not a usable file name")

const (
	maxPathLength = 4096
	maxLinks      = 40
)

// A place is a visible file or folder under its true name.
type place struct {
	rel   string
	isDir bool
	scope scope // inside a folder, or around a file
}

// locate finds what a model means by a path. Both the name that it gave and
// the one that links lead to must be visible.
func (w *Workspace) locate(given string) (place, error) {
	rel, err := w.clean(given)
	if inside := strings.TrimLeft(given, "/"); errors.Is(err, ErrOutside) && inside != given && filepath.IsLocal(inside) {
		// Small models write /src/a.go for src/a.go.
		if found, err := w.locate(inside); err == nil {
			return found, nil
		}
	}
	if err != nil {
		return place{}, describe(given, err)
	}
	target, info, err := w.followLinks(rel)
	if errors.Is(err, ErrOutside) {
		return place{}, describe(given, err)
	}
	found := place{rel: target, isDir: err == nil && info.IsDir()}
	// Hidden comes before missing, so that errors do not tell what exists.
	for _, name := range [...]string{rel, target} {
		var hidden error
		if found.scope, hidden = w.visible(name, found.isDir); hidden != nil {
			return place{}, describe(given, hidden)
		}
		if target == rel {
			break
		}
	}
	return found, describe(given, err)
}

// clean turns a path as a model writes it into one from Dir down, with forward
// slashes. Dir itself is ".".
func (w *Workspace) clean(given string) (string, error) {
	if len(given) > maxPathLength || strings.ContainsRune(given, 0) {
		return "", errBadName
	}
	rel := strings.ReplaceAll(strings.TrimSpace(given), `\`, "/")
	if strings.HasPrefix(rel, "/") || startsWithDrive(rel) {
		abs := filepath.FromSlash(rel)
		if !Within(w.rules.Dir, abs) && filepath.IsAbs(abs) && !Remote(abs) {
			abs, _ = Resolve(abs) // the folder may go by another name, as /tmp does on macOS
		}
		var ok bool
		if rel, ok = relative(w.rules.Dir, abs); !ok {
			return "", ErrOutside
		}
	}
	rel = path.Clean(rel)
	if first, _, _ := strings.Cut(rel, "/"); first == ".." || first == "~" {
		return "", ErrOutside
	}
	for _, name := range split(rel) {
		if !plain(name) {
			return "", errBadName
		}
	}
	return rel, nil
}

// followLinks returns the true name of rel. It takes one link at a time, so
// that nothing outside the folder is touched. On an error the name is the one
// that it had got to.
func (w *Workspace) followLinks(rel string) (string, fs.FileInfo, error) {
	at, info, names := w.rules.Dir, w.identity, split(rel)
	for links := 0; len(names) > 0; {
		next := filepath.Join(at, names[0])
		target, err := os.Readlink(next)
		if err != nil {
			if info, err = os.Lstat(next); err == nil {
				next, err = trueName(next)
			}
			if errors.Is(err, syscall.ENOTDIR) {
				err = fs.ErrNotExist
			}
			if err != nil {
				rel, _ = relative(w.rules.Dir, filepath.Join(at, path.Join(names...)))
				return rel, nil, err
			}
			at, names = next, names[1:]
			continue
		}
		if links++; links > maxLinks {
			return rel, nil, errors.New("too many links")
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(at, target)
		}
		inside, err := w.clean(target)
		if err != nil {
			return rel, nil, fmt.Errorf("a link that leads %w", ErrOutside)
		}
		at, info, names = w.rules.Dir, w.identity, append(split(inside), names[1:]...)
	}
	rel, ok := relative(w.rules.Dir, at)
	if !ok {
		return rel, nil, ErrOutside
	}
	return rel, info, nil
}

// visible judges each name of rel, and returns the last scope that it entered.
func (w *Workspace) visible(rel string, isDir bool) (scope, error) {
	s, names := w.top, split(rel)
	for i, name := range names {
		e := newEntry(s.prefix+name, isDir || i < len(names)-1)
		inside, err := w.judge(s, e)
		if err != nil {
			return s, err
		}
		if e.isDir {
			s = inside.enter()
		}
	}
	return s, nil
}

// split returns the names in a clean relative path.
func split(rel string) []string {
	if rel = strings.TrimSuffix(rel, "/"); rel == "." || rel == "" {
		return nil
	}
	return strings.Split(rel, "/")
}
