package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Revert undoes an applied event with a new one, and returns its id. It fails
// with ErrRefused if a later change has built on the same cells.
func (n *Node) Revert(ctx context.Context, id EventCID) (EventCID, error) {
	v := n.view.Load()
	entry, err := n.mustEntry(v, id)
	switch {
	case err != nil:
		return EventCID{}, err
	case entry.Base == entry.Root:
		return EventCID{}, fmt.Errorf("%w: this event changed no data", ErrRefused)
	case v.state.Held(id).Unapplied():
		return EventCID{}, fmt.Errorf("%w: this change was never applied", ErrRefused)
	}
	undone, err := n.commit(ctx, &protocol.Event{
		Change:  protocol.Change{Base: entry.Root, Root: entry.Base, Hints: additiveOnly(entry.Hints)},
		Message: "Undid: " + entry.Message,
	})
	if clash, ok := errors.AsType[*ClashError](err); ok {
		return EventCID{}, fmt.Errorf("%w: a later change is in the way: %s", ErrRefused, clash.Clash.Detail)
	}
	return undone, err
}

// Restore applies, as a new event, a parked change that was discarded.
func (n *Node) Restore(ctx context.Context, id EventCID) error {
	_, err := retryClashes(ctx, func() (EventCID, error) {
		v := n.view.Load()
		held := v.state.Held(id)
		if held.Parked() || !held.Unapplied() {
			return EventCID{}, fmt.Errorf("%w: %s is not a discarded change", ErrNotFound, id.Short())
		}
		root, clash, err := n.takeOne(ctx, v, v.state.Root, held.Entry, nil)
		if err != nil {
			return EventCID{}, err
		}
		if clash != nil {
			return EventCID{}, refused(clash)
		}
		return n.commit(ctx, &protocol.Event{
			Change:  protocol.Change{Base: v.state.Root, Root: root},
			Message: "Brought back: " + held.Entry.Message,
		})
	})
	return err
}
