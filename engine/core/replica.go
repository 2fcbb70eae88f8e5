package core

import (
	"maps"
	"slices"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Config identifies a replica and sets its timing.
type Config struct {
	Database protocol.DatabaseID
	Self     protocol.DeviceID
	// Run is a random number other than zero, new at each start of the Elapsed clock.
	Run uint32
	Timing
}

// Timing holds the protocol's intervals.
type Timing struct {
	// Keepalive is the gap between an idle member's heartbeats, and MinGap a busy one's.
	Keepalive, MinGap time.Duration
	// Timeout is how long a silent peer still counts as active.
	Timeout time.Duration
	// Patience is how long an active peer may block finalization.
	Patience time.Duration
	// PullGrace is the wait before pulling what a heartbeat shows, and PullRetry the wait before asking again.
	PullGrace, PullRetry time.Duration
}

// DefaultTiming suits a LAN.
var DefaultTiming = Timing{
	Keepalive: 2 * time.Second,
	MinGap:    20 * time.Millisecond,
	Timeout:   10 * time.Second,
	Patience:  30 * time.Second,
	PullGrace: 25 * time.Millisecond,
	PullRetry: 100 * time.Millisecond,
}

// Stored is what a replica needs of its saved past to start.
type Stored struct {
	// Chains holds the newest entry of each chain, by chain number.
	Chains []*Entry
	// Indexed holds every entry for which Entry.Indexed is true.
	Indexed []*Entry
	Tip     protocol.Hash
	HLC     protocol.HLC
	Points  map[protocol.DeviceID]Point
}

// Counters count a replica's work since it started.
type Counters struct {
	// FastForwards counts tips adopted from a peer, and Joins those that merge several steps.
	FastForwards, Joins uint64
	// Merges counts replays on a state other than the event's base.
	Merges uint64
}

// Replica is one member's state machine for one database. It is not safe for
// concurrent use. After an error that a method does not call harmless, the
// driver discards it and restores a new one from what was saved, as after a crash.
type Replica struct {
	config  Config
	data    Data
	clock   *MerkleClock
	history *history
	hlc     protocol.HLC
	// lease is a reading that no heartbeat has passed. It runs ahead, so that it seldom needs saving.
	lease protocol.HLC

	tip       *Node
	finalized State
	tentative []*tentative
	// replayed counts the tentative events, from the first, whose cached state is valid.
	replayed int

	// These two are by chain.
	suspects     map[int]suspects
	appliedHeads map[int]appliedHead

	online, started bool
	peers           map[protocol.DeviceID]*peer
	points          map[protocol.DeviceID]Point
	// news is set when the peers should hear from us before the next keepalive.
	news bool
	// These are readings of the Elapsed clock.
	lastBeat, lastSeen, listenUntil time.Duration

	counters Counters
}

func newReplica(config Config, data Data, archive Archive, stored Stored) *Replica {
	replica := &Replica{
		config:       config,
		data:         data,
		clock:        restoreClock(archive, stored),
		history:      newHistory(archive),
		hlc:          stored.HLC,
		suspects:     map[int]suspects{},
		appliedHeads: map[int]appliedHead{},
		peers:        map[protocol.DeviceID]*peer{},
		points:       map[protocol.DeviceID]Point{},
	}
	maps.Copy(replica.points, stored.Points)
	return replica
}

// Start makes a replica that holds only a database's first event and commit,
// both unsaved. The founder and each joining member start this way.
func Start(config Config, data Data, archive Archive, genesis *protocol.Event) (*Replica, error) {
	r := newReplica(config, data, archive, Stored{HLC: genesis.HLC})
	entry, err := r.clock.AddEvent(genesis)
	if err != nil {
		return nil, err
	}
	state, outcome, err := r.replay(State{Root: genesis.Root, Ledger: emptyLedger()}, entry)
	if err != nil {
		return nil, err
	}
	if r.tip, err = makeStep(data, nil, entry, state, outcome); err != nil {
		return nil, err
	}
	r.finalized = state
	r.history.add(r.tip)
	return r, nil
}

// Restore makes a replica from what an earlier one saved. It is not connected.
func Restore(config Config, data Data, archive Archive, stored Stored) (*Replica, error) {
	r := newReplica(config, data, archive, stored)
	tip, err := r.history.mustGet(stored.Tip)
	if err != nil {
		return nil, err
	}
	entries, err := r.clock.between(tip.Covered, r.clock.Known())
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		r.tentative = append(r.tentative, &tentative{entry: entry})
	}
	for _, head := range stored.Chains {
		r.hlc = r.hlc.Max(head.HLC)
	}
	return r, r.moveTo(tip)
}

// Clock returns the event graph, for reading. Events are added through the replica.
func (r *Replica) Clock() *MerkleClock { return r.clock }

// Tip returns the newest finalized commit.
func (r *Replica) Tip() *Node { return r.tip }

// Finalized returns the state at the tip.
func (r *Replica) Finalized() State { return r.finalized }

// HLC returns a reading that this member has not passed, for Stored.HLC. If it
// has changed, the driver saves it before sending a heartbeat: a heartbeat
// promises that no write will come below it, even after a crash.
func (r *Replica) HLC() protocol.HLC { return r.hlc.Max(r.lease) }

// Points returns what is known of each device's freshness, for Stored.Points.
func (r *Replica) Points() map[protocol.DeviceID]Point { return maps.Clone(r.points) }

// Counters returns the replica's counters.
func (r *Replica) Counters() Counters { return r.counters }

// UnsavedEvents returns, in order of arrival, the entries that the Archive
// lacks. The slice is never changed afterwards.
func (r *Replica) UnsavedEvents() []*Entry { return r.clock.unsaved }

// EventsSaved reports that the Archive now holds the first count of UnsavedEvents.
func (r *Replica) EventsSaved(count int) { r.clock.markSaved(count) }

// UnsavedHistory returns, parents first, the commits that the Archive lacks.
// They are saved after their events, and all at once with the Tip of that moment.
func (r *Replica) UnsavedHistory() []*Node { return slices.Clone(r.history.unsaved) }

// HistorySaved reports that the Archive now holds the first count of UnsavedHistory.
func (r *Replica) HistorySaved(count int) { r.history.markSaved(count) }
