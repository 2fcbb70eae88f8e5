package core

import (
	"iter"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// ChainHeads describes the newest event of each chain for a pull.
func (c *MerkleClock) ChainHeads() []protocol.Head {
	heads := make([]protocol.Head, len(c.chains))
	for i, head := range c.chains {
		heads[i] = protocol.Head{Event: head.ID, Author: head.Author}
	}
	return heads
}

// HeldBy works out which of our events the sender of a pull request holds.
func (c *MerkleClock) HeldBy(request protocol.PullRequest) (Vector, error) {
	var held Vector
	for _, head := range request.Heads {
		entry, err := c.GetEvent(head.Event)
		if err != nil {
			return nil, err
		}
		if entry == nil && !request.Forked {
			// An unknown head almost always continues the chain that we know.
			entry = c.latestBy(head.Author)
		}
		if entry != nil {
			held = held.Union(entry.Past)
		}
	}
	return held, nil
}

// MissingCommits returns, parents first, the commits up to tip that are not
// ancestors of those in held. newestFirst yields saved commits in the reverse
// order of saving, and is read only as far back as the answer reaches.
func MissingCommits(tip protocol.Hash, held []protocol.Hash, newestFirst iter.Seq2[*Node, error]) ([]*protocol.Commit, error) {
	common := map[protocol.Hash]bool{}
	for _, id := range held {
		common[id] = true
	}
	wanted := map[protocol.Hash]bool{}
	if !common[tip] {
		wanted[tip] = true
	}
	var missing []*protocol.Commit
	for node, err := range newestFirst {
		if err != nil {
			return nil, err
		}
		if len(wanted) == 0 {
			break
		}
		for _, parent := range node.Parents {
			if common[node.ID] {
				common[parent] = true
				delete(wanted, parent)
			} else if wanted[node.ID] && !common[parent] {
				wanted[parent] = true
			}
		}
		if wanted[node.ID] {
			missing = append(missing, &node.Commit)
		}
		delete(wanted, node.ID)
		delete(common, node.ID)
	}
	slices.Reverse(missing)
	return missing, nil
}
