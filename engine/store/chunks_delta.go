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

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// deltaSlack is how much more than its limit Delta may read on each side, to
// get past the nodes that look different only because one tree is taller.
const deltaSlack = 2 << 20

var errDeltaBudget = errors.New("the difference is over its limit")

// Difference is a root or commit, and some that the receiver has by then. For a
// commit, those are its parents: its ancestors are never included.
type Difference struct {
	Want Hash
	Have []Hash
}

// Delta returns, children first, the chunks that each difference adds, and perhaps
// a few more, at a cost in proportion to their number. When they come to more
// than limit bytes it returns nil and false.
func (s *Store) Delta(ctx context.Context, limit int, differences ...Difference) (patches []protocol.Patch, complete bool, err error) {
	included := hash.HashSet{}
	for _, difference := range differences {
		if slices.Contains(difference.Have, difference.Want) || included.Has(hash.Hash(difference.Want)) {
			continue
		}
		novel, err := s.leastDelta(ctx, difference, included, limit)
		if errors.Is(err, errDeltaBudget) {
			return nil, false, nil
		} else if err != nil {
			return nil, false, err
		}
		for _, chunk := range slices.Backward(novel) {
			included.Insert(chunk.Hash())
			patches, limit = append(patches, chunk.patch()), limit-chunk.Size()
		}
	}
	return patches, true, nil
}

// leastDelta compares with one root at a time. In a descent of all at once, a
// node that want shares with one root would leave its version in another with
// nothing to cancel against, and every child of that would be read.
func (s *Store) leastDelta(ctx context.Context, difference Difference, included hash.HashSet, limit int) (delta []novelChunk, err error) {
	for i := range max(1, len(difference.Have)) {
		d := descent{chunks: s.chunks, sides: map[hash.Hash]deltaSides{}, included: included}
		novel, err := d.run(ctx, difference, i, limit)
		switch {
		case errors.Is(err, errDeltaBudget):
		case err != nil:
			return nil, err
		case delta == nil:
			delta = novel
		default:
			delta = slices.DeleteFunc(delta, func(chunk novelChunk) bool { return d.sides[chunk.Hash()] != sideWanted })
		}
	}
	if delta == nil {
		return nil, errDeltaBudget
	}
	return delta, nil
}

// descent goes down both sides in step, highest chunks first, and drops each
// subtree as soon as both are seen to share it.
type descent struct {
	chunks   *guardedChunks
	sides    map[hash.Hash]deltaSides
	included hash.HashSet
}

// run compares the wanted hash with one of those that are had.
func (d *descent) run(ctx context.Context, difference Difference, with, limit int) (delta []novelChunk, err error) {
	budget := min(limit, math.MaxInt-deltaSlack) + deltaSlack
	wanted, had := frontier{side: sideWanted, budget: budget}, frontier{side: sideHad, budget: budget}
	for i, address := range doltAddresses(difference.Have) {
		if d.sides[address] = sideHad; i == with {
			had.unread = append(had.unread, address)
		}
	}
	d.reach(&wanted, hash.Hash(difference.Want))
	for top := true; ; top = false {
		if err := d.load(ctx, &wanted); err != nil {
			return nil, err
		}
		if !top {
			// A commit's ancestors would lead through all of history, one at a time.
			wanted.take(commitRank)
		}
		if len(wanted.open) == 0 {
			return delta, nil
		}
		// Knowing less of the other side only makes the result larger.
		if err := d.load(ctx, &had); err != nil && !errors.Is(err, errDeltaBudget) {
			return nil, err
		}
		if !top {
			had.take(commitRank)
		}
		rank := max(wanted.topRank(), had.topRank())
		old, novel := had.take(rank), wanted.take(rank)
		for _, chunk := range novel {
			if limit -= chunk.Size(); limit < 0 {
				return nil, errDeltaBudget
			}
		}
		oldRefs, err := refsOf(old)
		if err != nil {
			return nil, err
		}
		newRefs, err := refsOf(novel)
		if err != nil {
			return nil, err
		}
		oldRefs, newRefs = withoutCommonEnds(oldRefs, newRefs)
		d.reach(&had, oldRefs...)
		d.reach(&wanted, newRefs...)
		delta = append(delta, pairUp(novel, old)...)
	}
}

func refsOf(parents []chunks.Chunk) (refs []hash.Hash, err error) {
	for _, chunk := range parents {
		refs = slices.Grow(refs, chunk.Size()/hash.ByteLen/2)
		if err := eachRef(chunk, func(ref hash.Hash) { refs = append(refs, ref) }); err != nil {
			return nil, err
		}
	}
	return refs, nil
}

// withoutCommonEnds spares the descent most of the 200 children that two versions of a node share.
func withoutCommonEnds(a, b []hash.Hash) (_, _ []hash.Hash) {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

// deltaSides says from which sides a chunk has been reached.
type deltaSides uint8

const (
	sideWanted deltaSides = 1 << iota
	sideHad
)

// frontier is how far the descent has come on one side.
type frontier struct {
	side   deltaSides
	budget int
	unread []hash.Hash
	open   []rankedChunk
}

type rankedChunk struct {
	chunks.Chunk
	rank int
}

func (d *descent) reach(f *frontier, addresses ...hash.Hash) {
	for _, address := range addresses {
		before := d.sides[address]
		if f.side == sideWanted && d.included.Has(address) {
			before |= sideHad
		}
		if d.sides[address] = before | f.side; before == 0 {
			f.unread = append(f.unread, address)
		}
	}
}

// load drops what both sides share from the frontier, and reads the rest.
func (d *descent) load(ctx context.Context, f *frontier) error {
	f.open = slices.DeleteFunc(f.open, func(c rankedChunk) bool { return d.sides[c.Hash()] != f.side })
	unread := f.unread
	f.unread = f.unread[:0]
	for _, address := range unread {
		if d.sides[address] != f.side {
			continue
		}
		if f.budget < 0 {
			return errDeltaBudget
		}
		chunk, err := d.chunks.Get(ctx, address)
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
		f.budget -= chunk.Size()
		f.open = append(f.open, rankedChunk{chunk, rank})
	}
	return nil
}

func (f *frontier) topRank() (rank int) {
	for _, chunk := range f.open {
		rank = max(rank, chunk.rank)
	}
	return rank
}

// take removes and returns the open chunks of one rank.
func (f *frontier) take(rank int) (taken []chunks.Chunk) {
	f.open = slices.DeleteFunc(f.open, func(chunk rankedChunk) bool {
		if chunk.rank == rank {
			taken = append(taken, chunk.Chunk)
		}
		return chunk.rank == rank
	})
	return taken
}

const (
	// ranksPerTier leaves room for the levels of any tree.
	ranksPerTier = 256
	commitRank   = 7 * ranksPerTier
)

// chunkRank orders chunks so that, within a root, each ranks above all that it refers to.
func chunkRank(data []byte) (int, error) {
	var tier int
	switch serial.GetFileID(data) {
	case serial.CommitFileID:
		return commitRank, nil
	case serial.CommitClosureFileID:
		tier = 6
	case serial.RootValueFileID:
		return 5 * ranksPerTier, nil
	case serial.AddressMapFileID:
		tier = 4
	case serial.TableFileID:
		return 3 * ranksPerTier, nil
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
	return tier*ranksPerTier + node.Level(), nil
}
