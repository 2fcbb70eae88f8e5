package transfer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
	"github.com/doltswarm/doltswarm/engine/transfer/source"
)

// job puts one table of a file into the database.
type job struct {
	*source.Table
	// into is nil for a new table.
	into *table
	// match lists the columns by which rows are updated. It is empty when they are only added.
	match []string
}

// fit gives the file's columns the names and types of the existing table's.
func (j *job) fit(opts Options) error {
	if j.Name = j.into.name; j.into.view {
		return fmt.Errorf("%s is a view: import into a table, or under another name", j.Name)
	}
	chosen, taken := j.Chosen(), map[string]string{}
	headless := !slices.ContainsFunc(chosen, func(c *source.Column) bool { return !c.Unnamed })
	for i, c := range chosen {
		at := slices.IndexFunc(j.into.columns, func(own column) bool { return strings.EqualFold(own.name, c.Name) })
		if at < 0 {
			at = slices.IndexFunc(j.into.columns, func(own column) bool { return source.Fold(own.name) == source.Fold(c.Name) })
		}
		if at < 0 && headless && len(chosen) == len(j.into.columns) {
			at = i
		}
		if at < 0 {
			return fmt.Errorf("column %s is not in the table %s, which has %s: rename or skip it, or add it to the table",
				c.Source, j.Name, join(j.into.columns, func(own column) string { return own.name }))
		}
		own := j.into.columns[at]
		if other, ok := taken[own.name]; ok {
			return fmt.Errorf("columns %s and %s would both go into %s: rename or skip one", other, c.Source, own.name)
		}
		if own.kind.SQL == "" {
			return fmt.Errorf("column %s of %s has a type that only a SQL script can fill: skip it", own.name, j.Name)
		}
		taken[own.name] = c.Source
		c.Name, c.Type, c.Fixed, c.Required, c.Skip = own.name, own.kind, true, own.required && !own.counter, own.computed
	}
	if opts.Mode != Update {
		return nil
	}
	return j.chooseMatch(opts)
}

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

// positions finds columns among the chosen ones. It returns nil unless all are there.
func (j *job) positions(wanted []string) (positions []int) {
	chosen := names(j.Chosen())
	for _, name := range wanted {
		at := slices.IndexFunc(chosen, func(own string) bool { return strings.EqualFold(own, name) })
		if at < 0 {
			return nil
		}
		positions = append(positions, at)
	}
	return positions
}

func (j *job) run(ctx context.Context, conn *sql.Conn, progress func(float64)) error {
	if j.into == nil {
		if _, err := conn.ExecContext(ctx, createStatement(j.Table)); err != nil {
			return fmt.Errorf("creating the table %s: %w", j.Name, err)
		}
	}
	rows := readAhead(ctx, j.Table, progress)
	var err error
	if len(j.match) == 0 {
		err = sqlserver.Load(ctx, conn, sqlserver.Loading{Table: j.Name, Columns: names(j.Chosen())}, rows)
	} else {
		err = j.update(ctx, conn, j.distinct(rows))
	}
	failed, ok := errors.AsType[*sqlserver.RowError](err)
	if !ok {
		return err
	}
	place := j.Place(failed.Line)
	if positions := j.positions(failed.Columns); positions != nil {
		place += ", column " + join(positions, func(at int) string { return j.Chosen()[at].Source })
	}
	return fmt.Errorf("%s: %w", place, failed.Err)
}

// readAhead reads and converts rows on another core while the earlier ones are stored.
func readAhead(ctx context.Context, t *source.Table, progress func(float64)) iter.Seq2[sqlserver.LoadRow, error] {
	type batch struct {
		rows  []sqlserver.LoadRow
		share float64
		err   error
	}
	const batchRows, batchBytes = 512, 1 << 20
	return func(yield func(sqlserver.LoadRow, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		batches := make(chan batch, 4)
		go func() {
			defer close(batches)
			var next batch
			size := 0
			for row, err := range t.Read(ctx, func(share float64) { next.share = share }) {
				if next.err = err; err != nil {
					break
				}
				next.rows, size = append(next.rows, sqlserver.LoadRow{Line: row.Line, Values: row.Values}), size+row.Size
				if len(next.rows) == batchRows || size > batchBytes {
					batches <- next
					next.rows, size = nil, 0
				}
			}
			batches <- next
		}()
		defer func() {
			cancel()
			for range batches { // the reader must end before its file is closed
			}
		}()
		for next := range batches {
			progress(next.share)
			for _, row := range next.rows {
				if !yield(row, nil) {
					return
				}
			}
			if next.err != nil {
				yield(sqlserver.LoadRow{}, next.err)
				return
			}
		}
	}
}

// distinct refuses a file that updates one row twice, since the first values would be lost.
func (j *job) distinct(rows iter.Seq2[sqlserver.LoadRow, error]) iter.Seq2[sqlserver.LoadRow, error] {
	columns, positions := j.Chosen(), j.positions(j.match)
	return func(yield func(sqlserver.LoadRow, error) bool) {
		lines := map[string]int{}
		for row, err := range rows {
			if err == nil && !slices.ContainsFunc(positions, func(at int) bool { return row.Values[at] == nil }) {
				key := join(positions, func(at int) string { return literal(row.Values[at], columns[at].Type) })
				if earlier := lines[key]; earlier > 0 {
					err = &sqlserver.RowError{Line: row.Line, Columns: j.match, Err: fmt.Errorf("the key %s is also at %s: keep one of the two", key, j.Place(earlier))}
				}
				lines[key] = row.Line
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func (j *job) update(ctx context.Context, conn *sql.Conn, rows iter.Seq2[sqlserver.LoadRow, error]) error {
	matches := func(i *index) bool { return slices.Equal(i.columns, j.match) }
	// An upsert is far quicker, but it matches on any unique key, needs a whole row, and fails on virtual columns.
	otherKeys := slices.ContainsFunc(j.into.indexes, func(i *index) bool {
		return matches(i) && !i.unique || !matches(i) && i.unique && j.positions(i.columns[:1]) != nil
	})
	partial := slices.ContainsFunc(j.into.columns, func(c column) bool { return !c.counter && j.positions([]string{c.name}) == nil })
	indexed := slices.ContainsFunc(j.into.indexes, matches)
	if indexed && !otherKeys && !partial {
		return sqlserver.Load(ctx, conn, sqlserver.Loading{Table: j.Name, Columns: names(j.Chosen()), Update: true}, rows)
	}
	if indexed {
		return j.updateEach(ctx, conn, rows)
	}
	alter := "ALTER TABLE " + quoteName(j.Name)
	if _, err := conn.ExecContext(ctx, alter+" ADD INDEX import_match "+nameList(j.match)); err != nil {
		return fmt.Errorf("rows of %s cannot be matched by %s: %w", j.Name, strings.Join(j.match, ", "), err)
	}
	if err := j.updateEach(ctx, conn, rows); err != nil {
		return err
	}
	_, err := conn.ExecContext(ctx, alter+" DROP INDEX import_match")
	return err
}

func (j *job) updateEach(ctx context.Context, conn *sql.Conn, rows iter.Seq2[sqlserver.LoadRow, error]) error {
	columns, match, all := j.Chosen(), j.positions(j.match), j.positions(names(j.Chosen()))
	for row, err := range rows {
		if err != nil {
			return err
		}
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
