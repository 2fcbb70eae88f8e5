package core

import (
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Progress is how far a peer had come at its latest heartbeat.
type Progress struct {
	// Active is set while the peer and this member hear each other.
	Active bool
	// Heard is when the heartbeat arrived, on the Elapsed clock.
	Heard time.Duration
	// Lacks counts the events here that it did not hold.
	Lacks uint64
	// OwnEvents counts this member's events that it held.
	OwnEvents uint64
	Tip       protocol.Tip
	// ClockOffset is how far its wall clock is ahead of ours.
	ClockOffset time.Duration
}

// Progress returns the progress of each member that has been heard since the start.
func (r *Replica) Progress(now Now) map[protocol.DeviceID]Progress {
	all := make(map[protocol.DeviceID]Progress, len(r.peers))
	for device, peer := range r.peers {
		beat := peer.latest
		progress := Progress{
			Active:      r.online && peer.active(now, r.config.Timeout),
			Heard:       beat.arrived.Elapsed,
			Lacks:       r.clock.count,
			OwnEvents:   reportOn(beat.Heartbeat, r.config.Self).Events,
			Tip:         beat.Tip,
			ClockOffset: time.UnixMicro(beat.Wall).Sub(time.UnixMicro(beat.arrived.Wall)),
		}
		for _, report := range beat.Reports {
			progress.Lacks -= min(report.Events, r.clock.countBy(report.Device))
		}
		all[device] = progress
	}
	return all
}

// Level reports whether a peer has announced a tip that is in our history and
// covers all the given events. Once nothing new is written, that is our own tip.
func (r *Replica) Level(device protocol.DeviceID, events Vector) (bool, error) {
	peer := r.peers[device]
	if peer == nil || (r.tip.IsJoin() && peer.latest.Tip.ID != r.tip.ID) {
		return false, nil
	}
	theirs, err := r.history.get(peer.latest.Tip.ID)
	return theirs != nil && theirs.Covered.Covers(events), err
}
