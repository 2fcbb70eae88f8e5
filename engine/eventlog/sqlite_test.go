package eventlog

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCommitsAreSyncedThroughTheDrivesCache(t *testing.T) {
	log, err := Open(t.TempDir())
	require.NoError(t, err)
	for pragma, want := range map[string]int{"synchronous": 2, "fullfsync": 1, "checkpoint_fullfsync": 1} {
		var got int
		require.NoError(t, log.db.QueryRow("PRAGMA "+pragma).Scan(&got))
		require.Equal(t, want, got, pragma)
	}
	require.NoError(t, log.Close())
}
