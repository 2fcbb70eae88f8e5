package store_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/store"
)

func TestAChildProcessDoesNotKeepTheFolderLocked(t *testing.T) {
	dir := t.TempDir()
	s, err := store.Open(t.Context(), dir)
	require.NoError(t, err)
	child := exec.Command("cat")
	input, err := child.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	defer func() {
		require.NoError(t, input.Close())
		require.NoError(t, child.Wait())
	}()

	require.NoError(t, s.Close())
	s, err = store.Open(t.Context(), dir)
	require.NoError(t, err)
	require.NoError(t, s.Close())
}
