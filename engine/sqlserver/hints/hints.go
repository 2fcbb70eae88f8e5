// Package hints works out, from the statements of a transaction, which of its
// changes are literal or additive. A claim is made only when it holds for every
// statement that changed the cell; all else counts as derived, which parks instead of merging.
package hints

import (
	"context"
	"maps"
	"slices"

	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store/replay"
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
	// steps holds the first statements one by one, for columns that were changed in more than one way.
	steps []step
}

// maxSteps bounds the statements of a transaction whose cells are told apart.
const maxSteps = 256

type step struct {
	before doltdb.RootValue
	tables map[string]*table
}

type table struct {
	columns                 map[string]kind
	inserts, derivedInserts bool
	deletes                 bool
	// opaque is set once the table has changed in a way that supports no claim.
	opaque bool
	// claimed holds the columns that some statement set to a constant or moved by one, and moved is set by the latter.
	claimed []string
	moved   bool
}

// Clone returns a copy that later statements do not affect.
func (s Set) Clone() Set {
	clone := Set{tables: maps.Clone(s.tables), steps: slices.Clip(s.steps)}
	for name, original := range clone.tables {
		copied := *original
		copied.columns, copied.claimed = maps.Clone(original.columns), slices.Clip(original.claimed)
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

// add takes in what one statement did.
func (s *Set) add(next step) {
	if len(s.steps) <= maxSteps {
		s.steps = append(s.steps, next)
	}
	for name, part := range next.tables {
		t := s.table(name)
		t.inserts, t.derivedInserts = t.inserts || part.inserts, t.derivedInserts || part.derivedInserts
		t.deletes, t.opaque = t.deletes || part.deletes, t.opaque || part.opaque
		for column, how := range part.columns {
			t.set(column, how)
			if how != derived && !part.opaque && !slices.Contains(t.claimed, column) {
				t.claimed = append(t.claimed, column)
			}
			t.moved = t.moved || how == additive
		}
	}
}

// Hints returns the claims, sorted by table, for a transaction that ended on root.
func (s Set) Hints(ctx context.Context, roots replay.Roots, root protocol.Hash) ([]protocol.Hint, error) {
	var hints []protocol.Hint
	hiddenAmount := false
	for _, name := range slices.Sorted(maps.Keys(s.tables)) {
		t := s.tables[name]
		hint := t.hint(name)
		if len(hint.Literal)+len(hint.Additive) < len(t.claimed) {
			cells, known, err := s.byCell(ctx, roots, root, name)
			if err != nil {
				return nil, err
			}
			if known {
				hint.Literal, hint.Additive = cells.Literal, cells.Additive
			}
			hiddenAmount = hiddenAmount || (t.moved && !known)
		}
		hints = append(hints, hint)
	}
	if hiddenAmount {
		// No part of a change that moves an amount may pass for another's.
		for i, hint := range hints {
			hints[i] = protocol.Hint{Table: hint.Table, Additive: hint.Additive}
		}
	}
	return slices.DeleteFunc(hints, func(hint protocol.Hint) bool {
		return !hint.LiteralInserts && !hint.PlainDeletes && len(hint.Literal)+len(hint.Additive) == 0
	}), nil
}

func (s Set) byCell(ctx context.Context, roots replay.Roots, root protocol.Hash, name string) (protocol.Hint, bool, error) {
	after, err := roots.ReadRoot(ctx, root)
	if err != nil || len(s.steps) > maxSteps {
		return protocol.Hint{}, false, err
	}
	steps := make([]replay.Step, len(s.steps))
	for i, statement := range slices.Backward(s.steps) {
		steps[i], after = replay.Step{Base: statement.before, Root: after}, statement.before
		if t := statement.tables[name]; t != nil {
			steps[i].Hints = []protocol.Hint{t.hint(name)}
		}
	}
	return replay.CellHint(ctx, roots, name, steps)
}

func (t *table) hint(name string) protocol.Hint {
	if t.opaque {
		return protocol.Hint{Table: name}
	}
	hint := protocol.Hint{Table: name, LiteralInserts: t.inserts && !t.derivedInserts, PlainDeletes: t.deletes}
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
