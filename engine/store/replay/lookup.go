package replay

import (
	"context"
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Differs reports whether a table, or one row of it, differs between two roots.
func Differs(ctx context.Context, roots Roots, a, b protocol.Hash, object protocol.Object) (bool, error) {
	if a == b {
		return false, nil
	}
	return ask(ctx, roots, func(j *job) bool {
		x, y := j.open(a).find(object.Table), j.open(b).find(object.Table)
		if len(object.Key) == 0 || (x != nil && x.keyless()) || (y != nil && y.keyless()) {
			if x == nil || y == nil {
				return x != y
			}
			return x.id != y.id || x.saved.HashOf() != y.saved.HashOf()
		}
		if x != nil && y != nil && len(x.key) == len(y.key) && len(object.Key) != len(x.key) {
			check(fmt.Errorf("a row of %s is named by its primary key, which has %s", x.name, counted(len(x.key), "column")))
		}
		first, second := x.getSpelled(object.Key), y.getSpelled(object.Key)
		if first == nil || second == nil {
			return first != second
		}
		l := mapColumns(x.design, y.design)
		return len(x.columns) != len(y.columns) || slices.ContainsFunc(x.columns, func(c *column) bool {
			return l.forward[c.position] < 0 || !j.sameCell(l, c.position, first, second)
		})
	})
}

// getSpelled returns the row with a key that is spelled as MySQL prints it. A nil table has none.
func (t *table) getSpelled(key []string) *row {
	if t == nil {
		return nil
	}
	if like := t.parseKey(t.design, key); like != nil {
		return t.get(like)
	}
	return nil
}

// HasTable finds a table whatever the case of its name, and returns the name as the root spells it.
func HasTable(ctx context.Context, roots Roots, root protocol.Hash, table string) (string, bool, error) {
	name, err := ask(ctx, roots, func(j *job) string {
		if t := j.open(root).find(table); t != nil {
			return t.name
		}
		return ""
	})
	return name, name != "", err
}

// KeyAt spells the primary key of the row at a position in key order. It
// returns nil past the last row, and for a table that has no primary key.
func KeyAt(ctx context.Context, roots Roots, root protocol.Hash, table string, position uint64) ([]string, error) {
	return ask(ctx, roots, func(j *job) []string {
		t := j.open(root).find(table)
		if t == nil {
			check(fmt.Errorf("there is no table named %s", table))
		}
		if t.keyless() || position >= uint64(must(t.saved.Count())) {
			return nil
		}
		key, value, err := must(t.saved.IterOrdinalRange(j.ctx, position, position+1)).Next(j.ctx)
		check(err)
		return j.spellKey(t.design, t.decodeRow(entry{key, value}))
	})
}
