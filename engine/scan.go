package engine

import (
	"context"

	"github.com/doltswarm/doltswarm/engine/store/replay"
)

// Design is a digest of the snapshot's tables, foreign keys and views. A change to rows alone leaves it as it is.
func (s *Snapshot) Design(ctx context.Context) (Hash, error) {
	return replay.DesignDigest(ctx, s.at.n.store, s.Root())
}

// Contents is a digest of some tables, named exactly. A change to other tables leaves it as it is.
func (s *Snapshot) Contents(ctx context.Context, tables ...string) (Hash, error) {
	return replay.TablesDigest(ctx, s.at.n.store, s.Root(), tables)
}

// Scan visits some columns of every row of a table with a primary key, in key order, several times faster
// than a query. Cells are spelled as MySQL prints them, with nil for NULL, and are valid only during the visit.
func (s *Snapshot) Scan(ctx context.Context, table string, columns []string, visit func(cells [][]byte)) error {
	return replay.Scan(ctx, s.at.n.store, s.Root(), table, columns, visit)
}
