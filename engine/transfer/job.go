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
	var err error
	if len(j.match) == 0 {
		err = j.add(ctx, conn, readAhead(ctx, j.Table, progress))
	} else {
		err = j.update(ctx, conn, progress)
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

type loadRows = iter.Seq2[sqlserver.LoadRow, error]

func (j *job) add(ctx context.Context, conn *sql.Conn, rows loadRows) error {
	return sqlserver.Load(ctx, conn, sqlserver.Loading{Table: j.Name, Columns: names(j.Chosen())}, rows)
}

// readAhead reads and converts rows on another core while the earlier ones are stored.
func readAhead(ctx context.Context, t *source.Table, progress func(float64)) loadRows {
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
