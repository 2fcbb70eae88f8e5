package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/core"
)

// view is the replica at one moment. It never changes, so readers need no lock
// and a long merge never holds them up.
type view struct {
	state core.State
	// chains holds the newest event of each chain, and known is the set of all events.
	chains []*core.Entry
	known  core.Vector
	// unsaved holds the events that the log may lack. It has all the others.
	unsaved []*core.Entry
	// tip is the newest commit that has been saved.
	tip      *core.Node
	points   map[DeviceID]core.Point
	progress map[DeviceID]core.Progress
	holdings map[DeviceID]holding
	counters core.Counters
	// replaced is closed when there is a newer view.
	replaced chan struct{}
}

// publish replays what is new and shows it to readers. The caller holds mu.
func (n *Node) publish() error {
	state, err := n.replica.Current()
	if err != nil {
		return err
	}
	n.show(state, n.view.Load().tip)
	return nil
}

func (n *Node) show(state core.State, tip *core.Node) {
	now := n.clock.now()
	if ahead := n.preview.Load(); ahead != nil {
		state.Root = ahead.root
	}
	next := &view{
		state:    state,
		chains:   n.replica.Clock().Chains(),
		known:    n.replica.Clock().Known(),
		unsaved:  n.replica.UnsavedEvents(),
		tip:      tip,
		points:   n.replica.Freshness(now, state.Members),
		progress: n.replica.Progress(now),
		counters: n.replica.Counters(),
		replaced: make(chan struct{}),
	}
	n.holdings = withProgress(n.holdings, next.progress, next.known.Count())
	next.holdings = n.holdings
	if old := n.view.Swap(next); old != nil {
		close(old.replaced)
		// At once, so that no later write is pushed to a device that has been removed.
		if old.state.Ledger != state.Ledger && !slices.Equal(old.state.Members, state.Members) {
			n.followMembers()
		}
	}
	for _, id := range n.added {
		n.inbox.forget(id)
	}
	n.added = nil
}

// update runs work on the replica and publishes the result. An error spoils
// the replica, which the next checkpoint then rebuilds from disk.
func (n *Node) update(work func(*core.Replica) error) error {
	var heldBack chan struct{}
	defer n.poke()
	err := n.inspect(func(replica *core.Replica) error {
		err := work(replica)
		if heldBack = n.heldBack; err == nil && heldBack == nil {
			err = n.publish()
		} else if err == nil {
			_, err = replica.Current()
		}
		return n.spoil(err)
	})
	if heldBack != nil {
		<-heldBack
	}
	return err
}

// betweenWrites is inspect at a moment when all of this device's events are durable.
func (n *Node) betweenWrites(work func(*core.Replica) error) error {
	n.appending.Lock()
	defer n.appending.Unlock()
	return n.inspect(work)
}

// refreshView makes a new view though the replica has not changed.
func (n *Node) refreshView() error { return n.update(func(*core.Replica) error { return nil }) }

// inspect runs work that does not change the replica.
func (n *Node) inspect(work func(*core.Replica) error) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.broken != nil {
		return n.broken
	}
	var answer error
	crash := catching(func() error {
		answer = work(n.replica)
		return nil
	})
	return cmp.Or(n.spoil(crash), answer)
}

// catching turns a panic into an error, so that a broken invariant stops one database and not the program.
func catching(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("an internal check failed: %v", cause)
		}
	}()
	return work()
}

// wakeWatchers shows the same view anew, for a change to Status that the replica has no part in.
func (n *Node) wakeWatchers() {
	if old := n.view.Load(); old != nil {
		next := *old
		next.replaced = make(chan struct{})
		if n.view.CompareAndSwap(old, &next) {
			close(old.replaced)
		}
	}
}

// await returns once done holds for the current view.
func (n *Node) await(ctx context.Context, done func(*view) bool) error {
	for {
		current := n.view.Load()
		if done(current) {
			return nil
		}
		select {
		case <-current.replaced:
		case <-ctx.Done():
			return ctx.Err()
		case <-n.ctx.Done():
			return ErrClosed
		}
	}
}

// saved is the set of the view's events that the log is sure to hold.
func (v *view) saved() core.Vector {
	saved := slices.Clone(v.known)
	for _, entry := range v.unsaved {
		saved[entry.Dot.Chain]--
	}
	return saved
}

// entry finds an event of the view, or returns nil.
func (n *Node) entry(v *view, id EventCID) (*core.Entry, error) {
	if i := slices.IndexFunc(v.unsaved, func(entry *core.Entry) bool { return entry.ID == id }); i >= 0 {
		return v.unsaved[i], nil
	}
	return n.log.Entry(id)
}

func (n *Node) entryAt(v *view, dot core.Dot) (*core.Entry, error) {
	if i := slices.IndexFunc(v.unsaved, func(entry *core.Entry) bool { return entry.Dot == dot }); i >= 0 {
		return v.unsaved[i], nil
	}
	return n.log.At(dot)
}

// arrivals returns the view's events that came after the first count, in order.
func (n *Node) arrivals(v *view, count uint64) ([]*core.Entry, error) {
	saved := v.known.Count() - uint64(len(v.unsaved))
	if count >= saved {
		return v.unsaved[min(count-saved, uint64(len(v.unsaved))):], nil
	}
	entries, err := n.log.Arrivals(count, saved)
	return append(entries, v.unsaved...), err
}

func (v *view) chainsBy(author DeviceID) []int {
	chains := []int{}
	for chain, head := range v.chains {
		if head.Author == author {
			chains = append(chains, chain)
		}
	}
	return chains
}
