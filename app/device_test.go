package app

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/transfer"
)

func requireNoScratch(t *testing.T, device *Device) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(device.Dir(), scratchFolder))
	require.NoError(t, err)
	require.Empty(t, entries)
}

func TestFolderIsRefusedWhenOpenOrNewer(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir)
	_, err := Open(dir, slog.Default())
	require.ErrorIs(t, err, ErrAlreadyOpen)

	require.NoError(t, first.Close())
	require.NoError(t, os.WriteFile(filepath.Join(dir, formatFile), []byte("2\n"), 0o600))
	_, err = Open(dir, slog.Default())
	require.ErrorContains(t, err, "newer DoltSwarm")
}

func TestDatabasesAreCreatedRenamedAndDeleted(t *testing.T) {
	device := open(t, t.TempDir())
	create(t, device, "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (7)")
	for _, name := range []string{"STOCK", "", "../up", "a.b", " a", "mysql"} {
		_, err := device.Create(name)
		require.Error(t, err, name)
	}
	require.NoError(t, device.RenameDatabase("stock", "Bodega año 2"))
	require.NoError(t, device.Close())

	device = open(t, device.Dir())
	db, err := device.Database("bodega año 2")
	require.NoError(t, err)
	require.Equal(t, "Bodega año 2,7", query(t, db, "SELECT DATABASE(), id FROM t"))
	require.Contains(t, device.Databases()[0].OnlyCopy, "only copy")
	require.Nil(t, device.network.current(), "nothing here needs the network")

	require.NoError(t, device.Delete(db.Name()))
	require.Empty(t, device.Databases())
	requireNoScratch(t, device)
}

func TestFailedCreateLeavesNothing(t *testing.T) {
	device := open(t, t.TempDir())
	_, err := device.CreateFromFile(t.Context(), "", tempFile(t, "notes.sqlite", "not a database at all"), transfer.Options{})
	require.ErrorContains(t, err, "SQLite")
	require.Empty(t, device.Names())
	requireNoScratch(t, device)

	for _, want := range []string{"my_list", "my_list_2"} {
		db, err := device.CreateFromFile(t.Context(), "", tempFile(t, "my.list.csv", "id,name\n1,bolt\n"), transfer.Options{})
		require.NoError(t, err)
		require.Equal(t, want, db.Name())
	}
}

func TestDamagedDatabaseDoesNotStopTheOthers(t *testing.T) {
	device := open(t, t.TempDir())
	create(t, device)
	_, err := device.CreateSample(t.Context())
	require.NoError(t, err)
	require.NoError(t, device.Close())
	require.NoError(t, filepath.WalkDir(device.path("stock"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.WriteFile(path, []byte("damaged beyond any hope of repair"), 0o600)
	}))

	device = serve(t, device.Dir())
	list := device.Databases()
	require.Contains(t, list[0].Error, "cannot open stock")
	require.NotNil(t, list[1].Status)
	require.NoError(t, device.Delete("stock"))
}

func TestPortsAreKeptUnlessTaken(t *testing.T) {
	dir := t.TempDir()
	ports := func() (string, *url.URL) {
		device := serve(t, dir)
		defer func() { require.NoError(t, device.Close()) }()
		if !device.has("stock") {
			create(t, device)
		}
		db, err := device.Database("stock")
		require.NoError(t, err)
		text, err := db.MySQLURL()
		require.NoError(t, err)
		address, err := url.Parse(text)
		require.NoError(t, err)
		client, err := sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)%s", address.User, address.Host, address.Path))
		require.NoError(t, err)
		require.NoError(t, client.PingContext(t.Context()))
		require.NoError(t, client.Close())
		return fmt.Sprint("127.0.0.1:", device.settings.get().Port), address
	}
	peer, mysql := ports()
	samePeer, sameMySQL := ports()
	require.Equal(t, peer, samePeer)
	require.Equal(t, mysql, sameMySQL)

	for _, address := range []string{peer, mysql.Host} {
		taken, err := net.Listen("tcp", address)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, taken.Close()) })
	}
	otherPeer, otherMySQL := ports()
	require.NotEqual(t, peer, otherPeer)
	require.NotEqual(t, mysql.Host, otherMySQL.Host)
	require.Equal(t, mysql.User, otherMySQL.User)
}

