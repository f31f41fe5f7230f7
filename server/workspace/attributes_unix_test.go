//go:build unix

package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAnEditAndItsUndoKeepModeAndAttributes(t *testing.T) {
	const mode = 0o750 | fs.ModeSetgid
	w, dir := writable(t, files{"a": "old\n"})
	path := filepath.Join(dir, "a")
	if err := unix.Setxattr(path, "user.origin", []byte("kept"), 0); err != nil {
		t.Skip("this disk has no extended attributes:", err)
	}
	if err := os.Chmod(path, mode); err != nil || must(os.Stat(path)).Mode() != mode {
		t.Skip("this user cannot set the group's bit here:", err)
	}
	expect := func(text string) {
		t.Helper()
		value := make([]byte, 4)
		_, err := unix.Getxattr(path, "user.origin", value)
		got := must(os.Stat(path)).Mode()
		if got != mode || string(value) != "kept" || content(dir, "a") != text {
			t.Errorf("%q has the mode %v and the attribute %q (%v)", content(dir, "a"), got, value, err)
		}
	}
	call(t, w, "edit_file", args{"path": "a", "old": "old", "new": "new"})
	expect("new\n")
	must(Undo(t.Context(), w.Rules().Originals))
	expect("old\n")
}
