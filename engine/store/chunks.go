package store

import (
	"context"
	"errors"

	"github.com/dolthub/dolt/go/store/chunks"
)

// Put stores chunks, in any order and without a disk sync, and reports whether
// every root is now wholly here. It skips those that are malformed or refer to
// one that is missing. The caller must not change the bytes afterwards.
func (s *Store) Put(ctx context.Context, data [][]byte, roots []Hash) (complete bool, err error) {
	offered := make([]chunks.Chunk, len(data))
	for i, bytes := range data {
		offered[i] = chunks.NewChunk(bytes)
	}
	for _, chunk := range childrenFirst(offered) {
		if err := s.chunks.Put(ctx, chunk, nil); err != nil && !errors.Is(err, ErrMissingChunk) {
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
