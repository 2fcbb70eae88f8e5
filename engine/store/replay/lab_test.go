package replay_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/dolt/go/libraries/doltcore/table/editor"
	gms "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
)

const databaseName = "lab"

// labTime is the clock of every statement and change, unless a test moves it.
var labTime = time.Date(2031, 5, 6, 7, 8, 9, 123456000, time.UTC)

// lab makes roots with Dolt's own SQL engine, which knows nothing of replay.
type lab struct {
	testing.TB
	*store.Store
	ctx     context.Context
	engine  *gms.Engine
	session *sql.Context
	now     time.Time
}

func newLab(t testing.TB) *lab {
	ctx := context.Background()
	s, err := store.Open(ctx, t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	database, err := sqle.NewDatabase(ctx, databaseName, s.Env().DbData(ctx), editor.Options{})
	require.NoError(t, err)
	engine, session, err := sqle.NewTestEngine(s.Env(), ctx, database)
	require.NoError(t, err)
	require.NoError(t, session.SetSessionVariable(session, "time_zone", "+00:00"))
	require.NoError(t, session.SetSessionVariable(session, "autocommit", int8(0)))
	return &lab{TB: t, Store: s, ctx: ctx, engine: engine, session: session, now: labTime}
}

// in returns the same lab, reporting to another test.
func (l *lab) in(t testing.TB) *lab {
	copied := *l
	copied.TB = t
	return &copied
}

func (l *lab) root(root store.Hash) doltdb.RootValue {
	value, err := l.ReadRoot(l.ctx, root)
	require.NoError(l, err)
	return value
}

// try runs statements, separated by "; ", on a root. It returns the new root and the last one's rows.
func (l *lab) try(root store.Hash, script string) (store.Hash, string, error) {
	session := dsess.DSessFromSess(l.session.Session)
	transaction, err := session.StartTransaction(l.session, sql.ReadWrite)
	require.NoError(l, err)
	l.session.SetTransaction(transaction)
	require.NoError(l, session.SetWorkingRoot(l.session, databaseName, l.root(root)))
	var lines []string
	for statement := range strings.SplitSeq(script, "; ") {
		if statement == "" {
			continue
		}
		ctx := sql.NewContext(l.ctx, sql.WithSession(session), sql.WithQuery(statement))
		ctx.SetQueryTime(l.now.Local())
		columns, iterator, _, err := l.engine.Query(ctx, statement)
		if err != nil {
			return root, "", fmt.Errorf("%s: %w", statement, err)
		}
		rows, err := sql.RowIterToRows(ctx, iterator)
		if err != nil {
			return root, "", fmt.Errorf("%s: %w", statement, err)
		}
		lines = nil
		if strings.HasPrefix(statement, "SELECT") || strings.HasPrefix(statement, "SHOW") {
			for _, row := range rows {
				lines = append(lines, l.spell(ctx, columns, row))
			}
		}
	}
	roots, _ := session.GetRoots(l.session, databaseName)
	result, err := l.WriteRoot(l.ctx, roots.Working)
	require.NoError(l, err)
	return result, strings.Join(lines, " | "), nil
}

func (l *lab) spell(ctx *sql.Context, columns sql.Schema, row sql.Row) string {
	cells := make([]string, len(row))
	for i, value := range row {
		cells[i] = "NULL"
		if value != nil {
			printed, err := columns[i].Type.SQL(ctx, nil, value)
			require.NoError(l, err)
			cells[i] = printed.ToString()
		}
	}
	return strings.Join(cells, ",")
}

func (l *lab) run(root store.Hash, script string) store.Hash {
	l.Helper()
	result, _, err := l.try(root, script)
	require.NoError(l, err)
	return result
}

func (l *lab) query(root store.Hash, script string) string {
	l.Helper()
	_, rows, err := l.try(root, script)
	require.NoError(l, err)
	return rows
}

// change runs a script. Hints look like "literal=t.n additive=t.qty inserts=t deletes=t".
func (l *lab) change(base store.Hash, script string, hints ...string) *protocol.Change {
	l.Helper()
	return l.changeTo(base, l.run(base, script), hints...)
}

func (l *lab) changeTo(base, root store.Hash, hints ...string) *protocol.Change {
	c := &protocol.Change{Base: base, Root: root, At: l.now.UnixMicro()}
	for _, claim := range strings.Fields(strings.Join(hints, " ")) {
		kind, target, _ := strings.Cut(claim, "=")
		table, column, _ := strings.Cut(target, ".")
		if !slices.ContainsFunc(c.Hints, func(h protocol.Hint) bool { return h.Table == table }) {
			c.Hints = append(c.Hints, protocol.Hint{Table: table})
		}
		switch hint := &c.Hints[slices.IndexFunc(c.Hints, func(h protocol.Hint) bool { return h.Table == table })]; kind {
		case "literal":
			hint.Literal = append(hint.Literal, column)
		case "additive":
			hint.Additive = append(hint.Additive, column)
		case "inserts":
			hint.LiteralInserts = true
		case "deletes":
			hint.PlainDeletes = true
		default:
			l.Fatalf("unknown hint %q", claim)
		}
	}
	return c
}

func (l *lab) replay(state store.Hash, c *protocol.Change) (store.Hash, *protocol.Clash) {
	l.Helper()
	result, clash, err := l.Replay(l.ctx, state, c)
	require.NoError(l, err)
	return result, clash
}

// dump lists every table's design and rows as SQL shows them, and the hash of each index's entries.
func (l *lab) dump(root store.Hash) []string {
	var lines []string
	value := l.root(root)
	names, err := value.GetTableNames(l.ctx, "", false)
	require.NoError(l, err)
	for _, name := range names {
		columns := map[string]string{"dolt_schemas": "type, name, fragment", "dolt_procedures": "name, create_stmt"}[name]
		if columns == "" {
			columns = "*"
		}
		if !strings.HasPrefix(name, "dolt_") {
			design := l.query(root, "SHOW CREATE TABLE `"+name+"`")
			lines = append(lines, strings.Split(design[:strings.LastIndex(design, "ENGINE")], "\n")...)
		}
		table, _, err := value.GetTable(l.ctx, doltdb.TableName{Name: name})
		require.NoError(l, err)
		if doltdb.IsFullTextTable(name) {
			rows, err := table.GetRowDataHash(l.ctx)
			require.NoError(l, err)
			lines = append(lines, name+": "+rows.String())
			continue
		}
		lines = append(lines, name+": "+l.query(root, "SELECT "+columns+" FROM `"+name+"`"))
		design, err := table.GetSchema(l.ctx)
		require.NoError(l, err)
		for _, index := range design.Indexes().AllIndexes() {
			if index.IsFullText() {
				continue
			}
			entries, err := table.GetIndexRowData(l.ctx, index.Name())
			require.NoError(l, err)
			address, err := entries.HashOf()
			require.NoError(l, err)
			lines = append(lines, fmt.Sprintf("%s.%s: %s", name, index.Name(), address))
		}
	}
	return lines
}
