package core

import (
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// never is the Age in a report on a device that has not been heard from.
const never = -1

// Point says how much of one member's work is here.
type Point struct {
	// HLC is the reading up to which all of the member's writes are here.
	HLC protocol.HLC
	// At is when the member had no others, on the Elapsed clock. It is negative
	// for a time before this start, and means nothing unless Dated is set.
	At    time.Duration
	Dated bool
}

func (p Point) max(other Point) Point {
	p.HLC = p.HLC.Max(other.HLC)
	if other.Dated && (!p.Dated || other.At > p.At) {
		p.At, p.Dated = other.At, true
	}
	return p
}

// refresh records what a heartbeat proves, once its latest event is here: the
// sender's own point, and its news of each member whose events we hold too.
func (r *Replica) refresh(beat *heard, members Members) {
	r.points[beat.Sender] = r.points[beat.Sender].max(Point{HLC: beat.HLC, At: beat.sent, Dated: beat.dated})
	for _, member := range members {
		if member.Device == beat.Sender || member.Device == r.config.Self {
			continue
		}
		if report := reportOn(beat.Heartbeat, member.Device); r.clock.countBy(report.Device) >= report.Events {
			relayed := Point{HLC: report.HLC, At: beat.sent - report.Age, Dated: beat.dated && report.Age >= 0}
			r.points[member.Device] = r.points[member.Device].max(relayed)
		}
	}
}

// Freshness returns a point for each of the given members. This device's own is now.
func (r *Replica) Freshness(now Now, members Members) map[protocol.DeviceID]Point {
	points := make(map[protocol.DeviceID]Point, len(members))
	for _, member := range members {
		if !member.Removed {
			points[member.Device] = r.pointOf(now, member.Device)
		}
	}
	return points
}

func (r *Replica) pointOf(now Now, device protocol.DeviceID) Point {
	if device == r.config.Self {
		return Point{HLC: r.hlc, At: now.Elapsed, Dated: true}
	}
	point := r.points[device]
	if latest := r.clock.latestBy(device); latest != nil {
		point.HLC = point.HLC.Max(latest.HLC)
	}
	return point
}
