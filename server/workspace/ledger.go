package workspace

import (
	"crypto/sha256"
	"errors"
	"os"
	"slices"
	"sync"
	"time"
)

var errChanged = errors.New("changed since it was read: read it again first")

// A ledger remembers each file as the model last saw it.
type ledger struct {
	sync.Mutex // also held during a write, so that two never interleave
	seen       map[string]sight
	opened     time.Time
}

// A sight is what the model knows of one state of a file.
type sight struct {
	sum [sha256.Size]byte
	// unseen is true at each line that it has not been shown whole.
	unseen []bool
}

func newLedger() *ledger { return &ledger{seen: map[string]sight{}, opened: time.Now()} }

// record adds to what was seen before of the same bytes.
func (l *ledger) record(rel string, raw []byte, unseen []bool) {
	now := sight{sha256.Sum256(raw), unseen}
	if before := l.seen[rel]; before.sum == now.sum {
		for i := range unseen {
			unseen[i] = unseen[i] && before.unseen != nil && (i >= len(before.unseen) || before.unseen[i])
		}
	}
	l.seen[rel] = now
}

func (l *ledger) stale(rel string, raw []byte) bool {
	before, wasRead := l.seen[rel]
	return wasRead && before.sum != sha256.Sum256(raw)
}

// mayOverwrite refuses to replace text that the model cannot have taken into
// account. It may know an unread file from a search or from the passages.
func (l *ledger) mayOverwrite(rel, path string, newSize int) error {
	before, wasRead := l.seen[rel]
	if slices.Contains(before.unseen, true) {
		return errors.New("you have seen only part of it, and the rest would be lost: use edit_file")
	}
	const passageBytes = 1000 // what a model may have seen whole without reading it
	switch info, err := os.Lstat(path); {
	case wasRead || err != nil:
	case info.ModTime().After(l.opened):
		return errors.New("changed since this call began: read it first")
	case info.Size() > int64(newSize+passageBytes):
		return errors.New("you have not read it, and much of it would be lost: read it first, or use edit_file")
	}
	return nil
}
