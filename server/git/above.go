package git

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"confer/server/secret"
	"confer/server/workspace"
)

// An Opener returns a folder as the user's settings show it, or fails if they do
// not allow it. A diff's own workspace cannot judge what lies above it.
type Opener func(dir string) (*workspace.Workspace, error)

// FoldersAbove returns "../", "../../" and so on, up to the top of the work tree.
func (d *Diff) FoldersAbove() []string {
	var folders []string
	for levels := range strings.Count(d.repository.prefix, "/") {
		folders = append(folders, strings.Repeat("../", levels+1))
	}
	return folders
}

// FileAbove is FileAt for a file in one of FoldersAbove. It also fails with
// fs.ErrNotExist when open refuses that folder.
func (d *Diff) FileAbove(ctx context.Context, commit, file string, open Opener) (secret.Masked, error) {
	// Most folders have no such file, and are then not opened at all.
	stored, err := d.repository.readTree(ctx, commit, file, nil)
	if err != nil {
		return secret.Masked{}, err
	}
	if !stored.version(file).isFile() {
		return secret.Masked{}, fs.ErrNotExist
	}
	folder, name := path.Split(file)
	w, err := open(filepath.Join(d.Dir, folder))
	if err != nil || judgePath(w, name) != nil {
		return secret.Masked{}, fs.ErrNotExist
	}
	return d.repository.storedText(ctx, commit, file)
}
