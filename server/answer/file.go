// Package answer stores what second opinions and reviews leave behind: the
// Markdown files that callers read, and what is kept of each run for a week.
package answer

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A Result is what the caller of a job reads.
type Result struct {
	Text   string `json:"text"`
	Failed bool   `json:"failed"`
	// Path is the answer file. There is none when a failure left nothing to read.
	Path string `json:"-"`
}

// Write makes a run's answer file in dir, or in the default folder when dir is
// empty. The file is private to the user, and never replaces another.
func Write(dir, id, text string) (path string, err error) {
	if dir == "" {
		if dir, err = makeDefaultFolder(); err != nil {
			return "", err
		}
	}
	path = filepath.Join(dir, id+".md")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
		return "", err
	}
	return path, nil
}

// Read returns an answer file, and never another that has taken its place.
func Read(path string) (string, error) {
	const maxBytes = 32 << 20
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxBytes {
		if data, err := os.ReadFile(path); err == nil && bytes.HasPrefix(data, []byte(headerStart)) {
			return string(data), nil
		}
	}
	return "", fmt.Errorf("the answer is no longer in %s", path)
}

// DefaultFolder is where answer files go when the caller names no folder.
func DefaultFolder() string {
	name := "confer-answers"
	if user := os.Getuid(); user >= 0 {
		name = fmt.Sprint(name, "-", user)
	}
	dir, _ := filepath.Abs(filepath.Join(os.TempDir(), name))
	return dir
}

func makeDefaultFolder() (string, error) {
	dir := DefaultFolder()
	_ = os.MkdirAll(dir, 0o700)
	if info, err := os.Lstat(dir); err == nil && info.IsDir() && isOurs(info) {
		return dir, os.Chmod(dir, 0o700)
	}
	// Anyone can take a name in the temp folder first.
	return os.MkdirTemp(filepath.Dir(dir), filepath.Base(dir)+"-")
}
