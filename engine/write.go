package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// write is a local event on its way to the disk.
type write struct {
	event *protocol.Event
	// build, if set, makes the event when its turn comes.
	build func(root Hash) (*protocol.Event, error)
	// recorded stays false if the write was refused, or changes nothing.
	recorded bool
	// near holds the roots that push, which goes to the peers, builds on.
	near []Hash
	push []byte
	err  error
	done chan struct{}
}

// writeQueue gathers the writes that wait, so that they share one disk sync.
type writeQueue struct {
	mu      sync.Mutex
	waiting []*write
	// leader is held by the writer that is committing for all.
	leader chan struct{}
}

func (q *writeQueue) init() { q.leader = make(chan struct{}, 1) }

func (q *writeQueue) add(w *write) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, w)
}

func (q *writeQueue) drain() []*write {
	q.mu.Lock()
	defer q.mu.Unlock()
	batch := q.waiting
	q.waiting = nil
	return batch
}

// commit records a change as this device's next event, and returns once it is
// durable. The change may have been made on older data. The id is zero when
// the current data already holds all of the change.
func (n *Node) commit(ctx context.Context, event *protocol.Event) (EventCID, error) {
	if err := n.describe(ctx, event); err != nil {
		return EventCID{}, err
	}
	return n.enqueue(ctx, &write{event: event})
}

// commitBuilt is commit for a change that is quick to make. build runs under the
// lock, on the newest root, so the change needs no replay. It may return nil.
func (n *Node) commitBuilt(ctx context.Context, build func(root Hash) (*protocol.Event, error)) (EventCID, error) {
	return n.enqueue(ctx, &write{build: build})
}

func (n *Node) enqueue(ctx context.Context, w *write) (EventCID, error) {
	if err := cmp.Or(ctx.Err(), n.ReadOnly()); err != nil {
		return EventCID{}, err
	}
	if n.preview.Load() != nil {
		return EventCID{}, ErrJoining
	}
	w.done = make(chan struct{})
	n.writes.add(w)
	select {
	case <-w.done:
	case n.writes.leader <- struct{}{}:
		n.commitWaiting()
		<-n.writes.leader
	}
	if w.err != nil || w.event == nil {
		return EventCID{}, w.err
	}
	return w.event.ID, nil
}

func (n *Node) describe(ctx context.Context, event *protocol.Event) error {
	tables, summary, err := n.store.Describe(ctx, event.Base, event.Root)
	event.Tables, event.At = tables, n.clock.now().Wall
	event.Message = cmp.Or(event.Message, summary)
	if len(event.Message) > protocol.MaxMessageBytes {
		event.Message = strings.ToValidUTF8(event.Message[:protocol.MaxMessageBytes], "")
	}
	return err
}

// record turns one write into an event. It leaves a refusal in the write, and
// returns only the errors that spoil the replica.
func (n *Node) record(replica *core.Replica, w *write) error {
	if err := n.bringUpToDate(replica, w); err != nil || w.err != nil || w.event == nil {
		return err
	}
	event := w.event
	if event.Base == event.Root && event.Member == nil && len(event.Resolves) == 0 {
		return nil
	}
	var sealErr error
	entry, clash, err := replica.Write(n.clock.now(), event, func(event *protocol.Event) error {
		sealErr = event.Seal(n.config.Signer)
		return sealErr
	})
	if sealErr != nil || clash != nil {
		w.err = cmp.Or(sealErr, refusal(clash))
		return nil
	}
	if err != nil {
		return err
	}
	n.creators.add(entry)
	w.recorded = true
	w.near, err = nearRoots(event, replica.Clock().Known().Count()-1, replica.Clock().GetEvent)
	return err
}

// bringUpToDate makes a write's change one on the current data.
func (n *Node) bringUpToDate(replica *core.Replica, w *write) error {
	if w.build != nil {
		state, err := replica.Current()
		if err != nil {
			return err
		}
		w.err = catching(func() (err error) {
			if w.event, err = w.build(state.Root); err != nil || w.event == nil {
				return err
			}
			return n.describe(context.Background(), w.event)
		})
		return nil
	}
	rebased, clash, err := replica.Rebase(w.event.Change)
	if w.err = refusal(clash); err != nil || clash != nil || rebased.Base == w.event.Base {
		return err
	}
	// The replay may have found some of the change made already, or a table renamed.
	w.event.Change = rebased
	w.event.Tables, _, err = n.store.Describe(context.Background(), rebased.Base, rebased.Root)
	return err
}

func refusal(clash *Clash) error {
	switch {
	case clash == nil:
		return nil
	case clash.Kind == protocol.ClashMembership:
		return fmt.Errorf("%w: %s", ErrNotAllowed, clash.Detail)
	default:
		return &ClashError{Clash: *clash}
	}
}

func isClash(err error) bool {
	var clash *ClashError
	return errors.As(err, &clash)
}
