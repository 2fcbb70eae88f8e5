// Package bulk fills an empty table by writing its tree once, from left to
// right. Inserting row by row would search the tree for each row, and rewrite
// much of it for each batch whose keys are out of order.
package bulk

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb/durable"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	"github.com/dolthub/dolt/go/store/prolly"
	"github.com/dolthub/dolt/go/store/prolly/message"
	"github.com/dolthub/dolt/go/store/prolly/sort"
	"github.com/dolthub/dolt/go/store/prolly/tree"
	"github.com/dolthub/dolt/go/store/util/tempfiles"
	"github.com/dolthub/dolt/go/store/val"
	"github.com/dolthub/go-mysql-server/sql"
)

// Row is a value for each column given, and a number by which to report it.
type Row struct {
	Line   int
	Values []any
}

// RowError says which row could not be loaded.
type RowError struct {
	Line int
	// Columns are those at fault, if that is known.
	Columns []string
	Err     error
}

func (e *RowError) Error() string { return fmt.Sprintf("row %d: %v", e.Line, e.Err) }

// Unwrap returns the cause.
func (e *RowError) Unwrap() error { return e.Err }

func position(columns []string, name string) int {
	return slices.IndexFunc(columns, func(given string) bool { return strings.EqualFold(given, name) })
}

// CanFill reports whether a table is empty, has a key and no other index or
// check, and needs nothing computed when these columns are given.
func CanFill(ctx context.Context, table *doltdb.Table, columns []string) (bool, error) {
	design, err := table.GetSchema(ctx)
	if err != nil || schema.IsKeyless(design) || design.Indexes().Count() > 0 || design.Checks().Count() > 0 {
		return false, err
	}
	for _, c := range design.GetAllCols().GetColumns() {
		if c.Generated != "" || position(columns, c.Name) < 0 && !c.AutoIncrement {
			return false, nil
		}
	}
	data, err := table.GetRowData(ctx)
	if err != nil {
		return false, err
	}
	return data.Empty()
}

// packer makes the key or the rest of a stored row.
type packer struct {
	columns   []schema.Column
	positions []int
	builder   *val.TupleBuilder
	nodes     tree.NodeStore
	nextID    func(given any) (uint64, error)
}

func (p *packer) pack(ctx *sql.Context, row Row) (val.Tuple, error) {
	for i, c := range p.columns {
		var value any
		var err error
		if p.positions[i] >= 0 {
			value = row.Values[p.positions[i]]
		}
		if c.AutoIncrement {
			value, err = p.id(ctx, c, value)
		} else if value == nil && !c.IsNullable() {
			err = sql.ErrInsertIntoNonNullableProvidedNull.New(c.Name)
		}
		if err == nil {
			err = tree.PutField(ctx, p.nodes, p.builder, i, value)
		}
		if err != nil {
			return nil, &RowError{Line: row.Line, Columns: []string{c.Name}, Err: err}
		}
	}
	return p.builder.Build(p.nodes.Pool())
}

// id keeps any id that is given, even 0, and draws one otherwise.
func (p *packer) id(ctx *sql.Context, c schema.Column, given any) (any, error) {
	kind := c.TypeInfo.ToSqlType()
	if given != nil {
		sign, err := kind.Compare(ctx, given, 0)
		if sign > 0 {
			_, err = p.nextID(given)
		}
		return given, err
	}
	id, err := p.nextID(nil)
	if err != nil {
		return nil, err
	}
	value, inRange, err := kind.Convert(ctx, id)
	if inRange != sql.InRange {
		err = sql.ErrValueOutOfRange.New(id, kind)
	}
	return value, err
}

// Rows that come out of order are sorted in runs of runBytes, and merged maxRuns at a time.
// The sorter gives each open run buffers of that size too.
const (
	runBytes = 1 << 20
	maxRuns  = 16
)

