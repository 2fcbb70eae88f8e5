package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly/message"
	"github.com/dolthub/dolt/go/store/types"
	"github.com/stretchr/testify/require"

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
		random.Shuffle(len(data), func(i, j int) { data[i], data[j] = data[j], data[i] })
		require.True(t, to.put(data, root), "round %d", round)
		base = root
	}
	to.keep(base)
	to.requireWhole(base)
}

func TestDeltaOfSeveralRoots(t *testing.T) {
	s := newShelf(t)
	shared := s.fill(50_000)
	base := s.rename(shared, 1, "first")
	root := s.rename(base, 40_000, "second")
	for have, want := range map[store.Hash][][]byte{
		root:   s.delta(base, root),
		base:   s.delta(root, base),
		shared: slices.Concat(s.delta(base, shared), s.delta(root, base)),
	} {
		data, _, err := s.Delta(t.Context(), []store.Hash{base, root}, []store.Hash{have}, 1<<30)
		require.NoError(t, err)
		require.ElementsMatch(t, want, data)
	}
}

func TestDeltaOfACommit(t *testing.T) {
	from, to := newShelf(t), newShelf(t)
	hashes := from.history(from.fill(5000), 5000, 300)
	parent, tip := hashes[len(hashes)-3], hashes[len(hashes)-1]
	require.True(t, to.put(from.delta(parent, from.EmptyRoot()), parent))
	data := from.delta(tip, parent)
	require.Less(t, len(data), 10)
	require.True(t, to.put(data, tip))
}

func TestDeltaStopsAtItsLimit(t *testing.T) {
	s := newShelf(t)
	root := s.fill(5000)
	size := len(slices.Concat(s.delta(root, s.EmptyRoot())...))
	for limit, want := range map[int]bool{size: true, size - 1: false, 0: false} {
		data, complete, err := s.Delta(t.Context(), []store.Hash{root}, nil, limit)
		require.NoError(t, err)
		require.Equal(t, want, complete)
		require.Equal(t, want, data != nil)
	}
	_, _, err := s.Delta(t.Context(), []store.Hash{{1}}, nil, size)
	require.ErrorIs(t, err, store.ErrMissingChunk)
}

func TestBadPutCostsNobodyElseTheirChunks(t *testing.T) {
	from, to := newShelf(t), newShelf(t)
	unsaved := to.fill(700)
	root := from.edit(from.EmptyRoot(), shelfRows(1000, 3000)...)
	data := from.delta(root, from.EmptyRoot())
	random := rand.New(rand.NewPCG(5, 6))

	require.False(t, to.put([][]byte{nil, {}, {27}, shelfNoise(1, 100)}, root))
	for range 300 {
		mangled := slices.Clone(data)
		mangled[0] = shelfNoise(2, 50)
		i := 1 + random.IntN(len(data)-1)
		mangled[i] = slices.Clone(data[i][:1+random.IntN(len(data[i]))])
		mangled[i][random.IntN(min(len(mangled[i]), 80))] ^= byte(1 + random.IntN(255))
		if !to.has(store.Hash(hash.Of(data[0]))) {
			require.False(t, to.put(mangled, root))
		}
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
