package store_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/nbs"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// pipeProvider serves a store's chunks over an unbuffered pipe.
type pipeProvider struct {
	device protocol.DeviceID
	from   *shelf
	// After faultAfter bytes, fault takes over the provider's end of each stream.
	faultAfter int64
	fault      func(net.Conn)

	opened, roundTrips, sent atomic.Int64
}

func serving(from *shelf) *pipeProvider { return &pipeProvider{from: from} }

func failing(from *shelf, after int64, fault func(net.Conn)) *pipeProvider {
	return &pipeProvider{from: from, faultAfter: after, fault: fault}
}

func (p *pipeProvider) Device() protocol.DeviceID { return p.device }

func (p *pipeProvider) Open(context.Context, transport.Service) (transport.Stream, error) {
	p.opened.Add(1)
	near, far := net.Pipe()
	go func() {
		_ = p.from.ServeChunks(p.from.ctx, &providerEnd{Conn: far, provider: p})
		_ = far.Close()
	}()
	return near, nil
}

type providerEnd struct {
	net.Conn
	provider *pipeProvider
	asked    bool
	// owed is what is left to write of the current frame.
	owed int
}

func (e *providerEnd) Read(buffer []byte) (int, error) {
	e.asked = true
	return e.Conn.Read(buffer)
}

func (e *providerEnd) Write(data []byte) (int, error) {
	if e.asked {
		e.asked = false
		e.provider.roundTrips.Add(1)
	}
	if e.owed == 0 {
		if e.provider.fault != nil && e.provider.sent.Load() >= e.provider.faultAfter {
			e.provider.fault(e.Conn)
			return 0, errors.New("the provider has failed")
		}
		e.owed = 4 + int(binary.BigEndian.Uint32(data))
	}
	e.owed -= len(data)
	e.provider.sent.Add(int64(len(data)))
	return e.Conn.Write(data)
}

func providerDies(net.Conn) {}

func providerStalls(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

func providerSends(data ...[]byte) func(net.Conn) {
	return func(conn net.Conn) { _ = protocol.WriteFrame(conn, store.ChunkReply{Chunks: data}) }
}

func swarmOf(providers ...*pipeProvider) *store.SwarmChunkStore {
	var list []transport.Provider
	for i, provider := range providers {
		provider.device = protocol.DeviceID{byte(i + 1)}
		list = append(list, provider)
	}
	return store.NewSwarmChunkStore(func(protocol.DeviceID) []transport.Provider { return list })
}

func (s *shelf) fetch(swarm *store.SwarmChunkStore, hashes ...store.Hash) error {
	return s.Fetch(s.ctx, swarm, protocol.DeviceID{}, hashes, nil)
}

// album saves a table of photos of 1 MiB each.
func (s *shelf) album(base store.Hash, photos int) store.Hash {
	rows := make([]shelfRow, photos)
	for i := range rows {
		rows[i] = shelfRow{id: -1 - i, name: "photo", photo: shelfNoise(i, 1<<20)}
	}
	root := s.edit(base, rows...)
	s.keep(root)
	return root
}

func TestFetchCostsWhatIsMissingInFewRoundTrips(t *testing.T) {
	from, to := newShelf(t), newShelf(t)
	base := from.fill(50_000)
	hashes := from.history(base, 50_000, 500)
	provider := serving(from)
	swarm := swarmOf(provider)
	var reported int64
	require.NoError(t, to.Fetch(t.Context(), swarm, provider.device, []store.Hash{base}, func(bytes int64) { reported = bytes }))
	require.InEpsilon(t, provider.sent.Swap(0), reported, 0.02)

	require.NoError(t, to.fetch(swarm, hashes[0]))
	require.Less(t, provider.sent.Load(), int64(30_000))

	provider.roundTrips.Store(0)
	require.NoError(t, to.fetch(swarm, hashes...))
	require.LessOrEqual(t, provider.roundTrips.Load(), int64(6))
	require.NoError(t, to.fetch(swarm, hashes...))
	require.EqualValues(t, 3, provider.opened.Load())
	require.Zero(t, swarm.Stats().Retries+swarm.Stats().Exhausted)

	to.keep(hashes...)
	require.Empty(t, to.tableFiles())
	to.afterCrash().requireWhole(hashes...)
}

func TestFetchMovesOnFromABadProvider(t *testing.T) {
	from := newShelf(t)
	root := from.album(from.EmptyRoot(), 2)
	lie := nbs.ChunkToCompressedChunk(chunks.NewChunk([]byte("something else"))).FullCompressedChunk
	for name, fault := range map[string]func(net.Conn){
		"dies":            providerDies,
		"stalls":          providerStalls,
		"lies":            providerSends(lie),
		"sends noise":     providerSends(shelfNoise(1, 100)),
		"sends a stub":    providerSends([]byte{1}),
		"claims 4 GB":     providerSends([]byte{0xff, 0xff, 0xff, 0xff, 0x0f, 0, 0, 0, 0}),
		"sends no chunks": providerSends(),
		"breaks framing":  func(conn net.Conn) { _, _ = conn.Write([]byte{0xff, 0xff, 0xff, 0xff}) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			to, bad, good := newShelf(t), failing(from, 1<<20, fault), serving(from)
			swarm := swarmOf(bad, good)
			swarm.SetPatience(2 * time.Second)
			require.NoError(t, to.fetch(swarm, root))
			to.requireWhole(root)
			require.EqualValues(t, 1, swarm.Stats().Retries)
			require.Zero(t, swarm.Stats().Exhausted)
			require.Less(t, good.sent.Load(), int64(3<<19), "it starts where the other stopped")

			require.NoError(t, to.fetch(swarm, from.rename(root, 1, name)))
			require.EqualValues(t, 1, bad.opened.Load(), "it is asked last for a while")
		})
	}
}

