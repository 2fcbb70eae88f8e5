package direct

import (
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb/durable"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	"github.com/dolthub/dolt/go/store/prolly"
	"github.com/dolthub/dolt/go/store/prolly/tree"
	"github.com/dolthub/dolt/go/store/val"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/sqlserver/designs"
)

// oneRow is a table in which the SQL engine sees at most the row with a given key.
type oneRow struct {
	table designs.Table
	// wanted has the key's values in their columns.
	wanted sql.Row

	// rows and key are set once the row has been read.
	rows prolly.Map
	key  val.Tuple
}

func (t *oneRow) Name() string               { return t.table.Name }
func (t *oneRow) String() string             { return t.table.Name }
func (t *oneRow) Schema() sql.Schema         { return t.table.Columns }
func (t *oneRow) Collation() sql.CollationID { return sql.CollationID(t.table.Schema.GetCollation()) }

type onlyPartition struct{}

func (onlyPartition) Key() []byte { return nil }

func (t *oneRow) Partitions(*sql.Context) (sql.PartitionIter, error) {
	return sql.PartitionsToPartitionIter(onlyPartition{}), nil
}

func (t *oneRow) PartitionRows(ctx *sql.Context, _ sql.Partition) (sql.RowIter, error) {
	row, err := t.read(ctx, nil)
	if row == nil {
		return sql.RowsToRowIter(), err
	}
	return sql.RowsToRowIter(row), err
}

// read returns the row's cells at these positions, or all of them. It returns nil if there is no such row.
func (t *oneRow) read(ctx *sql.Context, positions []int) (row sql.Row, err error) {
	index, err := t.table.Stored.GetRowDataWithDescriptors(ctx, t.table.Key, t.table.Value)
	if err != nil {
		return nil, err
	}
	if t.rows, err = durable.ProllyMapFromIndex(index); err != nil {
		return nil, err
	}
	wanted, err := t.pack(ctx, t.table.Schema.GetPKCols(), t.table.Key, t.wanted)
	if err != nil {
		return nil, err
	}
	err = t.rows.Get(ctx, wanted, func(key, value val.Tuple) (err error) {
		if t.key = key; key != nil {
			row, err = t.unpack(ctx, key, value, positions)
		}
		return err
	})
	return row, err
}

func (t *oneRow) unpack(ctx *sql.Context, key, value val.Tuple, positions []int) (row sql.Row, err error) {
	design := t.table.Schema
	if row = make(sql.Row, len(positions)); positions == nil {
		row = make(sql.Row, len(t.table.Columns))
	}
	for i := range row {
		at := i
		if positions != nil {
			at = positions[i]
		}
		tag := design.GetAllCols().Tags[at]
		if field, ok := design.GetNonPKCols().TagToIdx[tag]; ok {
			row[i], err = tree.GetField(ctx, t.table.Value, field, value, t.rows.NodeStore())
		} else {
			row[i], err = tree.GetField(ctx, t.table.Key, design.GetPKCols().TagToIdx[tag], key, t.rows.NodeStore())
		}
		if err != nil {
			return nil, err
		}
	}
	return row, nil
}

// pack makes the key or the rest of a stored row.
func (t *oneRow) pack(ctx *sql.Context, part *schema.ColCollection, layout *val.TupleDesc, row sql.Row) (val.Tuple, error) {
	nodes, positions := t.rows.NodeStore(), t.table.Schema.GetAllCols().TagToIdx
	builder := val.NewTupleBuilder(layout, nodes)
	for field, tag := range part.Tags {
		if err := tree.PutField(ctx, nodes, builder, field, row[positions[tag]]); err != nil {
			return nil, err
		}
	}
	return builder.Build(nodes.Pool())
}