func TestBackupRestoresHereAndOnANewDevice(t *testing.T) {
	device, backup := open(t, t.TempDir()), filepath.Join(t.TempDir(), "backup")
	db := create(t, device, "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (7)")
	require.NoError(t, db.Backup(t.Context(), backup))
	require.ErrorContains(t, db.Backup(t.Context(), backup), "not empty")
	_, err := device.Restore(t.Context(), backup)
	require.ErrorContains(t, err, "already has")
	_, err = device.Restore(t.Context(), t.TempDir())
	require.ErrorContains(t, err, "not a DoltSwarm backup")
	require.NoError(t, device.Delete("stock"))

	for _, target := range []*Device{device, open(t, t.TempDir())} {
		restored, err := target.Restore(t.Context(), backup)
		require.NoError(t, err)
		exec(t, restored, "INSERT INTO t VALUES (8)")
		require.Equal(t, "7;8", query(t, restored, "SELECT * FROM t"))
		require.Zero(t, restored.Status().Parked)
		requireNoScratch(t, target)
	}

	inPlace, err := open(t, backup).Database("stock")
	require.NoError(t, err)
	require.Equal(t, "7", query(t, inPlace, "SELECT * FROM t"))
}

func TestJoinRenameAndLeave(t *testing.T) {
	first := create(t, serve(t, t.TempDir()))
	second := join(t, first)
	code, err := first.Invite(engine.InviteOptions{})
	require.NoError(t, err)
	_, err = second.device.Join(t.Context(), code, nil)
	require.ErrorContains(t, err, "already has")

	require.NoError(t, second.device.Rename(t.Context(), "Van 2"))
	eventually(t, func() bool {
		_, err := first.FindMember("Van 2")
		return err == nil
	})
	require.NoError(t, second.device.Leave(t.Context(), "stock"))
	require.Empty(t, second.device.Names())
	eventually(t, func() bool { return len(first.Status().Members) == 1 })
}

func TestInterruptedJoinCarriesOn(t *testing.T) {
	first := create(t, serve(t, t.TempDir()), "CREATE TABLE t (id INT PRIMARY KEY, note TEXT)")
	fill(t, first, "t", 20_000, func(n int) string { return fmt.Sprintf("%d, SHA2(%[1]d, 256)", n) })
	code, err := first.Invite(engine.InviteOptions{})
	require.NoError(t, err)
	device := serve(t, t.TempDir())
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err = device.Join(ctx, code, func(step engine.JoinProgress) {
		if step.Bytes > 0 {
			interrupt()
		}
	})
	require.ErrorIs(t, err, context.Canceled)
	require.Empty(t, device.Names())
	require.NoError(t, device.Close())

	device = serve(t, device.Dir())
	require.DirExists(t, filepath.Join(device.Dir(), scratchFolder, joinPrefix+first.Info().Database.Short()))
	second, err := device.Join(t.Context(), code, func(engine.JoinProgress) {})
	require.NoError(t, err)
	require.Equal(t, "20000", query(t, second, "SELECT COUNT(*) FROM t"))
	requireNoScratch(t, device)
}

func TestDataIsPrivate(t *testing.T) {
	device := serve(t, filepath.Join(t.TempDir(), "new"))
	create(t, device)
	for _, name := range []string{".", keyFile, settingsFile, databasesFolder, scratchFolder} {
		info, err := os.Stat(filepath.Join(device.Dir(), name))
		require.NoError(t, err)
		require.Zero(t, info.Mode().Perm()&0o077, name)
	}
}

func TestOnlyANameThatTheEngineTakesIsSaved(t *testing.T) {
	dir := t.TempDir()
	device := open(t, dir)
	create(t, device)
	require.NoError(t, device.Rename(t.Context(), " Front \t desk "))
	for _, name := range []string{"", "\x1b", strings.Repeat("n", 198)} {
		require.ErrorContains(t, device.Rename(t.Context(), name), "1 to 196 bytes")
	}
	require.NoError(t, device.Close())

	device = open(t, dir)
	require.Equal(t, "Front desk", device.Name())
	_, err := device.Database("stock")
	require.NoError(t, err)
}
