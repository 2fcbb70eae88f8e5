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

// storedRows is a table's tree, and translates between its entries and the SQL engine's rows.
type storedRows struct {
	prolly.Map
	design *designs.Design
}

func openRows(ctx *sql.Context, table designs.Table) (storedRows, error) {
	index, err := table.Stored.GetRowDataWithDescriptors(ctx, table.Key, table.Value)
	if err != nil {
		return storedRows{}, err
	}
	rows, err := durable.ProllyMapFromIndex(index)
	return storedRows{rows, table.Design}, err
}

// find returns the entry with a row's key, or nil.
func (s storedRows) find(ctx *sql.Context, row sql.Row) (key, value val.Tuple, err error) {
	wanted, err := s.packKey(ctx, row)
	if err != nil {
		return nil, nil, err
	}
	err = s.Get(ctx, wanted, func(k, v val.Tuple) error {
		key, value = k, v
		return nil
	})
	return key, value, err
}

func (s storedRows) packKey(ctx *sql.Context, row sql.Row) (val.Tuple, error) {
	return s.pack(ctx, s.design.Schema.GetPKCols(), s.design.Key, row)
}

func (s storedRows) packValue(ctx *sql.Context, row sql.Row) (val.Tuple, error) {
	return s.pack(ctx, s.design.Schema.GetNonPKCols(), s.design.Value, row)
}

func (s storedRows) pack(ctx *sql.Context, part *schema.ColCollection, layout *val.TupleDesc, row sql.Row) (val.Tuple, error) {
	nodes, positions := s.NodeStore(), s.design.Schema.GetAllCols().TagToIdx
	builder := val.NewTupleBuilder(layout, nodes)
	for field, tag := range part.Tags {
		if err := tree.PutField(ctx, nodes, builder, field, row[positions[tag]]); err != nil {
			return nil, err
		}
	}
	return builder.Build(nodes.Pool())
}

func allPositions(design *designs.Design) []int {
	positions := make([]int, len(design.Columns))
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// unpacker makes rows of some columns.
type unpacker struct {
	nodes tree.NodeStore
	cells []cell
}

type cell struct {
	layout *val.TupleDesc
	field  int
	inKey  bool
	widen  bool
}

// unpacker picks the columns at these positions. Rows that go straight to a client get
// an INT as the int64 that it would be copied into.
func (s storedRows) unpacker(positions []int, forClient bool) unpacker {
	columns := s.design.Schema
	u := unpacker{s.NodeStore(), make([]cell, len(positions))}
	for i, at := range positions {
		tag, c := columns.GetAllCols().Tags[at], cell{layout: s.design.Key}
		if c.field, c.inKey = columns.GetPKCols().TagToIdx[tag]; !c.inKey {
			c.layout, c.field = s.design.Value, columns.GetNonPKCols().TagToIdx[tag]
		}
		c.widen = forClient && c.layout.Types[c.field].Enc == val.Int32Enc
		u.cells[i] = c
	}
	return u
}

func (u unpacker) unpack(ctx *sql.Context, key, value val.Tuple) (row sql.Row, err error) {
	row = make(sql.Row, len(u.cells))
	for i, c := range u.cells {
		part := value
		if c.inKey {
			part = key
		}
		if !c.widen {
			if row[i], err = tree.GetField(ctx, c.layout, c.field, part, u.nodes); err != nil {
				return nil, err
			}
		} else if number, ok := c.layout.GetInt32(c.field, part); ok {
			row[i] = int64(number)
		}
	}
	return row, nil
}
