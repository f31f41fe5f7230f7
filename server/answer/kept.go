package answer

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"confer/server/config"
	"confer/server/runs"
	"confer/server/safefile"
)

const (
	// lifetime is how long a run's thread, result and originals are kept.
	lifetime = 7 * 24 * time.Hour
	// Of a busy week only the newest runs stay. Pruning starts when there are a few more.
	keep, slack = 1000, 50

	originalsFolder = "originals"
)

// ID returns the run that a caller means by an id or an answer file's path.
func ID(reference string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(reference), "\n")
	line = strings.Trim(line, "\"'` \r")
	return strings.TrimSuffix(line[strings.LastIndexAny(line, `/\`)+1:], ".md")
}

func keptFolder() string { return filepath.Join(config.Home(), "threads") }

// KeptPath is the place of something that is kept with a run.
func KeptPath(id, name string) string { return filepath.Join(keptFolder(), id, name) }

// Originals is the folder that keeps the files a run changed, as they were.
func Originals(id string) string { return KeptPath(id, originalsFolder) }

// Keep stores a value with a run, privately.
func Keep(id, name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return safefile.Replace(KeptPath(id, name), data)
}

// Recall reads what Keep stored. It fails with fs.ErrNotExist once that is due
// to be pruned, and for an id that names no run.
func Recall(id, name string, value any) error {
	began, ok := runs.StartOf(id)
	if !ok || !filepath.IsLocal(id) || time.Since(began) > lifetime {
		return fs.ErrNotExist
	}
	data, err := os.ReadFile(KeptPath(id, name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

// Prune removes what has been kept for its lifetime, and the oldest of too many.
func Prune() {
	dir, err := os.Open(keptFolder())
	if err != nil {
		return
	}
	ids, _ := dir.Readdirnames(0)
	_ = dir.Close()
	// Agents make so many searches that their queries would push out the threads.
	var searches, others []string
	for _, id := range ids {
		began, ok := runs.StartOf(id)
		switch {
		case ok && time.Since(began) > lifetime:
			_ = os.RemoveAll(KeptPath(id, ""))
		case ok && strings.HasPrefix(id, runs.SearchPrefix):
			searches = append(searches, id)
		case ok:
			others = append(others, id)
		}
	}
	pruneOldest(searches)
	pruneOldest(others)
}

func pruneOldest(recent []string) {
	if len(recent) <= keep+slack {
		return
	}
	slices.SortFunc(recent, func(a, b string) int {
		aBegan, _ := runs.StartOf(a)
		bBegan, _ := runs.StartOf(b)
		return bBegan.Compare(aBegan)
	})
	for _, id := range recent[keep:] {
		if !isNeeded(id) {
			_ = os.RemoveAll(KeptPath(id, ""))
		}
	}
}

// Clear removes all that is kept of the runs that have ended, and their answer
// files in the default folder. It spares the originals of edited files, which
// may be their only copies.
func Clear() error {
	var errs []error
	for _, entry := range entriesOfEndedRuns(keptFolder()) {
		inside, _ := os.ReadDir(entry)
		for _, item := range inside {
			if item.Name() != originalsFolder {
				errs = append(errs, os.RemoveAll(filepath.Join(entry, item.Name())))
			}
		}
		_ = os.Remove(entry) // it stays if it holds originals
	}
	for _, file := range entriesOfEndedRuns(runs.AnswerFolder()) {
		errs = append(errs, os.Remove(file))
	}
	return errors.Join(errs...)
}

// entriesOfEndedRuns returns the paths in dir that are named after a run which is not running.
func entriesOfEndedRuns(dir string) []string {
	var paths []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		id := ID(entry.Name())
		_, isRun := runs.StartOf(id)
		record, _ := runs.Get(id)
		if isRun && record.State != runs.Running {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// isNeeded spares a run that has the only copy of a user's file, and one that
// Confer still has a record of: it may be running, or have ended a moment ago.
func isNeeded(id string) bool {
	_, originalsErr := os.Lstat(Originals(id))
	_, recordErr := runs.Get(id)
	return originalsErr == nil || recordErr == nil
}
