package control

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"confer/server/config"
)

// AddFolder allows a folder that FindFolder gave.
func (c *Controller) AddFolder(folder string) error {
	return c.edited(config.AddRoot(config.Root{Path: ShortPath(folder)}))
}

// FindFolder returns the folder that was typed, pasted or dropped.
func FindFolder(path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		path = strings.Trim(path, "\"' \t\r\n")
	}
	if link, err := url.Parse(path); err == nil && link.Scheme == "file" {
		path = link.Path
		if filepath.VolumeName(strings.TrimPrefix(path, "/")) != "" {
			path = path[1:]
		}
	}
	root := config.Root{Path: path}
	if !filepath.IsAbs(root.Folder()) {
		return "", fmt.Errorf("give the folder's full path, such as %s", filepath.Join("~", "code"))
	}
	switch info, err := os.Stat(root.Folder()); {
	case err != nil:
		return "", fmt.Errorf("there is no folder at %s", root.Folder())
	case !info.IsDir():
		return "", fmt.Errorf("%s is a file, not a folder", root.Folder())
	}
	return root.Folder(), nil
}

// UpdateFolder stores a root's two switches.
func (c *Controller) UpdateFolder(root config.Root) error { return c.edited(config.UpdateRoot(root)) }

// RemoveFolder takes a root off the list.
func (c *Controller) RemoveFolder(path string) error { return c.edited(config.RemoveRoot(path)) }

// ShortPath writes the home folder as ~.
func ShortPath(path string) string {
	home, err := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(path, home); err == nil && ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		return "~" + rest
	}
	return path
}
