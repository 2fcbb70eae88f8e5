package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

const (
	// inlineLimit is the most chunk data that travels with an event. A larger change is fetched.
	inlineLimit = 4 << 20
	// farthestParent is how many events a base may be ahead of a parent's root for the difference to travel too.
	farthestParent = 200
)

// write is a local event on its way to the disk.
type write struct {
	event *protocol.Event
	// push is what goes to the peers, and stays nil if there was nothing to record.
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
	if err := ctx.Err(); err != nil {
		return EventCID{}, err
	}
	if err := n.describe(ctx, event); err != nil {
		return EventCID{}, err
	}
	w := &write{event: event, done: make(chan struct{})}
	n.writes.add(w)
	select {
	case <-w.done:
	case n.writes.leader <- struct{}{}:
		n.commitWaiting()
		<-n.writes.leader
	}
	if w.err != nil {
		return EventCID{}, w.err
	}
	return event.ID, nil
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

func (n *Node) commitWaiting() {
	var batch []*write
	durable := false
	_ = n.repair() // if it fails, so does the update
	err := n.update(func(replica *core.Replica) error {
		batch = n.writes.drain()
		for _, w := range batch {
			if err := n.record(replica, w); err != nil {
				return err
			}
		}
		if err := n.journalUnsaved(batch); err != nil {
			return fmt.Errorf("the change was not saved: %w", err)
		}
		durable = true
		for _, w := range batch {
			if w.push != nil {
				n.broadcastEvent(w.push)
			}
		}
		return nil
	})
	if err != nil && durable {
		// The writes will appear, so their callers must not be told to try again. The fault shows in Status.
		_, err = n.repair(), nil
	}
	if err != nil && batch == nil {
		batch = n.writes.drain()
	}
	for _, w := range batch {
		w.err = cmp.Or(err, w.err)
		close(w.done)
	}
}

// record turns one write into an event. It leaves a refusal in the write, and
// returns only the errors that spoil the replica.
func (n *Node) record(replica *core.Replica, w *write) error {
	event := w.event
	rebased, clash, err := replica.Rebase(event.Change)
	if err != nil || clash != nil {
		w.err = refusal(clash)
		return err
	}
	if rebased.Base != event.Base {
		event.Change = rebased
		if event.Tables, _, err = n.store.Describe(context.Background(), event.Base, event.Root); err != nil {
			return err
		}
	}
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
	return n.pack(replica, w)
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

// pack adds to an event the chunks that any member ready for it may still lack.
func (n *Node) pack(replica *core.Replica, w *write) error {
	ctx, event := context.Background(), w.event
	have, err := nearRoots(replica.Clock(), event)
	push := protocol.Push{Event: event.Sealed}
	if len(have) > 0 {
		push.Chunks, push.Complete, err = n.store.Delta(ctx, []Hash{event.Base, event.Root}, have, inlineLimit)
	}
	if err == nil && !push.Complete {
		// After a long heal the base is far from any parent's root, but the peers have computed it too.
		push.Chunks, _, err = n.store.Delta(ctx, []Hash{event.Root}, []Hash{event.Base}, inlineLimit)
	}
	if w.push = protocol.Encode(push); push.Complete {
		n.pushes[event.ID] = w.push
	}
	return err
}

// nearRoots returns the roots of the parents that lack few of the events in a
// new event's base. Comparing with the others would cost more than it saves.
func nearRoots(clock *core.MerkleClock, event *protocol.Event) ([]Hash, error) {
	inBase := clock.Known().Count() - 1
	lacking, fewest := map[Hash]uint64{}, uint64(farthestParent)
	for _, id := range event.Needs() {
		parent, err := clock.GetEvent(id)
		if err != nil {
			return nil, err
		}
		if parent.Root == event.Base {
			return []Hash{event.Base}, nil
		}
		lacking[parent.Root] = inBase - parent.Past.Count()
		fewest = min(fewest, lacking[parent.Root])
	}
	maps.DeleteFunc(lacking, func(_ Hash, count uint64) bool { return count > min(2*fewest+2, farthestParent) })
	return slices.SortedFunc(maps.Keys(lacking), Hash.Compare), nil
}

// journalUnsaved makes a batch durable, together with the peers' events that it builds on.
func (n *Node) journalUnsaved(batch []*write) error {
	if !slices.ContainsFunc(batch, func(w *write) bool { return w.push != nil }) {
		return nil
	}
	var records [][]byte
	var withoutChunks []*core.Entry
	unsaved := n.replica.UnsavedEvents()
	last := unsaved[len(unsaved)-1].Arrival
	for _, entry := range unsaved[len(unsaved)-int(min(last-n.journaled, uint64(len(unsaved)))):] {
		record := n.pushes[entry.ID]
		if record == nil {
			record, withoutChunks = protocol.Encode(protocol.Push{Event: entry.Sealed}), append(withoutChunks, entry)
		}
		records = append(records, record)
	}
	if len(withoutChunks) > 0 {
		if err := n.store.Keep(context.Background(), reachable(withoutChunks, nil)); err != nil {
			return err
		}
	}
	if err := n.journal.Append(records); err != nil {
		return err
	}
	n.journaled = last
	return nil
}

func isClash(err error) bool {
	var clash *ClashError
	return errors.As(err, &clash)
}
