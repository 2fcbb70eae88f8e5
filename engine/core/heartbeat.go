package core

import (
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Effects is what a Tick asks of its driver, in this order: save the unsaved
// events and history and the HLC, send the heartbeat, start the pulls.
type Effects struct {
	Heartbeat *protocol.Heartbeat
	// Pulls names members that hold something we lack. Any member may be asked for it.
	Pulls []protocol.DeviceID
	// Next is how long the driver may wait for the next Tick if nothing comes in.
	Next time.Duration
}

// Tick finalizes what is stable and decides what to send. The driver calls it
// soon after any input, and after Effects.Next at the latest.
func (r *Replica) Tick(now Now) (Effects, error) {
	r.noticeSleep(now)
	state, err := r.Current()
	if err != nil {
		return Effects{}, err
	}
	effects := Effects{Next: r.config.Keepalive}
	heard := r.heardLately(now, state.Members)
	for _, peer := range heard {
		if err := r.believe(peer, state.Members); err != nil {
			return effects, err
		}
		if err := r.catchUp(peer.latest.Tip); err != nil {
			return effects, err
		}
	}
	if err := r.finalize(now, state.Members); err != nil {
		return effects, err
	}
	for _, peer := range heard {
		pull, err := r.wantsPull(now, peer)
		if err != nil {
			return effects, err
		}
		if pull {
			effects.Pulls = append(effects.Pulls, peer.latest.Sender)
		}
		if peer.unmatched != nil {
			effects.Next = min(effects.Next, peer.pullAt-now.Elapsed)
		}
	}
	if r.online {
		if now.Elapsed >= r.nextBeat() {
			effects.Heartbeat = r.heartbeat(now, state.Members)
		}
		effects.Next = min(effects.Next, r.nextBeat()-now.Elapsed)
	}
	return effects, nil
}

func (r *Replica) heardLately(now Now, members Members) []*peer {
	var peers []*peer
	for _, member := range members {
		if peer := r.peers[member.Device]; r.online && peer != nil && !member.Removed && now.Elapsed-peer.latest.arrived.Elapsed < r.config.Timeout {
			peers = append(peers, peer)
		}
	}
	return peers
}

// nextBeat is soon after any news, at a capped rate, and otherwise a keepalive.
func (r *Replica) nextBeat() time.Duration {
	if r.news {
		return r.lastBeat + r.config.MinGap
	}
	return r.lastBeat + r.config.Keepalive
}

func (r *Replica) heartbeat(now Now, members Members) *protocol.Heartbeat {
	r.news, r.lastBeat = false, now.Elapsed
	heartbeat := &protocol.Heartbeat{
		Database:    r.config.Database,
		Sender:      r.config.Self,
		HLC:         r.tick(now),
		Tip:         r.tip.Tip(),
		HeadsDigest: r.clock.digest(),
		Stamp:       protocol.Stamp{Run: r.config.Run, At: now.Elapsed},
		Wall:        now.Wall,
	}
	// Counting from the wall clock keeps repeated crashes from driving the HLC ever further ahead.
	if r.lease.Before(r.hlc) {
		r.lease = protocol.HLC{Wall: max(r.hlc.Wall+1, now.Wall+r.config.Timeout.Microseconds())}
	}
	if latest := r.clock.latestBy(r.config.Self); latest != nil {
		heartbeat.Latest = latest.ID
	}
	// Authors whose admission was parked are in no member list, but their events count.
	reported := map[protocol.DeviceID]bool{}
	report := func(device protocol.DeviceID) {
		if !reported[device] {
			reported[device] = true
			heartbeat.Reports = append(heartbeat.Reports, r.report(now, device))
		}
	}
	for _, head := range r.clock.chains {
		report(head.Author)
	}
	for _, member := range members.Current() {
		report(member.Device)
	}
	return heartbeat
}

func (r *Replica) report(now Now, device protocol.DeviceID) protocol.Report {
	report := protocol.Report{Device: device.Tag(), Events: r.clock.countBy(device.Tag()), Age: never}
	if device == r.config.Self {
		return report
	}
	point := r.pointOf(now, device)
	report.HLC = point.HLC
	if point.Dated {
		report.Age = max(0, now.Elapsed-point.At)
	}
	if peer := r.peers[device]; peer != nil {
		report.Echo, report.Held = peer.latest.Stamp, now.Awake-peer.latest.arrived.Awake
	}
	return report
}

// Announce makes the next Tick send a heartbeat, as when a link has come up.
func (r *Replica) Announce() { r.news = true }

// Connect starts exchanging heartbeats. After the first call, no step is made
// until every member has been heard or one timeout has passed; a resume does not wait.
func (r *Replica) Connect(now Now) {
	if !r.started {
		r.listenUntil = now.Elapsed + r.config.Timeout
	}
	r.online, r.started, r.news = true, true, true
	r.lastSeen, r.lastBeat = now.Elapsed, now.Elapsed-r.config.MinGap
}

// Disconnect makes this member work alone, and returns the heartbeat that tells
// the others so. As with Tick, the driver saves before it sends.
func (r *Replica) Disconnect(now Now) (*protocol.Heartbeat, error) {
	state, err := r.Current()
	if err != nil {
		return nil, err
	}
	farewell := r.heartbeat(now, state.Members)
	farewell.Leaving = true
	r.online, r.lease = false, protocol.HLC{}
	r.StopWaiting()
	for _, peer := range r.peers {
		peer.latest.hearsUs = false
	}
	return farewell, nil
}

// noticeSleep treats a long gap between inputs as a wake, after which the
// others' silence proves nothing.
func (r *Replica) noticeSleep(now Now) {
	if r.online && now.Elapsed-r.lastSeen >= r.config.Timeout {
		r.listenUntil, r.news = now.Elapsed+r.config.Timeout, true
	}
	r.lastSeen = now.Elapsed
}
