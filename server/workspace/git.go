package workspace

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
)

// gitDirOf returns the repository of the work tree that starts at dir, or ""
// when none does. An empty .git, or a file that points nowhere, is none.
func gitDirOf(dir string) string {
	gitDir := filepath.Join(dir, ".git")
	info, err := os.Lstat(gitDir)
	if err != nil {
		return ""
	}
	if !info.IsDir() {
		target, ok := strings.CutPrefix(readGitFile(gitDir), "gitdir:")
		if !ok {
			return ""
		}
		gitDir = pointedAt(dir, target)
	}
	if gitDir == "" || readGitFile(filepath.Join(gitDir, "HEAD")) == "" {
		return ""
	}
	if common := readGitFile(filepath.Join(gitDir, "commondir")); common != "" {
		return pointedAt(gitDir, common)
	}
	return gitDir
}

// FollowGitFile returns the resolved path that one of git's one-line files
// names, such as a work tree's .git, or "" when it leads nowhere.
func FollowGitFile(file string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxPathLength {
		return ""
	}
	raw, _ := os.ReadFile(file) // not decoded: a path need not be UTF-8
	target := pointedAt(filepath.Dir(file), strings.TrimPrefix(string(raw), "gitdir:"))
	if target != "" {
		target, _ = Resolve(target)
	}
	return target
}

// pointedAt returns the path that a file in dir spells, or "" when that would
// take us to another host.
func pointedAt(dir, target string) string {
	target = filepath.Clean(strings.TrimSpace(target))
	if Remote(target) && !strings.EqualFold(filepath.VolumeName(target), filepath.VolumeName(filepath.Clean(dir))) {
		return ""
	}
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(dir, target)
}

// readGitFile returns the text of one of git's small files, or "" when there
// is none. Like git, it does not follow a .gitignore that is a link.
func readGitFile(path string) string {
	path = filepath.FromSlash(path)
	if info, err := os.Lstat(path); err != nil || !isFile(path, info.Mode()) {
		return ""
	}
	raw, _ := readOutside(path)
	// PowerShell's >> appends UTF-16 to any file, and git still reads the rest.
	text, _ := Decode(bytes.ReplaceAll(toUTF8(raw), []byte{0}, nil))
	return text
}
