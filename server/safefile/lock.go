package safefile

import (
	"os"

	"github.com/gofrs/flock"
)

// IsLocked reports whether a live process holds the exclusive lock on a file. It is
// false for a file that is missing or cannot be locked.
func IsLocked(path string) bool {
	// A shared lock, so that two who look at once do not take each other for the
	// holder. Opening it to read does not bring back a file that has just gone.
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer func() { _ = probe.Close() }()
	free, err := probe.TryRLock()
	return err == nil && !free
}
