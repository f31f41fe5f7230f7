package clientconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"confer/server/safefile"
)

// A Change is a Connect, Disconnect or SwitchServer that has not been made yet.
type Change struct {
	client Client
	// holdsToken is set if the entry that is added has the bearer token in it.
	holdsToken bool
	// notes tell the user of what the change cannot do.
	notes []string
	// steps are taken in order, and several may be about one file.
	steps []step
	// planned has an edit for each step, even one that changes nothing.
	planned []edit
	// edits are the steps that change something, as the files were last seen.
	edits []edit
}

// A step says whether a file is to have one of Confer's parts.
type step struct {
	path   string
	part   part
	wanted bool
	// project is the folder of the project whose file this is, if it is not the user's own.
	project string
	// server is the one that a step of SwitchServer is about.
	server string
}

// An edit is what a step does to its file. A nil text is a missing file.
type edit struct {
	step
	before, after []byte
	// backup is where before is saved, if it needs saving.
	backup string
	// usedBackup is a backup that after has made needless, and that is therefore deleted.
	usedBackup string
}

// Connect plans to point the client at a server, and to switch Confer on if it is
// off. It neither installs nor removes the skill and the instructions.
func (c Client) Connect(s Server) (*Change, error) {
	change, err := c.connection(s)
	if err != nil {
		return nil, err
	}
	return change, change.plan()
}

// ConnectAndTeach is Connect that also installs the skill and the instructions,
// or with teach false removes them.
func (c Client) ConnectAndTeach(s Server, teach bool) (*Change, error) {
	change, err := c.connection(s)
	if err != nil {
		return nil, err
	}
	if teach {
		change.teach()
	} else {
		change.unteach()
	}
	return change, change.plan()
}

func (c Client) connection(s Server) (*Change, error) {
	if err := s.Lasts(); err != nil {
		return nil, err
	}
	entry, err := c.entryFor(s)
	if err != nil {
		return nil, err
	}
	change := &Change{client: c, holdsToken: s.token != ""}
	// The switch goes first, while its file is still what its backup was made from.
	change.switchConferOn()
	change.steps = append(change.steps, step{path: c.file, part: entryPart{c, entry}, wanted: true})
	for _, path := range c.otherFiles {
		change.steps = append(change.steps, step{path: path, part: c.anyEntry()})
	}
	return change, nil
}

// Disconnect plans to take Confer out of the client's global config, with the
// skill and the instructions.
func (c Client) Disconnect() (*Change, error) {
	change := &Change{client: c}
	for _, path := range c.files() {
		change.steps = append(change.steps, step{path: path, part: c.anyEntry()})
	}
	change.unteach()
	return change, change.plan()
}

// Empty reports whether the files are as wanted already.
func (c *Change) Empty() bool { return len(c.edits) == 0 }

// Apply makes the change, and returns the backups that it made. It starts from
// the files as they are now, since clients rewrite them while they run.
func (c *Change) Apply() (backups []string, err error) {
	if err := c.plan(); err != nil {
		return nil, err
	}
	if c.holdsToken {
		// The new text gets the old file's permissions, so they are narrowed first.
		if err := keepPrivate(c.client.file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	for _, e := range c.edits {
		if err := e.apply(); err != nil {
			return backups, fmt.Errorf("%s is unchanged: %w", e.path, err)
		}
		if e.backup != "" {
			backups = append(backups, e.backup)
		}
		if e.after == nil {
			c.client.removeEmptyFolders(filepath.Dir(e.path))
		}
	}
	if c.holdsToken {
		return backups, keepPrivate(c.client.file) // a new file, on Windows, has its folder's permissions
	}
	return backups, nil
}

func (e edit) apply() error {
	if e.backup != "" {
		if err := safefile.WriteFile(e.backup, e.before); err != nil {
			return err
		}
		if err := keepPrivate(e.backup); err != nil {
			return err
		}
	}
	switch {
	case e.after == nil:
		return os.Remove(e.path)
	case bytes.Equal(e.before, e.after): // only the permissions were wrong
		return nil
	}
	if err := safefile.WriteFile(e.path, e.after); err != nil {
		return err
	}
	if e.usedBackup != "" {
		_ = os.Remove(e.usedBackup) // a copy too many harms nothing
	}
	return nil
}

// removeEmptyFolders removes the folders that were made for a file of ours, such
// as skills/confer. The client's own folder stays: Codex does not start if
// CODEX_HOME names one that is missing.
func (c Client) removeEmptyFolders(dir string) {
	for {
		inHome, err := filepath.Rel(c.home, dir)
		isBelowHome := err == nil && inHome != "." && filepath.IsLocal(inHome)
		mayBeOurs := isBelowHome || dir == c.teaching.skillFolder()
		// Remove refuses a folder that holds anything, but would take a link to one.
		if !mayBeOurs || isLink(dir) || os.Remove(dir) != nil {
			return
		}
		dir = filepath.Dir(dir)
	}
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// plan works out the edits from the files as they are now.
func (c *Change) plan() error {
	c.edits = nil
	if c.planned == nil {
		c.planned = make([]edit, len(c.steps))
	}
	for i, s := range c.steps {
		e, err := c.planStep(s, c.planned[i])
		if err != nil {
			return fmt.Errorf("%s is left as it is: %w", s.path, err)
		}
		c.planned[i] = e
		exposesToken := c.holdsToken && s.path == c.client.file && othersCanRead(s.path)
		if exposesToken || !bytes.Equal(e.before, e.after) {
			c.edits = append(c.edits, e)
		}
	}
	return nil
}

// textBefore returns a file as the edits that are planned so far leave it.
func (c *Change) textBefore(path string) ([]byte, error) {
	for _, e := range slices.Backward(c.edits) {
		if e.path == path {
			return e.after, nil
		}
	}
	return readFile(path)
}

// planStep keeps the earlier edit of a file that has not changed since, because
// editing Claude Code's file of many megabytes takes a while.
func (c *Change) planStep(s step, earlier edit) (edit, error) {
	if err := s.checkProjectFile(); err != nil {
		return edit{}, err
	}
	before, err := c.textBefore(s.path)
	if err != nil {
		return edit{}, err
	}
	if len(before) > 0 && bytes.Equal(earlier.before, before) {
		return earlier, nil
	}
	found, err := s.part.find(before)
	if err != nil {
		return edit{}, err
	}
	e := edit{step: s, before: before, after: before}
	if s.wanted {
		e.after, err = s.part.addTo(before)
	} else if found != nil {
		e.after, e.usedBackup, err = s.restore(before)
	}
	if before != nil && !bytes.Equal(e.after, before) {
		e.backup = backupFor(s.part, s.backupStem(), found)
	}
	return e, err
}
