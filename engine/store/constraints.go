package store

import (
	"context"

	"github.com/doltswarm/doltswarm/engine/store/replay"
)

// Breach is a row that breaks a constraint.
type Breach = replay.Breach

// FindBreach returns a row of root that breaks a constraint, given that base has
// none, or nil. If base does break a foreign key, known is what FindBreach said of it.
func (s *Store) FindBreach(ctx context.Context, base, root Hash, known *Breach) (*Breach, error) {
	return replay.Verify(ctx, s, base, root, known)
}
