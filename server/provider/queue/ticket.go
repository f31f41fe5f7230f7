package queue

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"confer/server/safefile"
)

// A kind says what sort of conversation holds a ticket.
type kind string

const (
	urgentKind  kind = "urgent"
	patientKind kind = "patient"
	// pausedKind is a patient conversation that has given way.
	pausedKind kind = "paused"
)

// staleAfter is how long a ticket counts without being renewed. A waiter that was
// suspended with Ctrl-Z keeps its lock, and would hold up all who are behind it.
const staleAfter = 5 * time.Second

// A ticket is a waiter. All that is known of it is in its file's name.
type ticket struct {
	// issued is in Unix nanoseconds.
	issued int64
	kind   kind
	// id tells apart the tickets of one instant, where the clock is coarse.
	id string
}

func newTicket(k kind) ticket {
	return ticket{issued: time.Now().UnixNano(), kind: k, id: rand.Text()}
}

func (t ticket) path(dir string) string {
	return filepath.Join(dir, fmt.Sprintf("%d.%s.%s", t.issued, t.kind, t.id))
}

// lockPath is the file that the ticket's holder keeps locked. It has a part more
// than a ticket's name, so it is never read as one.
func (t ticket) lockPath(dir string) string {
	return t.path(dir) + ".lock"
}

// remove takes the ticket out of the queue. If that fails, the next in line tries
// again. The lock goes first, since a holder that misses its ticket makes both anew.
func (t ticket) remove(dir string) {
	_ = os.Remove(t.lockPath(dir))
	_ = os.Remove(t.path(dir))
}

func readTickets(dir string) ([]ticket, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var tickets []ticket
	for _, entry := range entries {
		parts := strings.Split(entry.Name(), ".")
		issued, err := strconv.ParseInt(parts[0], 10, 64)
		if err == nil && len(parts) == 3 {
			tickets = append(tickets, ticket{issued: issued, kind: kind(parts[1]), id: parts[2]})
		}
	}
	return tickets, nil
}

// ahead returns the tickets that come before t, in order. That is the order of
// arrival, except that while a conversation is paused, those for which it gave way
// come first, and it comes next.
func (t ticket) ahead(tickets []ticket) []ticket {
	var pausedAt int64
	for _, other := range tickets {
		if other.kind == pausedKind {
			pausedAt = max(pausedAt, other.issued)
		}
	}
	priority := func(t ticket) int {
		switch {
		case t.kind == urgentKind && t.issued <= pausedAt:
			return 0
		case t.kind == pausedKind:
			return 1
		default:
			return 2
		}
	}
	order := func(a, b ticket) int {
		return cmp.Or(priority(a)-priority(b), cmp.Compare(a.issued, b.issued), strings.Compare(a.id, b.id))
	}
	tickets = slices.DeleteFunc(tickets, func(other ticket) bool { return order(other, t) >= 0 })
	slices.SortFunc(tickets, order)
	return tickets
}

// removeIfAbandoned reports whether the ticket's holder is gone or suspended.
func (t ticket) removeIfAbandoned(dir string) bool {
	info, err := os.Stat(t.path(dir))
	if err != nil {
		return true
	}
	if safefile.IsLocked(t.lockPath(dir)) && time.Since(info.ModTime()).Abs() < staleAfter {
		return false
	}
	t.remove(dir)
	return true
}
