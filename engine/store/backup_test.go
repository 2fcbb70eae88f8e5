package store_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBackupOpensAndReplacesNothing(t *testing.T) {
	s := newShelf(t)
	hashes := s.history(s.fill(1000), 1000, 10)
	dir := filepath.Join(t.TempDir(), "new", "folder")
	require.NoError(t, s.Backup(t.Context(), dir))
	require.ErrorIs(t, s.Backup(t.Context(), dir), fs.ErrExist)
	require.ErrorIs(t, s.Backup(t.Context(), s.dir), fs.ErrExist)

	restored := openShelf(t, dir)
	restored.requireWhole(hashes...)
	tip, current, err := restored.Published(t.Context())
	require.NoError(t, err)
	require.Equal(t, hashes[len(hashes)-1], tip)
	restored.keep(restored.rename(current, 1, "after the restore"))
}

func TestCancelledBackupLeavesNothing(t *testing.T) {
	s, dir := newShelf(t), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, s.Backup(ctx, dir), context.Canceled)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, entries)
}
