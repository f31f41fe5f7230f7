package queue

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A line is a queue, and the order in which its waiters got their turns.
type line struct {
	t       *testing.T
	slots   int
	waiters sync.WaitGroup
	mu      sync.Mutex
	served  []string
}

func newLine(t *testing.T, slots int) *line {
	t.Setenv("CONFER_HOME", t.TempDir())
	return &line{t: t, slots: slots}
}

// try reports whether a place gets its turn without waiting.
func (l *line) try(p *Place) bool {
	l.t.Cleanup(p.Leave)
	err := p.Wait(l.t.Context(), func(int) bool { return false })
	if err != nil && !errors.Is(err, ErrGaveUp) {
		l.t.Fatal(err)
	}
	return err == nil
}

func (l *line) join(urgent bool) *Place {
	time.Sleep(time.Millisecond) // Windows gives the same time twice
	return Join("host:1", l.slots, urgent)
}

// queueUp returns once the place has a ticket, or has been served.
func (l *line) queueUp(name string, p *Place) {
	visible := make(chan struct{})
	isVisible := sync.OnceFunc(func() { close(visible) })
	l.waiters.Go(func() {
		defer isVisible()
		defer p.Leave()
		if err := p.Wait(l.t.Context(), func(int) bool { isVisible(); return true }); err != nil {
			l.t.Error(err)
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.served = append(l.served, name)
	})
	<-visible
}

func (l *line) wantOrder(names ...string) {
	l.waiters.Wait()
	if !slices.Equal(l.served, names) {
		l.t.Errorf("served %v, want %v", l.served, names)
	}
}

func TestTurnsGoByArrival(t *testing.T) {
	l := newLine(t, 1)
	holder := l.join(true)
	l.try(holder)
	names := []string{"a", "b", "c", "d", "e"}
	for i, name := range names {
		l.queueUp(name, l.join(i%2 == 1))
	}
	if holder.GiveWay() {
		t.Error("an urgent conversation gave way")
	}
	holder.Leave()
	l.wantOrder(names...)
}

func TestALongJobGivesWayAndIsNext(t *testing.T) {
	l := newLine(t, 1)
	review := l.join(false)
	l.try(review)
	l.queueUp("opinion", l.join(false))
	if review.GiveWay() {
		t.Fatal("it gave way to another long job")
	}
	l.queueUp("first analysis", l.join(true))
	l.queueUp("second analysis", l.join(true))
	if !review.GiveWay() {
		t.Fatal("it did not give way")
	}
	l.queueUp("late analysis", l.join(true))
	l.queueUp("review", review)
	l.wantOrder("first analysis", "second analysis", "review", "opinion", "late analysis")
}

// keepLooking makes a place look for its turn without a pause, so that it sees the
// queue in the middle of the others' steps. stop reports whether it got the turn.
func (l *line) keepLooking(p *Place) (stop func() bool) {
	var stopped atomic.Bool
	var looking sync.WaitGroup
	looking.Go(func() {
		for !stopped.Load() && p.slot == nil {
			if _, err := p.advance(); err != nil {
				l.t.Error(err)
			}
		}
	})
	return func() bool {
		stopped.Store(true)
		looking.Wait()
		defer p.Leave()
		return p.slot != nil
	}
}

func TestANewTicketIsNotTakenForAbandoned(t *testing.T) {
	l := newLine(t, 1)
	l.try(l.join(true))
	waiter := l.join(true)
	defer l.keepLooking(l.join(true))()
	for range 500 {
		waiter.ticket.id = rand.Text()
		err := waiter.showTicket()
		_, missing := os.Stat(waiter.ticket.path(waiter.dir))
		waiter.Leave()
		if err != nil || missing != nil {
			t.Fatal(errors.Join(err, missing))
		}
	}
}

func TestATurnThatIsGivenAwayGoesToNoOtherLongJob(t *testing.T) {
	l := newLine(t, 1)
	for range 50 {
		review, opinion, analysis := l.join(false), l.join(false), l.join(true)
		l.try(review)
		if err := errors.Join(opinion.showTicket(), analysis.showTicket()); err != nil {
			t.Fatal(err)
		}
		stop := l.keepLooking(opinion)
		gaveWay := review.GiveWay()
		if stop() || !gaveWay {
			t.Fatalf("gave way: %v; want true, and no turn for the opinion", gaveWay)
		}
		review.Leave()
		analysis.Leave()
	}
}

func TestSlots(t *testing.T) {
	l := newLine(t, 2)
	otherEndpoint, unlimited := Join("host:2", 1, true), Join("host:1", 0, true)
	got := []bool{l.try(l.join(true)), l.try(l.join(true)), l.try(l.join(true)), l.try(otherEndpoint), l.try(unlimited)}
	if want := []bool{true, true, false, true, true}; !slices.Equal(got, want) {
		t.Errorf("got turns %v, want %v", got, want)
	}
}

func TestAbandonedTicketsHoldNobodyUp(t *testing.T) {
	l := newLine(t, 1)
	killed, suspended := l.join(true), l.join(true)
	defer suspended.Leave()
	longAgo := time.Now().Add(-time.Minute)
	err := errors.Join(os.MkdirAll(killed.dir, 0o700), killed.showTicket(), killed.ticketLock.Close(),
		suspended.showTicket(), os.Chtimes(suspended.ticket.path(suspended.dir), longAgo, longAgo))
	if err != nil {
		t.Fatal(err)
	}
	if !l.try(l.join(true)) {
		t.Error("it had to wait")
	}
}

func TestABrokenQueueStopsNobody(t *testing.T) {
	l := newLine(t, 1)
	if err := os.WriteFile(filepath.Join(os.Getenv("CONFER_HOME"), "queue"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if !l.try(l.join(true)) {
		t.Error("it had to wait")
	}
}
