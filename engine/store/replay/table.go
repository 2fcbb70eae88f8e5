package replay

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb/durable"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/prolly"
	"github.com/dolthub/dolt/go/store/val"

	"github.com/doltswarm/doltswarm/engine/store/patch"
)

// maxPendingRows bounds the edits that a table holds in memory. It keeps each
// index below the size at which Dolt flushes it and then reports no edits.
const maxPendingRows = 16 << 10

// table is one table of a database, with any edits that are not yet flushed.
type table struct {
	*job
	*design
	db   *database
	name string
	contents
	// dimensions holds the length of the vectors in each vector index, once known.
	dimensions map[*index]int
}

type contents struct {
	stored *doltdb.Table
	// address is unset while there are edits.
	address hash.Hash
	saved   prolly.Map
	edits   *prolly.MutableMap
	entries map[*index]prolly.MutableMapInterface
	pending int
	// sole is the only edit to the rows, if there is just one and it cannot be undone.
	sole *entry
}

func (db *database) newTable(name string, stored *doltdb.Table, address hash.Hash) *table {
	t := &table{job: db.job, design: db.designOf(stored), db: db, name: name}
	t.load(stored, address)
	return t
}

func (t *table) load(stored *doltdb.Table, address hash.Hash) {
	rows := must(durable.ProllyMapFromIndex(must(stored.GetRowDataWithDescriptors(t.ctx, t.keyDesc, t.valueDesc))))
	t.contents = contents{stored: stored, address: address, saved: rows}
}

// emptied returns a table of the same design with no rows, which is not yet in any root.
func (db *database) emptied(t *table) *table {
	stored := must(doltdb.NewEmptyTable(db.ctx, db.values, db.nodes, t.schema))
	return db.newTable(t.name, stored, must(stored.HashOf()))
}

// get returns the row that has the same key as like, or nil.
func (t *table) get(like *row) *row {
	if !t.keyless() && slices.ContainsFunc(t.key, func(position int) bool { return like.cells[position] == nil }) {
		return nil
	}
	return t.decodeRow(t.lookUp(t.keyOf(like)))
}

func (t *table) lookUp(key val.Tuple) (found entry) {
	keep := func(key, value val.Tuple) error {
		found = entry{key, value}
		return nil
	}
	if t.edits != nil {
		check(t.edits.Get(t.ctx, key, keep))
	} else {
		check(t.saved.Get(t.ctx, key, keep))
	}
	return found
}

func (t *table) order(a, b []byte) int { return t.keyDesc.Compare(t.ctx, a, b) }

// changesFrom yields the rows that differ from those of a table whose rows are
// laid out the same way, or all rows if from is nil.
func (t *table) changesFrom(from *table) iter.Seq2[*row, *row] {
	return func(yield func(before, after *row) bool) {
		t.flush()
		diff := t.diffTrees(nil, t.saved.Node(), t.order)
		if from != nil {
			from.flush()
			diff = t.diffTrees(from.saved.Node(), t.saved.Node(), t.order)
		}
		for before, after := range diff {
			if !yield(t.decodeRow(before), t.decodeRow(after)) {
				return
			}
		}
	}
}

func (t *table) rows() iter.Seq[*row] {
	return func(yield func(*row) bool) {
		t.changesFrom(nil)(func(_, r *row) bool { return yield(r) })
	}
}

func (t *table) beginEdits() {
	if t.edits == nil {
		unedited := t.contents
		unedited.entries = nil
		t.undoLog.note(func() { t.contents = unedited })
		t.edits, t.address = t.saved.Mutate(), hash.Hash{}
	}
}

// raiseCounter moves the AUTO_INCREMENT counter up to that of another table.
func (t *table) raiseCounter(other *table) {
	next := must(other.stored.GetAutoIncrementValue(t.ctx))
	if next > must(t.stored.GetAutoIncrementValue(t.ctx)) {
		t.beginEdits()
		previous := t.stored
		t.undoLog.note(func() { t.stored = previous })
		t.stored = must(t.stored.SetAutoIncrementValue(t.ctx, next))
	}
}

// replace stores after in place of before, and updates the indexes. Either may be nil. It checks nothing.
func (t *table) replace(before, after *row) {
	t.beginEdits()
	key := t.keyOf(either(after, before))
	var value val.Tuple
	if after != nil {
		value = t.valueOf(after)
	}
	if t.sole = nil; !t.edits.HasEdits() && t.undoLog == nil {
		t.sole = &entry{key, value}
	}
	t.set(t.edits, key, value)
	t.reindex(t.indexes, key, before, after)
}

// reindex moves a row's entries in some of the indexes, which completes an edit.
func (t *table) reindex(indexes []*index, key val.Tuple, before, after *row) {
	if len(indexes) > 0 {
		before, _ = t.generate(t.design, before, false)
		after, _ = t.generate(t.design, after, false)
	}
	for _, x := range indexes {
		if x.IsVector() && after != nil {
			t.checkVector(x, after)
		}
		if x.IsFullText() {
			t.indexWords(x, before, after)
			continue
		}
		removed, added := t.entryOf(x, before, key), t.entryOf(x, after, key)
		if bytes.Equal(removed, added) {
			continue
		}
		if removed != nil {
			t.set(t.entriesOf(x), removed, nil)
		}
		if added != nil {
			t.set(t.entriesOf(x), added, val.EmptyTuple)
		}
	}
	if t.pending++; t.pending >= maxPendingRows && t.undoLog == nil {
		t.flush()
	}
}

