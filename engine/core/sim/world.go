package sim

import (
	"container/heap"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// world is one run. All chance comes from random, and all time from the agenda.
type world struct {
	random *rand.Rand
	trace  io.Writer
	timing core.Timing
	// time is the true time since the run began.
	time   time.Duration
	agenda agenda

	nodes []*node
	runs  uint32
	weather
	// cut holds, for each device, those that its packets do not reach.
	cut    []set
	missed []int
	// suddenCrashOdds is for a crash between a Tick or Write and the save that follows it.
	suddenCrashOdds int

	oracle oracle
	// linear is set while no step may fork the history.
	linear bool
	stats  Stats
}

func (w *world) oneIn(odds int) bool { return odds > 0 && w.random.IntN(odds) == 0 }

func (w *world) between(low, high time.Duration) time.Duration {
	return low + time.Duration(w.random.Int64N(int64(high-low)+1))
}

func pick[T any](w *world, choices []T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) where(match func(*node) bool) (nodes []*node) {
	for _, n := range w.nodes {
		if match(n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (w *world) logf(format string, args ...any) {
	if w.trace != nil {
		_, _ = fmt.Fprintf(w.trace, "%10.4f %s\n", w.time.Seconds(), fmt.Sprintf(format, args...)) // a trace is best effort
	}
}

// found makes a database with room for devices, of which the first few are members and level with each other.
func (w *world) found(devices, members int) {
	w.cut, w.missed = make([]set, devices), make([]int, devices*devices)
	for number := range devices {
		w.nodes = append(w.nodes, &node{world: w, number: number})
	}
	founder, first := w.nodes[0], table{}
	first.cells[stock] = 6
	genesis := &fact{Event: &protocol.Event{
		Author:  deviceID(0),
		HLC:     protocol.HLC{Wall: founder.now().Wall},
		Change:  w.change(w.oracle.data.root(first), first, protocol.Hint{}),
		Member:  &protocol.Membership{Action: protocol.Admit, Device: deviceID(0), Name: founder.String(), Role: protocol.Owner},
		Genesis: &protocol.Genesis{},
	}}
	genesis.past.add(0)
	succeed(w.seal(genesis.Event))
	w.acknowledge(genesis)

	founder.boot()
	founder.pause()
	for _, n := range w.nodes[1:members] {
		founder.admit(n, pick(w, []protocol.Role{protocol.Owner, protocol.Owner, protocol.Editor}))
	}
	founder.tick()
	founder.resume()
	for _, n := range w.nodes[1:members] {
		n.copyFrom(founder)
		n.noteMembers()
	}
}

// task is something to do at a true time. If it has a node, it belongs to one run of it.
type task struct {
	at   time.Duration
	node *node
	run  uint32
	act  func()
}

func (w *world) after(delay time.Duration, act func()) {
	w.schedule(task{at: w.time + delay, act: act})
}

// pass lets time go by.
func (w *world) pass(length time.Duration) {
	end := w.time + length
	for w.agenda.Len() > 0 && w.agenda[0].at <= end {
		next := heap.Pop(&w.agenda).(*task)
		w.time = next.at
		switch n := next.node; {
		case n != nil && (n.replica == nil || n.run != next.run):
		case n != nil && !n.awake():
			n.later(n.asleepUntil-w.time+w.between(0, w.timing.MinGap), next.act)
		default:
			w.stats.Steps++
			next.act()
		}
	}
	w.time = end
}

func (w *world) schedule(t task) { heap.Push(&w.agenda, &t) }

// agenda is a heap of tasks, soonest first.
type agenda []*task

func (a agenda) Len() int           { return len(a) }
func (a agenda) Less(i, j int) bool { return a[i].at < a[j].at }
func (a agenda) Swap(i, j int)      { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(t any)        { *a = append(*a, t.(*task)) }

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
