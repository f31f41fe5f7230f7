package workspace

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"confer/server/safefile"
)

// A lock is held only for a read and a rename, so a long wait means that its holder
// is stopped, or that another program has locked the folder.
const (
	lockPatience = 5 * time.Second
	lockInterval = 2 * time.Millisecond
)

var errLocked = errors.New("another writer holds the lock on its folder: try again")

// snapshot reads a file that need not exist, following no link.
func (w *Workspace) snapshot(rel string) (snapshot, error) {
	raw, err := w.readFromDisk(rel)
	if errors.Is(err, fs.ErrNotExist) {
		return snapshot{}, nil
	}
	if err != nil {
		return snapshot{}, err
	}
	// The time is taken last, so that it is never older than the bytes.
	info, err := os.Lstat(filepath.Join(w.rules.Dir, rel))
	if err != nil {
		return snapshot{}, err
	}
	return snapshot{exists: true, raw: raw, modified: info.ModTime()}, nil
}

// replace turns an edit's file from before into after, whole or not at all, making its
// folders as needed. It fails with errChanged if the file is no longer as before.
//
// Renaming into place also means that no link, hard or soft, is written through.
func (w *Workspace) replace(ctx context.Context, edit record, before, after snapshot) error {
	dir, name := path.Split(edit.Path)
	f, err := w.makeFolder(path.Clean(dir))
	if err != nil {
		return err
	}
	defer f.close()
	root, err := w.rootOf(f, dir)
	if err != nil {
		return err
	}
	defer root.Close()

	temporary := path.Base(temporaryPath(edit))
	if after.exists {
		defer func() { _ = root.Remove(temporary) }() // gone already, once renamed
		if err := writeLike(root, temporary, name, after.raw); err != nil {
			return err
		}
	}

	// Every Confer process takes this lock, so none can write between the check and
	// the rename. It is the folder's, since a rename would leave a file's behind.
	unlock, err := f.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	for wait := time.Millisecond; ; wait *= 2 {
		err := w.swapIfUnchanged(ctx, root, edit, before, after)
		// Windows refuses for as long as another run or a virus scanner is reading the file.
		mayPass := runtime.GOOS == "windows" && errors.Is(err, fs.ErrPermission)
		if !mayPass || wait > time.Second {
			return err
		}
		time.Sleep(wait)
	}
}

// swapIfUnchanged puts the edit's temporary file in the place of its file, or removes
// the file if it is not to exist. The caller holds the folder's lock.
func (w *Workspace) swapIfUnchanged(ctx context.Context, root *os.Root, edit record, before, after snapshot) error {
	name := path.Base(edit.Path)
	now, err := w.snapshot(edit.Path)
	switch {
	case err != nil:
		return err
	case now.exists != before.exists || !bytes.Equal(now.raw, before.raw):
		return errChanged
	case ctx.Err() != nil: // the user may just have withdrawn the right to write
		return context.Cause(ctx)
	case !after.exists:
		return root.Remove(name)
	}
	return root.Rename(path.Base(temporaryPath(edit)), name)
}

// writeLike makes a new file with the attributes of the one that it will replace.
func writeLike(root *os.Root, name, replaced string, data []byte) error {
	old, err := root.Lstat(replaced)
	if err != nil {
		return writeNew(root, name, 0o666, data, func(*os.File) error { return nil })
	}
	if old.Mode()&0o200 == 0 {
		return errors.New("the file is read-only")
	}
	attributes, err := safefile.ReadAttributes(filepath.Join(root.Name(), replaced), old)
	if err != nil {
		return err
	}
	// The file stays private until it has the old one's group and access list.
	return writeNew(root, name, 0o600, data, attributes.Apply)
}

// writeNew makes a file, and calls finish between writing it and closing it.
func writeNew(root *os.Root, name string, mode fs.FileMode, data []byte, finish func(*os.File) error) error {
	out, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	return errors.Join(err, finish(out), out.Sync(), out.Close())
}

// lock waits for the folder's lock, which ends with its process at the latest.
func (f folder) lock(ctx context.Context) (unlock func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, lockPatience, errLocked)
	defer cancel()
	for {
		unlock, err := f.tryLock()
		if !errors.Is(err, errLocked) {
			return unlock, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(lockInterval):
		}
	}
}

// makeFolder opens a folder of w, and first makes what is missing of it.
func (w *Workspace) makeFolder(rel string) (folder, error) {
	for _, missing := range w.missingFolders(rel) {
		err := w.inParent(missing, func(parent *os.Root, name string) error { return parent.Mkdir(name, 0o777) })
		if err != nil && !errors.Is(err, fs.ErrExist) { // another writer may be making it too
			return folder{}, err
		}
	}
	return w.openFolder(rel)
}

// missingFolders returns rel and the folders above it that do not exist, the
// outermost first.
func (w *Workspace) missingFolders(rel string) []string {
	var missing []string
	for ; rel != "."; rel = path.Dir(rel) {
		if _, err := os.Lstat(filepath.Join(w.rules.Dir, rel)); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, rel)
	}
	slices.Reverse(missing)
	return missing
}

// removeEmptyFolders removes rel and the folders above it, as far as they are empty
// and among those that a run made.
func (w *Workspace) removeEmptyFolders(rel string, made []string) {
	for ; slices.Contains(made, rel); rel = path.Dir(rel) {
		if f, err := w.openFolder(rel); err == nil { // and not a file that has taken its name
			f.close()
			w.removeIfPossible(rel)
		}
	}
}

// removeIfPossible tidies away a file or an empty folder.
func (w *Workspace) removeIfPossible(rel string) {
	_ = w.inParent(rel, func(parent *os.Root, name string) error { return parent.Remove(name) })
}

// inParent calls act on rel's folder, reached through no link, and its name in there.
func (w *Workspace) inParent(rel string, act func(parent *os.Root, name string) error) error {
	dir, name := path.Split(rel)
	f, err := w.openFolder(dir)
	if err != nil {
		return err
	}
	defer f.close()
	root, err := w.rootOf(f, dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return act(root, name)
}

// rootOf opens the folder f again, as the os.Root that can change it. That has to go
// by name, which follows links, so it checks that it arrived at f.
func (w *Workspace) rootOf(f folder, rel string) (*os.Root, error) {
	root, err := os.OpenRoot(filepath.Join(w.rules.Dir, rel))
	if err != nil {
		return nil, err
	}
	if opened, err := root.Stat("."); err != nil || !f.is(opened) {
		return nil, errors.Join(errReplaced, root.Close())
	}
	return root, nil
}
