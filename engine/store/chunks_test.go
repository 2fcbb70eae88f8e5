package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dolthub/dolt/go/gen/fb/serial"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly/message"
	"github.com/dolthub/dolt/go/store/types"
	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
)

func TestDeltaIsTheDifference(t *testing.T) {
	from, to := newShelf(t), newShelf(t)
	random := rand.New(rand.NewPCG(3, 4))
	base := from.EmptyRoot()
	for round := range 60 {
		var rows []shelfRow
		at := random.IntN(40_000)
		switch round % 5 {
		case 0: // The tree grows taller.
			rows = shelfRows(at/8, at)
		case 1:
			rows = []shelfRow{{id: at, name: "photo", photo: shelfNoise(round, 30_000)}}
		case 2: // The tree shrinks.
			for id := at / 50; id < 40_000 && round%10 == 2; id++ {
				rows = append(rows, shelfRow{id: id})
			}
		default:
			rows = []shelfRow{{id: at, name: fmt.Sprint("edit ", round)}}
		}
		root := from.edit(base, rows...)
		data := from.delta(root, base)

		exact := from.reachable(root)
		for address := range from.reachable(base) {
			exact.Remove(address)
		}
		require.Len(t, data, len(exact), "round %d", round)
		require.True(t, to.put(data, root), "round %d", round)
		base = root
	}
	to.keep(base)
	to.requireWhole(base)
}

func TestDeltaSendsAChunkOnce(t *testing.T) {
	s := newShelf(t)
	shared := s.fill(50_000)
	base := s.rename(shared, 1, "first")
	root := s.rename(base, 40_000, "second")
	data, _, err := s.Delta(t.Context(), 1<<30,
		store.Difference{Want: base, Have: []store.Hash{shared}},
		store.Difference{Want: root, Have: []store.Hash{shared}},
		store.Difference{Want: root, Have: []store.Hash{base}})
	require.NoError(t, err)
	require.Len(t, data, len(s.delta(base, shared))+len(s.delta(root, base)))
}

func TestDeltaLeavesOutWhatAnyRootHas(t *testing.T) {
	from, to := newShelf(t), newShelf(t)
	shared := from.fill(50_000)
	left, right := from.rename(shared, 1, "left"), from.rename(shared, 40_000, "right")
	both := from.rename(left, 40_000, "right")
	for _, root := range []store.Hash{left, right} {
		require.True(t, to.put(from.delta(root, from.EmptyRoot()), root))
	}
	data, _, err := from.Delta(t.Context(), 1<<30, store.Difference{Want: both, Have: []store.Hash{left, right}})
	require.NoError(t, err)
	require.Less(t, len(data), len(from.delta(both, left)))
	require.True(t, to.put(data, both))
}

func TestAnEditThatKeepsItsLengthTravelsInFewBytes(t *testing.T) {
	s := newShelf(t)
	base := s.rename(s.fill(50_000), 20_000, "before")
	require.Less(t, len(protocol.Encode(s.delta(s.rename(base, 20_000, "behind"), base))), 600)
}

func TestDeltaOfCommits(t *testing.T) {
	from, to := newShelf(t), newShelf(t)
	hashes := from.history(from.fill(5000), 5000, 300)
	last := len(hashes) - 1
	require.NoError(t, to.fetch(swarmOf(serving(from)), hashes[last-4]))
	data, _, err := from.Delta(t.Context(), 1<<30,
		store.Difference{Want: hashes[last-2], Have: []store.Hash{hashes[last-4]}},
		store.Difference{Want: hashes[last], Have: []store.Hash{hashes[last-2]}})
	require.NoError(t, err)
	require.Less(t, len(data), 20)
	require.True(t, to.put(data, hashes[last]))
}

// The list of a join's ancestors names commits that neither parent's names.
func TestDeltaNeverWalksHistory(t *testing.T) {
	s := newShelf(t)
	hashes := s.history(s.fill(500), 500, 300)
	data, complete, err := s.Delta(t.Context(), 1<<30, store.Difference{Want: hashes[len(hashes)-1], Have: []store.Hash{s.EmptyRoot()}})
	require.NoError(t, err)
	require.True(t, complete)
	require.Len(t, slices.DeleteFunc(data, func(patch protocol.Patch) bool {
		return !patch.Like.IsZero() || serial.GetFileID(unpacked(t, patch)) != serial.CommitFileID
	}), 1)
}

