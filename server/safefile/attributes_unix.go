//go:build unix

package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Attributes are what a file has besides its name and its content: its owner, its
// mode and its extended attributes, which on Linux include its access list.
type Attributes struct {
	info     fs.FileInfo
	extended map[string][]byte
}

// contentAttributes vouch for the old content, or give it privileges. Linux would
// not let them outlast a write in place either.
var contentAttributes = []string{"security.capability", "security.ima", "security.evm"}

// ReadAttributes reads those of the file at path, which info describes. It follows no link.
func ReadAttributes(path string, info fs.FileInfo) (Attributes, error) {
	a := Attributes{info: info, extended: map[string][]byte{}}
	names, err := attributeNames(func(buffer []byte) (int, error) { return unix.Llistxattr(path, buffer) })
	if err != nil {
		return a, unlessForbidden(err)
	}
	for _, name := range names {
		value, err := readSized(func(buffer []byte) (int, error) { return unix.Lgetxattr(path, name, buffer) })
		if unlessForbidden(err) != nil {
			return a, fmt.Errorf("its attribute %s cannot be read: %w", name, err)
		}
		if err == nil {
			a.extended[name] = value
		}
	}
	return a, nil
}

// Apply gives them to a new file, as far as the user and the disk are allowed to.
// Call it once the content is written, since a write clears the set-ID bits.
func (a Attributes) Apply(file *os.File) error {
	mode := a.applyOwner(file)
	err := a.applyExtended(int(file.Fd()))
	_ = file.Chmod(mode) // Not every disk has modes.
	return err
}

// applyOwner keeps a file from being lost to its user under sudo. It returns the
// mode to set, which has no set-ID bit for an owner or a group that was not kept.
func (a Attributes) applyOwner(file *os.File) fs.FileMode {
	mode := a.info.Mode()
	stat, ok := a.info.Sys().(*syscall.Stat_t)
	if !ok {
		return mode.Perm()
	}
	// These are two calls because a member of the group may keep that, but not the owner.
	if err := file.Chown(-1, int(stat.Gid)); err != nil {
		mode &^= fs.ModeSetgid
	}
	if err := file.Chown(int(stat.Uid), -1); err != nil {
		mode &^= fs.ModeSetuid
	}
	return mode
}

func (a Attributes) applyExtended(fd int) error {
	// A new file inherits its folder's access list, which the old one may not have had.
	inherited, _ := attributeNames(func(buffer []byte) (int, error) { return unix.Flistxattr(fd, buffer) })
	for _, name := range inherited {
		_, isKept := a.extended[name]
		if !isKept {
			_ = unix.Fremovexattr(fd, name) // The system keeps its own labels.
		}
	}
	for name, value := range a.extended {
		if err := unlessForbidden(unix.Fsetxattr(fd, name, value, 0)); err != nil {
			return fmt.Errorf("its attribute %s cannot be kept: %w", name, err)
		}
	}
	return nil
}

// attributeNames returns the names that list gives, without contentAttributes.
func attributeNames(list func(buffer []byte) (int, error)) ([]string, error) {
	joined, err := readSized(list)
	names := strings.Split(string(joined), "\x00")
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || slices.Contains(contentAttributes, name) }), err
}

// readSized calls read once to learn the size, and again for the bytes.
func readSized(read func(buffer []byte) (int, error)) ([]byte, error) {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	size, err = read(buffer)
	if err != nil {
		return nil, err
	}
	return buffer[:size], nil
}

// unlessForbidden drops the error of a disk that has no attributes, and that of an
// attribute which only the system may touch. Either would refuse every write.
func unlessForbidden(err error) error {
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}
