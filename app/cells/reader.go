package cells

import (
	"context"
	"database/sql"
	"errors"

	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

// Reader reads the rows of one result.
type Reader struct {
	Names []string
	Kinds []Kind
	Types []*sql.ColumnType
	// Raw leaves binary values as they are, instead of spelling them as 0x and hexadecimal.
	Raw bool

	rows    *sql.Rows
	values  []any
	targets []any
}

// Query runs a statement. The caller closes the Reader.
func Query(ctx context.Context, from Querier, query string) (*Reader, error) {
	rows, err := from.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, errors.Join(err, rows.Close())
	}
	r := &Reader{rows: rows, Types: types, values: make([]any, len(types))}
	for i, column := range types {
		r.Names = append(r.Names, column.Name())
		r.Kinds = append(r.Kinds, KindOf(column.DatabaseTypeName()))
		r.targets = append(r.targets, &r.values[i])
	}
	return r, nil
}

// Close drops the rows that were not read. Each has reported any error.
func (r *Reader) Close() { _ = r.rows.Close() }

// Each calls use with every row, until it returns an error.
func (r *Reader) Each(use func(row []Cell) error) error {
	for r.rows.Next() {
		if err := r.rows.Scan(r.targets...); err != nil {
			return err
		}
		row := make([]Cell, len(r.values))
		for i, value := range r.values {
			row[i] = sqlserver.Text(value, r.Types[i])
			if row[i] != nil && !r.Raw && r.Kinds[i].IsBytes() {
				row[i] = new(Hex(*row[i]))
			}
		}
		if err := use(row); err != nil {
			return err
		}
	}
	return r.rows.Err()
}

// Querier is a connection, transaction or snapshot.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Each runs a query and calls use with every row.
func Each(ctx context.Context, from Querier, query string, use func(row []Cell) error) error {
	reader, err := Query(ctx, from, query)
	if err != nil {
		return err
	}
	defer reader.Close()
	return reader.Each(use)
}

// All runs a query and returns its rows.
func All(ctx context.Context, from Querier, query string) (all [][]Cell, err error) {
	err = Each(ctx, from, query, func(row []Cell) error {
		all = append(all, row)
		return nil
	})
	return all, err
}
