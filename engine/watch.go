package engine

import (
	"context"

	"github.com/doltswarm/doltswarm/engine/core"
)

// maxUpdateEvents bounds each list of an Update. Events has them all.
const maxUpdateEvents = 200

// Update says what has changed since the previous one. It may be empty: then
// only the Status is new.
type Update struct {
	// Tables names the tables whose rows or design changed.
	Tables []string `json:"tables"`
	// Events holds the latest of the events that arrived or were written, oldest first.
	Events []EventInfo `json:"events"`
	// Parked holds the latest of the events that have become parked.
	Parked []EventInfo `json:"parked"`
}

// Watch pushes changes until ctx ends or the node is closed. A reader that falls
// behind gets the changes merged into one Update, and holds up nobody.
func (n *Node) Watch(ctx context.Context) <-chan Update {
	updates, seen := make(chan Update), n.view.Load()
	ctx, cancel := context.WithCancel(ctx)
	release := context.AfterFunc(n.ctx, cancel)
	go func() {
		defer close(updates)
		defer release()
		defer cancel()
		for {
			select {
			case <-seen.replaced:
			case <-ctx.Done():
				return
			}
			current := n.view.Load()
			select {
			case updates <- n.updateBetween(ctx, seen, current):
				seen = current
			case <-ctx.Done():
				return
			}
		}
	}()
	return updates
}

func (n *Node) updateBetween(ctx context.Context, old, current *view) Update {
	var update Update
	count := current.known.Count()
	entries, err := n.arrivals(current, max(old.known.Count(), count-min(count, maxUpdateEvents)))
	if err != nil && ctx.Err() == nil {
		n.config.Logger.Warn("could not list new events for a watcher", "error", err)
	}
	for _, entry := range entries {
		update.Events = append(update.Events, current.eventInfo(entry))
	}
	if old.state.Root != current.state.Root {
		update.Tables = n.changedTables(ctx, old.state.Root, current.state.Root)
	}
	if old.state.Ledger != current.state.Ledger {
		parked := current.state.Select(func(held core.Held) bool { return held.Parked() && !old.state.Held(held.Entry.ID).Parked() })
		for _, held := range parked[max(0, len(parked)-maxUpdateEvents):] {
			update.Parked = append(update.Parked, current.eventInfo(held.Entry))
		}
	}
	return update
}

func (n *Node) changedTables(ctx context.Context, old, current Hash) []string {
	tables, _, err := n.store.Describe(ctx, old, current)
	if err != nil {
		// The old data may have been collected while the watcher was not reading.
		tables, _, _ = n.store.Describe(ctx, n.store.EmptyRoot(), current)
	}
	return tableNames(tables)
}