// Fill returns the table with the rows in it. Their values must already have the
// columns' types. NextID is told each AUTO_INCREMENT value, or nil to draw one.
func Fill(ctx *sql.Context, table *doltdb.Table, columns []string, rows iter.Seq2[Row, error], nextID func(given any) (uint64, error)) (*doltdb.Table, error) {
	design, err := table.GetSchema(ctx)
	if err != nil {
		return nil, err
	}
	nodes := table.NodeStore()
	keys, values := design.GetMapDescriptors(nodes)
	newPacker := func(own *schema.ColCollection, layout *val.TupleDesc) *packer {
		p := &packer{columns: own.GetColumns(), builder: val.NewTupleBuilder(layout, nodes), nodes: nodes, nextID: nextID}
		for _, c := range p.columns {
			p.positions = append(p.positions, position(columns, c.Name))
		}
		return p
	}
	keyPacker, valuePacker := newPacker(design.GetPKCols(), keys), newPacker(design.GetNonPKCols(), values)
	inOrder, err := tree.NewEmptyChunker(ctx, nodes, message.NewProllyMapSerializer(values, nodes.Pool()))
	if err != nil {
		return nil, err
	}
	stragglers := sort.NewTupleSorter(runBytes, maxRuns, func(a, b val.Tuple) bool {
		order := keys.Compare(ctx, record(a).key(), record(b).key())
		return order < 0 || order == 0 && record(a).line() < record(b).line()
	}, tempfiles.MovableTempFileProvider)
	defer stragglers.Close()

	var last val.Tuple
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		key, err := keyPacker.pack(ctx, row)
		if err != nil {
			return nil, err
		}
		value, err := valuePacker.pack(ctx, row)
		if err != nil {
			return nil, err
		}
		if last == nil || keys.Compare(ctx, last, key) < 0 {
			last, err = key, inOrder.AddPair(ctx, tree.Item(key), tree.Item(value))
		} else {
			err = stragglers.Insert(ctx, val.Tuple(newRecord(row.Line, key, value)))
		}
		if err != nil {
			return nil, err
		}
	}
	root, err := inOrder.Done(ctx)
	if err != nil {
		return nil, err
	}
	sorted, err := stragglers.Flush(ctx)
	if err != nil {
		return nil, err
	}
	defer sorted.Close()
	m := &merger{into: prolly.NewMap(root, nodes, keys, values), keyNames: design.GetPKCols().GetColumnNames()}
	if m.sorted, err = sorted.IterAll(ctx); err != nil {
		return nil, err
	}
	defer m.sorted.Close()
	whole, err := prolly.MutateMapWithTupleIter(ctx, m.into, m)
	if err = errors.Join(m.err, err); err != nil {
		return nil, err
	}
	return table.UpdateRows(ctx, durable.IndexFromProllyMap(whole))
}

// record is a line, the size of a key, the key and the rest of a row.
type record []byte

const recordHeader = 12

func newRecord(line int, key, value val.Tuple) record {
	r := binary.LittleEndian.AppendUint64(make([]byte, 0, recordHeader+len(key)+len(value)), uint64(line))
	return append(append(binary.LittleEndian.AppendUint32(r, uint32(len(key))), key...), value...)
}

func (r record) line() int        { return int(binary.LittleEndian.Uint64(r)) }
func (r record) keyEnd() int      { return recordHeader + int(binary.LittleEndian.Uint32(r[8:])) }
func (r record) key() val.Tuple   { return val.Tuple(r[recordHeader:r.keyEnd()]) }
func (r record) value() val.Tuple { return val.Tuple(r[r.keyEnd():]) }

// merger hands over sorted records until one repeats a key.
type merger struct {
	sorted   sort.KeyIter
	into     prolly.Map
	keyNames []string
	last     val.Tuple
	err      error
}

func (m *merger) Next(ctx context.Context) (key, value val.Tuple) {
	if m.err != nil {
		return nil, nil
	}
	next, err := m.sorted.Next(ctx)
	if errors.Is(err, io.EOF) {
		return nil, nil
	} else if m.err = errors.Join(err, ctx.Err()); m.err != nil {
		return nil, nil
	}
	r, keys := record(next), m.into.KeyDesc()
	taken := m.last != nil && keys.Compare(ctx, m.last, r.key()) == 0
	if m.last = r.key(); !taken {
		taken, m.err = m.into.Has(ctx, m.last)
	}
	if taken {
		m.err = &RowError{Line: r.line(), Columns: m.keyNames, Err: fmt.Errorf("an earlier row has the same key %s", keys.Format(ctx, m.last))}
	}
	return r.key(), r.value()
}
