package store

import (
	"context"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store/replay"
)

type (
	// TakeOptions adjusts what Take writes.
	TakeOptions = replay.TakeOptions
	// CellChoice is a person's decision on one cell or row.
	CellChoice = replay.CellChoice
	// TableDiff shows what a change did to one table.
	TableDiff = replay.TableDiff
	// RowDiff shows one row before a change, in the current data, and after the change.
	RowDiff = replay.RowDiff
	// Run replays many changes faster than Replay does one by one, with the same result.
	Run = replay.Run
)

// Replay applies a change to state. If the change clashes, it returns state and
// says why. An error is this device's own, and parks nothing.
func (s *Store) Replay(ctx context.Context, state Hash, c *protocol.Change) (Hash, *protocol.Clash, error) {
	return replay.Replay(ctx, s, state, c)
}

// NewRun starts replaying a series of changes on state.
func (s *Store) NewRun(ctx context.Context, state Hash) *Run { return replay.NewRun(ctx, s, state) }

// Take applies a change over whatever it clashes with, unless a constraint or the current design forbids it.
func (s *Store) Take(ctx context.Context, state Hash, c *protocol.Change, options TakeOptions) (Hash, *protocol.Clash, error) {
	return replay.Take(ctx, s, state, c, options)
}

// Follows reports whether follower builds on a cell, row, column or table that leader wrote.
func (s *Store) Follows(ctx context.Context, follower, leader *protocol.Change) (bool, error) {
	return replay.Follows(ctx, s, follower, leader)
}

// Agrees reports whether all that scope touched is the same in state and want.
func (s *Store) Agrees(ctx context.Context, state, want Hash, scope []*protocol.Change) (bool, error) {
	return replay.Agrees(ctx, s, state, want, scope)
}

// Describe lists the tables that differ between two roots, and sums the difference up in a sentence.
func (s *Store) Describe(ctx context.Context, base, root Hash) ([]protocol.TableChange, string, error) {
	return replay.Describe(ctx, s, base, root)
}

// Compare shows up to limit rows of each table that a change touched, clashing
// rows first. With a zero state it shows the change alone.
func (s *Store) Compare(ctx context.Context, state Hash, c *protocol.Change, limit int) ([]TableDiff, error) {
	return replay.Compare(ctx, s, state, c, limit)
}

// Differs reports whether a table, or one row of it, differs between two roots.
func (s *Store) Differs(ctx context.Context, a, b Hash, object protocol.Object) (bool, error) {
	return replay.Differs(ctx, s, a, b, object)
}

// RowPrint returns the digest by which TableChange.Rows would list a row, if that table's rows are listed.
func (s *Store) RowPrint(ctx context.Context, root Hash, row protocol.Object) (digest uint64, listed bool, err error) {
	return replay.RowPrint(ctx, s, root, row)
}

// HasTable finds a table whatever the case of its name, and returns the name as the root spells it.
func (s *Store) HasTable(ctx context.Context, root Hash, table string) (string, bool, error) {
	return replay.HasTable(ctx, s, root, table)
}

// KeyAt spells the primary key of the row at a position in key order, or returns nil if there is none.
func (s *Store) KeyAt(ctx context.Context, root Hash, table string, position uint64) ([]string, error) {
	return replay.KeyAt(ctx, s, root, table, position)
}
