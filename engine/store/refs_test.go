package store_test

import (
	"fmt"
	"testing"

	"github.com/dolthub/dolt/go/store/hash"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/store"
)

func TestKeepSurvivesACrashAndGC(t *testing.T) {
	s := newShelf(t)
	kept := []store.Hash{s.fill(10)}
	for i := range 2100 {
		spec := shelfSpec(kept[0])
		spec.Message = fmt.Sprint(i)
		commit, err := s.Commit(t.Context(), spec)
		require.NoError(t, err)
		kept = append(kept, commit)
	}
	s.keep(kept[:10]...)
	s.keep(kept[10:]...)
	require.ErrorIs(t, s.Keep(t.Context(), []store.Hash{{1}}), store.ErrMissingChunk)

	crashed := s.afterCrash()
	require.NoError(t, crashed.GC(t.Context(), nil))
	crashed.requireWhole(kept...)
}

func TestPublishMovesMainAnywhere(t *testing.T) {
	s := newShelf(t)
	finalized := s.fill(10)
	current := s.rename(finalized, 1, "tentative")
	for _, want := range [][2]store.Hash{{s.commit(finalized), current}, {s.commit(current), current}} {
		require.NoError(t, s.Publish(t.Context(), want[0], want[1]))
		crashed := s.afterCrash()
		tip, root, err := crashed.Published(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, [2]store.Hash{tip, root})
		working, err := crashed.Env().WorkingRoot(t.Context())
		require.NoError(t, err)
		address, err := working.HashOf()
		require.NoError(t, err)
		require.Equal(t, hash.Hash(current), address)
	}
	require.Error(t, s.Publish(t.Context(), current, current))
	require.ErrorIs(t, s.Publish(t.Context(), s.commit(current), store.Hash{1}), store.ErrMissingChunk)
}

func BenchmarkSave(b *testing.B) {
	s := newShelf(b)
	root := s.fill(100)
	tip := s.commit(root)
	s.keep(tip)
	before := s.files()[shelfJournal].Size()
	for b.Loop() {
		require.NoError(b, s.Save(b.Context(), []store.Hash{root, tip}, tip, root))
	}
	b.ReportMetric(float64(s.files()[shelfJournal].Size()-before)/float64(b.N), "disk-B/op")
}
