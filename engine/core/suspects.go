package core

import (
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// suspects narrows the parked and discarded events down to those that a chain's
// marks have not dealt with. Usually that is none, so old conflicts slow no write.
type suspects struct {
	// ledger and the first marks of the clock's are what the lists were made for.
	ledger *Ledger
	marks  int
	// from is the first place in the chain for which the lists are complete.
	from uint64
	// unapplied may be events that the chain builds on, in total order.
	unapplied []Held
	// reapplied may be events that the chain has left out, but that the ledger applies.
	reapplied []protocol.EventCID
}

// suspectsAt returns the suspects for an event and for those after it in its chain.
func (r *Replica) suspectsAt(ledger *Ledger, entry *Entry) suspects {
	marks := r.clock.marks
	known := r.suspects[entry.Dot.Chain]
	if edited, follows := ledger.editedSince(known.ledger); !follows || known.from > entry.Dot.Seq {
		known = r.allSuspects(ledger)
	} else if edited = append(edited, r.clock.marked[known.marks:]...); len(edited) > 0 {
		known = r.suspectAgain(known, ledger, edited)
	}
	// Once all of the author's marks on an event are in the past, they say the same for every later event.
	says := func(id protocol.EventCID, unapplied bool) bool {
		return marks.allIn(id, entry.Author, entry.Past) && marks.unappliedIn(id, entry.Author, entry.Past) == unapplied
	}
	leftOut := func(held Held) bool { return says(held.id, true) }
	builtOn := func(id protocol.EventCID) bool { return says(id, false) }
	if slices.ContainsFunc(known.unapplied, leftOut) || slices.ContainsFunc(known.reapplied, builtOn) {
		known.from = entry.Dot.Seq
		known.unapplied = slices.DeleteFunc(slices.Clone(known.unapplied), leftOut)
		known.reapplied = slices.DeleteFunc(slices.Clone(known.reapplied), builtOn)
	}
	r.suspects[entry.Dot.Chain] = known
	return known
}

func (r *Replica) allSuspects(ledger *Ledger) suspects {
	all := suspects{ledger: ledger, marks: len(r.clock.marked), unapplied: ledger.Select(Held.Unapplied)}
	for id := range r.clock.marks {
		if !ledger.Held(id).Unapplied() {
			all.reapplied = append(all.reapplied, id)
		}
	}
	return all
}

// suspectAgain puts back on the lists the events whose record or marks have changed.
func (r *Replica) suspectAgain(old suspects, ledger *Ledger, ids []protocol.EventCID) suspects {
	changed := map[protocol.EventCID]bool{}
	for _, id := range ids {
		changed[id] = true
	}
	next := suspects{
		ledger: ledger, marks: len(r.clock.marked), from: old.from,
		unapplied: slices.DeleteFunc(slices.Clone(old.unapplied), func(held Held) bool { return changed[held.id] }),
		reapplied: slices.DeleteFunc(slices.Clone(old.reapplied), func(id protocol.EventCID) bool { return changed[id] }),
	}
	for id := range changed {
		if held := ledger.Held(id); held.Unapplied() {
			next.unapplied = append(next.unapplied, held)
		} else {
			next.reapplied = append(next.reapplied, id)
		}
	}
	slices.SortFunc(next.unapplied, func(a, b Held) int { return byTotalOrder(a.Entry, b.Entry) })
	return next
}
