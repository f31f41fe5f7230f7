// Package queue lets conversations take turns on a model endpoint, across all the
// Confer processes that share a settings folder.
//
// A local server answers one request at a time, and keeps one conversation in its
// prefix cache. Two conversations that interleave make it read each prompt again
// on every turn, and both run out of time.
//
// The queue is a folder. Whoever locks one of its slot files has the turn, and
// whoever waits keeps a ticket file there, with a lock beside it. The system drops
// the locks of a process that is killed, so nothing has to be cleaned up after it.
// The queue knows nothing of other programs that use the endpoint, and where its
// files cannot be made or locked, everyone goes ahead at once.
package queue

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"confer/server/config"
)

// ErrGaveUp ends a wait that the waiter chose not to go on with.
var ErrGaveUp = errors.New("gave up waiting")

// The first in line looks often, so that the model is never idle for long. Each
// place further back adds the same again.
const pollPerPlace, slowestPoll = 5 * time.Millisecond, 200 * time.Millisecond

// A Place is one conversation's place in a queue. It is for one goroutine.
type Place struct {
	dir   string
	slots int
	// ticket orders it among the waiters. Its file exists only while it waits.
	ticket     ticket
	ticketLock *flock.Flock
	// slot is held while it has the turn.
	slot *flock.Flock
}

// Join returns a place behind all who have arrived so far. The endpoint takes as
// many conversations at once as it has slots, or any number for 0. Others give way
// to one that is urgent. The caller must Leave.
func Join(endpoint string, slots int, urgent bool) *Place {
	kind := patientKind
	if urgent {
		kind = urgentKind
	}
	digest := sha256.Sum256([]byte(endpoint))
	dir := filepath.Join(config.Home(), "queue", fmt.Sprintf("%x", digest[:8]))
	return &Place{dir: dir, slots: slots, ticket: newTicket(kind)}
}

// Wait returns once it is this place's turn. Until then it calls waiting again and
// again with its position, which is 1 for the next in line. It fails with
// ErrGaveUp when waiting returns false, and with ctx's error when that ends.
func (p *Place) Wait(ctx context.Context, waiting func(position int) bool) error {
	if p.slots == 0 || os.MkdirAll(p.dir, 0o700) != nil {
		return nil
	}
	defer p.dropTicket()
	for {
		position, err := p.advance()
		if err != nil || p.slot != nil {
			return nil // a queue that is broken must not stop the call
		}
		if !waiting(position) {
			return ErrGaveUp
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Duration(position)*pollPerPlace, slowestPoll)):
		}
	}
}

// advance takes a free slot if nobody is ahead, and otherwise keeps the ticket alive.
func (p *Place) advance() (position int, err error) {
	ahead, err := p.countAhead()
	if err == nil && ahead == 0 {
		err = p.takeSlot()
	}
	if err == nil && p.slot != nil {
		// The slot's last holder may have given way since the count. That changes the
		// order, so only a count made with the slot in hand is final.
		ahead, err = p.countAhead()
	}
	if err != nil {
		return 0, err
	}
	if p.slot != nil && ahead == 0 {
		return 0, nil
	}
	p.freeSlot()
	return ahead + 1, p.showTicket()
}

// countAhead returns the number of waiters that come before this one.
func (p *Place) countAhead() (int, error) {
	tickets, err := readTickets(p.dir)
	if err != nil {
		return 0, err
	}
	ahead := p.ticket.ahead(tickets)
	// Each waiter looks only at the one before it, so that a long queue stays cheap.
	for len(ahead) > 0 && ahead[len(ahead)-1].removeIfAbandoned(p.dir) {
		ahead = ahead[:len(ahead)-1]
	}
	return len(ahead), nil
}

func (p *Place) takeSlot() error {
	for i := range p.slots {
		slot := flock.New(filepath.Join(p.dir, fmt.Sprint("slot-", i)))
		taken, err := slot.TryLock()
		if err != nil {
			return err
		}
		if taken {
			p.slot = slot
			return nil
		}
	}
	return nil
}

// showTicket renews the ticket's time. It makes the file anew if another waiter
// took it for abandoned, which keeps the place, since the name is the same.
func (p *Place) showTicket() error {
	path := p.ticket.path(p.dir)
	now := time.Now()
	if p.ticketLock != nil && os.Chtimes(path, now, now) == nil {
		return nil
	}
	p.dropTicket()
	// The lock comes first, because a ticket that is seen without it is removed.
	p.ticketLock = flock.New(p.ticket.lockPath(p.dir))
	if err := p.ticketLock.Lock(); err != nil {
		return err
	}
	return os.WriteFile(path, nil, 0o600)
}

func (p *Place) dropTicket() {
	if p.ticketLock == nil {
		return
	}
	_ = p.ticketLock.Close()
	p.ticket.remove(p.dir)
	p.ticketLock = nil
}

// GiveWay hands the turn to the urgent conversations that are waiting, and reports
// whether there were any. If so, the caller must Wait again. It is then next after
// them, so a stream of urgent calls slows it down but cannot starve it.
func (p *Place) GiveWay() bool {
	if p.slot == nil || p.ticket.kind == urgentKind {
		return false
	}
	tickets, _ := readTickets(p.dir)
	for _, other := range tickets {
		if other.kind != urgentKind || other.removeIfAbandoned(p.dir) {
			continue
		}
		// The ticket goes in first, or a patient waiter could take the slot.
		p.ticket = newTicket(pausedKind)
		if p.showTicket() != nil {
			return false
		}
		p.freeSlot()
		return true
	}
	return false
}

// Leave gives up the turn, or the place in line.
func (p *Place) Leave() {
	p.dropTicket()
	p.freeSlot()
}

func (p *Place) freeSlot() {
	if p.slot != nil {
		_ = p.slot.Close()
		p.slot = nil
	}
}
