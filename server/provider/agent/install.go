package agent

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"

	"confer/server/config"
	"confer/server/lazyregexp"
	"confer/server/proc"
	"confer/server/safefile"
)

// probeTime bounds a question to a CLI, such as --version.
const probeTime = 30 * time.Second

// An install is what is known of a CLI's program. Finding out can take seconds
// and a server lives for one conversation, so it is kept on disk.
type install struct {
	Path string `json:"path"`
	// Stamp changes when the program does.
	Stamp string `json:"stamp"`
	// Version is "" when the program does not tell.
	Version string `json:"version"`
	// Broken is set when it failed even to give its version.
	Broken bool `json:"broken,omitempty"`
	// NearModel stands in for a default model that is no longer offered.
	NearModel string `json:"near_model,omitempty"`
}

var versionNumber = lazyregexp.New(`\d+\.\d+\.\d+`)

// inspect starts the program only when its package does not say enough, and
// then only once for each state of its file, unless fresh is set.
func (a *agent) inspect(ctx context.Context, path string, fresh bool) install {
	program := install{Path: path, Version: a.packagedVersion(path)}
	program.Stamp = stamp(path) + " " + program.Version
	if program.Version != "" && !a.wantsNearModel() {
		return program
	}
	key := sha256.Sum256(fmt.Append(nil, path, a.wantsNearModel()))
	file := filepath.Join(config.Home(), "programs", fmt.Sprintf("%s-%x.json", a.Kind, key[:4]))
	saved := loadInstall(file)
	if !fresh && saved.Path == path && saved.Stamp == program.Stamp {
		return saved
	}
	// Several providers share OpenCode, and are checked together.
	asked := probes.DoChan(file, func() (any, error) {
		found, err := a.askAbout(ctx, program)
		if err == nil {
			saveInstall(file, found)
		}
		return found, nil
	})
	select {
	case result := <-asked:
		return result.Val.(install)
	case <-ctx.Done():
		return program
	}
}

var probes singleflight.Group

// loadInstall returns an empty install for a file that is missing or damaged.
func loadInstall(file string) install {
	var saved install
	data, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(data, &saved) != nil {
		return install{}
	}
	return saved
}

// saveInstall ignores a failure: without the file, the next call only asks again.
func saveInstall(file string, program install) {
	if data, err := json.Marshal(program); err == nil && config.Home() != "" {
		_ = safefile.WriteFile(file, data)
	}
}

// askAbout fills in what only the program itself can say.
func (a *agent) askAbout(ctx context.Context, program install) (install, error) {
	if program.Version == "" {
		out, err := a.probe(ctx, program.Path, nil, "--version")
		if err != nil {
			outOfTime := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
			program.Broken = !outOfTime
			return program, err
		}
		program.Version = versionNumber().FindString(out)
	}
	var err error
	if a.wantsNearModel() {
		program.NearModel, err = a.nearModel(ctx, program)
	}
	return program, err
}

// packagedVersion reads the package.json of a program that npm installed.
func (a *agent) packagedVersion(path string) string {
	var dirs []string
	if target, err := filepath.EvalSymlinks(path); err == nil {
		dirs = append(dirs, filepath.Dir(target), filepath.Dir(filepath.Dir(target)))
	}
	// On Windows npm writes a launcher that names the package, in place of a link.
	if filepath.Ext(path) == ".cmd" {
		launcher, _ := os.ReadFile(path)
		for _, r := range a.releases {
			dir := filepath.Join("node_modules", r.pkg)
			if bytes.Contains(launcher, []byte(dir)) {
				dirs = append(dirs, filepath.Join(filepath.Dir(path), dir))
			}
		}
	}
	for _, dir := range dirs {
		manifest, _ := safefile.ReadForeign(filepath.Join(dir, "package.json"))
		if slices.ContainsFunc(a.releases, func(r release) bool { return r.pkg == manifest.Get("name").Str }) {
			return manifest.Get("version").Str
		}
	}
	return ""
}

// tooOld lets an unknown or development version run: each CLI rejects the flags
// that confine it unless it has them.
func (a *agent) tooOld(version string) bool {
	isRelease := proc.CompareVersions(version, "0.0.0") > 0
	return isRelease && proc.CompareVersions(version, a.releaseOf(version).minimum) < 0
}

// releaseOf returns the line of releases that a version is from.
func (a *agent) releaseOf(version string) release {
	for _, r := range slices.Backward(a.releases) {
		major, _, _ := strings.Cut(r.minimum, ".")
		if proc.CompareVersions(version, major) >= 0 {
			return r
		}
	}
	return a.releases[0]
}

// lacksNode reports whether path is an npm launcher with nothing to run it.
func lacksNode(path string) bool {
	target, _ := filepath.EvalSymlinks(path)
	nodeIsBeside := exists(filepath.Join(filepath.Dir(path), "node")) // as nvm installs it
	if filepath.Ext(target) != ".js" || nodeIsBeside {
		return false
	}
	_, err := proc.Find("node", "")
	return err != nil
}

// probe asks a CLI something that costs no tokens.
func (a *agent) probe(ctx context.Context, program string, env []string, args ...string) (string, error) {
	dir, err := newScratch()
	if err != nil {
		return "", err
	}
	defer dir.remove()
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	out, err := proc.Output(ctx, dir.command(program, args, slices.Concat(a.env, env)), 1<<20)
	return string(out), err
}

// stamp changes whenever the file does, and is "" for one that is missing.
func stamp(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	info, err := os.Stat(target)
	if err != nil {
		return ""
	}
	return fmt.Sprint(target, " ", info.Size(), " ", info.ModTime().UnixNano())
}
