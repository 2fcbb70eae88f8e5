package store

import (
	"context"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/nbs"
)

// Verify reads from disk and rehashes all that hashes and the store's refs
// reach. It reports the first fault as ErrMissingChunk or ErrDamaged.
func (s *Store) Verify(ctx context.Context, hashes []Hash) error {
	root, err := s.chunks.Root(ctx)
	if err != nil {
		return err
	}
	defer s.Pin(hashes...)()
	defer s.Pin(Hash(root))()
	walk := chunkWalk{
		read:  s.chunks.stored,
		visit: func(nbs.ToChunker, chunks.Chunk) error { return nil },
		seen:  hash.HashSet{},
	}
	return walk.run(ctx, append(doltAddresses(hashes), root))
}
