// Package safefile reads, edits, replaces and watches files that other processes
// and people use at the same time.
//
// A reader or a crash finds the old text or the new, never a part. An edit of
// JSONC or TOML changes only the value that it names, and keeps the comments, the
// layout and the line ends. A write takes no lock, so of two writers at once
// the later one wins. The package follows links, and so is no guard for paths
// that a caller or a model names.
package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/moby/sys/atomicwriter"
)

// WriteFile is Replace for a file that stays. A link stays a link, the Attributes
// stay, and the copies that killed writers left beside the file are removed.
func WriteFile(path string, data []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err == nil {
		path = target
	} else if _, err := os.Readlink(path); err == nil {
		return fmt.Errorf("%s is a link to a file that does not exist", path)
	}
	if err := replaceKeepingAttributes(path, data); err != nil {
		return err
	}
	removeLeftCopies(path)
	return nil
}

func replaceKeepingAttributes(path string, data []byte) error {
	old, err := os.Stat(path)
	if err != nil {
		return Replace(path, data)
	}
	attributes, err := ReadAttributes(path, old)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := Replace(path, data); err != nil {
		return err
	}
	// The new text is in place by now, so no failure below may say that it is not.
	file, err := os.Open(path)
	if err == nil {
		_ = attributes.Apply(file)
		_ = file.Close()
	}
	return nil
}

// removeLeftCopies removes the files that atomicwriter names ".tmp-", the file's
// own name and a random number.
func removeLeftCopies(path string) {
	dir, name := filepath.Split(path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		number, hasPrefix := strings.CutPrefix(entry.Name(), ".tmp-"+name)
		isNumber := number != "" && strings.Trim(number, "0123456789") == ""
		if hasPrefix && isNumber {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // the next write tries again
		}
	}
}

// Replace writes a file in one step, so that a reader or a crash finds the old
// text or the new. A file keeps its mode; new files and folders are private.
func Replace(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	for wait := time.Millisecond; ; wait *= 2 {
		err := atomicwriter.WriteFile(path, data, mode)
		if err == nil {
			return nil
		}
		// Another writer may have removed our copy, and Windows refuses for as
		// long as a reader or a virus scanner has the file open.
		isTemporary := errors.Is(err, fs.ErrNotExist) || runtime.GOOS == "windows"
		if !isTemporary || wait > 2*time.Second {
			return err
		}
		time.Sleep(wait)
	}
}
