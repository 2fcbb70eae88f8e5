package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/store"
)

func TestReopen(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		s, err := store.Open(t.Context(), dir)
		require.NoError(t, err)
		_, err = s.ReadRoot(t.Context(), s.EmptyRoot())
		require.NoError(t, err)
		_, err = s.Env().WorkingSet(t.Context())
		require.NoError(t, err)
		require.NoError(t, s.Close())
	}
}
