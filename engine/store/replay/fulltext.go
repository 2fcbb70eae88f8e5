package replay

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/fulltext"
)

// Dolt keeps a full-text index in hidden tables. Replay never merges those as
// data: it indexes the merged rows, as Dolt's SQL engine would have.

// wordTables lists the hidden tables behind a table's full-text indexes.
func (d *design) wordTables() []string {
	var names []string
	for _, x := range d.indexes {
		if x.IsFullText() {
			properties := x.FullTextProperties()
			names = append(names, properties.TableNameSlice()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// indexWords updates a full-text index for a row that changed.
func (t *table) indexWords(x *index, before, after *row) {
	if before != nil {
		t.countWords(x, before, -int64(before.count))
	}
	if after != nil {
		t.countWords(x, after, int64(after.count))
	}
}

func (t *table) countWords(x *index, r *row, copies int64) {
	names := x.FullTextProperties()
	positions, documents := t.db.table(names.PositionTable), t.db.table(names.DocCountTable)
	words, rows := t.db.table(names.GlobalCountTable), t.db.table(names.RowCountTable)
	ctx := t.sql()
	values := mapSlice(t.columns, func(c *column) any { return t.decode(c.codec, r.cells[c.position]) })
	digest, err := fulltext.HashRow(ctx, values)
	accept(err)
	key := []any{digest}
	if fulltext.KeyType(names.KeyType) != fulltext.KeyType_None {
		key = mapSlice(names.KeyPositions, func(position uint16) any { return values[position] })
	}
	parser, err := fulltext.NewDefaultParser(ctx, documents.columns[0].kind.(sql.TypeWithCollation).Collation(),
		mapSlice(x.columns(), func(position int) any { return values[position] })...)
	accept(err)

	present := rows.tally(copies, digest, parser.UniqueWordCount(ctx))
	longest := int(words.columns[0].kind.(sql.StringType).MaxCharacterLength())
	for {
		word, position, done, err := parser.Next(ctx)
		if accept(err); done {
			break
		}
		if len(word) <= longest {
			positions.keep(present, slices.Concat([]any{word}, key, []any{position}))
		}
	}
	for {
		word, done, err := parser.NextUnique(ctx)
		if accept(err); done {
			break
		}
		if len(word) <= longest {
			count, err := parser.DocumentCount(ctx, word)
			accept(err)
			documents.keep(present, slices.Concat([]any{word}, key, []any{count}))
			words.tally(copies, word)
		}
	}
}

func (t *table) rowOf(values []any) *row {
	return &row{count: 1, cells: mapSlice(t.columns, func(c *column) []byte { return t.encode(c.codec, values[c.position]) })}
}

// keep stores a row of a hidden table, or removes it.
func (t *table) keep(present bool, values []any) {
	if present {
		t.replace(nil, t.rowOf(values))
	} else {
		t.replace(t.rowOf(values), nil)
	}
}

// tally moves the count in a hidden table's second column, and reports whether any is left.
func (t *table) tally(by int64, key string, rest ...any) bool {
	values := append([]any{key, uint64(0)}, rest...)
	if found := t.get(t.rowOf(values)); found != nil {
		by += int64(t.decode(t.columns[1].codec, found.cells[1]).(uint64))
	}
	values[1] = uint64(max(by, 0))
	t.keep(by > 0, values)
	return by > 0
}
