package store

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/nbs"
	"github.com/dolthub/dolt/go/store/types"
)

const (
	// maxChunkBytes is the most that Dolt can encode as one chunk.
	maxChunkBytes = 16 << 20
	// maxStoredChunkBytes is what fits, compressed, in a record of Dolt's journal.
	maxStoredChunkBytes = 5<<20 - 1024
	// readBatch chunks are read at a time. Dolt holds up writers while it reads a batch.
	readBatch = 128
)

func checkChunkSize(chunk chunks.Chunk) error {
	if chunk.Size() > maxStoredChunkBytes/2 && nbs.ChunkToCompressedChunk(chunk).CompressedSize() > maxStoredChunkBytes {
		return fmt.Errorf("a value of %d bytes cannot be stored in one piece; split it, or keep it in a BLOB column", chunk.Size())
	}
	return nil
}

// damageOnPanic, deferred, turns Dolt's panic at a malformed chunk into an error.
func damageOnPanic(address hash.Hash, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: chunk %s: %v", ErrDamaged, address, cause)
	}
}

// eachRef calls visit with every address that a chunk refers to.
func eachRef(chunk chunks.Chunk, visit func(hash.Hash)) (err error) {
	defer damageOnPanic(chunk.Hash(), &err)
	err = types.SerialMessage(chunk.Data()).WalkAddrs(types.Format_DOLT, func(ref hash.Hash) error {
		visit(ref)
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w: chunk %s: %w", ErrDamaged, chunk.Hash(), err)
	}
	return nil
}

// expandChunk decompresses a chunk. Dolt checks one from an archive against its hash, but no other.
func expandChunk(stored nbs.ToChunker) (chunk chunks.Chunk, err error) {
	defer damageOnPanic(stored.Hash(), &err)
	if chunk, err = stored.ToChunk(); err != nil {
		return chunk, fmt.Errorf("%w: chunk %s: %w", ErrDamaged, stored.Hash(), err)
	}
	return chunk, nil
}

// unpackChunk decompresses a chunk and checks it against its hash.
func unpackChunk(stored nbs.ToChunker) (chunks.Chunk, error) {
	chunk, err := expandChunk(stored)
	if err == nil && hash.Of(chunk.Data()) != stored.Hash() {
		return chunk, fmt.Errorf("%w: chunk %s does not match its hash", ErrDamaged, stored.Hash())
	}
	return chunk, err
}

// readStored returns chunks as they are compressed on disk, with nil for those that are not there.
func readStored(ctx context.Context, disk *nbs.GenerationalNBS, addresses []hash.Hash) ([]nbs.ToChunker, error) {
	var mu sync.Mutex
	found := make(map[hash.Hash]nbs.ToChunker, len(addresses))
	err := disk.GetManyCompressed(ctx, hash.NewHashSet(addresses...), func(_ context.Context, stored nbs.ToChunker) {
		mu.Lock()
		defer mu.Unlock()
		found[stored.Hash()] = stored
	})
	if err != nil {
		// Dolt has no error value for this.
		if strings.Contains(err.Error(), "checksum error") {
			return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		return nil, err
	}
	ordered := make([]nbs.ToChunker, len(addresses))
	for i, address := range addresses {
		ordered[i] = found[address]
	}
	return ordered, nil
}

// chunkWalk visits all that some chunks refer to, each chunk once however often it runs.
type chunkWalk struct {
	read func(context.Context, []hash.Hash) ([]nbs.ToChunker, error)
	// wanted, if set, picks from a batch the chunks to visit and descend into.
	wanted chunks.HasManyFunc
	visit  func(nbs.ToChunker, chunks.Chunk) error
	seen   hash.HashSet
}

func (w *chunkWalk) run(ctx context.Context, from []hash.Hash) error {
	queue := appendUnseen(nil, w.seen, from...)
	for len(queue) > 0 {
		batch := queue[:min(len(queue), readBatch)]
		queue = queue[len(batch):]
		if err := ctx.Err(); err != nil {
			return err
		}
		if w.wanted != nil {
			wanted, err := w.wanted(ctx, hash.NewHashSet(batch...))
			if err != nil {
				return err
			}
			batch = wanted.ToSlice()
		}
		found, err := w.read(ctx, batch)
		if err != nil {
			return err
		}
		for i, stored := range found {
			if stored == nil {
				return fmt.Errorf("%w: chunk %s", ErrMissingChunk, batch[i])
			}
			chunk, err := unpackChunk(stored)
			if err != nil {
				return err
			}
			if err := eachRef(chunk, func(ref hash.Hash) { queue = appendUnseen(queue, w.seen, ref) }); err != nil {
				return err
			}
			if err := w.visit(stored, chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendUnseen appends the addresses that are not in seen, and adds them to it.
func appendUnseen(queue []hash.Hash, seen hash.HashSet, addresses ...hash.Hash) []hash.Hash {
	for _, address := range addresses {
		if !seen.Has(address) {
			seen.Insert(address)
			queue = append(queue, address)
		}
	}
	return queue
}

// linkedChunk is a chunk with those of its references that may be missing.
type linkedChunk struct {
	chunks.Chunk
	refs []hash.Hash
}

// childrenFirst orders chunks so that none comes before one that it refers to, and leaves out repeated ones.
func childrenFirst(unordered []linkedChunk) []linkedChunk {
	waiting := make(map[hash.Hash]linkedChunk, len(unordered))
	for _, chunk := range unordered {
		waiting[chunk.Hash()] = chunk
	}
	ordered := make([]linkedChunk, 0, len(waiting))
	var place func(hash.Hash)
	place = func(address hash.Hash) {
		chunk, ok := waiting[address]
		if !ok {
			return
		}
		delete(waiting, address)
		for _, ref := range chunk.refs {
			place(ref)
		}
		ordered = append(ordered, chunk)
	}
	for _, chunk := range unordered {
		place(chunk.Hash())
	}
	return ordered
}
