package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/nbs"
	"github.com/dolthub/dolt/go/store/types"
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// ErrUnavailable marks chunks that no reachable member could supply. A later try may succeed.
var ErrUnavailable = errors.New("no reachable member has the data")

const (
	swarmCacheBytes = 8 << 20
	// providerPatience is how long a provider may send nothing before the next takes over.
	providerPatience = 5 * time.Second
	// providerProbation is how long a provider that failed is asked last.
	providerProbation = 30 * time.Second
)

// SwarmChunkStore is a read-only Dolt chunk store over all reachable members.
// It checks every chunk against its hash, and moves on from a provider that
// lacks a chunk, fails, stalls or lies. It is safe for concurrent use.
type SwarmChunkStore struct {
	picker                       func(prefer protocol.DeviceID) []transport.Provider
	patience                     time.Duration
	retries, exhausted, received atomic.Uint64

	mu          sync.Mutex
	cache       *simplelru.LRU[hash.Hash, nbs.CompressedChunk]
	cachedBytes int
	failedAt    map[protocol.DeviceID]time.Time
}

// SwarmStats counts a SwarmChunkStore's work.
type SwarmStats struct {
	// Retries counts the times that a request was put to another provider, or to one again.
	Retries uint64
	// Exhausted counts the requests that ran out of providers.
	Exhausted uint64
	// Received counts the bytes of the chunks that have arrived.
	Received uint64
}

// NewSwarmChunkStore returns a store that reads from the providers that picker lists, best first.
func NewSwarmChunkStore(picker func(prefer protocol.DeviceID) []transport.Provider) *SwarmChunkStore {
	s := &SwarmChunkStore{picker: picker, patience: providerPatience, failedAt: map[protocol.DeviceID]time.Time{}}
	// It fails only for a size below one. The bound is on bytes, not entries.
	s.cache, _ = simplelru.NewLRU(math.MaxInt, func(_ hash.Hash, evicted nbs.CompressedChunk) {
		s.cachedBytes -= len(evicted.FullCompressedChunk)
	})
	return s
}

// Stats returns the counts so far.
func (s *SwarmChunkStore) Stats() SwarmStats {
	return SwarmStats{Retries: s.retries.Load(), Exhausted: s.exhausted.Load(), Received: s.received.Load()}
}

func (s *SwarmChunkStore) cached(address hash.Hash) (nbs.CompressedChunk, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cache.Get(address)
}

func (s *SwarmChunkStore) remember(packed nbs.CompressedChunk) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cache.Contains(packed.H) {
		return
	}
	s.cache.Add(packed.H, packed)
	for s.cachedBytes += len(packed.FullCompressedChunk); s.cachedBytes > swarmCacheBytes; {
		s.cache.RemoveOldest()
	}
}

func (s *SwarmChunkStore) noteFailure(device protocol.DeviceID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failedAt[device] = time.Now()
}

// providers is the picker's list, with those that failed lately moved to the end.
func (s *SwarmChunkStore) providers(prefer protocol.DeviceID) []transport.Provider {
	picked := s.picker(prefer)
	s.mu.Lock()
	defer s.mu.Unlock()
	var trusted, doubted []transport.Provider
	for _, provider := range picked {
		if at, failed := s.failedAt[provider.Device()]; failed && time.Since(at) < providerProbation {
			doubted = append(doubted, provider)
		} else {
			trusted = append(trusted, provider)
		}
	}
	return append(trusted, doubted...)
}

// pullSource shows a session to Dolt's Puller as the chunk store that it asks for.
type pullSource struct{ session *swarmSession }

var (
	_ nbs.NBSCompressedChunkStore = pullSource{}

	errSwarmReadOnly = fmt.Errorf("%w: other members' chunks can only be read", chunks.ErrUnsupportedOperation)
)

func (p pullSource) GetManyCompressed(ctx context.Context, addresses hash.HashSet, found func(context.Context, nbs.ToChunker)) error {
	return p.session.get(ctx, addresses.ToSlice(), func(packed nbs.CompressedChunk, _ chunks.Chunk) error {
		found(ctx, packed)
		return ctx.Err()
	})
}

func (p pullSource) GetMany(ctx context.Context, addresses hash.HashSet, found func(context.Context, *chunks.Chunk)) error {
	return p.session.get(ctx, addresses.ToSlice(), func(_ nbs.CompressedChunk, chunk chunks.Chunk) error {
		found(ctx, &chunk)
		return ctx.Err()
	})
}

func (p pullSource) Get(ctx context.Context, address hash.Hash) (chunk chunks.Chunk, err error) {
	err = p.GetMany(ctx, hash.NewHashSet(address), func(_ context.Context, found *chunks.Chunk) { chunk = *found })
	return chunk, err
}

// HasMany and Has save a round trip by assuming the best. A chunk that nobody has fails when it is read.
func (pullSource) HasMany(context.Context, hash.HashSet) (hash.HashSet, error) { return nil, nil }
func (pullSource) Has(context.Context, hash.Hash) (bool, error)                { return true, nil }

func (pullSource) Put(context.Context, chunks.Chunk, chunks.GetAddrsCurry) error {
	return errSwarmReadOnly
}

func (pullSource) Commit(context.Context, hash.Hash, hash.Hash) (bool, error) {
	return false, errSwarmReadOnly
}

func (pullSource) PersistGhostHashes(context.Context, hash.HashSet) error { return errSwarmReadOnly }
func (pullSource) Root(context.Context) (hash.Hash, error)                { return hash.Hash{}, nil }
func (pullSource) Rebase(context.Context) error                           { return nil }
func (pullSource) Version() string                                        { return types.Format_DOLT.VersionString() }
func (pullSource) AccessMode() chunks.ExclusiveAccessMode                 { return chunks.ExclusiveAccessMode_ReadOnly }
func (pullSource) Stats() any                                             { return nil }
func (pullSource) StatsSummary() string                                   { return "" }
func (pullSource) Close() error                                           { return nil }
