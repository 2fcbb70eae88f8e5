package sim

import (
	"slices"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

const (
	// pullTimeout is how long a node waits for a lost answer.
	pullTimeout = time.Second
	// handOverInterval is how often a refused device offers its history.
	handOverInterval = 3 * time.Second
)

// weather is how badly the network treats messages. Odds are one in so many, and zero is never.
type weather struct {
	latency                 time.Duration
	lossOdds, duplicateOdds int
	// fetch is added to each pull, for its chunks.
	fetch time.Duration
	// A straggler takes up to straggle, and so is overtaken.
	straggleOdds int
	straggle     time.Duration
	// lossStreak, if set, bounds how many heartbeats in a row one member misses from another.
	lossStreak int
}

// reaches reports whether a packet gets from one device to another. A sleeper's socket still takes it in.
func (w *world) reaches(from, to *node) bool {
	return from != to && from.online() && to.replica != nil && !to.paused && !w.cut[from.number].has(to.number)
}

// linked is reaches between devices that count each other as members.
func (w *world) linked(from, to *node) bool {
	return from.members.has(to.number) && to.members.has(from.number) && w.reaches(from, to)
}

func (w *world) delay() time.Duration {
	if w.oneIn(w.straggleOdds) {
		return w.between(w.latency, w.straggle)
	}
	return w.between(w.latency/4, w.latency)
}

// deliver runs arrive on a device once or twice, in a while.
func (w *world) deliver(to *node, arrive func()) {
	unlessPaused := func() {
		if !to.paused {
			arrive()
		}
	}
	to.later(w.delay(), unlessPaused)
	if w.oneIn(w.duplicateOdds) {
		to.later(w.delay(), unlessPaused)
	}
}

func (w *world) push(from *node, event *protocol.Event) {
	for _, to := range w.nodes {
		if w.linked(from, to) && w.time >= to.stalledUntil && !w.oneIn(w.lossOdds) {
			w.deliver(to, func() { to.receive(event) })
		}
	}
}

// gossip sends a heartbeat to every member that a chain of links leads to.
func (w *world) gossip(from *node, heartbeat *protocol.Heartbeat) {
	w.stats.Heartbeats++
	reached := append(make([]*node, 0, len(w.nodes)), from)
	var seen set
	seen.add(from.number)
	for i := 0; i < len(reached) && len(reached) < len(w.nodes); i++ {
		for _, to := range w.nodes {
			if !seen.has(to.number) && w.linked(reached[i], to) {
				seen.add(to.number)
				reached = append(reached, to)
			}
		}
	}
	for _, to := range reached[1:] {
		missed := &w.missed[from.number*len(w.nodes)+to.number]
		if w.oneIn(w.lossOdds) && (w.lossStreak == 0 || *missed < w.lossStreak) {
			*missed++
			continue
		}
		*missed = 0
		w.deliver(to, func() { to.hear(heartbeat) })
	}
}

// provider picks whom to pull from: prefer if it is linked both ways, or else any member that is.
func (w *world) provider(asker, prefer *node) *node {
	usable := func(n *node) bool { return w.linked(asker, n) && w.linked(n, asker) }
	if usable(prefer) {
		return prefer
	}
	if others := w.where(usable); len(others) > 0 {
		return pick(w, others)
	}
	return nil
}

// pull asks another device for what it has saved and this one lacks.
func (n *node) pull(from *node, forked bool) {
	w, run := n.world, n.run
	w.stats.Pulls++
	n.pullEnds = w.time + pullTimeout
	request := n.pullRequest(forked)
	if w.oneIn(w.lossOdds) && w.lossStreak == 0 {
		return
	}
	from.later(w.delay(), func() {
		events, commits := from.serve(request)
		heads := from.archive.Stored().Chains
		if w.oneIn(w.lossOdds) {
			events, commits, heads = events[:w.random.IntN(len(events)+1)], nil, nil
		}
		if n.run != run || !w.reaches(from, n) {
			return
		}
		n.later(w.delay()+w.between(w.fetch/2, w.fetch), func() {
			n.pullEnds = 0
			lacks := func(head *core.Entry) bool { return !n.known.has(w.oracle.numbers[head.ID]) }
			if n.receive(events...) && !slices.ContainsFunc(heads, lacks) {
				succeed(n.replica.Heal(commits))
			} else if !forked {
				n.pull(from, true)
			}
		})
	})
}

func (n *node) pullRequest(forked bool) protocol.PullRequest {
	request := protocol.PullRequest{Heads: n.replica.Clock().ChainHeads(), Commits: slices.Clone(n.replica.Tip().Tip().Steps()), Forked: forked}
	for distance := 0; distance < len(n.commits); distance = max(1, 2*distance) {
		request.Commits = append(request.Commits, n.commits[len(n.commits)-1-distance])
	}
	return request
}

func (n *node) serve(request protocol.PullRequest) (events []*protocol.Event, commits []*protocol.Commit) {
	held, err := n.replica.Clock().HeldBy(request)
	succeed(err)
	for _, entry := range n.log {
		if !held.Has(entry.Dot) {
			events = append(events, entry.Event)
		}
	}
	commits, err = core.MissingCommits(n.savedTip.id, request.Commits, n.archive.NewestFirst())
	succeed(err)
	return events, commits
}

// handOver has each device give its history to those that refuse it, now and
// from time to time. Without that, two owners who removed each other would never agree.
func (w *world) handOver() {
	for _, refused := range w.nodes {
		for _, refuser := range w.nodes {
			if !refuser.members.has(refused.number) && w.reaches(refused, refuser) && w.reaches(refuser, refused) &&
				(!refuser.savedTip.descendsFrom(refused.savedTip) || !refuser.known.covers(refused.known)) {
				refuser.pull(refused, false)
			}
		}
	}
	w.after(handOverInterval, w.handOver)
}
