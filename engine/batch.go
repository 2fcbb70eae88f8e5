package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// commitWaiting records the waiting writes, and makes them durable with one disk sync.
func (n *Node) commitWaiting() {
	_ = n.reload() // if it fails, so does the batch
	n.appending.Lock()
	b := batch{writes: n.writes.drain()}
	err := n.inspect(func(replica *core.Replica) error { return n.spoil(n.recordAll(replica, &b)) })
	// Other members' events are taken in and replayed meanwhile, though not shown.
	if err == nil {
		err = catching(func() error { return n.journalBatch(&b) })
	}
	shown := n.finishBatch(&b, err)
	n.appending.Unlock()
	if err == nil && shown != nil {
		// The writes will appear, so their callers must not be told to try again. The fault shows in Status.
		_ = n.reload()
	}
	for _, w := range b.writes {
		w.err = cmp.Or(err, w.err)
		close(w.done)
	}
}

// batch is the writes that share a disk sync.
type batch struct {
	writes []*write
	// unjournaled holds their events, and the peers' events that they build on, in order of arrival.
	unjournaled []unjournaled
}

type unjournaled struct {
	*core.Entry
	// write is set for this device's event, and record for another's that came with all its chunks.
	write  *write
	record []byte
}

// recordAll holds back new views until finishBatch, since no reader may see a write that a crash could undo.
func (n *Node) recordAll(replica *core.Replica, b *batch) error {
	n.heldBack = make(chan struct{})
	own := map[EventCID]*write{}
	for _, w := range b.writes {
		if err := n.record(replica, w); err != nil {
			return err
		}
		if w.recorded {
			own[w.event.ID] = w
		}
	}
	if unsaved := replica.UnsavedEvents(); len(own) > 0 {
		for _, entry := range unsaved[len(unsaved)-int(min(unsaved[len(unsaved)-1].Arrival-n.journaled, uint64(len(unsaved)))):] {
			if record, listed := n.pushes[entry.ID]; record != nil || !listed {
				b.unjournaled = append(b.unjournaled, unjournaled{Entry: entry, write: own[entry.ID], record: record})
			}
		}
	}
	return nil
}

// journalBatch makes a batch durable.
func (n *Node) journalBatch(b *batch) (err error) {
	var records [][]byte
	var withoutChunks []*core.Entry
	for _, next := range b.unjournaled {
		complete := next.record != nil
		if w := next.write; w != nil {
			if w.push, complete, err = n.pack(w.event, w.near); err != nil {
				return err
			}
			next.record = w.push
		}
		if !complete {
			next.record, withoutChunks = bareRecord(next.Event), append(withoutChunks, next.Entry)
		}
		records = append(records, next.record)
	}
	if len(withoutChunks) > 0 {
		err = n.store.Keep(context.Background(), reachable(withoutChunks, nil))
	}
	if err == nil && len(records) > 0 {
		err = n.journal.Append(records)
	}
	if err != nil {
		return fmt.Errorf("the change was not saved: %w", err)
	}
	return nil
}

// journalAhead makes other members' events durable before the replica has them, a few at a time between local writes.
func (n *Node) journalAhead(ctx context.Context, events []*protocol.Event) error {
	var roots []Hash
	var records [][]byte
	for _, event := range events {
		roots, records = append(roots, event.Base, event.Root), append(records, bareRecord(event))
	}
	err := n.store.Keep(ctx, roots)
	for few := range slices.Chunk(records, lotCommits) {
		if err != nil {
			break
		}
		n.appending.Lock()
		err = n.journal.Append(few)
		n.appending.Unlock()
	}
	return err
}

// bareRecord is the journal's record of an event whose chunks are durable in Dolt.
func bareRecord(event *protocol.Event) []byte {
	return protocol.Encode(protocol.Push{Event: event.Sealed})
}

// finishBatch sends and shows a durable batch, or spoils the replica that holds a failed one.
func (n *Node) finishBatch(b *batch, failure error) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.heldBack == nil {
		return failure
	}
	defer close(n.heldBack)
	if n.heldBack = nil; failure != nil {
		return n.spoil(failure)
	}
	for _, next := range b.unjournaled {
		if n.journaled = next.Arrival; next.write != nil {
			n.broadcastEvent(next.write.push)
		}
	}
	if n.broken != nil {
		return n.broken
	}
	defer n.poke()
	return n.spoil(catching(n.publish))
}
