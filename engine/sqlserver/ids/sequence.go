package ids

import (
	"context"
	"errors"
	"io"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb/durable"
	"github.com/dolthub/dolt/go/libraries/doltcore/schema"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/dolt/go/store/prolly"
	"github.com/dolthub/dolt/go/store/prolly/tree"
	"github.com/dolthub/dolt/go/store/val"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// sequence draws one table's ids for the length of one statement.
type sequence struct {
	name     string
	table    *doltdb.Table // nil while the column is still being added
	schema   schema.Schema
	column   schema.Column
	counters *Counters
	layout   layout
	span     span
	// stored is the table's AUTO_INCREMENT option. Only the creator moves it, so
	// that it stays in the creator's range and dumps read as they do in MySQL.
	stored uint64
	counts bool
	// floor is the lowest id above those in the data, or 0 before the first draw.
	floor uint64
}

func newSequence(ctx context.Context, root doltdb.RootValue, name string, slot int, counters *Counters) (*sequence, error) {
	s := &sequence{name: name, counters: counters, stored: 1}
	table, _, ok, err := doltdb.GetTableInsensitive(ctx, root, doltdb.TableName{Name: name})
	if ok && err == nil {
		s.schema, err = table.GetSchema(ctx)
	}
	if err != nil {
		return nil, err
	}
	if ok {
		s.column, ok = schema.GetAutoIncrementColumn(s.schema)
	}
	if !ok {
		// The same migration must number the same rows alike on every device.
		s.counters, s.layout = privateCounters(), layouts[types.Int64.Type()]
		s.span = s.layout.whole()
		return s, nil
	}
	if s.stored, err = table.GetAutoIncrementValue(ctx); err != nil {
		return nil, err
	}
	s.table, s.layout = table, layouts[s.column.TypeInfo.ToSqlType().Type()]
	s.span, s.counts = s.layout.spanOf(slot), slot == 0 || s.layout.width == 0
	if s.counts && !s.span.has(s.stored) {
		s.span = s.layout.whole()
	}
	return s, nil
}

func privateCounters() *Counters { return &Counters{next: map[string]map[uint64]uint64{}} }

// draw returns the next id. Past the column's limit the engine refuses the value.
func (s *sequence) draw(ctx *sql.Context) (uint64, error) {
	if s.floor == 0 {
		highest, err := s.highest(ctx, s.span.last)
		if err != nil {
			return 0, err
		}
		if s.floor = max(highest+1, s.span.first); s.counts {
			s.floor = max(s.floor, s.stored)
		}
	}
	id := s.counters.draw(s.name, s.span, s.floor)
	if !s.span.has(id) && s.span != s.layout.whole() {
		s.span = s.layout.whole()
		highest, err := s.highest(ctx, s.span.last)
		if err != nil {
			return 0, err
		}
		s.floor = max(highest+1, id)
		return s.draw(ctx)
	}
	if s.counts && s.span.has(id) {
		s.stored = max(s.stored, id+1)
	}
	return id, nil
}

// use notes an id that was given and not drawn.
func (s *sequence) use(id uint64) {
	if !s.span.has(id) {
		return
	}
	s.counters.pass(s.name, s.span, id)
	if s.counts {
		s.stored = max(s.stored, id+1)
	}
}

// highest returns the greatest id in the table that is at most limit, or 0.
func (s *sequence) highest(ctx *sql.Context, limit uint64) (uint64, error) {
	if s.table == nil {
		return 0, nil
	}
	index, field, err := s.index(ctx)
	if err != nil {
		return 0, err
	}
	keys := index.KeyDesc()
	var iter prolly.MapIter
	if field == 0 && limit < s.layout.limit {
		iter, err = s.below(ctx, index, limit+1)
	} else {
		iter, err = index.IterAllReverse(ctx)
	}
	var highest uint64
	for err == nil {
		var key val.Tuple
		if key, _, err = iter.Next(ctx); err != nil {
			break
		}
		value, err := tree.GetField(ctx, keys, field, key, index.NodeStore())
		if err != nil {
			return 0, err
		}
		if sign, err := s.column.TypeInfo.ToSqlType().Compare(ctx, value, 0); value != nil && err == nil && sign > 0 {
			if id, err := dsess.CoerceAutoIncrementValue(ctx, value); err == nil && id <= limit {
				highest = max(highest, id)
			}
		}
		if field == 0 {
			return highest, nil
		}
	}
	if errors.Is(err, io.EOF) {
		return highest, nil
	}
	return 0, err
}

func (s *sequence) below(ctx *sql.Context, index prolly.Map, stop uint64) (prolly.MapIter, error) {
	value, _, err := s.column.TypeInfo.ToSqlType().Convert(ctx, stop)
	if err != nil {
		return nil, err
	}
	prefix := index.KeyDesc().PrefixDesc(1)
	builder := val.NewTupleBuilder(prefix, index.NodeStore())
	if err := tree.PutField(ctx, index.NodeStore(), builder, 0, value); err != nil {
		return nil, err
	}
	key, err := builder.Build(index.Pool())
	if err != nil {
		return nil, err
	}
	return index.IterRangeReverse(ctx, prolly.LesserRange(key, prefix))
}

// index returns the index in which the column comes earliest, and its place there.
func (s *sequence) index(ctx context.Context) (prolly.Map, int, error) {
	name, place := "", -1
	if at, ok := s.schema.GetPKCols().TagToIdx[s.column.Tag]; ok {
		place = at
	}
	for _, candidate := range s.schema.Indexes().AllIndexes() {
		for at, tag := range candidate.IndexedColumnTags() {
			if tag == s.column.Tag && (place < 0 || at < place) {
				name, place = candidate.Name(), at
			}
		}
	}
	if place < 0 {
		return prolly.Map{}, 0, sql.ErrWrongAutoKey.New()
	}
	data, err := s.table.GetRowData(ctx)
	if name != "" {
		data, err = s.table.GetIndexRowData(ctx, name)
	}
	if err != nil {
		return prolly.Map{}, 0, err
	}
	index, err := durable.ProllyMapFromIndex(data)
	return index, place, err
}
