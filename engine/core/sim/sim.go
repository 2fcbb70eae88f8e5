// Package sim runs the real sync protocol, package core, on simulated devices
// with toy data, under faults that are all drawn from one seed. An oracle checks
// the protocol's promises all along; then the faults end and members must agree.
//
//	go test ./engine/core/sim -run TestSeeds -seeds 1000            # seeds 1 to 1000
//	go test ./engine/core/sim -run TestSeeds -first 7 -seeds 1 -story  # one seed, told step by step
package sim

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Stats counts what happened in a run, to show that the checks had something to check.
type Stats struct {
	Steps, Heartbeats, Pulls                                        int
	Events, Parked, Forks, Resolutions, Removals, Crashes, Restores int
}

// Run plays one seed with 2 to 12 members, and returns the first promise that
// was broken. If trace is not nil, it tells the story there.
func Run(seed uint64, trace io.Writer) (Stats, error) {
	return run(seed, trace, func(w *world) {
		// Most faults need only a few members to show, and a run's cost grows with their square.
		size := 2 + w.random.IntN(pick(w, []int{2, 3, 3, 4, 4, 4, 6, 11}))
		pick(w, []func(int){w.calm, w.calm, w.busyHeal, w.laggard, w.chaos, w.chaos, w.chaos, w.chaos, w.chaos, w.chaos, w.chaos, w.chaos})(size)
	})
}

// RunCrowd is Run for a given number of members, who work in three groups and then meet.
func RunCrowd(seed uint64, members int, trace io.Writer) (Stats, error) {
	return run(seed, trace, func(w *world) {
		w.timing.MinGap = 500 * time.Millisecond
		w.found(members, members)
		w.partition(3)
		w.lossOdds = 20
		w.pass(w.timing.Timeout)
		w.work(members, 3*time.Second, (*node).transact)
		w.pass(2 * time.Second)
	})
}

func run(seed uint64, trace io.Writer, scenario func(*world)) (stats Stats, err error) {
	w := &world{
		random: rand.New(rand.NewPCG(seed, 0)),
		trace:  trace,
		timing: core.DefaultTiming,
		oracle: oracle{
			data:    &toyData{roots: map[table]protocol.Hash{}},
			numbers: map[protocol.EventCID]int{},
			commits: map[protocol.Hash]*commitModel{},
		},
	}
	w.latency = pick(w, []time.Duration{time.Millisecond, 10 * time.Millisecond, 50 * time.Millisecond})
	defer func() {
		stats, stats.Events = w.stats, len(w.oracle.facts)
		if failure := recover(); failure != nil {
			if _, ok := failure.(violation); !ok {
				failure = fmt.Sprintf("panic: %v\n%s", failure, debug.Stack())
			}
			err = fmt.Errorf("seed %d, after %v: %s", seed, w.time, failure)
		}
	}()
	scenario(w)
	w.settle()
	return stats, nil
}

// work has random devices do so many things, in bursts, over about the given time.
func (w *world) work(count int, length time.Duration, actions ...func(*node)) {
	for range count {
		if w.oneIn(2) {
			w.pass(w.between(0, 4*length/time.Duration(count)))
		} else {
			w.pass(w.between(0, w.latency))
		}
		if n := pick(w, w.nodes); n.awake() {
			pick(w, actions)(n)
		}
	}
}

// calm keeps everyone in touch, if badly, so the history must be one line.
func (w *world) calm(size int) {
	w.logf("calm, with %d members", size)
	w.found(size, size)
	for _, n := range w.nodes {
		w.stepClock(n)
	}
	w.pass(time.Second)
	w.linear = true
	w.weather = weather{latency: w.latency, lossOdds: 5, lossStreak: 2, duplicateOdds: 10, straggleOdds: 10, straggle: time.Second}
	w.work(40, 15*time.Second, (*node).transact, (*node).transact, (*node).transact, w.resolveSomething)
}

// busyHeal never lets the writes stop while a partition heals. The forks must stop all the same.
func (w *world) busyHeal(size int) {
	w.logf("a busy heal, with %d members", size)
	w.found(size, size)
	w.pass(time.Second)
	w.partition(2 + w.random.IntN(2))
	w.pass(w.timing.Timeout + w.timing.Keepalive)
	// round is how long a heartbeat and the pull that it causes may take.
	w.fetch = 4*w.latency + w.between(100*time.Millisecond, 400*time.Millisecond)
	round := w.fetch + 3*w.latency + 2*w.timing.MinGap + w.timing.PullRetry
	keepWriting := func(rounds int) {
		for range 8 * rounds {
			pick(w, w.nodes).transact()
			w.pass(round / 8)
		}
	}
	keepWriting(1)
	w.mend()
	keepWriting(6)
	w.linear = true
	keepWriting(3)
}

// laggard has one member that is heard but gets no events. It may hold up the others only for a while.
func (w *world) laggard(size int) {
	w.logf("a laggard among %d members", size)
	w.found(size, size)
	w.pass(time.Second)
	w.nodes[size-1].stalledUntil = year
	w.work(12, w.timing.Timeout, (*node).transact)
	w.pass(2*w.timing.Patience + w.timing.Timeout)
	for _, n := range w.nodes {
		must(n.savedTip.covered == n.known, "%s is still kept from finalizing", n)
	}
}

// chaos mixes work with a random choice of faults. Leaving some out lets the others go deeper.
func (w *world) chaos(size int) {
	w.logf("chaos, with up to %d members", size)
	w.found(size, max(2, size-w.random.IntN(3)))
	w.after(handOverInterval, w.handOver)
	w.weather = weather{
		latency:       w.latency,
		lossOdds:      pick(w, []int{0, 20, 5, 2}),
		fetch:         pick(w, []time.Duration{0, 500 * time.Millisecond}),
		duplicateOdds: pick(w, []int{0, 10}),
		straggleOdds:  pick(w, []int{0, 50, 5}),
		straggle:      pick(w, []time.Duration{time.Second, 2 * w.timing.Timeout}),
	}
	w.suddenCrashOdds = pick(w, []int{0, 0, 200})
	actions := slices.DeleteFunc([]func(*node){
		w.crash, w.pauseOrResume, w.sleep, w.stepClock, w.cutOneWay, w.changeMembers, w.changeMembers,
		w.stall, w.backUpOrRestore, w.backUpOrRestore, w.resolveSomething, w.resolveSomething, w.resolveSomething,
		func(*node) { w.partition(2) }, func(*node) { w.partition(3) }, func(*node) { w.mend() },
	}, func(func(*node)) bool { return w.oneIn(3) })
	for range 10 {
		actions = append(actions, (*node).transact)
	}
	w.work(40+w.random.IntN(120), pick(w, []time.Duration{5 * time.Second, 30 * time.Second, 2 * time.Minute}), actions...)
}

// settle ends every fault, and requires the members to agree.
func (w *world) settle() {
	w.weather, w.suddenCrashOdds = weather{latency: w.latency}, 0
	for _, n := range w.nodes {
		if n.stalledUntil = 0; n.replica == nil && n.archive != nil {
			n.boot()
		} else if n.paused {
			n.later(0, n.resume)
		}
	}
	w.mend()
	// Sleepers and stragglers take up to two timeouts, and a start one more.
	deadline := w.time + 4*w.timing.Timeout
	for w.pass(time.Second); w.disagreement() != ""; w.pass(time.Second) {
		must(w.time < deadline, "no agreement: %s", w.disagreement())
	}
	for _, n := range w.where((*node).awake) {
		n.checkFreshness()
		w.stats.Parked = max(w.stats.Parked, n.current().ParkedCount)
	}
}
