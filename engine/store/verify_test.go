package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/store"
)

func TestDamageIsFoundAndNotPassedOn(t *testing.T) {
	for _, collected := range []bool{false, true} {
		s := newShelf(t)
		root := s.edit(s.EmptyRoot(), shelfRow{id: 1, name: "photo", photo: shelfNoise(1, 5<<20)})
		s.keep(root)
		name := shelfJournal
		if collected {
			require.NoError(t, s.GC(t.Context(), nil))
			for _, table := range s.tableFiles() {
				if filepath.Ext(table) == ".darc" {
					name = table
				}
			}
		}
		s.requireWhole(root)
		require.ErrorIs(t, s.Verify(t.Context(), []store.Hash{{1}}), store.ErrMissingChunk)

		file, err := os.OpenFile(filepath.Join(s.dir, name), os.O_WRONLY, 0)
		require.NoError(t, err)
		_, err = file.WriteAt(make([]byte, 100), 3<<20)
		require.NoError(t, err)
		require.NoError(t, file.Close())

		require.ErrorIs(t, s.Verify(t.Context(), nil), store.ErrDamaged)
		to := newShelf(t)
		require.ErrorIs(t, to.fetch(swarmOf(serving(s)), root), store.ErrUnavailable)
		require.False(t, to.has(root))
	}
}
