package sim

import (
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

// outage is a length of time on either side of the protocol's timeouts.
func (w *world) outage() time.Duration {
	return w.between(0, pick(w, []time.Duration{w.timing.Keepalive / 4, w.timing.Timeout, 2 * w.timing.Timeout}))
}

// crash loses all that a device has not saved, and restarts it in a while.
func (w *world) crash(n *node) {
	n.crash()
	w.after(w.outage(), func() {
		if n.replica == nil {
			n.boot()
		}
	})
}

// pauseOrResume at times turns a pause into a clean shutdown.
func (w *world) pauseOrResume(n *node) {
	if n.paused {
		n.resume()
		return
	}
	if n.pause(); w.oneIn(4) {
		w.crash(n)
		return
	}
	n.later(w.outage(), func() {
		if n.paused {
			n.resume()
		}
	})
}

// sleep stops a device, and the clock that never counts too much.
func (w *world) sleep(n *node) {
	length := w.outage()
	w.logf("%s sleeps for %v", n, length)
	n.asleepUntil = w.time + length
	n.awakeFrom += length
}

// stall leaves a device chatting but unable to catch up, for longer than the others' patience.
func (w *world) stall(n *node) {
	n.stalledUntil = w.time + w.between(0, 2*w.timing.Patience)
	w.logf("%s stalls until %v", n, n.stalledUntil)
}

// backUpOrRestore takes a backup, or goes back to it if that loses no event for good.
func (w *world) backUpOrRestore(n *node) {
	n.save()
	if n.backup == nil {
		n.backup = new(n.disk)
		return
	}
	var elsewhere set
	for _, other := range w.where(func(other *node) bool { return other != n }) {
		for _, entry := range other.log {
			elsewhere.add(w.oracle.numbers[entry.ID])
		}
	}
	if !elsewhere.covers(n.known) {
		return
	}
	w.logf("%s is restored from a backup", n)
	w.stats.Restores++
	backup := n.backup
	commits, err := core.MissingCommits(backup.savedTip.id, nil, backup.archive.NewestFirst())
	succeed(err)
	n.disk, n.backup, n.restored = disk{}, nil, true
	n.boot()
	var events []*protocol.Event
	for _, entry := range backup.log {
		events = append(events, entry.Event)
	}
	n.receive(events...)
	succeed(n.replica.Heal(commits))
	n.save()
	n.transact()
}

// stepClock sets a wall clock wrong, or right again. A step forward cannot be
// told from sleep, so the clock that never counts too little takes it in.
func (w *world) stepClock(n *node) {
	size := pick(w, []time.Duration{0, 0, time.Second, time.Minute, day, year})
	skew := w.between(-size, size)
	w.logf("%s has its clock set %v wrong", n, skew)
	n.elapsedFrom -= max(0, skew-n.skew)
	n.skew = skew
}

// partition splits the devices into groups, replacing any earlier cuts.
func (w *world) partition(groups int) {
	group := make([]int, len(w.nodes))
	for i, number := range w.random.Perm(len(w.nodes)) {
		if group[number] = i; i >= groups {
			group[number] = w.random.IntN(groups)
		}
	}
	w.logf("the network splits: %v", group)
	clear(w.cut)
	for a := range group {
		for b := range group {
			if group[a] != group[b] {
				w.cut[a].add(b)
			}
		}
	}
}

// cutOneWay makes a device mute, deaf, or unable to reach one other.
func (w *world) cutOneWay(n *node) {
	kind, target := w.random.IntN(3), pick(w, w.nodes)
	w.logf("%s is cut off one way: kind %d, %s", n, kind, target)
	for _, other := range w.nodes {
		if kind == 0 {
			w.cut[other.number].add(n.number)
		} else if kind == 1 || other == target {
			w.cut[n.number].add(other.number)
		}
	}
}

// mend restores every link. The engine announces itself when one comes up.
func (w *world) mend() {
	w.logf("the network mends")
	clear(w.cut)
	for _, n := range w.where((*node).online) {
		n.replica.Announce()
		n.tickSoon()
	}
}
