// Package sqlserver is the one way in for user SQL. It runs each transaction
// privately on a snapshot of the data and hands the result to a Host, which
// alone decides what becomes history. It offers the same sessions through
// database/sql and the MySQL wire protocol.
package sqlserver

import (
	"context"
	"fmt"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Host owns the current data. Its methods are called from many goroutines.
type Host interface {
	// Snapshot returns the current data. Every transaction calls it, so it must be cheap.
	Snapshot() Snapshot
	// Commit makes a transaction durable, or returns a *ClashError when it
	// cannot be replayed on the current data. Later snapshots must include it.
	Commit(ctx context.Context, tx Transaction) error
	// CommitOnLatest commits what run makes of the current root, which it keeps
	// from moving meanwhile. Run is brief, is called at most once, from any goroutine,
	// and calls only IDSlot. Its error is returned as it is, and equal roots commit nothing.
	CommitOnLatest(ctx context.Context, run func(root protocol.Hash) (Transaction, error)) error
	// IDSlot picks the AUTO_INCREMENT range for a table: 0 on the device that
	// created it, which counts 1, 2, 3, and a number of its own on each other device.
	IDSlot(table string) int
	// Members fills the table swarm_members.
	Members(ctx context.Context) ([]MemberRow, error)
	// Events fills the table swarm_events, newest first, until yield returns false.
	Events(ctx context.Context, yield func(EventRow) bool) error
	// Conflicts fills the table swarm_conflicts.
	Conflicts(ctx context.Context) ([]ConflictRow, error)
	// Resolve carries out CALL swarm_resolve. The id may be "all", and how is
	// "keep", "take", "rerun" or "sql".
	Resolve(ctx context.Context, id, how, sql string) error
}

// Snapshot is the data at one moment, with what was known of its freshness.
type Snapshot interface {
	// Root is the Dolt root that holds the data.
	Root() protocol.Hash
	// LastSyncDetail says how much of each member's work the snapshot includes.
	LastSyncDetail(ctx context.Context, object protocol.Object) (protocol.SyncVector, error)
	// KnownStale reports whether the object is known to have changed since the snapshot.
	KnownStale(ctx context.Context, object protocol.Object) (bool, error)
	// HasNewUpdates counts the known events that touch the object and that the vector does not cover.
	HasNewUpdates(ctx context.Context, object protocol.Object, vector protocol.SyncVector) (int, error)
	// RequireFresh fails if an object is known stale or was last synced longer
	// ago than maxAge. No objects means the whole database.
	RequireFresh(ctx context.Context, maxAge time.Duration, objects []protocol.Object) error
}

// Transaction is finished work that changed the data from Base to Root.
type Transaction struct {
	Base, Root protocol.Hash
	Hints      []protocol.Hint
	// Statements are the writes, with parameters filled in, fit to run again on
	// any member. Together they stay within protocol.MaxStatementBytes.
	Statements []string
	// Truncated is set when Statements would not repeat all of the work.
	Truncated bool
}

// ClashError says that a transaction cannot be applied to the current data.
// Clients see it as MySQL error 1213.
type ClashError struct{ Clash protocol.Clash }

func (e *ClashError) Error() string {
	reason := e.Clash.Detail
	if reason == "" {
		reason = fmt.Sprintf("a %s clash in table %s", e.Clash.Kind, e.Clash.Table)
	}
	return fmt.Sprintf("the data changed while this transaction ran (%s): nothing was saved, try restarting the transaction", reason)
}

// MemberRow is one row of swarm_members. A zero time reads as NULL.
type MemberRow struct {
	Device protocol.DeviceID
	Name   string
	Role   string
	// Self marks this device.
	Self     bool
	Online   bool
	LastSeen time.Time
	// LastSync is when this device was last known to have all of the member's writes.
	LastSync time.Time
	// Outstanding counts the events that the member is not known to have.
	Outstanding int
}

// EventRow is one row of swarm_events.
type EventRow struct {
	ID         protocol.EventCID
	Author     protocol.DeviceID
	AuthorName string
	At         time.Time
	// State is a word such as tentative, finalized or parked.
	State      string
	Message    string
	Tables     []string
	Parents    []protocol.EventCID
	Statements []string
	// Commit is the Dolt commit that records the event, once it is finalized.
	Commit protocol.Hash
}

// ConflictRow is one row of swarm_conflicts.
type ConflictRow struct {
	// ID names the first parked event, and is what swarm_resolve takes.
	ID         protocol.EventCID
	Author     protocol.DeviceID
	AuthorName string
	At         time.Time
	Clash      protocol.Clash
	// Reason says in a sentence what happened.
	Reason string
	// Events counts the parked events of this conflict, followers included.
	Events     int
	Statements []string
}
