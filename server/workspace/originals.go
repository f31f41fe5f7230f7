package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/atomicwriter"
)

// The originals folder mirrors the workspace twice: once with the files as they
// were, and once with an empty file for each that is new.
const (
	changedFolder = "changed"
	createdFolder = "created"
)

// A Change is a file that write_file or edit_file wrote.
type Change struct {
	Path    string
	Created bool
	// Original is the kept copy of a file that was not created.
	Original string
}

// Changes lists, by path, what was written under Rules with these Originals.
func Changes(originals string) ([]Change, error) {
	if originals == "" {
		return nil, nil
	}
	var changes []Change
	err := fs.WalkDir(os.DirFS(originals), ".", func(name string, item fs.DirEntry, err error) error {
		// No dot file is ever written, so one here is a copy that a kill cut short.
		if err != nil || item.IsDir() || strings.HasPrefix(item.Name(), ".") {
			return err
		}
		switch kind, rel, _ := strings.Cut(name, "/"); kind {
		case changedFolder:
			changes = append(changes, Change{Path: rel, Original: filepath.Join(originals, name)})
		case createdFolder:
			changes = append(changes, Change{Path: rel, Created: true})
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil // nothing was written
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

// keepOriginal records a file before its first change. Forget takes that back.
func keepOriginal(originals, rel string, raw []byte, exists bool) (forget func(), err error) {
	changed, created := filepath.Join(originals, changedFolder, rel), filepath.Join(originals, createdFolder, rel)
	for _, record := range [...]string{changed, created} {
		if info, err := os.Lstat(record); err == nil && !info.IsDir() {
			return func() {}, nil
		}
	}
	record := created
	if exists {
		record = changed
	}
	if err := os.MkdirAll(filepath.Dir(record), 0o700); err != nil {
		return nil, err
	}
	return func() { _ = os.Remove(record) }, atomicwriter.WriteFile(record, raw, 0o600)
}
