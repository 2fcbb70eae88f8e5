package app

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/doltswarm/doltswarm/app/grid"
	"github.com/doltswarm/doltswarm/engine"
)

// read runs work on the current data, or on the data just after the event asOf.
func read[T any](ctx context.Context, db *Database, asOf engine.EventCID, work func(*engine.Snapshot) (T, error)) (result T, err error) {
	var at *engine.Snapshot
	if asOf.IsZero() {
		at, err = db.Snapshot(ctx)
	} else {
		at, err = db.SnapshotAt(ctx, asOf)
	}
	if err != nil {
		return result, err
	}
	defer func() { _ = at.Close() }() // a snapshot holds nothing that can be lost
	return work(at)
}

// now stands for the current data where an event's id may be given.
var now engine.EventCID

// Schema describes the tables as they are, or as they were just after the event asOf.
func (db *Database) Schema(ctx context.Context, asOf engine.EventCID) (grid.Schema, error) {
	return read(ctx, db, asOf, func(at *engine.Snapshot) (grid.Schema, error) { return db.grid.Schema(ctx, at) })
}

// Rows returns a page of a table, with the rows that are in a conflict marked.
func (db *Database) Rows(ctx context.Context, query grid.RowQuery) (grid.RowPage, error) {
	page, err := read(ctx, db, query.AsOf, func(at *engine.Snapshot) (grid.RowPage, error) { return db.grid.Rows(ctx, at, query) })
	if err != nil || !query.AsOf.IsZero() {
		return page, err
	}
	marks, err := db.conflictMarks(ctx)
	for i, row := range page.Rows {
		page.Rows[i].Conflict = marks.of(query.Table, row.Key)
	}
	return page, err
}

// Row returns one whole row, or nil if it is gone.
func (db *Database) Row(ctx context.Context, table string, key grid.Key) (*grid.Row, error) {
	row, err := read(ctx, db, now, func(at *engine.Snapshot) (*grid.Row, error) { return db.grid.Row(ctx, at, table, key) })
	if err != nil || row == nil {
		return nil, err
	}
	marks, err := db.conflictMarks(ctx)
	row.Conflict = marks.of(table, row.Key)
	return row, err
}

// Choices lists rows that a link may point at.
func (db *Database) Choices(ctx context.Context, table, column, search string) ([]grid.Choice, error) {
	return read(ctx, db, now, func(at *engine.Snapshot) ([]grid.Choice, error) {
		return db.grid.Choices(ctx, at, table, column, search)
	})
}

// Freshness says how old a table or row may be.
type Freshness struct {
	// LastSync is zero if some member has never been heard from.
	LastSync   time.Time `json:"lastSync"`
	KnownStale bool      `json:"knownStale"`
}

// Freshness answers for the current data.
func (db *Database) Freshness(ctx context.Context, object engine.Object) (Freshness, error) {
	if len(object.Key) == 0 {
		object.Key = nil
	}
	return read(ctx, db, now, func(at *engine.Snapshot) (Freshness, error) {
		synced, err := at.LastSync(object)
		if err != nil {
			return Freshness{}, err
		}
		stale, err := at.KnownStale(object)
		if err != nil {
			return Freshness{}, err
		}
		return Freshness{LastSync: synced[0], KnownStale: stale[0]}, nil
	})
}

var errStaleEdit = errors.New("a cell has changed")

// Edit changes rows as one event, or changes nothing if a cell no longer holds what the person saw.
//
// The check is made after the transaction has begun. So a peer's change is
// either seen by it, or clashes at the commit, which starts both again.
func (db *Database) Edit(ctx context.Context, request grid.EditRequest) (result grid.EditResult, err error) {
	message, err := read(ctx, db, now, func(at *engine.Snapshot) (string, error) { return db.grid.Describe(ctx, at, request), nil })
	if err != nil {
		return result, err
	}
	event, err := db.ExecAndCommitContext(ctx, func(tx *sql.Tx) (err error) {
		result, err = read(ctx, db, now, func(at *engine.Snapshot) (grid.EditResult, error) { return db.grid.Edit(ctx, at, tx, request) })
		if len(result.Stale) > 0 {
			return errStaleEdit
		}
		return err
	}, message)
	if errors.Is(err, errStaleEdit) {
		return grid.EditResult{Stale: result.Stale}, nil
	}
	result.Event = event
	return result, err
}

// Redesign changes the design of the tables as one event.
func (db *Database) Redesign(ctx context.Context, design func(grid.Designer) (grid.Plan, error)) error {
	plan, err := read(ctx, db, now, func(at *engine.Snapshot) (grid.Plan, error) {
		designer, err := db.grid.Designer(ctx, at)
		if err != nil {
			return grid.Plan{}, err
		}
		return design(designer)
	})
	if err != nil {
		return err
	}
	_, err = db.ExecAndCommitContext(ctx, func(tx *sql.Tx) error {
		for _, statement := range plan.Statements {
			if _, err := tx.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	}, plan.Message)
	return err
}
