package core

import (
	"slices"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// maxWaiting bounds the heartbeats kept per peer while their events are on the way.
const maxWaiting = 16

// heard is a heartbeat with when it came.
type heard struct {
	*protocol.Heartbeat
	arrived Now
	// hearsUs is set when it echoes a recent stamp of ours.
	hearsUs bool
	// sent is the earliest it can have been sent on our Elapsed clock, if dated.
	sent  time.Duration
	dated bool
	// matched is set once we hold all that it shows, which then stays true.
	matched bool
}

// peer is what this member knows of another from its heartbeats.
type peer struct {
	latest *heard
	// stable is the reading below which all of the peer's writes are here.
	stable protocol.HLC
	// waiting holds the heartbeats whose latest event has not arrived, oldest first.
	waiting []*heard
	// unmatched is the oldest heartbeat that shows something we lack, to be pulled at pullAt.
	unmatched *heard
	pullAt    time.Duration

	blocking      bool
	blockingSince time.Duration
	// mustReach is set for a peer that we gave up on: it counts again once its tip covers that many events.
	mustReach uint64
}

func (p *peer) active(now Now, timeout time.Duration) bool {
	return p.latest.hearsUs && !p.latest.Leaving && now.Elapsed-p.latest.arrived.Elapsed < timeout
}

// givenUpOn tracks how long a peer has been blocking finalization, and reports
// whether it no longer counts.
func (p *peer) givenUpOn(now Now, blocks bool, patience time.Duration, tip *Node) bool {
	switch {
	case !blocks:
		p.blocking = false
		if p.latest.Tip.Events >= p.mustReach {
			p.mustReach = 0
		}
	case !p.blocking:
		p.blocking, p.blockingSince = true, now.Elapsed
	case p.mustReach == 0 && now.Elapsed-p.blockingSince >= patience:
		p.mustReach = tip.Covered.Count() + 1
	}
	return p.mustReach > 0
}

func (r *Replica) activePeers(now Now, members Members) []*peer {
	var active []*peer
	for _, member := range members {
		if peer := r.peers[member.Device]; r.online && peer != nil && !member.Removed && peer.active(now, r.config.Timeout) {
			active = append(active, peer)
		}
	}
	return active
}

// Hear takes in a heartbeat whose signature has been checked. The next Tick acts on it.
func (r *Replica) Hear(now Now, heartbeat *protocol.Heartbeat) error {
	state, err := r.Current()
	if err != nil {
		return err
	}
	if !r.online || heartbeat.Database != r.config.Database || heartbeat.Sender == r.config.Self || !state.Members.Has(heartbeat.Sender) {
		return nil
	}
	r.noticeSleep(now)
	sender := r.peers[heartbeat.Sender]
	if sender != nil && !sender.latest.HLC.Before(heartbeat.HLC) {
		return nil
	}
	r.hlc = r.hlc.Max(heartbeat.HLC)
	beat := r.date(now, heartbeat)
	returning := sender == nil || !sender.active(now, r.config.Timeout) || sender.latest.Stamp.Run != heartbeat.Stamp.Run
	// A peer that has just appeared needs an echo, but one that cannot hear us must not draw a reply to each heartbeat.
	if returning && !heartbeat.Leaving && (beat.hearsUs || sender == nil || sender.latest.hearsUs || sender.latest.Leaving ||
		sender.latest.Stamp.Run != heartbeat.Stamp.Run || now.Elapsed-sender.latest.arrived.Elapsed >= r.config.Timeout) {
		r.news = true
	}
	if sender == nil {
		sender = &peer{}
		r.peers[heartbeat.Sender] = sender
	}
	sender.latest = beat
	if len(sender.waiting) == maxWaiting {
		sender.waiting = sender.waiting[:maxWaiting-1]
	}
	sender.waiting = append(sender.waiting, beat)
	if returning {
		sender.unmatched, sender.pullAt = beat, now.Elapsed
	}
	return r.believe(sender, state.Members)
}

// date works out when a heartbeat was sent from the stamp of ours that it
// echoes, so that neither a slow network nor the sender's clock can flatter it.
func (r *Replica) date(now Now, heartbeat *protocol.Heartbeat) *heard {
	beat := &heard{Heartbeat: heartbeat, arrived: now}
	if report := reportOn(heartbeat, r.config.Self); report.Echo.Run == r.config.Run && report.Held >= 0 {
		beat.hearsUs = report.Held < r.config.Timeout
		beat.sent, beat.dated = min(report.Echo.At+report.Held, now.Elapsed), true
	}
	return beat
}

func reportOn(heartbeat *protocol.Heartbeat, device protocol.DeviceID) protocol.Report {
	if i := slices.IndexFunc(heartbeat.Reports, func(report protocol.Report) bool { return report.Device == device.Tag() }); i >= 0 {
		return heartbeat.Reports[i]
	}
	return protocol.Report{Age: never}
}

// believe advances a peer's stable reading through each waiting heartbeat whose
// latest event is here, since then none of its earlier writes can be unknown.
func (r *Replica) believe(p *peer, members Members) error {
	for len(p.waiting) > 0 {
		beat := p.waiting[0]
		if here, err := r.hasLatest(beat); !here {
			return err
		}
		p.stable, p.waiting = p.stable.Max(beat.HLC), p.waiting[1:]
		r.refresh(beat, members)
	}
	return nil
}

func (r *Replica) hasLatest(beat *heard) (bool, error) {
	if beat.Latest.IsZero() {
		return true, nil
	}
	if r.clock.countBy(beat.Sender.Tag()) < reportOn(beat.Heartbeat, beat.Sender).Events {
		return false, nil
	}
	entry, err := r.clock.GetEvent(beat.Latest)
	return entry != nil, err
}

// matches reports whether we hold all that a heartbeat shows its sender to hold.
func (r *Replica) matches(beat *heard) (bool, error) {
	if r.tip.IsJoin() && sameSet(beat.Tip.Joined, r.tip.Parents) && beat.Tip.ID.Compare(r.tip.ID) < 0 {
		return false, nil
	}
	if beat.matched {
		return true, nil
	}
	var theirs uint64
	for _, report := range beat.Reports {
		if r.clock.countBy(report.Device) < report.Events {
			return false, nil
		}
		theirs += report.Events
	}
	if theirs == r.clock.count && beat.HeadsDigest != r.clock.digest() {
		return false, nil
	}
	if here, err := r.hasLatest(beat); !here {
		return false, err
	}
	var err error
	beat.matched, err = r.history.holds(beat.Tip)
	return beat.matched, err
}

// wantsPull reports whether it is time to pull from a peer. What a heartbeat
// shows is usually on its way already, so a mismatch first gets a short grace.
func (r *Replica) wantsPull(now Now, p *peer) (bool, error) {
	if p.unmatched != nil {
		matched, err := r.matches(p.unmatched)
		if err != nil {
			return false, err
		}
		if matched {
			p.unmatched = nil
		}
	}
	if p.unmatched == nil {
		if matched, err := r.matches(p.latest); matched || err != nil {
			return false, err
		}
		p.unmatched, p.pullAt = p.latest, now.Elapsed+r.config.PullGrace
	}
	if now.Elapsed < p.pullAt {
		return false, nil
	}
	p.unmatched, p.pullAt = p.latest, now.Elapsed+r.config.PullRetry
	return true, nil
}
