package git

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"confer/server/secret"
)

// An Admitter reports whether the user's settings allow a file, given by its full path.
// A diff's own workspace cannot judge what lies above it.
type Admitter func(file string) bool

// ErrNotAdmitted is for a file that the Admitter refused.
var ErrNotAdmitted = errors.New("the settings do not allow it")

// FoldersAbove returns "../", "../../" and so on, up to the top of the work tree.
func (d *Diff) FoldersAbove() []string {
	var folders []string
	for levels := range strings.Count(d.repository.prefix, "/") {
		folders = append(folders, strings.Repeat("../", levels+1))
	}
	return folders
}

// FileAbove is FileAt for a file in one of FoldersAbove. It can also fail with ErrNotAdmitted.
func (d *Diff) FileAbove(ctx context.Context, commit, file string, admit Admitter) (secret.Masked, error) {
	// Most folders have no such file, and then nothing need be judged.
	stored, err := d.repository.readTree(ctx, commit, file, nil)
	if err != nil {
		return secret.Masked{}, err
	}
	if !stored.version(file).isFile() {
		return secret.Masked{}, fs.ErrNotExist
	}
	if !admit(filepath.Join(d.Dir, file)) {
		return secret.Masked{}, ErrNotAdmitted
	}
	return d.repository.storedText(ctx, commit, file)
}
