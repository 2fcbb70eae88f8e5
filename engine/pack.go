package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
)

const (
	// inlineLimit is the most chunk data that travels with an event or an answer. More is fetched.
	inlineLimit = 4 << 20
	// farthestParent is how many events a base may be ahead of a parent's root for the difference to travel too.
	farthestParent = 200
)

// pack encodes a new event with the chunks that any member ready for it may still lack.
func (n *Node) pack(event *protocol.Event, near []Hash) (payload []byte, complete bool, err error) {
	push := protocol.Push{Event: event.Sealed}
	change := store.Difference{Want: event.Root, Have: []Hash{event.Base}}
	if len(near) > 0 {
		push.Chunks, push.Complete, err = n.store.Delta(context.Background(), inlineLimit, store.Difference{Want: event.Base, Have: near}, change)
	}
	if err == nil && !push.Complete {
		// After a long heal the base is far from any parent's root, but the peers have computed it too.
		push.Chunks, _, err = n.store.Delta(context.Background(), inlineLimit, change)
	}
	return protocol.Encode(push), push.Complete, err
}

// packAnswer returns the chunks of some saved events and commits, or nil if they are many.
func (n *Node) packAnswer(entries []*core.Entry, commits []*protocol.Commit) ([]protocol.Patch, error) {
	var differences []store.Difference
	for _, entry := range entries {
		near, err := nearRoots(entry.Event, entry.Past.Count()-1, n.log.Entry)
		if len(near) == 0 {
			return nil, err
		}
		differences = append(differences, store.Difference{Want: entry.Base, Have: near}, store.Difference{Want: entry.Root, Have: []Hash{entry.Base}})
	}
	for _, commit := range commits {
		differences = append(differences, store.Difference{Want: commit.ID, Have: commit.Parents})
	}
	patches, _, err := n.store.Delta(context.Background(), inlineLimit, differences...)
	return patches, err
}

// nearRoots returns the roots of an event's parents that lack few of the inBase
// events in its base. Comparing with the others would cost more than it saves.
func nearRoots(event *protocol.Event, inBase uint64, find func(EventCID) (*core.Entry, error)) ([]Hash, error) {
	lacking, fewest := map[Hash]uint64{}, uint64(farthestParent)
	for _, id := range event.Needs() {
		parent, err := find(id)
		if parent == nil {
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
