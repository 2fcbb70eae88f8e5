package engine

import (
	"context"
	"slices"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/eventlog"
)

const (
	// gatherFor lets a write reach the peers before its checkpoint competes for the processor.
	gatherFor = 4 * time.Millisecond
	// longestRest bounds the pause between checkpoints under load.
	longestRest = 200 * time.Millisecond
	// faultRetry is the wait before another try at a failed checkpoint.
	faultRetry = time.Second
	// metaEvery is how often an idle node saves its freshness. An old copy only makes data look older.
	metaEvery = time.Minute
)

// savedState is what the last checkpoint left on disk.
type savedState struct {
	// tip is in the log. published and root are Dolt's main and its working set.
	tip, published, root Hash
	hlc                  HLC
	metaAt               time.Duration
	// metaDue forces the next save of the meta.
	metaDue bool
}

func (s savedState) outdated(by meta, now core.Now) bool {
	return s.metaDue || by.Tip != s.tip || by.HLC != s.hlc || now.Elapsed-s.metaAt > metaEvery
}

// advance moves the replica on before a checkpoint, and says what to send after it.
type advance func(*core.Replica, core.Now) (core.Effects, error)

func (n *Node) poke() { nudge(n.poked) }

// nudge wakes the goroutine that waits on a channel with room for one signal.
func nudge(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// keepHouse finalizes, saves and sends heartbeats, off the write path. It waits
// for a first poke, so that no step is made between OpenNode and Run.
func (n *Node) keepHouse() {
	var due <-chan time.Time
	var restUntil time.Time
	for {
		select {
		case <-n.poked:
		case <-due:
		case <-n.ctx.Done():
			return
		}
		if !sleep(n.ctx, max(gatherFor, time.Until(restUntil))) {
			return
		}
		began := time.Now()
		n.draftSteps()
		next, err := n.checkpoint((*core.Replica).Tick)
		// Resting in proportion keeps most of a busy node's time for the writes themselves.
		restUntil = time.Now().Add(min(3*time.Since(began), longestRest))
		if err != nil {
			restUntil = time.Now().Add(faultRetry)
		}
		due = time.After(next)
		n.followMembers()
	}
}

// draftSteps computes the commits that the next checkpoint is likely to make, while writers go on.
func (n *Node) draftSteps() {
	var draft *core.StepDraft
	// Whatever fails here fails again in the checkpoint, which reports it.
	_ = n.inspect(func(replica *core.Replica) error {
		draft = replica.DraftSteps(n.clock.now())
		return nil
	})
	if draft != nil && catching(draft.Compute) == nil {
		_ = n.inspect(func(replica *core.Replica) error {
			replica.UseSteps(draft)
			return nil
		})
	}
}

func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

// flush saves all that the replica holds, so that the log can answer for it.
func (n *Node) flush() error {
	_, err := n.checkpoint(func(*core.Replica, core.Now) (core.Effects, error) { return core.Effects{}, nil })
	return err
}

// work is what one checkpoint has to store.
type work struct {
	eventlog.Batch
	meta    meta
	tip     *core.Node
	root    Hash
	journal int64
	effects core.Effects
}

// checkpoint advances the replica, stores what is new, and only then sends the
// heartbeat that announces it. Writers go on meanwhile. It returns how soon the next is due.
func (n *Node) checkpoint(step advance) (time.Duration, error) {
	if err := n.reload(); err != nil {
		return 0, err
	}
	n.saving.Lock()
	defer n.saving.Unlock()
	var w work
	if err := n.betweenWrites(func(replica *core.Replica) error { return n.spoil(n.gather(replica, step, &w)) }); err != nil {
		return 0, err
	}
	err := catching(func() error { return n.save(w) })
	n.report(problemStorage, err)
	if err != nil {
		return 0, err
	}
	if heartbeat := w.effects.Heartbeat; heartbeat != nil {
		n.broadcastHeartbeat(heartbeat)
	}
	n.catchUps.request(w.effects.Pulls...)
	return w.effects.Next, nil
}

func (n *Node) gather(replica *core.Replica, step advance, w *work) (err error) {
	if w.effects, err = step(replica, n.clock.now()); err != nil {
		return err
	}
	state, err := replica.Current()
	w.Entries, w.Nodes, w.meta = replica.UnsavedEvents(), replica.UnsavedHistory(), n.meta()
	w.tip, w.root, w.journal = replica.Tip(), state.Root, n.journal.Position()
	return err
}

// save writes in an order that a crash cannot break: the chunks, then the log
// that names them, then Dolt's main, which so never shows a commit that could be lost.
func (n *Node) save(w work) error {
	ctx, now := context.Background(), n.clock.now()
	if keep := reachable(w.Entries, w.Nodes); len(keep) > 0 {
		if err := n.store.Keep(ctx, keep); err != nil {
			return err
		}
	}
	if len(w.Entries)+len(w.Nodes) > 0 || n.saved.outdated(w.meta, now) {
		w.Settings = map[string]any{metaSetting: w.meta}
		if err := n.log.Save(w.Batch); err != nil {
			return n.inspect(func(*core.Replica) error { return n.spoil(err) })
		}
		n.saved.tip, n.saved.hlc, n.saved.metaAt, n.saved.metaDue = w.tip.ID, w.meta.HLC, now.Elapsed, false
	}
	n.journal.Release(w.journal)

	var err error
	if w.tip.ID != n.saved.published || w.root != n.saved.root {
		if err = n.store.Publish(ctx, w.tip.ID, w.root); err == nil {
			n.saved.published, n.saved.root = w.tip.ID, w.root
		}
	}
	return n.betweenWrites(func(replica *core.Replica) error {
		replica.EventsSaved(len(w.Entries))
		replica.HistorySaved(len(w.Nodes))
		for _, entry := range w.Entries {
			delete(n.pushes, entry.ID)
			n.journaled = max(n.journaled, entry.Arrival)
		}
		n.show(n.view.Load().state, w.tip)
		return err
	})
}

// reachable lists what garbage collection must keep: every event's base and
// root, since a later join may replay it, and the commits that no other descends from.
func reachable(entries []*core.Entry, nodes []*core.Node) []Hash {
	keep := map[Hash]bool{}
	for _, entry := range entries {
		keep[entry.Base], keep[entry.Root] = true, true
	}
	for _, node := range nodes {
		keep[node.ID] = true
		delete(keep, node.Root)
		for _, parent := range node.Parents {
			delete(keep, parent)
		}
	}
	hashes := make([]Hash, 0, len(keep))
	for hash := range keep {
		hashes = append(hashes, hash)
	}
	slices.SortFunc(hashes, Hash.Compare)
	return hashes
}
