package engine

import (
	"errors"
	"time"

	"github.com/doltswarm/doltswarm/engine/store"
)

// collectEvery is how often the node asks whether garbage collection would pay.
const collectEvery = 10 * time.Second

// collectGarbage compacts the data in the background whenever enough has been written.
func (n *Node) collectGarbage() {
	for sleep(n.ctx, collectEvery) {
		// A join would only be slowed, while someone waits for it.
		if n.preview.Load() != nil || !n.store.NeedsGC() {
			continue
		}
		err := catching(func() error { return n.store.GC(n.ctx, n.liveRoots) })
		if err != nil && !errors.Is(err, store.ErrBusy) && n.ctx.Err() == nil {
			n.config.Logger.Warn("garbage collection failed, and will be tried again", "error", err)
		}
	}
}

// liveRoots lists what the node holds in memory that no ref reaches yet.
func (n *Node) liveRoots() []Hash {
	n.mu.Lock()
	defer n.mu.Unlock()
	live := append(reachable(n.replica.UnsavedEvents(), n.replica.UnsavedHistory()), n.view.Load().state.Root)
	return append(live, n.replica.Cached()...)
}
