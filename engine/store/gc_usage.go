package store

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dolthub/dolt/go/store/hash"
)

const (
	// usageGrace is how long a hash is safe from GC after it passed through the store.
	usageGrace = 30 * time.Second
	// usageSpan is the time that one period of the record covers.
	usageSpan = 5 * time.Second
	// usageLimit bounds the hashes on record. Past it the oldest are forgotten,
	// and GC has to wait until nobody can be using those.
	usageLimit = 1 << 19
)

// Pin keeps from GC, until release is called, the given hashes and every chunk
// that is written meanwhile. A statement that writes pins the root that it starts on.
//
// Short work needs no pin: whatever a method of the store wrote, was given or
// returned is safe for the next 30 seconds.
func (s *Store) Pin(hashes ...Hash) (release func()) {
	return s.chunks.inUse.pin(&usagePin{since: time.Now(), addresses: doltAddresses(hashes)})
}

// Hold keeps only the given hashes from GC, until release is called. Unlike a
// pin, it may last for days without keeping GC from its work.
func (s *Store) Hold(hashes ...Hash) (release func()) {
	return s.chunks.inUse.pin(&usagePin{addresses: doltAddresses(hashes)})
}

// usage records the chunks that may be in use though no ref reaches them.
type usage struct {
	collecting atomic.Bool

	mu        sync.Mutex
	grace     time.Duration
	pins      map[*usagePin]struct{}
	periods   []usagePeriod // oldest first
	earlier   int           // the number of hashes in all periods but the last
	forgotten time.Time     // the end of the last period that was dropped
	fresh     []hash.Hash   // noted since a running GC last asked
}

type usagePin struct {
	// since is zero for a hold.
	since     time.Time
	addresses []hash.Hash
}

type usagePeriod struct {
	start, end time.Time
	addresses  hash.HashSet
}

func newUsage() *usage { return &usage{grace: usageGrace, pins: map[*usagePin]struct{}{}} }

func (u *usage) pin(pin *usagePin) (release func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.pins[pin] = struct{}{}
	u.tellCollector(pin.addresses...)
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		delete(u.pins, pin)
	}
}

func (u *usage) note(addresses ...hash.Hash) {
	u.mu.Lock()
	defer u.mu.Unlock()
	now := time.Now()
	if n := len(u.periods); n == 0 || now.Sub(u.periods[n-1].start) > usageSpan || len(u.periods[n-1].addresses) > usageLimit/8 {
		u.beginPeriod(now)
	}
	period := &u.periods[len(u.periods)-1]
	period.end = now
	for _, address := range addresses {
		period.addresses.Insert(address)
	}
	u.tellCollector(addresses...)
}

// noteRead matters only while a GC runs, and otherwise costs next to nothing.
func (u *usage) noteRead(address hash.Hash) {
	if u.collecting.Load() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.tellCollector(address)
	}
}

func (u *usage) tellCollector(addresses ...hash.Hash) {
	if u.collecting.Load() {
		u.fresh = append(u.fresh, addresses...)
	}
}

func (u *usage) beginPeriod(now time.Time) {
	if len(u.periods) > 0 {
		u.earlier += len(u.periods[len(u.periods)-1].addresses)
	}
	horizon := u.horizon(now)
	for len(u.periods) > 0 && (u.periods[0].end.Before(horizon) || u.earlier > usageLimit) {
		u.earlier -= len(u.periods[0].addresses)
		u.forgotten = u.periods[0].end
		u.periods = slices.Delete(u.periods, 0, 1)
	}
	u.periods = append(u.periods, usagePeriod{start: now, addresses: hash.HashSet{}})
}

// horizon is the time from which on all that was noted must be kept.
func (u *usage) horizon(now time.Time) time.Time {
	for pin := range u.pins {
		if !pin.since.IsZero() && pin.since.Before(now) {
			now = pin.since
		}
	}
	return now.Add(-u.grace)
}

// beginCollection returns all that may be in use, and starts to gather what is
// used from now on. It fails if some of the former is forgotten.
func (u *usage) beginCollection() (addresses []hash.Hash, ok bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	now := time.Now()
	u.beginPeriod(now)
	if !u.forgotten.Before(u.horizon(now)) {
		return nil, false
	}
	for _, period := range u.periods {
		addresses = slices.AppendSeq(addresses, maps.Keys(period.addresses))
	}
	for pin := range u.pins {
		addresses = append(addresses, pin.addresses...)
	}
	u.collecting.Store(true)
	return addresses, true
}

// takeFresh returns what was used since the last call.
func (u *usage) takeFresh() []hash.Hash {
	u.mu.Lock()
	defer u.mu.Unlock()
	fresh := u.fresh
	u.fresh = nil
	return fresh
}

func (u *usage) endCollection() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.collecting.Store(false)
	u.fresh = nil
}
