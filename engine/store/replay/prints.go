package replay

import (
	"context"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// maxPrints bounds the rows of one table that an event lists.
const maxPrints = 16

// listsRows reports whether each key has one spelling, so that a digest of it
// stays good whatever later happens to the table's collation.
func (t *table) listsRows() bool {
	return t != nil && !t.keyless() && !slices.ContainsFunc(t.key, func(position int) bool {
		text, ok := t.columns[position].kind.(sql.StringType)
		return ok && !isBinary(t.columns[position]) && text.Collation() != sql.Collation_utf8mb4_0900_bin
	})
}

// rowPrints returns the digests of the changed rows' keys, or nil if they are many.
func (p *pair) rowPrints() (prints []uint64) {
	if !p.after.listsRows() {
		return nil
	}
	for before, after := range p.rows() {
		if len(prints) == maxPrints {
			return nil
		}
		prints = append(prints, end{p.after, p.after.key}.digest(either(after, before)))
	}
	return prints
}

// RowPrint returns the digest by which TableChange.Rows would list a row, if that table's rows are listed.
func RowPrint(ctx context.Context, roots Roots, root protocol.Hash, object protocol.Object) (digest uint64, listed bool, err error) {
	listed, err = ask(ctx, roots, func(j *job) bool {
		t := j.open(root).find(object.Table)
		if !t.listsRows() || len(object.Key) != len(t.key) {
			return false
		}
		like := t.parseKey(t.design, object.Key)
		if like != nil {
			digest = end{t, t.key}.digest(like)
		}
		return like != nil
	})
	return digest, listed, err
}
