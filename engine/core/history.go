package core

import (
	"fmt"
	"slices"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Cache sizes: the commits that heartbeats usually name, and the ledgers at the
// points where a fork may have begun.
const (
	recentNodes   = 1024
	recentLedgers = 64
)

// Node is a commit of the finalized history with its place in the graph.
type Node struct {
	protocol.Commit
	// Covered holds the events that the commit and its ancestors record.
	Covered Vector
	// Notable is the nearest commit with outcomes along first parents, this one
	// included. Following it rebuilds the ledger without reading every step.
	Notable protocol.Hash
}

// Tip describes the node for a heartbeat.
func (n *Node) Tip() protocol.Tip {
	tip := protocol.Tip{ID: n.ID, Events: n.Covered.Count()}
	if n.IsJoin() {
		tip.Joined = n.Parents
	}
	return tip
}

// history is the graph of known commits. Every step in it is an ancestor of the
// replica's tip, or the tip itself, because learning a step heals at once.
type history struct {
	archive    Archive
	unsaved    []*Node
	unsavedIDs map[protocol.Hash]*Node
	recent     *simplelru.LRU[protocol.Hash, *Node]
	ledgers    *simplelru.LRU[protocol.Hash, *Ledger]
}

func newHistory(archive Archive) *history {
	// NewLRU fails only for a size below 1.
	recent, _ := simplelru.NewLRU[protocol.Hash, *Node](recentNodes, nil)
	ledgers, _ := simplelru.NewLRU[protocol.Hash, *Ledger](recentLedgers, nil)
	return &history{archive: archive, unsavedIDs: map[protocol.Hash]*Node{}, recent: recent, ledgers: ledgers}
}

func (h *history) get(id protocol.Hash) (*Node, error) {
	if node := h.unsavedIDs[id]; node != nil {
		return node, nil
	}
	if node, ok := h.recent.Get(id); ok {
		return node, nil
	}
	node, err := h.archive.Node(id)
	if node != nil {
		h.recent.Add(id, node)
	}
	return node, err
}

// find is get that spares the archive: a commit is saved only after its parents.
func (h *history) find(commit *protocol.Commit) (*Node, error) {
	if len(commit.Parents) > 0 && h.unsavedIDs[commit.Parents[0]] != nil {
		return h.unsavedIDs[commit.ID], nil
	}
	return h.get(commit.ID)
}

func (h *history) mustGet(id protocol.Hash) (*Node, error) {
	node, err := h.get(id)
	if node == nil && err == nil {
		return nil, fmt.Errorf("%w: commit %s is named but missing", protocol.ErrMalformed, id)
	}
	return node, err
}

// holds reports whether a peer's tip is in this history.
func (h *history) holds(tip protocol.Tip) (bool, error) {
	for _, step := range tip.Steps() {
		if node, err := h.get(step); node == nil {
			return false, err
		}
	}
	return true, nil
}

func (h *history) add(node *Node) {
	h.unsaved = append(h.unsaved, node)
	h.unsavedIDs[node.ID] = node
}

func (h *history) markSaved(count int) {
	for _, node := range h.unsaved[:count] {
		delete(h.unsavedIDs, node.ID)
		h.recent.Add(node.ID, node)
	}
	h.unsaved = slices.Clone(h.unsaved[count:])
}

// newNode places a commit after its parents. entry is nil for a join.
func newNode(commit protocol.Commit, parents []*Node, entry *Entry) *Node {
	node := &Node{Commit: commit}
	for _, parent := range parents {
		node.Covered = node.Covered.Union(parent.Covered)
	}
	if entry != nil {
		node.Covered = node.Covered.with(entry.Dot)
	}
	if len(commit.Outcomes) > 0 {
		node.Notable = commit.ID
	} else {
		node.Notable = parents[0].Notable
	}
	return node
}

// stateAt returns a commit's root with the ledger that its outcomes and those
// of its first parents add up to.
func (r *Replica) stateAt(node *Node) (State, error) {
	var newer []*Node
	ledger := emptyLedger()
	for id := node.Notable; !id.IsZero(); {
		if cached, ok := r.history.ledgers.Get(id); ok {
			ledger = cached
			break
		}
		notable, err := r.history.mustGet(id)
		if err != nil {
			return State{}, err
		}
		newer = append(newer, notable)
		if len(notable.Parents) == 0 {
			break
		}
		parent, err := r.history.mustGet(notable.Parents[0])
		if err != nil {
			return State{}, err
		}
		id = parent.Notable
	}
	for _, notable := range slices.Backward(newer) {
		for _, outcome := range notable.Outcomes {
			entry, err := r.clock.mustGet(outcome.Event)
			if err != nil {
				return State{}, err
			}
			ledger = ledger.after(entry, outcome)
		}
		r.history.ledgers.Add(notable.ID, ledger)
	}
	return State{Root: node.Root, Ledger: ledger}, nil
}
