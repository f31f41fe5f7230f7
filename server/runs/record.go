// Package runs keeps a record and a receipt of each call, which every Confer
// process can read. Neither holds a prompt or code. A run whose process has died
// reads as interrupted, never as running. Only the newest thousand are kept, and
// a full disk loses the record but does not stop the call.
package runs

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"confer/server/config"
	"confer/server/safefile"
)

// A State is how a run stands.
type State string

// The states. A run is Interrupted when its process died under it.
const (
	Running     State = "running"
	Done        State = "done"
	Failed      State = "failed"
	Cancelled   State = "cancelled"
	Interrupted State = "interrupted"
)

// The tools whose calls are recorded. An analysis with one provider adds "_NAME".
const (
	AnalyzeTool = "analyze_code"
	OpinionTool = "get_second_opinion"
	ReviewTool  = "review_changes"
	SearchTool  = "search_code"
)

// A Record describes one call.
type Record struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Tool    string    `json:"tool"`
	State   State     `json:"state"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Folder  string    `json:"folder,omitempty"`
	Client  string    `json:"client,omitempty"`
	// Progress is what a running call is doing.
	Progress string `json:"progress,omitempty"`
	// Asked are the providers whose turn began, and an opinion's agent if the caller
	// named it. Unlike Attempts, it has those whose turn never ended.
	Asked []string `json:"asked,omitempty"`
	// Provider is who answered; Attempts are all who were considered.
	Provider string    `json:"provider,omitempty"`
	Attempts []Attempt `json:"attempts,omitempty"`
	Tokens   Tokens    `json:"tokens,omitzero"`
	// WordsReturned is the length of an analysis's whole result. It is in words, since
	// only the caller's own model could count that in tokens.
	WordsReturned int `json:"words_returned,omitempty"`
	// Answer is the path of the answer file, for the jobs that write one.
	Answer string `json:"answer,omitempty"`
	// Reuses is the id of the earlier review whose result this one gave again.
	Reuses string `json:"reuses,omitempty"`
	// Cause says why the call was refused or stopped. A provider's failure is
	// in its attempt instead.
	Cause string `json:"cause,omitempty"`
	// FolderToAllow is set when the call was refused a project that no root covers.
	FolderToAllow string `json:"folder_to_allow,omitempty"`
	// HasReceipt is false for the runs of 0.2.0, which did not note what they sent.
	HasReceipt bool `json:"has_receipt,omitempty"`
	// ReceiptIncomplete is set when some of the receipt could not be written.
	ReceiptIncomplete bool `json:"receipt_incomplete,omitempty"`
}

// An Attempt is one provider's turn. Its status is Answered or says why not.
type Attempt struct {
	Provider string `json:"provider"`
	Status   string `json:"status"`
	Millis   int64  `json:"ms"`
	// Cause, Fix and Command say why it failed and what helps, in our own words.
	// A provider's own error text is never among them.
	Cause   string `json:"cause,omitempty"`
	Fix     string `json:"fix,omitempty"`
	Command string `json:"command,omitempty"`
	// Setup identifies the provider's settings and sign-in at the time of a
	// failure, which stops counting against its health once they have changed.
	Setup string `json:"setup,omitempty"`
}

// Answered is the status of an attempt that succeeded.
const Answered = "ok"

// Tokens counts what all attempts consumed.
type Tokens struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}

// Duration is how long the run took or has taken, and 0 when that is unknown.
func (r Record) Duration() time.Duration {
	if r.State == Running {
		return time.Since(r.Started)
	}
	return max(0, r.Ended.Sub(r.Started))
}

// SearchPrefix starts the id of a search.
const SearchPrefix = "search"

// NewID returns "<prefix>-<unix ms>-<8 hex>".
func NewID(prefix string) string {
	var random [4]byte
	_, _ = rand.Read(random[:])
	return fmt.Sprintf("%s-%d-%x", prefix, time.Now().UnixMilli(), random)
}

// StartOf reads the time in an id from NewID.
func StartOf(id string) (time.Time, bool) {
	parts := strings.Split(id, "-")
	if len(parts) < 2 {
		return time.Time{}, false
	}
	millis, err := strconv.ParseInt(parts[len(parts)-2], 10, 64)
	return time.UnixMilli(millis), err == nil
}

// A run is up to four files with its id for a name.
const (
	recordExt  = ".json"
	receiptExt = ".receipt"
	lockExt    = ".lock"   // held by the run's process
	cancelExt  = ".cancel" // made by whoever wants it stopped
)

func folder() string { return filepath.Join(config.Home(), "runs") }

// AnswerFolder is where answer files go when the caller names no folder.
func AnswerFolder() string {
	name := "confer-answers"
	if user := os.Getuid(); user >= 0 {
		name = fmt.Sprint(name, "-", user)
	}
	dir, _ := filepath.Abs(filepath.Join(os.TempDir(), name))
	return dir
}

func file(id, ext string) string { return filepath.Join(folder(), id+ext) }

// ErrUnknown means that no record has the id.
var ErrUnknown = errors.New("no such run")

// Get returns the record of a run of any process.
func Get(id string) (Record, error) {
	if !filepath.IsLocal(id) || filepath.Base(id) != id {
		return Record{}, fmt.Errorf("%w: %.100q", ErrUnknown, id)
	}
	record, err := read(id)
	if err != nil || record.State != Running || isHeld(id) {
		return record, err
	}
	// Read again: it may have ended well between the first read and the lock.
	record, err = read(id)
	if err == nil && record.State == Running {
		record.State = Interrupted
		record.Progress = ""
	}
	return record, err
}

func read(id string) (Record, error) {
	var record Record
	data, err := robustio.ReadFile(file(id, recordExt))
	if errors.Is(err, fs.ErrNotExist) {
		return record, fmt.Errorf("%w: %.100q", ErrUnknown, id)
	}
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	return record, err
}

// isHeld reports whether a live process holds the run's lock.
func isHeld(id string) bool { return safefile.IsLocked(file(id, lockExt)) }

// Cancel asks a running call of any process to stop.
func Cancel(id string) error {
	record, err := Get(id)
	if err != nil {
		return err
	}
	if record.State != Running {
		return fmt.Errorf("%s is not running: it is %s", id, record.State)
	}
	return os.WriteFile(file(id, cancelExt), nil, 0o600)
}
