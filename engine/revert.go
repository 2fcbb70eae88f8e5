package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/eventlog"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// These verbs and an event's id start the message of the event that undoes it or brings it back.
const undid, broughtBack = "Undid", "Brought back"

func headline(verb string, entry *core.Entry) string { return verb + " " + entry.ID.Short() + ": " }

// Revert undoes an applied event with a new one, and returns its id. It fails with
// ErrRefused if it has been undone already, or a later change has built on the same cells.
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
	if err := n.refuseRepeat(v, undid, entry); err != nil {
		return EventCID{}, err
	}
	undone, err := n.commit(ctx, &protocol.Event{
		Change:  protocol.Change{Base: entry.Root, Root: entry.Base, Hints: additiveOnly(entry.Hints)},
		Message: headline(undid, entry) + entry.Message,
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
		if err := n.refuseRepeat(v, broughtBack, held.Entry); err != nil {
			return EventCID{}, err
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
			Message: headline(broughtBack, held.Entry) + held.Entry.Message,
		})
	})
	return err
}

// refuseRepeat keeps a change by an amount from being undone, or brought back, twice over.
func (n *Node) refuseRepeat(v *view, verb string, entry *core.Entry) error {
	earlier, err := n.standing(v, verb, entry)
	if earlier != nil {
		return fmt.Errorf("%w: %s has already done that, in event %s", ErrRefused, v.state.Members.Name(earlier.Author), earlier.ID.Short())
	}
	return err
}

// standing returns the applied event that undid an event or brought it back, unless that was undone in turn.
func (n *Node) standing(v *view, verb string, entry *core.Entry) (*core.Entry, error) {
	after, err := n.clocksAt(v, entry.Past)
	if err != nil || len(entry.Tables) == 0 {
		return nil, err
	}
	for later, err := range n.touching(v, eventlog.TableTopic(entry.Tables[0].Name), after) {
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(later.Message, headline(verb, entry)) && !v.state.Held(later.ID).Unapplied() {
			if undoer, err := n.standing(v, undid, later); err != nil {
				return nil, err
			} else if undoer == nil {
				return later, nil
			}
		}
	}
	return nil, nil
}
