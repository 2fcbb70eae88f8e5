package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// epoch is the true wall clock when a run starts.
var epoch = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// node is one device: a replica, and a driver that treats it as the engine does.
type node struct {
	world  *world
	number int
	disk
	// memory is zero before the device has joined, and while it is down.
	memory

	// skew is how wrong the wall clock is.
	skew time.Duration
	// written holds the device's acknowledged events.
	written set
	// vouched is the latest reading up to which another member has claimed to hold all its writes.
	vouched protocol.HLC
	// backup is an earlier copy of the disk. Once restored from one, the device
	// may sign a second chain, and cannot keep the promises of its heartbeats.
	backup   *disk
	restored bool
	// stalledUntil is the true time until which no event gets in, as when chunks cannot be fetched.
	stalledUntil time.Duration
}

// disk is what survives a crash.
type disk struct {
	archive *core.MemoryArchive
	// log holds the saved events in order of arrival, and commits the saved commits.
	log      []*core.Entry
	commits  []protocol.Hash
	savedTip *commitModel
	hlc      protocol.HLC
	// points has At in true time.
	points map[protocol.DeviceID]core.Point
}

type memory struct {
	replica *core.Replica
	run     uint32
	// Elapsed and Awake count from these true times.
	elapsedFrom, awakeFrom time.Duration
	paused                 bool
	// asleepUntil is a true time.
	asleepUntil time.Duration

	known   set
	orphans []*protocol.Event
	// members is the list that gates links, as of the last tick.
	members set
	// tickAt and pullEnds are true times.
	tickAt, pullEnds time.Duration
	// snapshot is where a transaction that has been open for a while began.
	snapshot protocol.Hash
}

func deviceID(number int) (id protocol.DeviceID) {
	id[0] = byte(number + 1)
	return id
}

func deviceNumber(id protocol.DeviceID) int { return int(id[0]) - 1 }

func (n *node) String() string { return fmt.Sprint("device ", n.number) }

func (n *node) awake() bool  { return n.replica != nil && n.world.time >= n.asleepUntil }
func (n *node) online() bool { return n.awake() && !n.paused }

func (n *node) now() core.Now {
	t := n.world.time
	return core.Now{Wall: epoch.UnixMicro() + (t + n.skew).Microseconds(), Elapsed: t - n.elapsedFrom, Awake: t - n.awakeFrom}
}

func (n *node) current() core.State {
	state, err := n.replica.Current()
	succeed(err)
	return state
}

// boot starts the device from its disk, or from the first event if it has none.
func (n *node) boot() {
	w := n.world
	w.runs++
	n.memory = memory{run: w.runs, elapsedFrom: w.time, awakeFrom: w.time}
	config := core.Config{Database: w.oracle.facts[0].ID, Self: deviceID(n.number), Run: n.run, Timing: w.timing}
	var err error
	if n.archive == nil {
		n.archive = core.NewMemoryArchive()
		n.replica, err = core.Start(config, w.oracle.data, n.archive, w.oracle.facts[0].Event)
	} else {
		stored := n.archive.Stored()
		stored.HLC, stored.Points = n.hlc, shift(n.points, -w.time)
		n.replica, err = core.Restore(config, w.oracle.data, n.archive, stored)
	}
	succeed(err)
	n.save()
	for _, entry := range n.log {
		n.known.add(w.oracle.numbers[entry.ID])
	}
	must(n.restored || n.known.covers(n.written), "%s has lost an acknowledged write", n)
	n.members = n.checkState().members
	n.resume()
}

func shift(points map[protocol.DeviceID]core.Point, by time.Duration) map[protocol.DeviceID]core.Point {
	shifted := make(map[protocol.DeviceID]core.Point, len(points))
	for device, point := range points {
		point.At += by
		shifted[device] = point
	}
	return shifted
}

func (n *node) crash() {
	n.world.logf("%s crashes", n)
	n.world.stats.Crashes++
	n.memory = memory{}
}

func (n *node) pause() {
	n.world.logf("%s pauses", n)
	farewell, err := n.replica.Disconnect(n.now())
	succeed(err)
	n.save()
	n.world.gossip(n, farewell)
	n.paused = true
	n.tickSoon()
}

func (n *node) resume() {
	n.world.logf("%s connects", n)
	n.paused = false
	n.replica.Connect(n.now())
	n.tickSoon()
}

// later runs act after a delay, unless the device crashes first. A device that is asleep runs it on waking.
func (n *node) later(delay time.Duration, act func()) {
	n.world.schedule(task{at: n.world.time + delay, node: n, run: n.run, act: act})
}

func (n *node) saveEvents() {
	n.log = append(n.log, n.replica.UnsavedEvents()...)
	n.archive.SaveEvents(n.replica)
}

