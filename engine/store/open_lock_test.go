package store

import (
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

func TestOpenOutwaitsDoltsShortPatienceForItsLock(t *testing.T) {
	dir := t.TempDir()
	s, err := Open(t.Context(), dir)
	require.NoError(t, err)
	require.NoError(t, s.Close())
	lock := flock.New(s.folder.path(newGenPath + "/LOCK"))
	require.NoError(t, lock.Lock())
	time.AfterFunc(300*time.Millisecond, func() { _ = lock.Close() }) // or Open fails
	s, err = Open(t.Context(), dir)
	require.NoError(t, err)
	require.NoError(t, s.Close())
}