func TestDeltaStopsAtItsLimit(t *testing.T) {
	s := newShelf(t)
	root := s.fill(5000)
	size := 0
	for _, patch := range s.delta(root, s.EmptyRoot()) {
		size += len(unpacked(t, patch))
	}
	for limit, want := range map[int]bool{size: true, size - 1: false, 0: false} {
		data, complete, err := s.Delta(t.Context(), limit, store.Difference{Want: root})
		require.NoError(t, err)
		require.Equal(t, want, complete)
		require.Equal(t, want, data != nil)
	}
	_, _, err := s.Delta(t.Context(), size, store.Difference{Want: store.Hash{1}})
	require.ErrorIs(t, err, store.ErrMissingChunk)
}

func unpacked(t *testing.T, patch protocol.Patch) []byte {
	data, err := s2.Decode(nil, patch.Data)
	require.NoError(t, err)
	return data
}

func packed(data []byte) protocol.Patch { return protocol.Patch{Data: s2.Encode(nil, data)} }

func TestBadPutCostsNobodyElseTheirChunks(t *testing.T) {
	from, to := newShelf(t), newShelf(t)
	unsaved := to.fill(700)
	root := from.edit(from.EmptyRoot(), shelfRows(1000, 3000)...)
	data := from.delta(root, from.EmptyRoot())
	random := rand.New(rand.NewPCG(5, 6))

	require.False(t, to.put([]protocol.Patch{
		{}, {Data: shelfNoise(1, 100)}, {Data: []byte{0xff, 0xff, 0xff, 0xff, 0x0f}}, {Data: data[0].Data, Like: store.Hash{1}}, {Data: data[0].Data, Like: unsaved},
		packed(nil), packed([]byte{27}), packed(shelfNoise(1, 100)),
	}, root))
	lacking := slices.IndexFunc(data, func(patch protocol.Patch) bool { return !to.has(store.Hash(hash.Of(unpacked(t, patch)))) })
	for range 300 {
		mangled := slices.Clone(data)
		mangled[lacking] = packed(shelfNoise(2, 50))
		i := random.IntN(len(data))
		chunk := unpacked(t, data[i])
		chunk = chunk[:1+random.IntN(len(chunk))]
		chunk[random.IntN(min(len(chunk), 80))] ^= byte(1 + random.IntN(255))
		mangled[i] = packed(chunk)
		require.False(t, to.put(mangled, root))
	}
	to.keep(unsaved)
	to.afterCrash().requireWhole(unsaved)
	require.True(t, to.put(data, root))
}

func TestDoltCannotWriteAChunkThatWouldBlockSaving(t *testing.T) {
	s := newShelf(t)
	unsaved := s.fill(700)
	blobs := message.NewBlobSerializer(s.DB().NodeStore().Pool())
	dangling := blobs.Serialize(nil, [][]byte{shelfNoise(1, hash.ByteLen)}, []uint64{1}, 1)
	_, err := s.DB().ValueReadWriter().WriteValue(t.Context(), types.SerialMessage(dangling))
	require.ErrorIs(t, err, store.ErrMissingChunk)
	huge := blobs.Serialize(nil, [][]byte{shelfNoise(1, 6<<20)}, []uint64{1}, 0)
	_, err = s.DB().ValueReadWriter().WriteValue(t.Context(), types.SerialMessage(huge))
	require.ErrorContains(t, err, "cannot be stored in one piece")
	s.keep(unsaved)
	s.afterCrash().requireWhole(unsaved)
}

func BenchmarkDelta(b *testing.B) {
	s := newShelf(b)
	roots := []store.Hash{s.fill(100_000)}
	for i := range 500 {
		s.keep(roots[i])
		roots = append(roots, s.rename(roots[i], i*7919%100_000, "edited"))
	}
	for i := 0; b.Loop(); i = (i + 1) % 500 {
		s.delta(roots[i+1], roots[i])
	}
}

func BenchmarkPut(b *testing.B) {
	from, to := newShelf(b), newShelf(b)
	base := from.fill(100_000)
	to.put(from.delta(base, from.EmptyRoot()), base)
	for i := 0; b.Loop(); i++ {
		b.StopTimer()
		root := from.rename(base, i*7919%100_000, fmt.Sprint("edit ", i))
		data := from.delta(root, base)
		if base = root; i%50 == 0 {
			to.keep(to.EmptyRoot())
		}
		b.StartTimer()
		to.put(data, root)
	}
}
