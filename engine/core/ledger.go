package core

import (
	"slices"
	"sync"

	"github.com/google/btree"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// State is the result of replay: the data, and the ledger beside it.
type State struct {
	Root protocol.Hash
	*Ledger
}

// Ledger holds what replay computes besides the data: the members, and every
// event that was parked. It is never changed once made, so any goroutine may read it.
type Ledger struct {
	Members Members
	// ParkedCount is the number of events that wait for review.
	ParkedCount int
	held        *btree.BTreeG[Held]
	// edits leads back through every change to held, so that a cache can catch up.
	edits *edit

	// cloning is needed because cloning a tree writes to it, and a rehearsal shares ledgers.
	cloning   sync.Mutex
	grouping  sync.Once
	conflicts [][]Held
}

// edit names a record that was set. The first edit of every ledger names none.
type edit struct {
	id       protocol.EventCID
	previous *edit
	count    int
}

// Held is an event that was parked.
type Held struct {
	id    protocol.EventCID
	Entry *Entry
	Clash protocol.Clash
	// Behind is the unapplied event that this one follows, if that is why it was parked.
	Behind protocol.EventCID
	// SettledBy is the resolution that settled it, and nil while it is parked.
	SettledBy *Entry
	// Taken is set when that resolution holds the whole change.
	Taken bool
}

// Parked reports whether the event still waits for review.
func (h Held) Parked() bool { return h.Entry != nil && h.SettledBy == nil }

// Unapplied reports whether the event is parked or was discarded.
func (h Held) Unapplied() bool { return h.Entry != nil && !h.Taken }

func emptyLedger() *Ledger {
	return &Ledger{edits: &edit{}, held: btree.NewG(8, func(a, b Held) bool { return a.id.Compare(b.id) < 0 })}
}

// Held returns an event's record, which is zero if it was never parked.
func (l *Ledger) Held(id protocol.EventCID) Held {
	held, _ := l.held.Get(Held{id: id})
	return held
}

// Select returns the records that match, in the total order of their events.
func (l *Ledger) Select(match func(Held) bool) []Held {
	var selected []Held
	l.held.Ascend(func(held Held) bool {
		if match(held) {
			selected = append(selected, held)
		}
		return true
	})
	slices.SortFunc(selected, func(a, b Held) int { return byTotalOrder(a.Entry, b.Entry) })
	return selected
}

// Conflicts groups the parked events into chains, oldest first. A chain is an
// event that clashed and then, in order, the events that wait behind it. The
// caller must not change the result.
func (l *Ledger) Conflicts() [][]Held {
	l.grouping.Do(func() { l.conflicts = l.group() })
	return l.conflicts
}

func (l *Ledger) group() [][]Held {
	var chains [][]Held
	chainOf := map[protocol.EventCID]int{}
	for _, held := range l.Select(Held.Parked) {
		chain, follows := chainOf[held.Behind]
		if !follows {
			chain, chains = len(chains), append(chains, nil)
		}
		chainOf[held.id] = chain
		chains[chain] = append(chains[chain], held)
	}
	return chains
}

// notable reports whether an outcome must be recorded for the ledger to be rebuilt.
func notable(entry *Entry, outcome protocol.Outcome) bool {
	return outcome.Verdict != protocol.Applied || entry.Member != nil || len(entry.Resolves) > 0
}

// after returns the ledger with one more outcome in it.
func (l *Ledger) after(entry *Entry, outcome protocol.Outcome) *Ledger {
	if !notable(entry, outcome) || outcome.Verdict == protocol.Void {
		return l
	}
	l.cloning.Lock()
	next := &Ledger{Members: l.Members, ParkedCount: l.ParkedCount, held: l.held.Clone(), edits: l.edits}
	l.cloning.Unlock()
	if outcome.Verdict == protocol.Parked {
		held := Held{id: entry.ID, Entry: entry, Behind: outcome.Behind}
		if outcome.Clash != nil {
			held.Clash = *outcome.Clash
		}
		next.set(held)
		next.ParkedCount++
		return next
	}
	if entry.Member != nil {
		next.Members = l.Members.with(entry.Event)
	}
	for _, target := range entry.Resolves {
		if held := next.Held(target.Event); held.Parked() {
			held.SettledBy, held.Taken = entry, target.Taken
			next.set(held)
			next.ParkedCount--
		}
	}
	return next
}

func (l *Ledger) set(held Held) {
	l.held.ReplaceOrInsert(held)
	l.edits = &edit{id: held.id, previous: l.edits, count: l.edits.count + 1}
}

// editedSince lists the records that were set after an earlier ledger. It reports false if this one did not come from that.
func (l *Ledger) editedSince(earlier *Ledger) (ids []protocol.EventCID, follows bool) {
	if earlier == nil {
		return nil, false
	}
	at := l.edits
	for ; at.count > earlier.edits.count; at = at.previous {
		ids = append(ids, at.id)
	}
	return ids, at == earlier.edits
}
