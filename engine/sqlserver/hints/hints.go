// Package hints works out, from the statements of a transaction, which of its
// changes are literal or additive. A claim is made only when it holds for every
// statement; all else counts as derived, which parks instead of merging.
package hints

import (
	"maps"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

type kind uint8

const (
	literal kind = iota + 1
	additive
	derived
)

// Set holds what is known of a transaction's writes. The zero value is empty.
type Set struct {
	tables map[string]*table
}

type table struct {
	columns                 map[string]kind
	inserts, derivedInserts bool
	deletes                 bool
	// opaque is set once the table has changed in a way that supports no claim.
	opaque bool
}

// Clone returns a copy that later statements do not affect.
func (s Set) Clone() Set {
	clone := Set{tables: maps.Clone(s.tables)}
	for name, original := range clone.tables {
		copied := *original
		copied.columns = maps.Clone(original.columns)
		clone.tables[name] = &copied
	}
	return clone
}

func (s *Set) table(name string) *table {
	if s.tables == nil {
		s.tables = map[string]*table{}
	}
	if s.tables[name] == nil {
		s.tables[name] = &table{}
	}
	return s.tables[name]
}

func (t *table) set(column string, how kind) {
	if t.columns == nil {
		t.columns = map[string]kind{}
	}
	if before := t.columns[column]; before != 0 && before != how {
		how = derived
	}
	t.columns[column] = how
}

// Hints returns the claims, sorted by table.
func (s Set) Hints() []protocol.Hint {
	var hints []protocol.Hint
	for _, name := range slices.Sorted(maps.Keys(s.tables)) {
		hint := s.tables[name].hint()
		if hint.LiteralInserts || hint.PlainDeletes || len(hint.Literal)+len(hint.Additive) > 0 {
			hint.Table = name
			hints = append(hints, hint)
		}
	}
	return hints
}

func (t *table) hint() protocol.Hint {
	if t.opaque {
		return protocol.Hint{}
	}
	hint := protocol.Hint{LiteralInserts: t.inserts && !t.derivedInserts, PlainDeletes: t.deletes}
	// A row that is deleted and inserted again looks like an update of every cell.
	replaced := t.inserts && t.deletes
	for _, column := range slices.Sorted(maps.Keys(t.columns)) {
		how := t.columns[column]
		switch {
		case how == literal && (!replaced || !t.derivedInserts):
			hint.Literal = append(hint.Literal, column)
		case how == additive && !replaced:
			hint.Additive = append(hint.Additive, column)
		}
		// The update may have hit an inserted row, which is then no longer as spelled out.
		hint.LiteralInserts = hint.LiteralInserts && how == literal
	}
	return hint
}
