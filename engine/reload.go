package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// metaSetting names the log's copy of meta.
const metaSetting = "meta"

// meta is what a replica needs at its next start besides events and commits.
type meta struct {
	Tip Hash
	HLC HLC
	// Points are dated relative to Saved, so they are all in the past.
	Points   map[DeviceID]core.Point
	Saved    reading
	Holdings map[DeviceID]holding
	// Self is the key that Holdings speaks of.
	Self DeviceID
}

// meta describes the replica as it is now. The caller holds mu.
func (n *Node) meta() meta {
	now, reading := n.clock.read()
	return meta{
		Tip:      n.replica.Tip().ID,
		HLC:      n.replica.HLC(),
		Points:   shifted(n.replica.Points(), -now.Elapsed),
		Saved:    reading,
		Holdings: n.holdings,
		Self:     n.self,
	}
}

func shifted(points map[DeviceID]core.Point, by time.Duration) map[DeviceID]core.Point {
	moved := maps.Clone(points)
	for device, point := range points {
		point.At += by
		moved[device] = point
	}
	return moved
}

func (n *Node) coreConfig() core.Config {
	return core.Config{Database: n.info.Database, Self: n.self, Run: n.run, Timing: n.config.timing()}
}

// begin makes and saves a replica that holds only the database's first event.
func (n *Node) begin(genesis *protocol.Event) (err error) {
	n.info, n.pushes = infoOf(genesis), map[EventCID][]byte{}
	if n.replica, err = core.Start(n.coreConfig(), doltData{n.store}, n.log, genesis); err != nil {
		return err
	}
	n.show(n.replica.Finalized(), n.replica.Tip())
	return n.flush()
}

// spoil records that the replica must be rebuilt, if err is set. The caller holds mu.
func (n *Node) spoil(err error) error {
	if err != nil {
		n.broken = err
		n.report(problemStorage, err)
		n.poke()
	}
	return err
}

// reload rebuilds a spoiled or missing replica from this device's disk alone,
// just as after a crash.
func (n *Node) reload() error {
	n.mu.Lock()
	healthy := n.replica != nil && n.broken == nil
	n.mu.Unlock()
	if healthy {
		return nil
	}
	n.saving.Lock()
	defer n.saving.Unlock()
	n.appending.Lock()
	defer n.appending.Unlock()
	n.mu.Lock()
	defer n.mu.Unlock()
	if errors.Is(n.broken, ErrClosed) || (n.replica != nil && n.broken == nil) {
		return n.broken
	}
	// The fault stays on show until a checkpoint has worked, since a rebuild alone writes nothing.
	if n.broken = catching(n.loadReplica); n.broken != nil {
		n.report(problemStorage, n.broken)
	}
	return n.broken
}

func (n *Node) loadReplica() error {
	if n.replica == nil {
		if err := n.rewindLog(); err != nil {
			return err
		}
	}
	stored, saved, err := n.loadStored()
	if err != nil {
		return err
	}
	if n.replica != nil {
		stored.HLC = stored.HLC.Max(n.replica.HLC())
	}
	replica, err := core.Restore(n.coreConfig(), doltData{n.store}, n.log, stored)
	if err != nil {
		return err
	}
	n.replica, n.holdings, n.pushes = replica, saved.Holdings, map[EventCID][]byte{}
	n.saved = savedState{tip: saved.Tip, hlc: saved.HLC}
	if n.saved.published, n.saved.root, err = n.store.Published(context.Background()); err != nil {
		return err
	}
	n.creators.reset(stored.Indexed)
	if n.connected {
		replica.Connect(n.clock.now())
	}
	if n.view.Load() == nil {
		// Should the rest fail, the finalized data can still be read and exported.
		n.show(replica.Finalized(), replica.Tip())
	}
	if err := n.replayJournal(); err != nil {
		return err
	}
	n.journaled = replica.Clock().Known().Count()
	state, err := replica.Current()
	if err == nil {
		n.show(state, replica.Tip())
	}
	return err
}

func (n *Node) loadStored() (stored core.Stored, saved meta, err error) {
	if err := n.log.Setting(metaSetting, &saved); err != nil {
		return stored, saved, err
	}
	if !saved.Self.IsZero() && saved.Self != n.self {
		saved.Holdings = nil
	}
	now, reading := n.clock.read()
	stored = core.Stored{Tip: saved.Tip, HLC: saved.HLC, Points: shifted(saved.Points, now.Elapsed-reading.since(saved.Saved))}
	if stored.Chains, err = n.log.Heads(); err == nil {
		stored.Indexed, err = n.log.Preloaded()
	}
	return stored, saved, err
}

// replayJournal adds the events that were acknowledged but not yet in the log.
func (n *Node) replayJournal() error {
	records, err := n.journal.Records()
	if err != nil {
		return err
	}
	var stranded []*protocol.Event
	for _, record := range records {
		arrival, err := openPush(record)
		if err != nil {
			return fmt.Errorf("reading the journal: %w", err)
		}
		if known, err := n.replica.Clock().GetEvent(arrival.event.ID); err != nil {
			return err
		} else if known != nil {
			continue
		}
		complete, err := n.store.Put(context.Background(), arrival.chunks, arrival.roots())
		if err == nil && complete {
			err = n.addEvent(arrival.event, nil)
		}
		if (err == nil && !complete) || errors.Is(err, core.ErrNotReady) {
			stranded = append(stranded, arrival.event)
		} else if err != nil {
			return fmt.Errorf("recovering event %s from the journal: %w", arrival.event.ID.Short(), err)
		}
	}
	return n.setAside(stranded, func(dir string) error {
		return os.WriteFile(filepath.Join(dir, "journal.cbor"), protocol.Encode(records), 0o600)
	})
}
