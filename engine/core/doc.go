// Package core is the sync protocol as a state machine: the Merkle clock,
// replay order, finalization, healing and freshness. It has no goroutines,
// clock, disk or network. Time and messages are arguments, effects are results,
// and data and storage sit behind the Data and Archive interfaces, so a
// simulator can run the same code as the product.
package core

import (
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Data is what core needs of the database. Every method is a pure function. An
// error means "try again" and never decides an outcome.
type Data interface {
	// Replay merges a change into state, or says why it clashes.
	Replay(state protocol.Hash, change *protocol.Change) (protocol.Hash, *protocol.Clash, error)
	// NewRun starts a series of replays of which only the last root is needed.
	NewRun(state protocol.Hash) Run
	// Follows reports whether follower builds on what leader changed.
	Follows(follower, leader *protocol.Change) (bool, error)
	// Agrees reports whether state and want are equal wherever scope made a change.
	Agrees(state, want protocol.Hash, scope []*protocol.Change) (bool, error)
	// Commit makes the commit that spec describes, and returns its hash.
	Commit(spec protocol.CommitSpec) (protocol.Hash, error)
}

// Run replays changes one after another, with the same results as Data.Replay.
type Run interface {
	// Apply merges a change, or says why it clashes and leaves the data as it was.
	Apply(change *protocol.Change) (*protocol.Clash, error)
	// Root returns the result so far.
	Root() (protocol.Hash, error)
}

// Archive reads what has been saved, so that core need not hold it in memory.
type Archive interface {
	// Entry returns nil for an unknown event.
	Entry(id protocol.EventCID) (*Entry, error)
	// Chain returns a chain's events with after < Seq <= through, in order.
	Chain(chain int, after, through uint64) ([]*Entry, error)
	// Node returns nil for an unknown commit.
	Node(id protocol.Hash) (*Node, error)
}

// Now is a reading of the device's clocks.
type Now struct {
	// Wall is in microseconds since 1970. It may be wrong, and may step.
	Wall int64
	// Elapsed is the time since start, sleep included. It never counts too little.
	Elapsed time.Duration
	// Awake is the time since start by a clock that never counts too much.
	Awake time.Duration
}
