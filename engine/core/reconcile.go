package core

import (
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// tentative is a ready event that no step records yet, with cached results.
type tentative struct {
	entry *Entry
	// state and outcome are valid for the first Replica.replayed events only.
	state   State
	outcome protocol.Outcome
	// step is the commit that would finalize the event, once computed.
	step *Node
}

// Current returns the finalized state with every tentative event replayed on
// it in total order.
func (r *Replica) Current() (State, error) { return r.replayThrough(len(r.tentative)) }

// replayThrough returns the state after the first count tentative events.
func (r *Replica) replayThrough(count int) (State, error) {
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
		if hashes = append(hashes, next.state.Root); next.step != nil {
			hashes = append(hashes, next.step.ID)
		}
	}
	return hashes
}
