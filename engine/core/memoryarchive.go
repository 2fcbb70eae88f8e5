package core

import (
	"iter"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// MemoryArchive is an Archive without a disk, for a free-standing MerkleClock and for simulation.
type MemoryArchive struct {
	entries map[protocol.EventCID]*Entry
	chains  [][]*Entry
	indexed []*Entry
	nodes   map[protocol.Hash]*Node
	saved   []*Node
	tip     protocol.Hash
}

// NewMemoryArchive returns an empty archive.
func NewMemoryArchive() *MemoryArchive {
	return &MemoryArchive{entries: map[protocol.EventCID]*Entry{}, nodes: map[protocol.Hash]*Node{}}
}

// Entry returns nil for an unknown event.
func (a *MemoryArchive) Entry(id protocol.EventCID) (*Entry, error) { return a.entries[id], nil }

// Chain returns a chain's events with after < Seq <= through.
func (a *MemoryArchive) Chain(chain int, after, through uint64) ([]*Entry, error) {
	return a.chains[chain][after:through], nil
}

// Node returns nil for an unknown commit.
func (a *MemoryArchive) Node(id protocol.Hash) (*Node, error) { return a.nodes[id], nil }

// NewestFirst yields the commits in the reverse order of saving.
func (a *MemoryArchive) NewestFirst() iter.Seq2[*Node, error] {
	return func(yield func(*Node, error) bool) {
		for _, node := range slices.Backward(a.saved) {
			if !yield(node, nil) {
				return
			}
		}
	}
}

// SaveEvents stores a replica's unsaved events.
func (a *MemoryArchive) SaveEvents(replica *Replica) {
	for _, entry := range replica.UnsavedEvents() {
		a.entries[entry.ID] = entry
		if entry.Dot.Chain == len(a.chains) {
			a.chains = append(a.chains, nil)
		}
		a.chains[entry.Dot.Chain] = append(a.chains[entry.Dot.Chain], entry)
		if entry.Indexed() {
			a.indexed = append(a.indexed, entry)
		}
	}
	replica.EventsSaved(len(replica.UnsavedEvents()))
}

// SaveHistory stores a replica's unsaved events, then its commits and its tip.
func (a *MemoryArchive) SaveHistory(replica *Replica) {
	a.SaveEvents(replica)
	nodes := replica.UnsavedHistory()
	for _, node := range nodes {
		a.nodes[node.ID] = node
	}
	a.saved, a.tip = append(a.saved, nodes...), replica.Tip().ID
	replica.HistorySaved(len(nodes))
}

// Stored returns what Restore needs, but for the clock reading and the freshness points.
func (a *MemoryArchive) Stored() Stored {
	stored := Stored{Indexed: a.indexed, Tip: a.tip}
	for _, chain := range a.chains {
		stored.Chains = append(stored.Chains, chain[len(chain)-1])
	}
	return stored
}
