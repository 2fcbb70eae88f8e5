package transfer

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/store"
)

// A draft asks its host for nothing but a root and an id range.
type (
	draftHost     struct{ sqlserver.Host }
	emptySnapshot struct {
		sqlserver.Snapshot
		root protocol.Hash
	}
)

func (draftHost) IDSlot(string) int         { return 3 }
func (s emptySnapshot) Root() protocol.Hash { return s.root }

// database is a draft on an empty Dolt store.
type database struct {
	t     testing.TB
	store *store.Store
	draft *sqlserver.Draft
}

func newDatabase(t testing.TB) *database {
	t.Helper()
	ctx := context.Background()
	s, err := store.Open(ctx, t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	engine, err := sqlserver.New(ctx, s, "test", draftHost{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, engine.Close()) })
	draft, err := engine.NewDraft(ctx, emptySnapshot{root: s.EmptyRoot()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, draft.Close()) })
	return &database{t, s, draft}
}

func (d *database) exec(statements string) error {
	_, err := d.draft.Conn().ExecContext(d.t.Context(), statements)
	return err
}

func (d *database) run(statements string) {
	d.t.Helper()
	require.NoError(d.t, d.exec(statements))
}

// query returns a line for each row, with bars between its values.
func (d *database) query(query string) string {
	d.t.Helper()
	rows, err := d.draft.Conn().QueryContext(d.t.Context(), query)
	require.NoError(d.t, err)
	defer func() { require.NoError(d.t, rows.Close()) }()
	types, err := rows.ColumnTypes()
	require.NoError(d.t, err)
	values, targets := make([]any, len(types)), make([]any, len(types))
	for i := range values {
		targets[i] = &values[i]
	}
	var lines []string
	for rows.Next() {
		require.NoError(d.t, rows.Scan(targets...))
		cells := make([]string, len(values))
		for i, value := range values {
			cells[i] = "NULL"
			if text := sqlserver.Text(value, types[i]); text != nil {
				cells[i] = *text
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	require.NoError(d.t, rows.Err())
	return strings.Join(lines, "\n")
}

func (d *database) root() protocol.Hash {
	tx, err := d.draft.Transaction()
	require.NoError(d.t, err)
	return tx.Root
}

func (d *database) load(path string, opts Options) *Report {
	d.t.Helper()
	report, err := Import(d.t.Context(), d.draft.Conn(), path, opts)
	require.NoError(d.t, err)
	return report
}

// refuse checks that an import fails with a message, and changes nothing.
func (d *database) refuse(path string, opts Options, message string) {
	d.t.Helper()
	before := d.root()
	_, err := Import(d.t.Context(), d.draft.Conn(), path, opts)
	require.ErrorContains(d.t, err, message)
	require.Equal(d.t, before, d.root())
	require.Equal(d.t, "1", d.query("SELECT @@foreign_key_checks"))
}

func (d *database) export(name string, opts ExportOptions) string {
	d.t.Helper()
	path := filepath.Join(d.t.TempDir(), name)
	_, err := Export(d.t.Context(), d.draft.Conn(), path, opts)
	require.NoError(d.t, err)
	return path
}

func textFile(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func sqliteFile(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "a #1.sqlite")
	db, err := sql.Open("sqlite3", path)
	require.NoError(t, err)
	_, err = db.Exec(script)
	require.NoError(t, err)
	require.NoError(t, db.Close())
	return path
}
