package transfer

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"iter"
	"slices"
	"strings"

	gms "github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

// chooseMatch takes the key that was asked for, or else the first of the table's keys that the file has.
func (j *job) chooseMatch(opts Options) error {
	candidates := [][]string{j.into.key()}
	for _, index := range j.into.indexes {
		if index.unique {
			candidates = append(candidates, index.columns)
		}
	}
	candidates = append(candidates, names(j.Key))
	if slices.ContainsFunc(opts.Tables, func(t TableOptions) bool { return t.Source == j.Source && len(t.Key) > 0 }) {
		candidates = [][]string{names(j.Key)}
	}
	for _, j.match = range candidates {
		if j.positions(j.match) != nil {
			return nil
		}
	}
	return fmt.Errorf("the file lacks the key of %s, so its rows cannot be matched: add the column, choose another key, or append", j.Name)
}

// distinct refuses a file that updates one row twice, since the first values would be lost.
func (j *job) distinct(rows loadRows) loadRows {
	columns, positions := j.Chosen(), j.positions(j.match)
	collations := map[int]gms.CollationID{}
	for _, at := range positions {
		if collation, err := gms.ParseCollation("", j.into.column(columns[at].Name).collation, false); err == nil && !strings.HasSuffix(collation.Name(), "bin") {
			collations[at] = collation
		}
	}
	return func(yield func(sqlserver.LoadRow, error) bool) {
		lines := map[string]int{}
		for row, err := range rows {
			if err == nil {
				spelled := func(at int) string { return literal(row.Values[at], columns[at].Type) }
				key := join(positions, func(at int) string {
					var weights strings.Builder
					if collations[at] == gms.Collation_Unspecified || collations[at].WriteWeightString(&weights, spelled(at)) != nil {
						return spelled(at)
					}
					return weights.String()
				})
				if earlier := lines[key]; earlier > 0 {
					err = &sqlserver.RowError{Line: row.Line, Columns: j.match, Err: fmt.Errorf("the key %s is also at %s: keep one of the two", join(positions, spelled), j.Place(earlier))}
				}
				lines[key] = row.Line
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// update changes the rows whose key is taken, and adds the others. Those with a blank key
// go in last, or one could be given the id that a later row has, and be overwritten by it.
func (j *job) update(ctx context.Context, conn *sql.Conn, progress func(float64)) error {
	positions, anyBlank := j.positions(j.match), false
	read := func(blanks bool, progress func(float64)) loadRows {
		return func(yield func(sqlserver.LoadRow, error) bool) {
			for row, err := range readAhead(ctx, j.Table, progress) {
				blank := err == nil && slices.ContainsFunc(positions, func(at int) bool { return row.Values[at] == nil })
				if anyBlank = anyBlank || blank; (err != nil || blank == blanks) && !yield(row, err) {
					return
				}
			}
		}
	}
	if err := j.updateKeyed(ctx, conn, j.distinct(read(false, progress))); err != nil || !anyBlank {
		return err
	}
	return j.add(ctx, conn, read(true, func(float64) {}))
}

// updateKeyed stores each batch by two joins if it can, and otherwise row by row, which also finds the line at fault.
func (j *job) updateKeyed(ctx context.Context, conn *sql.Conn, rows loadRows) error {
	alter := "ALTER TABLE " + quoteName(j.Name)
	indexed := j.matchIndex() != nil
	if !indexed {
		if _, err := conn.ExecContext(ctx, alter+" ADD INDEX import_match "+nameList(j.match)); err != nil {
			return fmt.Errorf("rows of %s cannot be matched by %s: %w", j.Name, strings.Join(j.match, ", "), err)
		}
	}
	joinable, err := j.joinable(ctx, conn)
	if err != nil {
		return err
	}
	for batch, readErr := range batches(rows) {
		joined := false
		if joinable {
			joined, err = j.updateByJoin(ctx, conn, batch)
		}
		if err == nil && !joined {
			err = j.updateEach(ctx, conn, batch)
		}
		if err = cmp.Or(err, readErr); err != nil {
			return err
		}
	}
	if !indexed {
		_, err = conn.ExecContext(ctx, alter+" DROP INDEX import_match")
	}
	return err
}

// matchIndex returns the index on the columns that rows are matched by, or nil.
func (j *job) matchIndex() *index {
	if at := slices.IndexFunc(j.into.indexes, func(i *index) bool { return slices.Equal(i.columns, j.match) }); at >= 0 {
		return j.into.indexes[at]
	}
	return nil
}

// batches gathers rows. An error comes with the rows before it.
func batches(rows loadRows) iter.Seq2[[]sqlserver.LoadRow, error] {
	const batchRows, batchBytes = 10_000, 16 << 20
	return func(yield func([]sqlserver.LoadRow, error) bool) {
		var batch []sqlserver.LoadRow
		size := 0
		for row, err := range rows {
			if err != nil {
				yield(batch, err)
				return
			}
			for _, value := range row.Values {
				text, _ := value.(string)
				data, _ := value.([]byte)
				size += 16 + len(text) + len(data)
			}
			if batch = append(batch, row); len(batch) == batchRows || size > batchBytes {
				if !yield(batch, nil) {
					return
				}
				batch, size = nil, 0
			}
		}
		if len(batch) > 0 {
			yield(batch, nil)
		}
	}
}

func (j *job) updateEach(ctx context.Context, conn *sql.Conn, rows []sqlserver.LoadRow) error {
	columns, match, all := j.Chosen(), j.positions(j.match), j.positions(names(j.Chosen()))
	for _, row := range rows {
		value := func(at int) string { return literal(row.Values[at], columns[at].Type) }
		equals := func(at int) string { return quoteName(columns[at].Name) + " = " + value(at) }
		where := " WHERE " + joinWith(" AND ", match, equals)
		var found int
		if err := conn.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+quoteName(j.Name)+where).Scan(&found); err != nil {
			return err
		}
		statement := "UPDATE " + quoteName(j.Name) + " SET " + join(all, equals) + where
		if found == 0 {
			statement = "INSERT INTO " + quoteName(j.Name) + nameList(names(columns)) + " VALUES (" + join(all, value) + ")"
		} else if found > 1 {
			return &sqlserver.RowError{Line: row.Line, Columns: j.match, Err: fmt.Errorf("%d rows of %s have this key: choose one that tells them apart", found, j.Name)}
		}
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return &sqlserver.RowError{Line: row.Line, Err: err}
		}
	}
	return nil
}
