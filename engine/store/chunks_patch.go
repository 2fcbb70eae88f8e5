package store

import (
	"context"
	"crypto/subtle"
	"slices"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/klauspost/compress/s2"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// novelChunk is a chunk that the receiver lacks. like, unless empty, is one of the same length that it has.
type novelChunk struct {
	chunks.Chunk
	like chunks.Chunk
}

// pairUp takes a replaced chunk of the same length for a chunk's old version. A wrong guess costs only bytes.
func pairUp(novel, replaced []chunks.Chunk) []novelChunk {
	bySize := map[int][]chunks.Chunk{}
	for _, chunk := range replaced {
		bySize[chunk.Size()] = append(bySize[chunk.Size()], chunk)
	}
	paired := make([]novelChunk, len(novel))
	for i, chunk := range novel {
		paired[i].Chunk = chunk
		if candidates := bySize[chunk.Size()]; len(candidates) > 0 {
			paired[i].like, bySize[chunk.Size()] = candidates[0], candidates[1:]
		}
	}
	return paired
}

func (c novelChunk) patch() protocol.Patch {
	if c.like.IsEmpty() {
		return protocol.Patch{Data: s2.Encode(nil, c.Data())}
	}
	difference := slices.Clone(c.Data())
	subtle.XORBytes(difference, difference, c.like.Data())
	return protocol.Patch{Data: s2.Encode(nil, difference), Like: Hash(c.like.Hash())}
}

// unpatch returns an empty chunk for a patch that is malformed, is longer than limit, or builds on a chunk that is not here.
func (s *Store) unpatch(ctx context.Context, patch protocol.Patch, limit int) (chunks.Chunk, error) {
	if size, err := s2.DecodedLen(patch.Data); err != nil || size > limit {
		return chunks.EmptyChunk, nil
	}
	data, malformed := s2.Decode(nil, patch.Data)
	if malformed != nil {
		return chunks.EmptyChunk, nil
	}
	if !patch.Like.IsZero() {
		like, err := s.chunks.Get(ctx, hash.Hash(patch.Like))
		if err != nil || like.Size() != len(data) {
			return chunks.EmptyChunk, err
		}
		subtle.XORBytes(data, data, like.Data())
	}
	return chunks.NewChunk(data), nil
}
