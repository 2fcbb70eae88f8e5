package engine

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/sqlserver"
)

// Snapshot is a read transaction that knows how fresh it is. Its data never
// changes, and holding it open holds up nobody. Close it when done.
type Snapshot struct {
	ctx    context.Context
	at     *moment
	reader *sqlserver.Draft
	close  func() error
}

// Snapshot starts a read transaction on the current data. ctx bounds its freshness calls.
func (n *Node) Snapshot(ctx context.Context, options ...TxOption) (*Snapshot, error) {
	at := n.moment()
	if err := checkOptions(ctx, at, options); err != nil {
		return nil, err
	}
	return n.snapshot(ctx, at)
}

// SnapshotAt starts a read transaction on the data as an event's author saw it
// just after that event. Its vector gives no times.
func (n *Node) SnapshotAt(ctx context.Context, id EventCID) (*Snapshot, error) {
	at := n.moment()
	entry, err := n.mustEntry(at.view, id)
	if err != nil {
		return nil, err
	}
	past := &view{state: core.State{Root: entry.Root, Ledger: at.state.Ledger}, points: map[DeviceID]core.Point{}}
	for device := range at.points {
		past.points[device] = core.Point{}
	}
	for chain, head := range at.chains {
		last := &core.Entry{Event: &Event{}}
		if seq := entry.Past.At(chain); seq > 0 {
			if last, err = n.entryAt(at.view, core.Dot{Chain: chain, Seq: seq}); err != nil {
				return nil, err
			}
		}
		past.chains = append(past.chains, last)
		if _, listed := past.points[head.Author]; listed {
			past.points[head.Author] = core.Point{HLC: last.HLC}
		}
	}
	at.view = past
	return n.snapshot(ctx, at)
}

func (n *Node) snapshot(ctx context.Context, at *moment) (*Snapshot, error) {
	if n.ctx.Err() != nil {
		return nil, ErrClosed
	}
	reader, err := n.sql.NewReader(ctx, at)
	if err != nil {
		return nil, err
	}
	return &Snapshot{ctx: ctx, at: at, reader: reader, close: sync.OnceValue(reader.Close)}, nil
}

// Close ends the transaction. Calling it again does nothing.
func (s *Snapshot) Close() error { return s.close() }

// Root is the hash of the snapshot's data.
func (s *Snapshot) Root() Hash { return s.at.Root() }

// QueryContext runs a query on the snapshot.
func (s *Snapshot) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return s.reader.Conn().QueryContext(ctx, query, args...)
}

// QueryRowContext runs a query for one row on the snapshot.
func (s *Snapshot) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	return s.reader.Conn().QueryRowContext(ctx, query, args...)
}

// KeyAt returns the primary key of a table's row by its position in key order,
// so that a page far into a large table can be read without counting up to it.
func (s *Snapshot) KeyAt(ctx context.Context, table string, position uint64) ([]string, error) {
	return s.at.n.store.KeyAt(ctx, s.Root(), table, position)
}

// LastSyncDetail says, for each object, how much of each member's work the snapshot includes.
func (s *Snapshot) LastSyncDetail(objects ...Object) ([]SyncVector, error) {
	return forEach(objects, func(object Object) (SyncVector, error) { return s.at.LastSyncDetail(s.ctx, object) })
}

// LastSync gives, for each object, the earliest time in its vector. Now minus
// that is how stale a read may be. It is zero if a member has never been heard from.
func (s *Snapshot) LastSync(objects ...Object) ([]time.Time, error) {
	return forEach(objects, func(object Object) (time.Time, error) {
		vector, err := s.at.LastSyncDetail(s.ctx, object)
		return vector.Earliest(), err
	})
}

// KnownStale says, for each object, whether this device knows of a change to it that the snapshot lacks.
func (s *Snapshot) KnownStale(objects ...Object) ([]bool, error) {
	return forEach(objects, func(object Object) (bool, error) { return s.at.KnownStale(s.ctx, object) })
}

// HasNewUpdates counts, for each object, the known events that touch it and that the vector does not cover.
func (n *Node) HasNewUpdates(objects []Object, vector SyncVector) ([]int, error) {
	at := n.moment()
	return forEach(objects, func(object Object) (int, error) { return at.HasNewUpdates(n.ctx, object, vector) })
}

func forEach[T any](objects []Object, answer func(Object) (T, error)) (answers []T, err error) {
	answers = make([]T, len(objects))
	for i, object := range objects {
		if answers[i], err = answer(object); err != nil {
			return nil, err
		}
	}
	return answers, nil
}
