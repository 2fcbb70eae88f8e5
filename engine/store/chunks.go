package store

import (
	"context"
	"errors"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Put stores what Delta returned, without a disk sync, and reports whether every
// root is now wholly here. It skips the chunks that are malformed, that refer to
// one that is missing, or that come after the first 16 MB.
func (s *Store) Put(ctx context.Context, patches []protocol.Patch, roots []Hash) (complete bool, err error) {
	room := maxChunkBytes
	for _, patch := range patches {
		chunk, err := s.unpatch(ctx, patch, room)
		if err != nil {
			return false, err
		}
		if room -= chunk.Size(); chunk.IsEmpty() {
			continue
		}
		if err := s.chunks.Put(ctx, chunk, nil); err != nil && !errors.Is(err, ErrMissingChunk) && !errors.Is(err, errMalformedChunk) {
			return false, err
		}
	}
	missing, err := s.Missing(ctx, roots)
	return err == nil && len(missing) == 0, err
}

// Missing returns, in order, the hashes that are not here. The others are here
// with all that they refer to.
func (s *Store) Missing(ctx context.Context, hashes []Hash) ([]Hash, error) {
	addresses := doltAddresses(hashes)
	s.chunks.inUse.note(addresses...)
	absent, err := s.chunks.absent(ctx, addresses)
	if err != nil {
		return nil, err
	}
	var missing []Hash
	for _, address := range absent {
		missing = append(missing, Hash(address))
	}
	return missing, nil
}