// set puts a value in a tree, or deletes the key if value is nil.
func (t *table) set(tree prolly.MutableMapInterface, key, value val.Tuple) {
	apply := func(key, value val.Tuple) {
		if value == nil {
			check(tree.Delete(t.ctx, key))
		} else {
			check(tree.Put(t.ctx, key, value))
		}
	}
	if t.undoLog != nil {
		previous := entry{key: key}
		if plain, ok := tree.(*prolly.MutableMap); ok {
			check(plain.Get(t.ctx, key, func(key, value val.Tuple) error {
				if key != nil {
					previous = entry{key, value}
				}
				return nil
			}))
		} else {
			t.undoLog.giveUp()
		}
		t.undoLog.note(func() { apply(previous.key, previous.value) })
	}
	apply(key, value)
}

func (t *table) entriesOf(x *index) prolly.MutableMapInterface {
	if t.entries[x] == nil {
		if t.entries == nil {
			t.entries = map[*index]prolly.MutableMapInterface{}
		}
		stored := must(must(t.stored.GetIndexSet(t.ctx)).GetIndex(t.ctx, t.schema, x.layout, x.Name()))
		t.entries[x] = durable.MapFromIndex(stored).MutateInterface()
	}
	return t.entries[x]
}

// indexed returns a row's fields as an index stores them.
func (t *table) indexed(x *index, r *row) [][]byte {
	fields := r.pick(x.fields)
	for field, position := range x.fields {
		if c := t.columns[position]; x.prefix(field) > 0 || c.encoding != x.codecs[field].encoding {
			fields[field] = t.encode(x.codecs[field], must(val.TrimValueToPrefixLength(t.ctx, t.decode(c.codec, fields[field]), x.prefix(field))))
		}
	}
	return fields
}

func (t *table) entryOf(x *index, r *row, key val.Tuple) val.Tuple {
	if r == nil {
		return nil
	}
	fields := t.indexed(x, r)
	if t.keyless() {
		fields = append(fields, key.GetField(0))
	}
	return val.NewTuple(buffers, fields...)
}

// matching returns up to limit rows whose first fields in an index are these. A nil index is the primary key.
func (t *table) matching(x *index, fields [][]byte, limit int) []*row {
	span := prolly.Range{Desc: t.keyDesc, Fields: mapSlice(fields, func(field []byte) prolly.RangeField {
		bound := prolly.Bound{Binding: true, Inclusive: true, Value: field}
		return prolly.RangeField{Lo: bound, Hi: bound, BoundsAreEqual: true}
	})}
	var found prolly.MapIter
	switch {
	case x != nil:
		span.Desc = x.desc
		found = must(t.entriesOf(x).IterRange(t.ctx, span))
	case t.edits != nil:
		found = must(t.edits.IterRange(t.ctx, span))
	default:
		found = must(t.saved.IterRange(t.ctx, span))
	}
	var rows []*row
	for len(rows) < limit {
		key, value, err := found.Next(t.ctx)
		if errors.Is(err, io.EOF) {
			break
		}
		check(err)
		e := entry{key, value}
		if x != nil {
			e = t.lookUp(t.primaryKeyIn(x, key))
		}
		if e.key != nil {
			rows = append(rows, t.decodeRow(e))
		}
	}
	return rows
}

func (t *table) primaryKeyIn(x *index, indexKey val.Tuple) val.Tuple {
	if t.keyless() {
		return val.NewTuple(buffers, indexKey.GetField(len(x.fields)))
	}
	return val.NewTuple(buffers, mapSlice(t.key, func(position int) []byte {
		return indexKey.GetField(slices.Index(x.fields, position))
	})...)
}

// flush writes the edits to the table's trees.
func (t *table) flush() {
	if t.edits == nil {
		return
	}
	t.undoLog.giveUp()
	stored := t.stored
	if len(t.entries) > 0 {
		set := must(stored.GetIndexSet(t.ctx))
		for _, x := range t.indexes {
			if entries := t.entries[x]; entries != nil && entries.HasEdits() {
				set = must(set.PutIndex(t.ctx, x.Name(), durable.IndexFromMapInterface(must(entries.MapInterface(t.ctx)))))
			}
		}
		stored = must(stored.SetIndexSet(t.ctx, set))
	}
	stored = must(stored.UpdateRows(t.ctx, durable.IndexFromProllyMap(must(t.editedRows()))))
	t.load(stored, must(stored.HashOf()))
}

func (t *table) editedRows() (prolly.Map, error) {
	if t.sole != nil {
		return patch.Replace(t.ctx, t.saved, t.sole.key, t.sole.value)
	}
	return t.edits.Map(t.ctx)
}
