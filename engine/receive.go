package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Limits on pushed events that wait: for the replica, and for parents that have
// not arrived. Past the second, the oldest are dropped, and pulled later.
const (
	maxQueued      = 256
	maxOrphans     = 4096
	maxOrphanBytes = 64 << 20
)

// maxUnready bounds the missing events that freshness keeps count of.
const maxUnready = 50_000

// arrival is a pushed event whose signature has been checked.
type arrival struct {
	event  *protocol.Event
	chunks []protocol.Patch
	// record is the push itself, if it has all its chunks and so can go into the journal as it is.
	record []byte
}

func (a *arrival) roots() []Hash { return []Hash{a.event.Base, a.event.Root} }

func openPush(payload []byte) (*arrival, error) {
	var push protocol.Push
	if err := protocol.Decode(payload, &push); err != nil {
		return nil, err
	}
	event, err := protocol.OpenEvent(push.Event)
	if err != nil {
		return nil, err
	}
	opened := &arrival{event: event, chunks: push.Chunks}
	if push.Complete {
		opened.record = payload
	}
	return opened, nil
}

// inbox holds the events that are known here but not yet in the replica.
type inbox struct {
	queue chan *arrival
	// orphans wait for their parents. Node.mu guards them.
	orphans []*arrival

	mu sync.Mutex
	// unready is what freshness counts as known but missing.
	unready map[EventCID]*protocol.Event
}

func (b *inbox) init() {
	b.queue, b.unready = make(chan *arrival, maxQueued), map[EventCID]*protocol.Event{}
}

func (b *inbox) expect(events ...*protocol.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, event := range events {
		if len(b.unready) < maxUnready {
			b.unready[event.ID] = &protocol.Event{ID: event.ID, Author: event.Author, HLC: event.HLC, Change: protocol.Change{Tables: event.Tables}}
		}
	}
}

func (b *inbox) forget(id EventCID) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.unready, id)
}

func (b *inbox) expected() []*protocol.Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := make([]*protocol.Event, 0, len(b.unready))
	for _, event := range b.unready {
		events = append(events, event)
	}
	return events
}

// receive checks a pushed event and queues it. It runs on the sender's own
// goroutine, so fetching a large event's data holds up that sender alone.
func (n *Node) receive(payload []byte) error {
	pushed, err := openPush(payload)
	current := n.link.session.Load()
	if err != nil || current == nil {
		return err
	}
	if pushed.record == nil {
		complete, err := n.store.Put(current.ctx, pushed.chunks, pushed.roots())
		if err == nil && !complete {
			n.inbox.expect(pushed.event)
			err = n.turns.take(current.ctx, pushed.event.Author, func(turn *turn) error {
				return n.fetch(current.ctx, turn, pushed.roots(), func() {})
			})
		}
		if pushed.chunks = nil; err != nil {
			return err
		}
	}
	select {
	case n.inbox.queue <- pushed:
	case <-current.ctx.Done():
	}
	return nil
}

// receiveEvents adds all queued events at once. Each may sort before our own
// newest writes, so replaying once per batch is what lets a busy node keep up.
func (n *Node) receiveEvents() {
	for {
		select {
		case first := <-n.inbox.queue:
			_ = n.update(func(*core.Replica) error { // what a spoiled replica drops is pulled again
				n.inbox.orphans = append(n.inbox.orphans, first)
				for range len(n.inbox.queue) {
					n.inbox.orphans = append(n.inbox.orphans, <-n.inbox.queue)
				}
				return n.adoptOrphans()
			})
		case <-n.ctx.Done():
			return
		}
	}
}

// adoptOrphans adds each waiting event whose parents are here. The caller holds mu.
func (n *Node) adoptOrphans() error {
	// Parents come before their children in the total order, so one pass is enough.
	slices.SortFunc(n.inbox.orphans, func(a, b *arrival) int { return a.event.Compare(b.event) })
	var waiting []*arrival
	stillWaiting, size := map[EventCID]bool{}, 0
	for _, orphan := range n.inbox.orphans {
		err := core.ErrNotReady
		if !slices.ContainsFunc(orphan.event.Needs(), func(id EventCID) bool { return stillWaiting[id] }) {
			err = n.adopt(orphan)
		}
		switch {
		case errors.Is(err, core.ErrNotReady):
			waiting, stillWaiting[orphan.event.ID], size = append(waiting, orphan), true, size+len(orphan.record)
			n.inbox.expect(orphan.event)
		case errors.Is(err, protocol.ErrMalformed):
			n.inbox.forget(orphan.event.ID)
			n.noteRejected(err)
		case err != nil:
			n.inbox.orphans = nil
			return err
		}
	}
	for len(waiting) > maxOrphans || size > maxOrphanBytes {
		n.inbox.forget(waiting[0].event.ID)
		size, waiting = size-len(waiting[0].record), waiting[1:]
	}
	n.inbox.orphans = waiting
	return nil
}

func (n *Node) adopt(orphan *arrival) error {
	for _, id := range orphan.event.Needs() {
		if parent, err := n.replica.Clock().GetEvent(id); err != nil {
			return err
		} else if parent == nil {
			return core.ErrNotReady
		}
	}
	complete, err := n.store.Put(context.Background(), orphan.chunks, orphan.roots())
	if err != nil {
		return err
	}
	if !complete {
		n.inbox.expect(orphan.event)
		n.catchUps.request(orphan.event.Author)
		return nil
	}
	return n.addEvent(orphan.event, orphan.record)
}

// addEvent adds an event whose chunks are here. The caller holds mu, and publishes.
func (n *Node) addEvent(event *protocol.Event, record []byte) error {
	entry, err := n.replica.AddEvent(event)
	if err != nil {
		return err
	}
	n.added = append(n.added, event.ID)
	if entry != nil {
		n.counters.imports.Add(1)
		n.creators.add(entry)
		if record != nil {
			n.pushes[event.ID] = record
		}
	}
	return nil
}
