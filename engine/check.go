package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/doltswarm/doltswarm/engine/eventlog"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// CheckReport says what Check read.
type CheckReport struct {
	Events  int `json:"events"`
	Commits int `json:"commits"`
}

// Check verifies the log against the data: every event's signature and parents,
// every chunk that an event or a commit names, and that Dolt's main is the log's tip.
func (n *Node) Check(ctx context.Context) (report CheckReport, err error) {
	if err := cmp.Or(n.lostHistory(), n.flush()); err != nil {
		return report, err
	}
	if err := n.log.Check(); err != nil {
		return report, err
	}
	hashes, unmet := map[Hash]bool{}, map[EventCID]bool{}
	for entry, err := range n.log.Scan(eventlog.Filter{}) {
		if err == nil {
			_, err = protocol.OpenEvent(entry.Sealed)
		}
		if err != nil || ctx.Err() != nil {
			return report, cmp.Or(err, ctx.Err())
		}
		delete(unmet, entry.ID)
		for _, id := range entry.Needs() {
			unmet[id] = true
		}
		hashes[entry.Base], hashes[entry.Root] = true, true
		report.Events++
	}
	for id := range unmet {
		// An event that arrived during the scan may have been passed over.
		if _, err := n.mustEntry(n.view.Load(), id); err != nil {
			return report, fmt.Errorf("the event log is incomplete: %w", err)
		}
	}
	for node, err := range n.log.NewestFirst() {
		if err != nil {
			return report, err
		}
		hashes[node.ID], hashes[node.Root] = true, true
		report.Commits++
	}
	if err := n.store.Verify(ctx, slices.Collect(maps.Keys(hashes))); err != nil {
		return report, err
	}
	return report, n.checkPublished(ctx)
}

func (n *Node) checkPublished(ctx context.Context) error {
	n.saving.Lock()
	defer n.saving.Unlock()
	tip, _, err := n.store.Published(ctx)
	if err == nil && tip != n.saved.tip {
		err = fmt.Errorf("the data is at commit %s but the event log at %s", tip, n.saved.tip)
	}
	return err
}
