package clientconfig

import (
	"bytes"
	"fmt"
	"os"
)

// A part is what Confer adds to one of the user's files: the entry in a config
// file, the block in an instruction file, the skill, or the key that switches
// another server off. A nil text stands for a file that does not exist.
type part interface {
	// find returns the part as it stands in a text, or nil if it is not there. It
	// fails for a text that cannot be edited safely.
	find(text []byte) ([]byte, error)
	// addTo returns the text with the part, in place of an older one.
	addTo(text []byte) ([]byte, error)
	// removeFrom returns the text without the part. original is the file from
	// before the part was added, or nil if that is not known.
	removeFrom(text, original []byte) ([]byte, error)
	// isUnedited reports whether a part that find returned holds nothing of the user's.
	isUnedited(found []byte) bool
	// preview shows how the part differs between two texts that find accepts.
	preview(before, after []byte) string
	// backupSuffix ends the names of its backups. Two parts of one file need two,
	// or each would replace the other's original.
	backupSuffix() string
}

// restore returns a file's text without a part. Adding the part may also have
// added a table, a line end or the whole file, and only the backup can tell.
// usedBackup names that if it is no longer needed.
func (s step) restore(text []byte) (restored []byte, usedBackup string, err error) {
	p := s.part
	bare, err := p.removeFrom(text, nil)
	if err != nil {
		return nil, "", err
	}
	cameFrom := func(original []byte) bool {
		again, err := p.addTo(original)
		if err == nil {
			again, err = p.removeFrom(again, nil)
		}
		return err == nil && bytes.Equal(again, bare)
	}
	backup, original := originalBackup(p, s.backupStem())
	if original != nil && cameFrom(original) {
		return original, backup, nil
	}
	// A link stays, with its target emptied: it belongs to the user's dotfiles.
	// A project's file stays too, since Confer never makes one.
	if s.project == "" && isRegularFile(s.path) && cameFrom(nil) {
		return nil, "", nil
	}
	restored, err = p.removeFrom(text, original)
	// A project's backup is for one server, and lies where the user would never clear it away.
	if s.project != "" && original != nil {
		usedBackup = backup
	}
	return restored, usedBackup, err
}

func isRegularFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// backupSuffix is that of a part which has its file to itself.
const backupSuffix = ".confer-backup"

// backupName is the name of a file's nth backup, from 1.
func backupName(p part, path string, n int) string {
	if n == 1 {
		return path + p.backupSuffix()
	}
	return fmt.Sprint(path, p.backupSuffix(), "-", n)
}

// originalBackup is where the file as it was without the part is kept. It passes
// over the backups of a part that the user edited, which are never replaced.
func originalBackup(p part, path string) (name string, text []byte) {
	for n := 1; ; n++ {
		name = backupName(p, path, n)
		if !exists(name) {
			return name, nil
		}
		text, found, err := readPart(p, name)
		if err == nil && found == nil {
			return name, text
		}
	}
}

// backupFor is where a file that holds found is saved before a change. It is
// empty when only a part changes that connect could write again, or that a
// backup already holds.
func backupFor(p part, path string, found []byte) string {
	if found == nil {
		name, _ := originalBackup(p, path)
		return name
	}
	if p.isUnedited(found) {
		return ""
	}
	for n := 1; ; n++ {
		name := backupName(p, path, n)
		if !exists(name) {
			return name
		}
		if _, saved, _ := readPart(p, name); bytes.Equal(saved, found) {
			return ""
		}
	}
}

// readPart returns a file's text, and the part in it.
func readPart(p part, path string) (text, found []byte, err error) {
	text, err = readFile(path)
	if err != nil {
		return nil, nil, err
	}
	found, err = p.find(text)
	return text, found, err
}
