package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dolthub/dolt/go/gen/fb/serial"
	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly/tree"
)

// deltaSlack is how much more than its limit Delta may read on each side, to
// get past the nodes that look different only because one tree is taller.
const deltaSlack = 2 << 20

var errDeltaBudget = errors.New("the difference is over its limit")

// Delta returns the chunks that are reachable from want and not from have,
// and perhaps a few more, at a cost in proportion to the difference. Each wanted
// root after the first is compared with the one before it. When the chunks come
// to more than limit bytes it returns nil and false. The caller must not change the bytes.
func (s *Store) Delta(ctx context.Context, want, have []Hash, limit int) (data [][]byte, complete bool, err error) {
	known := have
	for _, root := range want {
		if slices.Contains(have, root) {
			known = []Hash{root}
			continue
		}
		novel, err := s.leastDelta(ctx, root, known, limit)
		if errors.Is(err, errDeltaBudget) {
			return nil, false, nil
		} else if err != nil {
			return nil, false, err
		}
		for _, chunk := range slices.Backward(novel) {
			data, limit = append(data, chunk.Data()), limit-chunk.Size()
		}
		known = []Hash{root}
	}
	return data, true, nil
}

// leastDelta compares with one root at a time. In a descent of all at once, a
// node that want shares with one root would leave its version in another with
// nothing to cancel against, and every child of that would be read.
func (s *Store) leastDelta(ctx context.Context, want Hash, have []Hash, limit int) (delta []chunks.Chunk, err error) {
	if slices.Contains(have, want) {
		return nil, nil
	}
	if len(have) == 0 {
		return s.rootDelta(ctx, want, nil, limit)
	}
	for _, root := range have {
		novel, err := s.rootDelta(ctx, want, []Hash{root}, limit)
		switch {
		case errors.Is(err, errDeltaBudget):
		case err != nil:
			return nil, err
		case delta == nil:
			delta = novel
		default:
			lacking := hash.HashSet{}
			for _, chunk := range novel {
				lacking.Insert(chunk.Hash())
			}
			delta = slices.DeleteFunc(delta, func(chunk chunks.Chunk) bool { return !lacking.Has(chunk.Hash()) })
		}
	}
	if delta == nil {
		return nil, errDeltaBudget
	}
	return delta, nil
}

// rootDelta descends both sides in step, highest chunks first, and drops each
// subtree as soon as both are seen to share it.
func (s *Store) rootDelta(ctx context.Context, want Hash, have []Hash, limit int) (delta []chunks.Chunk, err error) {
	budget := min(limit, math.MaxInt-deltaSlack) + deltaSlack
	wanted, had := deltaSide{side: sideWanted, budget: budget}, deltaSide{side: sideHad, budget: budget, unread: make([]hash.Hash, 0, 256)}
	sides := make(map[hash.Hash]deltaSides, 400)
	wanted.reach(sides, hash.Hash(want))
	for _, root := range have {
		had.reach(sides, hash.Hash(root))
	}
	for {
		if err := wanted.load(ctx, s.chunks, sides); err != nil {
			return nil, err
		}
		if len(wanted.open) == 0 {
			return delta, nil
		}
		// Knowing less of the other side only makes the result larger.
		if err := had.load(ctx, s.chunks, sides); err != nil && !errors.Is(err, errDeltaBudget) {
			return nil, err
		}
		rank := max(wanted.topRank(), had.topRank())
		if _, err := had.descend(sides, rank); err != nil {
			return nil, err
		}
		novel, err := wanted.descend(sides, rank)
		if err != nil {
			return nil, err
		}
		for _, chunk := range novel {
			if limit -= chunk.Size(); limit < 0 {
				return nil, errDeltaBudget
			}
		}
		delta = append(delta, novel...)
	}
}

// deltaSides says from which sides a chunk has been reached.
type deltaSides uint8

const (
	sideWanted deltaSides = 1 << iota
	sideHad
)

// deltaSide is the frontier of the descent on one side.
type deltaSide struct {
	side   deltaSides
	budget int
	unread []hash.Hash
	open   []rankedChunk
}

type rankedChunk struct {
	chunks.Chunk
	rank int
}

func (d *deltaSide) reach(sides map[hash.Hash]deltaSides, address hash.Hash) {
	before := sides[address]
	sides[address] = before | d.side
	if before == 0 {
		d.unread = append(d.unread, address)
	}
}

// load drops what both sides share from the frontier, and reads the rest.
func (d *deltaSide) load(ctx context.Context, from *guardedChunks, sides map[hash.Hash]deltaSides) error {
	d.open = slices.DeleteFunc(d.open, func(c rankedChunk) bool { return sides[c.Hash()] != d.side })
	unread := d.unread
	d.unread = d.unread[:0]
	for _, address := range unread {
		if sides[address] != d.side {
			continue
		}
		if d.budget < 0 {
			return errDeltaBudget
		}
		chunk, err := from.Get(ctx, address)
		if err != nil {
			return err
		}
		if chunk.IsEmpty() {
			return fmt.Errorf("%w: chunk %s", ErrMissingChunk, address)
		}
		rank, err := chunkRank(chunk.Data())
		if err != nil {
			return err
		}
		d.budget -= chunk.Size()
		d.open = append(d.open, rankedChunk{chunk, rank})
	}
	return nil
}

func (d *deltaSide) topRank() (rank int) {
	for _, chunk := range d.open {
		rank = max(rank, chunk.rank)
	}
	return rank
}

// descend replaces the frontier's chunks of one rank by their children, and returns them.
func (d *deltaSide) descend(sides map[hash.Hash]deltaSides, rank int) (passed []chunks.Chunk, err error) {
	lower := d.open[:0]
	for _, chunk := range d.open {
		if chunk.rank != rank {
			lower = append(lower, chunk)
			continue
		}
		if err := eachRef(chunk.Chunk, func(ref hash.Hash) { d.reach(sides, ref) }); err != nil {
			return nil, err
		}
		passed = append(passed, chunk.Chunk)
	}
	d.open = lower
	return passed, nil
}

// chunkRank orders chunks so that, within a root, each ranks above all that it refers to.
func chunkRank(data []byte) (int, error) {
	const levels = 256
	var tier int
	switch serial.GetFileID(data) {
	case serial.CommitFileID:
		return 7 * levels, nil
	case serial.CommitClosureFileID:
		tier = 6
	case serial.RootValueFileID:
		return 5 * levels, nil
	case serial.AddressMapFileID:
		tier = 4
	case serial.TableFileID:
		return 3 * levels, nil
	case serial.ProllyTreeNodeFileID, serial.VectorIndexNodeFileID, serial.MergeArtifactsFileID:
		tier = 2
	case serial.BlobFileID:
		tier = 1
	default:
		return 0, nil
	}
	node, _, err := tree.NodeFromBytes(data)
	if err != nil {
		return 0, err
	}
	return tier*levels + node.Level(), nil
}
