package core

import (
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Rebase replays a local transaction on the current data, and returns the
// change with the roots just before and after that, or why it clashes.
func (r *Replica) Rebase(change protocol.Change) (protocol.Change, *protocol.Clash, error) {
	state, err := r.Current()
	if err != nil {
		return change, nil, err
	}
	if change.Base == change.Root {
		change.Base, change.Root = state.Root, state.Root
		return change, nil, nil
	}
	run := &Stepwise{Data: r.data, State: state.Root}
	clash, err := run.Apply(&change)
	r.counters.Merges += run.merges
	change.Base, change.Root = state.Root, run.State
	return change, clash, err
}

// Write turns a change made on the current data into this member's next event.
// The caller fills in Change, the text, Resolves and Member; Write fills in the
// rest and calls seal. If the event would be parked, it returns why and adds nothing.
//
// The caller must save the event before the next Tick, whose heartbeat and
// steps would otherwise pass a write that a crash can still undo.
func (r *Replica) Write(now Now, event *protocol.Event, seal func(*protocol.Event) error) (*Entry, *protocol.Clash, error) {
	state, err := r.Current()
	if err != nil {
		return nil, nil, err
	}
	event.Database, event.Author = r.config.Database, r.config.Self
	if refusal := state.Members.refusal(event); refusal != "" {
		return nil, &protocol.Clash{Kind: protocol.ClashMembership, Detail: refusal}, nil
	}
	parents, err := r.activeHeads(state)
	if err != nil {
		return nil, nil, err
	}
	for _, target := range event.Resolves {
		held := state.Held(target.Event)
		if !held.Parked() {
			return nil, &protocol.Clash{Kind: protocol.ClashSettled}, nil
		}
		parents = append(parents, held.Entry)
	}
	event.Parents = idsOf(parents)

	var past Vector
	var doubtful suspects
	if prev := r.clock.latestBy(r.config.Self); prev != nil {
		event.Prev, past, doubtful = prev.ID, prev.Past, r.suspectsAt(state.Ledger, prev)
	} else {
		doubtful = r.allSuspects(state.Ledger)
	}
	for _, parent := range parents {
		past = past.Union(parent.Past)
	}
	event.Unapplied, event.Reapplied = r.unappliedSince(doubtful, past)
	event.HLC = r.tick(now)
	if err := seal(event); err != nil {
		return nil, nil, err
	}
	entry, err := r.AddEvent(event)
	return entry, nil, err
}

// activeHeads returns the newest events that are applied in state.
func (r *Replica) activeHeads(state State) ([]*Entry, error) {
	var heads []*Entry
	for _, head := range r.clock.chains {
		applied, err := r.lastApplied(state.Ledger, head)
		if err != nil {
			return nil, err
		}
		if applied != nil {
			heads = append(heads, applied)
		}
	}
	return newest(heads), nil
}

// appliedHead remembers an answer of lastApplied, since a chain may end in thousands of parked events.
type appliedHead struct {
	ledger        *Ledger
	head, applied *Entry
}

// lastApplied returns the newest event up to a chain's head that is not parked, or nil.
func (r *Replica) lastApplied(ledger *Ledger, head *Entry) (applied *Entry, err error) {
	id := head.ID
	known := r.appliedHeads[head.Dot.Chain]
	if edited, follows := ledger.editedSince(known.ledger); follows && known.head == head && known.applied != nil {
		// All after the known event were parked, so the search can start at the last of them that has changed.
		from := known.applied
		for _, changed := range edited {
			if entry := ledger.Held(changed).Entry; entry.Dot.Chain == from.Dot.Chain && entry.Dot.Seq > from.Dot.Seq {
				from = entry
			}
		}
		id = from.ID
	}
	for held := ledger.Held(id); held.Parked(); held = ledger.Held(id) {
		id = held.Entry.Prev
	}
	if !id.IsZero() {
		if applied, err = r.clock.mustGet(id); err != nil {
			return nil, err
		}
	}
	r.appliedHeads[head.Dot.Chain] = appliedHead{ledger, head, applied}
	return applied, nil
}

// unappliedSince lists how the unapplied ancestors of a new event differ from
// what this member's earlier events have said.
func (r *Replica) unappliedSince(doubtful suspects, past Vector) (unapplied, reapplied []protocol.EventCID) {
	marked := func(id protocol.EventCID) bool { return r.clock.marks.unappliedIn(id, r.config.Self, past) }
	for _, held := range doubtful.unapplied {
		if past.Has(held.Entry.Dot) && !marked(held.id) {
			unapplied = append(unapplied, held.id)
		}
	}
	for _, id := range doubtful.reapplied {
		if marked(id) {
			reapplied = append(reapplied, id)
		}
	}
	slices.SortFunc(reapplied, protocol.EventCID.Compare)
	return unapplied, reapplied
}

func (r *Replica) tick(now Now) protocol.HLC {
	r.hlc = r.hlc.Next(now.Wall)
	return r.hlc
}
