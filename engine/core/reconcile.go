package core

import (
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

const (
	// Replaying more than longBacklog events one by one would hold up writers.
	longBacklog = 24
	// The newest events are never skimmed, since the next to arrive is likely to come among them.
	unskimmed = 8
)

// tentative is a ready event that no step records yet, with cached results.
type tentative struct {
	entry *Entry
	// state and outcome are valid for the first Replica.replayed events only. The
	// state's root is zero for an event that was skimmed, until its step is made.
	state   State
	outcome protocol.Outcome
	// step is the commit that would finalize the event, once computed.
	step *Node
}

// Current returns the finalized state with every tentative event replayed on
// it in total order.
func (r *Replica) Current() (State, error) {
	count := len(r.tentative)
	for r.stateBefore(r.replayed).Root.IsZero() {
		r.replayed--
	}
	if count-r.replayed > longBacklog {
		if err := r.skim(count - unskimmed); err != nil {
			return State{}, err
		}
	}
	for ; r.replayed < count; r.replayed++ {
		next := r.tentative[r.replayed]
		state, outcome, err := r.replay(r.stateBefore(r.replayed), next.entry)
		if err != nil {
			return State{}, err
		}
		next.state, next.outcome, next.step = state, outcome, nil
	}
	return r.stateBefore(count), nil
}

// skim replays up to count in one run, which writes only the last root.
func (r *Replica) skim(count int) (err error) {
	state := r.stateBefore(r.replayed)
	run := r.data.NewRun(state.Root)
	for _, next := range r.tentative[r.replayed:count] {
		if state.Ledger, next.outcome, err = r.replayOn(run, state.Ledger, next.entry); err != nil {
			return err
		}
		next.state, next.step = State{Ledger: state.Ledger}, nil
	}
	r.counters.Merges += uint64(count - r.replayed)
	r.tentative[count-1].state.Root, err = run.Root()
	r.replayed = count
	return err
}

func (r *Replica) stateBefore(position int) State {
	if position == 0 {
		return r.finalized
	}
	return r.tentative[position-1].state
}

// AddEvent adds an event whose signature has been checked and whose chunks are
// here. It returns what MerkleClock.AddEvent does; after ErrNotReady or
// protocol.ErrMalformed the replica is unchanged.
func (r *Replica) AddEvent(event *protocol.Event) (*Entry, error) {
	entry, err := r.clock.AddEvent(event)
	if entry == nil {
		return nil, err
	}
	position, _ := slices.BinarySearchFunc(r.tentative, entry, func(t *tentative, entry *Entry) int { return byTotalOrder(t.entry, entry) })
	r.tentative = slices.Insert(r.tentative, position, &tentative{entry: entry})
	r.replayed = min(r.replayed, position)
	r.hlc = r.hlc.Max(event.HLC)
	r.news = true
	return entry, nil
}

// Cached lists the roots and commits that replay has computed for tentative
// events. Nothing else names them, and garbage collection must keep them.
func (r *Replica) Cached() []protocol.Hash {
	var hashes []protocol.Hash
	for _, next := range r.tentative[:r.replayed] {
		if !next.state.Root.IsZero() {
			hashes = append(hashes, next.state.Root)
		}
		if next.step != nil {
			hashes = append(hashes, next.step.ID)
		}
	}
	return hashes
}
