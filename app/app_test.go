package app

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/engine"
)

var loopback = Network{Listen: []string{"/ip4/127.0.0.1/tcp/0"}, NoMDNS: true}

func open(t testing.TB, dir string) *Device {
	t.Helper()
	device, err := Open(dir, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, device.Close()) })
	return device
}

func serve(t testing.TB, dir string) *Device {
	t.Helper()
	device := open(t, dir)
	require.NoError(t, device.Serve(ServeOptions{Network: loopback}))
	return device
}

func create(t testing.TB, device *Device, statements ...string) *Database {
	t.Helper()
	db, err := device.Create("stock")
	require.NoError(t, err)
	exec(t, db, statements...)
	return db
}

// join gives db a second member.
func join(t testing.TB, db *Database) *Database {
	t.Helper()
	code, err := db.Invite(engine.InviteOptions{})
	require.NoError(t, err)
	joined, err := serve(t, t.TempDir()).Join(t.Context(), code, func(engine.JoinProgress) {})
	require.NoError(t, err)
	return joined
}

func exec(t testing.TB, db *Database, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := db.DB().ExecContext(t.Context(), statement)
		require.NoError(t, err, statement)
	}
}

// query spells a result as "a,b;c,NULL".
func query(t testing.TB, db *Database, statement string) string {
	t.Helper()
	rows, err := cells.All(t.Context(), db.DB(), statement)
	require.NoError(t, err)
	return spell(rows...)
}

func spell(rows ...[]cells.Cell) (text string) {
	for i, row := range rows {
		for j, cell := range row {
			if j > 0 {
				text += ","
			} else if i > 0 {
				text += ";"
			}
			if cell == nil {
				cell = new("NULL")
			}
			text += *cell
		}
	}
	return text
}

func eventually(t testing.TB, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 10*time.Millisecond)
}

func tempFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
