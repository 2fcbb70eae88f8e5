package engine

import (
	"context"
	"errors"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// absorb fetches an answer's chunks and hands it to the replica. It reports
// false if the provider wrongly took us to have some events.
func (n *Node) absorb(ctx context.Context, turn *turn, answer pulled, progress func()) (whole bool, err error) {
	var hashes []Hash
	for _, event := range answer.events {
		hashes = append(hashes, event.Base, event.Root)
	}
	for _, commit := range answer.commits {
		hashes = append(hashes, commit.ID)
	}
	if len(answer.events) > 0 {
		n.inbox.expect(answer.events...)
		n.catchUps.busy.Add(1)
		defer n.poke()
		defer n.catchUps.busy.Add(-1)
	}
	// Nothing else names these chunks, or the join's, until the replica has them.
	defer n.store.Pin(hashes...)()
	complete, err := n.store.Put(ctx, answer.Chunks, hashes)
	if err == nil && !complete {
		err = n.fetch(ctx, turn, hashes, progress)
	}
	if err != nil {
		return false, err
	}
	join, err := n.rehearse(answer)
	switch {
	case errors.Is(err, core.ErrNotReady):
		return false, nil
	case errors.Is(err, protocol.ErrMalformed):
		for _, event := range answer.events {
			n.inbox.forget(event.ID)
		}
		return false, err
	case join != nil:
		answer.commits = append(answer.commits, join)
	}
	// Any other failure of the rehearsal happens again here, where it is reported.
	return n.takeIn(ctx, answer)
}

// longAnswer is the number of events that would keep the next local write waiting while it journals them.
const longAnswer = 2 * lotCommits

// takeIn hands an answer, whose chunks are here, to the replica.
func (n *Node) takeIn(ctx context.Context, answer pulled) (whole bool, err error) {
	long := len(answer.events) >= longAnswer
	if long {
		// The events that these build on go first, and no checkpoint may release these before the replica has them.
		if err := n.flush(); err != nil {
			return false, err
		}
		n.saving.Lock()
		defer n.saving.Unlock()
		if err := n.journalAhead(ctx, answer.events); err != nil {
			return false, err
		}
	}
	err = n.update(func(replica *core.Replica) error {
		before := len(replica.UnsavedEvents())
		if whole, err = n.addPulled(answer); !whole {
			return err
		}
		if long {
			for _, entry := range replica.UnsavedEvents()[before:] {
				n.pushes[entry.ID] = nil
			}
		}
		if err := replica.Heal(answer.commits); err != nil {
			return err
		}
		return n.adoptOrphans()
	})
	return whole, err
}

// rehearse tries an answer on a copy of the replica. So a long join holds up no
// writer, and a malformed answer spoils nothing.
func (n *Node) rehearse(answer pulled) (join *protocol.Commit, err error) {
	var rehearsal *core.Rehearsal
	if err := n.inspect(func(replica *core.Replica) error {
		rehearsal = replica.Rehearse()
		return nil
	}); err != nil {
		return nil, err
	}
	err = catching(func() error {
		join, err = rehearsal.Join(answer.events, answer.commits)
		return err
	})
	return join, err
}

func (n *Node) addPulled(answer pulled) (whole bool, err error) {
	for _, event := range answer.events {
		if err := n.addEvent(event, nil); errors.Is(err, core.ErrNotReady) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	for _, head := range answer.Heads {
		if entry, err := n.replica.Clock().GetEvent(head.Event); entry == nil {
			return false, err
		}
	}
	return true, nil
}
