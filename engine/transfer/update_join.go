package transfer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/transfer/cell"
)

// staging is a table that holds one batch, only within the import's transaction.
const staging = "import staging"

// joinable reports whether joins do to the table what a statement for each row would. Triggers could tell the difference.
func (j *job) joinable(ctx context.Context, conn *sql.Conn) (bool, error) {
	columns := j.Chosen()
	if j.into.key() == nil || slices.ContainsFunc(j.positions(j.match), func(at int) bool {
		return !slices.Contains([]cell.Family{cell.Integer, cell.String, cell.Date}, columns[at].Type.Family)
	}) {
		return false, nil
	}
	var triggers int
	err := conn.QueryRowContext(ctx, "SELECT COUNT(*) FROM information_schema.triggers WHERE LOWER(event_object_table) = LOWER(?)", j.Name).Scan(&triggers)
	return triggers == 0, err
}

// updateByJoin reports whether it stored the whole batch. If not, it has at most changed
// the rows that match, so the batch can be stored again in another way.
func (j *job) updateByJoin(ctx context.Context, conn *sql.Conn, rows []sqlserver.LoadRow) (done bool, err error) {
	stagedColumns, definitions := []string{"line"}, "line BIGINT PRIMARY KEY"
	for at, c := range j.Chosen() {
		kind := c.Type.SQL
		if c.Type.Family == cell.Choice {
			kind = "LONGTEXT"
		} else if collation := j.into.column(c.Name).collation; collation != "" && c.Type.Family == cell.String {
			kind += " COLLATE " + collation
		}
		stagedColumns, definitions = append(stagedColumns, stagedName(at)), definitions+", "+stagedName(at)+" "+kind
	}
	if _, err := conn.ExecContext(ctx, "CREATE TABLE "+quoteName(staging)+" ("+definitions+")"); err != nil {
		return false, ctx.Err()
	}
	done = sqlserver.Load(ctx, conn, sqlserver.Loading{Table: staging, Columns: stagedColumns}, func(yield func(sqlserver.LoadRow, error) bool) {
		for _, row := range rows {
			if !yield(sqlserver.LoadRow{Line: row.Line, Values: append([]any{int64(row.Line)}, row.Values...)}, nil) {
				return
			}
		}
	}) == nil && j.joinStaged(ctx, conn)
	_, err = conn.ExecContext(ctx, "DROP TABLE "+quoteName(staging))
	return done, err
}

func stagedName(position int) string { return fmt.Sprint("c", position) }

func (j *job) joinStaged(ctx context.Context, conn *sql.Conn) bool {
	const plan = "/*+ JOIN_ORDER(f, t) LOOKUP_JOIN(f, t) */"
	columns, match, all := j.Chosen(), j.positions(j.match), j.positions(names(j.Chosen()))
	own := func(at int) string { return "t." + quoteName(columns[at].Name) }
	staged := func(at int) string { return "f." + stagedName(at) }
	equals := func(at int) string { return own(at) + " = " + staged(at) }
	file, table := quoteName(staging)+" f", quoteName(j.Name)+" t ON "+joinWith(" AND ", match, equals)

	if index := j.matchIndex(); index == nil || !index.unique {
		matchesTwo := "SELECT " + plan + " 1 FROM " + file + " JOIN " + table + " GROUP BY f.line HAVING COUNT(*) > 1 LIMIT 1"
		if !errors.Is(conn.QueryRowContext(ctx, matchesTwo).Scan(new(int)), sql.ErrNoRows) {
			return false
		}
	}
	for _, statement := range []string{
		"UPDATE " + plan + " " + file + " JOIN " + table + " SET " + join(all, equals),
		"INSERT INTO " + quoteName(j.Name) + nameList(names(columns)) + " SELECT " + plan + " " + join(all, staged) +
			" FROM " + file + " LEFT JOIN " + table + " WHERE " + own(match[0]) + " IS NULL ORDER BY f.line",
	} {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return false
		}
	}
	return true
}
