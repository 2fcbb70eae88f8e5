package core

import (
	"cmp"
	"maps"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Rehearsal is a throwaway copy of a replica. A long join can be worked out on
// it by another goroutine, while the replica itself goes on taking writes.
type Rehearsal struct{ twin *Replica }

// Rehearse copies the replica, at a cost that does not depend on its history.
func (r *Replica) Rehearse() *Rehearsal {
	archive := archiveUpTo{Archive: r.clock.archive, known: r.clock.Known()}
	twin := newReplica(r.config, r.data, archive, Stored{Chains: r.clock.chains})
	twin.tip, twin.finalized = r.tip, r.finalized
	twin.clock.unsaved, twin.clock.unsavedIDs = slices.Clip(r.clock.unsaved), maps.Clone(r.clock.unsavedIDs)
	twin.clock.admissions, twin.clock.marks = clipped(r.clock.admissions), clipped(r.clock.marks)
	twin.history.unsavedIDs = maps.Clone(r.history.unsavedIDs)
	for _, id := range r.history.ledgers.Keys() {
		ledger, _ := r.history.ledgers.Peek(id)
		twin.history.ledgers.Add(id, ledger)
	}
	return &Rehearsal{twin}
}

// clipped copies a map of slices so that appending to one copy cannot change the other.
func clipped[M ~map[K][]V, K comparable, V any](original M) M {
	copied := make(M, len(original))
	for key, values := range original {
		copied[key] = slices.Clip(values)
	}
	return copied
}

// Join returns the join that the given events and commits lead to, or nil if
// they need none. Given to Heal with the rest, it saves the replay, unless the
// replica's tip has moved meanwhile.
func (r *Rehearsal) Join(events []*protocol.Event, commits []*protocol.Commit) (*protocol.Commit, error) {
	for _, event := range events {
		if _, err := r.twin.clock.AddEvent(event); err != nil {
			return nil, err
		}
	}
	for _, commit := range commits {
		if commit.IsJoin() {
			continue
		}
		// The sender may have taken us to hold an event of an author that has signed two chains.
		if entry, err := r.twin.clock.GetEvent(commit.Event); entry == nil {
			return nil, cmp.Or(err, ErrNotReady)
		}
	}
	if err := r.twin.Heal(commits); err != nil || !r.twin.tip.IsJoin() {
		return nil, err
	}
	return &r.twin.tip.Commit, nil
}

// archiveUpTo hides the events and commits that were added after the copy was made.
type archiveUpTo struct {
	Archive
	known Vector
}

func (a archiveUpTo) Entry(id protocol.EventCID) (*Entry, error) {
	entry, err := a.Archive.Entry(id)
	if entry == nil || !a.known.Has(entry.Dot) {
		return nil, err
	}
	return entry, nil
}

func (a archiveUpTo) Node(id protocol.Hash) (*Node, error) {
	node, err := a.Archive.Node(id)
	if node == nil || !a.known.Covers(node.Covered) {
		return nil, err
	}
	return node, nil
}
