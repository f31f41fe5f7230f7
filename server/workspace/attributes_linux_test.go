package workspace

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

// accessList is the kernel's form of a list that lets one more user read.
func accessList(reader uint32) []byte {
	type entry struct {
		Tag, Permissions uint16
		ID               uint32
	}
	const version, owner, user, group, mask, others = 2, 0x01, 0x02, 0x04, 0x10, 0x20
	entries := []entry{{owner, 6, 0}, {user, 4, reader}, {group, 0, 0}, {mask, 4, 0}, {others, 0, 0}}
	return must(binary.Append(binary.LittleEndian.AppendUint32(nil, version), binary.LittleEndian, entries))
}

func TestAnEditGivesNobodyElseAccess(t *testing.T) {
	const attribute = "system.posix_acl_access"
	w, dir := writable(t, files{"listed": "old\n", "plain": "old\n"})
	if err := unix.Setxattr(dir, "system.posix_acl_default", accessList(1234), 0); err != nil {
		t.Skip("this disk has no access lists:", err)
	}
	if err := unix.Setxattr(filepath.Join(dir, "listed"), attribute, accessList(5678), 0); err != nil {
		t.Fatal(err)
	}
	listOf := func(name string) []byte {
		list := make([]byte, 64)
		size, _ := unix.Getxattr(filepath.Join(dir, name), attribute, list)
		return list[:max(size, 0)]
	}
	for _, name := range []string{"listed", "plain"} {
		before := listOf(name)
		call(t, w, "edit_file", args{"path": name, "old": "old", "new": "new"})
		if after := listOf(name); !bytes.Equal(after, before) {
			t.Errorf("the access list of %s was %x, and is %x", name, before, after)
		}
	}
}
