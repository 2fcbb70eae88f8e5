package app

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/internal/disk"
)

func database(t *testing.T, device *Device, name string) *Database {
	t.Helper()
	db, err := device.Database(name)
	require.NoError(t, err)
	return db
}

func TestACopiedFolderTakesAKeyOfItsOwnAtTheNextStart(t *testing.T) {
	office := create(t, serve(t, t.TempDir()), "CREATE TABLE t (id INT PRIMARY KEY)")
	van := join(t, office).device
	_, err := van.Create("private")
	require.NoError(t, err)
	shared, twinDir := van.Info().ID, filepath.Join(t.TempDir(), "twin")
	require.NoError(t, van.Close())
	require.NoError(t, copyFolder(t.Context(), van.Dir(), twinDir))
	holds := func(db *Database, rows string) {
		eventually(t, func() bool { return query(t, db, "SELECT * FROM t") == rows })
	}

	// Each copy writes on its own, and they take turns online.
	for i, dir := range []string{van.Dir(), twinDir} {
		device := open(t, dir)
		exec(t, database(t, device, "stock"), []string{"INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)"}[i])
		require.NoError(t, device.Close())
	}
	twin := serve(t, twinDir)
	holds(office, "2")
	require.NoError(t, twin.Close())
	van = serve(t, van.Dir())
	holds(database(t, van, "stock"), "1;2")
	holds(office, "1;2")
	require.Contains(t, database(t, van, "stock").Status().Problems[0].Message, "Restart DoltSwarm")
	require.NoError(t, van.Close())

	// This start ends before any database has followed the key.
	van = open(t, van.Dir())
	own := van.Info().ID
	require.NotEqual(t, shared, own)
	require.NoError(t, van.Close())

	van, twin = serve(t, van.Dir()), serve(t, twinDir)
	require.Equal(t, []protocol.DeviceID{own, shared}, []protocol.DeviceID{van.Info().ID, twin.Info().ID})
	exec(t, database(t, van, "stock"), "INSERT INTO t VALUES (3)")
	exec(t, database(t, twin, "stock"), "INSERT INTO t VALUES (4)")
	for _, db := range []*Database{office, database(t, van, "stock"), database(t, twin, "stock")} {
		holds(db, "1;2;3;4")
		eventually(t, func() bool { return db.Status().State == engine.StateSynced && len(db.Status().Members) == 3 })
		require.False(t, db.MustMove())
	}
	require.NoError(t, office.ConfirmMember(t.Context(), own))
	eventually(t, func() bool { return len(database(t, van, "stock").Status().Problems) == 0 })

	// The only owner of its other database can still write there, and drop the old key.
	private := database(t, van, "private")
	require.NoError(t, private.RemoveMember(t.Context(), shared))
	exec(t, private, "CREATE TABLE kept (id INT PRIMARY KEY)")
	require.Empty(t, private.Status().Problems)
}

func TestAKeyChangeThatWasCutShortIsFinished(t *testing.T) {
	device := open(t, t.TempDir())
	old := device.Info().ID
	code, err := create(t, device).Invite(engine.InviteOptions{})
	require.NoError(t, err)
	require.NoError(t, device.settings.update(func(s *settings) { s.SharedKey = old }))
	require.NoError(t, device.Close())
	formers := filepath.Join(device.Dir(), formerKeysFolder)
	require.NoError(t, os.Mkdir(formers, 0o700))
	require.NoError(t, disk.CopyFile(filepath.Join(device.Dir(), keyFile), filepath.Join(formers, old.String()+".key")))
	require.NoError(t, os.WriteFile(filepath.Join(formers, ".half-written"), []byte("short"), 0o600))

	device = serve(t, device.Dir())
	require.NotEqual(t, old, device.Info().ID)
	self, _ := database(t, device, "stock").self()
	require.Equal(t, protocol.Owner, self.Role)

	// An invite stays with the old key, so it cannot admit one device through each copy.
	invite, err := engine.ParseInvite(code)
	require.NoError(t, err)
	invite.Inviter, invite.Addresses = device.Info().ID, device.Info().Addresses
	_, err = serve(t, t.TempDir()).Join(t.Context(), invite.Code(), func(engine.JoinProgress) {})
	require.ErrorContains(t, err, "does not know it")
}

func TestAnEditorsBackupOutlivesItsKey(t *testing.T) {
	office := create(t, serve(t, t.TempDir()), "CREATE TABLE t (id INT PRIMARY KEY)")
	code, err := office.Invite(engine.InviteOptions{Role: protocol.Editor})
	require.NoError(t, err)
	van, backup := serve(t, t.TempDir()), filepath.Join(t.TempDir(), "backup")
	db, err := van.Join(t.Context(), code, func(engine.JoinProgress) {})
	require.NoError(t, err)
	require.NoError(t, db.Backup(t.Context(), backup))
	require.NoError(t, van.Delete("stock"))
	require.NoError(t, van.settings.update(func(s *settings) { s.SharedKey = db.Device() }))
	require.NoError(t, van.Close())

	db, err = serve(t, van.Dir()).Restore(t.Context(), backup)
	require.NoError(t, err)
	exec(t, db, "INSERT INTO t VALUES (1)")
	eventually(t, func() bool { return query(t, office, "SELECT * FROM t") == "1" })
}
