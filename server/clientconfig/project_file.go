package clientconfig

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"

	"confer/server/config"
)

// A project's file is often under git, and written by somebody else. So a step
// leaves nothing beside it, and lets no link in the project choose what is written.

// checkProjectFile refuses a project's file that is missing or really lies elsewhere.
func (s step) checkProjectFile() error {
	if s.project == "" {
		return nil
	}
	if config.Home() == "" {
		return errors.New("there is no home folder for its backup: set HOME")
	}
	project, err := filepath.EvalSymlinks(s.project)
	if err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return err
	}
	inProject, err := filepath.Rel(project, target)
	if err != nil || !filepath.IsLocal(inProject) {
		return fmt.Errorf("a link leads out of the project, to %s", target)
	}
	return nil
}

// backupStem is how the paths of the file's backups begin. Each server of a project's
// file has its own, so that they can be switched on again in any order.
func (s step) backupStem() string {
	if s.project == "" {
		return s.path
	}
	name := fmt.Sprintf("%.8x-%s", sha256.Sum256([]byte(s.path+"\x00"+s.server)), filepath.Base(s.path))
	return filepath.Join(config.Home(), "backups", name)
}