func (n *node) save() {
	n.hlc = n.replica.HLC()
	n.saveEvents()
	n.checkHistory()
	for _, commit := range n.replica.UnsavedHistory() {
		n.commits = append(n.commits, commit.ID)
	}
	n.archive.SaveHistory(n.replica)
}

// tickSoon gathers the inputs of a moment into one Tick.
func (n *node) tickSoon() { n.tickIn(n.world.between(time.Microsecond, n.world.timing.MinGap)) }

func (n *node) tickIn(delay time.Duration) {
	at := n.world.time + delay
	if n.tickAt != 0 && n.tickAt <= at {
		return
	}
	n.tickAt = at
	// Much may arrive between a draft and its use.
	var draft *core.StepDraft
	if n.world.oneIn(2) {
		if draft = n.replica.DraftSteps(n.now()); draft != nil {
			succeed(draft.Compute())
		}
	}
	n.later(delay, func() {
		if draft != nil {
			n.replica.UseSteps(draft)
		}
		if n.tickAt == at {
			n.tickAt = 0
			n.tick()
		}
	})
}

func (n *node) tick() {
	w := n.world
	effects, err := n.replica.Tick(n.now())
	succeed(err)
	if w.oneIn(w.suddenCrashOdds) {
		w.crash(n)
		return
	}
	n.save()
	n.noteMembers()
	if w.oneIn(16) {
		n.points = shift(n.replica.Points(), n.elapsedFrom)
		n.checkState()
		n.checkFreshness()
	}
	if effects.Heartbeat != nil {
		w.gossip(n, effects.Heartbeat)
	}
	if len(effects.Pulls) > 0 && w.time >= max(n.pullEnds, n.stalledUntil) {
		if provider := w.provider(n, w.nodes[deviceNumber(pick(w, effects.Pulls))]); provider != nil {
			n.pull(provider, false)
		}
	}
	must(effects.Next > 0, "%s asks for its next tick in %v", n, effects.Next)
	n.tickIn(effects.Next)
}

func (n *node) noteMembers() {
	n.members = set{}
	for _, member := range n.current().Members {
		if !member.Removed {
			n.members.add(deviceNumber(member.Device))
		}
	}
}

func (n *node) hear(heartbeat *protocol.Heartbeat) {
	succeed(n.replica.Hear(n.now(), heartbeat))
	n.tickSoon()
}

// receive adds events and those that were waiting for them, and reports whether all were ready.
func (n *node) receive(events ...*protocol.Event) (ready bool) {
	ready = true
	for _, event := range events {
		if !n.add(event) {
			n.orphans, ready = append(n.orphans, event), false
		}
	}
	for waiting := 0; waiting != len(n.orphans); {
		waiting = len(n.orphans)
		n.orphans = slices.DeleteFunc(n.orphans, n.add)
	}
	n.tickSoon()
	return ready
}

func (n *node) add(event *protocol.Event) bool {
	_, err := n.replica.AddEvent(event)
	if errors.Is(err, core.ErrNotReady) {
		return false
	}
	succeed(err)
	n.known.add(n.world.oracle.numbers[event.ID])
	return true
}

// write makes an event of a change to the current data, and reports whether it was acknowledged.
func (n *node) write(event *protocol.Event) bool {
	w := n.world
	if len(w.oracle.facts) == maxEvents {
		return false
	}
	n.save()
	base := n.checkState()
	event.At = n.now().Wall
	_, clash, err := n.replica.Write(n.now(), event, w.seal)
	succeed(err)
	_, allowed := base.withMembership(event)
	must(allowed == (clash == nil), "%s may write: %t, but got %v", n, allowed, clash)
	if !allowed {
		return false
	}
	if w.oneIn(w.suddenCrashOdds) {
		w.crash(n)
		return false
	}
	n.saveEvents()
	w.acknowledge(n.checkWrite(event, base))
	must(n.current().Root == event.Root && n.current().Held(event.ID).Entry == nil, "%s does not see its own write", n)
	w.push(n, event)
	n.tickSoon()
	return true
}

// seal stands in for signing, which would take most of a run's time.
func (w *world) seal(event *protocol.Event) error {
	binary.BigEndian.PutUint64(event.ID[:], w.random.Uint64())
	return nil
}

func (w *world) acknowledge(event *fact) {
	author := w.nodes[event.author]
	w.oracle.facts = append(w.oracle.facts, event)
	w.oracle.numbers[event.ID] = event.number
	author.written.add(event.number)
	author.known.add(event.number)
	w.logf("%s writes event %d at %v: %v, member %v, resolves %d", author, event.number, event.HLC,
		w.oracle.data.table(event.Root).cells, event.Member, len(event.Resolves))
}