func TestFetchCombinesProvidersAndSaysWhenNoneHasAChunk(t *testing.T) {
	first, second, to := newShelf(t), newShelf(t), newShelf(t)
	roots := []store.Hash{first.fill(2000), second.edit(second.EmptyRoot(), shelfRows(5000, 7000)...)}
	swarm := swarmOf(serving(first), serving(second))
	require.NoError(t, to.fetch(swarm, roots...))
	to.requireWhole(roots...)
	require.ErrorIs(t, to.fetch(swarm, store.Hash{1}), store.ErrUnavailable)
	require.EqualValues(t, 1, swarm.Stats().Exhausted)
	require.ErrorIs(t, to.fetch(swarmOf(), store.Hash{1}), store.ErrUnavailable)
}

func TestSwarmCachesChunks(t *testing.T) {
	from := newShelf(t)
	root, provider := from.fill(10), serving(from)
	swarm := swarmOf(provider)
	for range 2 {
		to := newShelf(t)
		require.NoError(t, to.fetch(swarm, root))
		to.requireWhole(root)
	}
	require.EqualValues(t, 1, provider.opened.Load())
}

func TestFetchStopsWhenCancelled(t *testing.T) {
	from := newShelf(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	swarm := swarmOf(failing(from, 0, func(conn net.Conn) { cancel(); providerStalls(conn) }))
	swarm.SetPatience(time.Hour)
	require.ErrorIs(t, newShelf(t).Fetch(ctx, swarm, protocol.DeviceID{}, []store.Hash{from.fill(10)}, nil), context.Canceled)
}

func TestLargeFetchUsesTableFilesAndResumes(t *testing.T) {
	from, to := newShelf(t), newShelf(t)
	root := from.album(from.fill(1000), 80)

	require.ErrorIs(t, to.fetch(swarmOf(failing(from, 70<<20, providerDies)), root), store.ErrUnavailable)
	require.False(t, to.has(root))
	require.NotEmpty(t, to.tableFiles())

	to = to.reopen()
	dying, second := failing(from, 5<<20, providerDies), serving(from)
	require.NoError(t, to.fetch(swarmOf(dying, second), root))
	require.Less(t, dying.sent.Load()+second.sent.Load(), int64(25<<20))
	to.keep(root)
	to.reopen().requireWhole(root)
}

func TestFetchOfLargeChunksOutgrowsMemoryMidLevel(t *testing.T) {
	from, to := newShelf(t), newShelf(t)
	// Its chunks are unsaved when the pulled commits come to refer to them.
	shared := to.fill(1000)
	require.Equal(t, shared, from.fill(1000))
	var commits []store.Hash
	for i := range 60 {
		spec := shelfSpec(shared)
		spec.Message = strings.Repeat(fmt.Sprintf("%4d", i), 1<<18)
		commit, err := from.Commit(t.Context(), spec)
		require.NoError(t, err)
		commits = append(commits, commit)
	}
	require.NoError(t, to.fetch(swarmOf(serving(from)), commits...))
	require.NotEmpty(t, to.tableFiles())
	to.requireWhole(commits...)
	to.afterCrash().requireWhole(commits[len(commits)-1])
}

func benchmarkFetch(b *testing.B, from *shelf, have store.Hash, want ...store.Hash) {
	provider := serving(from)
	for b.Loop() {
		b.StopTimer()
		to := newShelf(b)
		require.NoError(b, to.fetch(swarmOf(provider), have))
		provider.sent.Store(0)
		b.StartTimer()
		require.NoError(b, to.fetch(swarmOf(provider), want...))
		to.keep(want...)
		b.StopTimer()
		b.SetBytes(provider.sent.Load())
		b.ReportMetric(float64(to.diskBytes())/1e6, "disk-MB")
		require.NoError(b, errors.Join(to.Close(), os.RemoveAll(to.dir)))
		b.StartTimer()
	}
}

func BenchmarkFetchTable(b *testing.B) {
	from := newShelf(b)
	root := from.fill(100_000)
	from.keep(root)
	benchmarkFetch(b, from, from.EmptyRoot(), root)
}

func BenchmarkFetch2000Events(b *testing.B) {
	from := newShelf(b)
	base := from.fill(100_000)
	benchmarkFetch(b, from, base, from.history(base, 100_000, 2000)...)
}

func BenchmarkFetch256MB(b *testing.B) {
	from := newShelf(b)
	benchmarkFetch(b, from, from.EmptyRoot(), from.album(from.EmptyRoot(), 256))
}
