package sim

import "time"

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
