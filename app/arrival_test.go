package app

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
)

// joinAndLook runs look once, when the data can be read but the history has not arrived.
func joinAndLook(ctx context.Context, device *Device, code string, look func()) (*Database, error) {
	device.showJoinAfter = 0
	return device.Join(ctx, code, func(step engine.JoinProgress) {
		if step.Node != nil && look != nil {
			look()
			look = nil
		}
	})
}

func inviteToStock(t *testing.T) string {
	code, err := create(t, serve(t, t.TempDir()), "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (7)").Invite(engine.InviteOptions{})
	require.NoError(t, err)
	return code
}

func TestADatabaseIsReadOnlyWhileItsHistoryArrives(t *testing.T) {
	device, looked := serve(t, t.TempDir()), false
	db, err := joinAndLook(t.Context(), device, inviteToStock(t), func() {
		early, err := device.Database("stock")
		require.NoError(t, err)
		require.Equal(t, "7", query(t, early, "SELECT id FROM t"))
		require.Contains(t, device.Databases()[0].Status.Summary, "Read-only")
		require.Empty(t, device.Databases()[0].OnlyCopy)
		require.ErrorIs(t, device.RenameDatabase("stock", "other"), engine.ErrJoining)
		require.ErrorIs(t, early.Node.Backup(t.Context(), t.TempDir()), engine.ErrJoining)
		looked = true
	})
	require.NoError(t, err)
	require.True(t, looked)
	exec(t, db, "INSERT INTO t VALUES (8)")
	require.Equal(t, []string{"stock"}, device.Names())
	requireNoScratch(t, device)
}

func TestAJoinThatWasCutShortGoesOnOrIsDeleted(t *testing.T) {
	for _, deleted := range []bool{false, true} {
		device, code := serve(t, t.TempDir()), inviteToStock(t)
		ctx, cancel := context.WithCancel(t.Context())
		_, err := joinAndLook(ctx, device, code, cancel)
		require.ErrorIs(t, err, context.Canceled)
		require.Contains(t, device.Databases()[0].Error, "join again with the same invite")
		if deleted {
			require.NoError(t, device.Delete("stock"))
			require.Empty(t, device.Names())
		} else {
			db, err := joinAndLook(t.Context(), device, code, nil)
			require.NoError(t, err)
			require.Equal(t, "stock,7", query(t, db, "SELECT DATABASE(), id FROM t"))
		}
		requireNoScratch(t, device)
	}
}
