//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"confer/server/testkit"
)

func TestWriteFileKeepsTheOwner(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.json")
	testkit.Must(t, os.WriteFile(path, nil, 0o600))
	if err := os.Chown(path, 1234, 5678); err != nil {
		t.Skip("only the machine's root can give a file away:", err)
	}
	testkit.Must(t, WriteFile(path, []byte("new")))
	info, err := os.Stat(path)
	testkit.Must(t, err)
	if stat := info.Sys().(*syscall.Stat_t); stat.Uid != 1234 || stat.Gid != 5678 {
		t.Errorf("the file belongs to %d:%d", stat.Uid, stat.Gid)
	}
}

func TestWriteFileKeepsModeAndExtendedAttributes(t *testing.T) {
	const mode = 0o640 | fs.ModeSetgid
	path := filepath.Join(t.TempDir(), "a.json")
	testkit.Must(t, os.WriteFile(path, nil, 0o600))
	if err := unix.Setxattr(path, "user.origin", []byte("kept"), 0); err != nil {
		t.Skip("this disk has no extended attributes:", err)
	}
	testkit.Must(t, os.Chown(path, -1, os.Getgid()))
	testkit.Must(t, os.Chmod(path, mode))
	testkit.Must(t, WriteFile(path, []byte("new")))

	info, err := os.Stat(path)
	testkit.Must(t, err)
	value := make([]byte, 4)
	_, err = unix.Getxattr(path, "user.origin", value)
	if info.Mode() != mode || string(value) != "kept" {
		t.Errorf("the file has the mode %v and the attribute %q (%v)", info.Mode(), value, err)
	}
}
