package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/store"
	"github.com/doltswarm/doltswarm/engine/store/replay"
)

func refused(clash *Clash) error {
	advice := ""
	if clash.Kind == protocol.ClashSchema {
		advice = "; run the change again, give SQL, or keep the current data"
	}
	return fmt.Errorf("%w: %s%s", ErrRefused, cmp.Or(clash.Detail, "the change does not fit the current data"), advice)
}

// takeOne forces one parked event onto a state. For a parked resolution that includes the rows of its targets.
func (n *Node) takeOne(ctx context.Context, v *view, state Hash, entry *core.Entry, cells []CellChoice) (Hash, *Clash, error) {
	if entry.Member != nil {
		return Hash{}, &Clash{Detail: "a change to the member list cannot be taken: keep the list as it is, then change it yourself"}, nil
	}
	options := store.TakeOptions{Scope: v.targetChanges(entry), Cells: cells}
	for _, target := range entry.Resolves {
		if settler := v.state.Held(target.Event).SettledBy; settler != nil && !slices.Contains(options.Replaces, &settler.Change) {
			options.Replaces = append(options.Replaces, &settler.Change)
		}
	}
	return n.store.Take(ctx, state, &entry.Change, options)
}

func (n *Node) planTake(ctx context.Context, v *view, chain []core.Held, cells []CellChoice) (*protocol.Event, error) {
	lead := chain[0].Entry
	root, clash, err := n.takeOne(ctx, v, v.state.Root, lead, cells)
	if err != nil {
		return nil, err
	}
	if clash != nil {
		return nil, refused(clash)
	}
	event := &protocol.Event{Resolves: []protocol.Settlement{{Event: lead.ID, Taken: len(cells) == 0}}}
	settled, taken := map[EventCID]bool{lead.ID: true}, []*core.Entry{lead}
	for _, target := range lead.Resolves {
		if v.state.Held(target.Event).Parked() {
			event.Resolves, settled[target.Event] = append(event.Resolves, target), true
		}
	}
	for _, follower := range chain[1:] {
		if blocked, err := n.stillBehind(ctx, v, follower.Entry, settled); err != nil {
			return nil, err
		} else if blocked {
			continue
		}
		next, clash, err := n.store.Replay(ctx, root, &follower.Entry.Change)
		if err != nil {
			return nil, err
		}
		if clash == nil {
			root, settled[follower.Entry.ID], taken = next, true, append(taken, follower.Entry)
			event.Resolves = append(event.Resolves, protocol.Settlement{Event: follower.Entry.ID, Taken: true})
		}
	}
	event.Base, event.Root = v.state.Root, root
	if len(cells) == 0 && len(lead.Resolves) == 0 {
		event.Hints, err = n.amountsOf(ctx, taken)
	}
	return event, err
}

// amountsOf returns hints for the cells that a series of events only ever moved by a constant.
func (n *Node) amountsOf(ctx context.Context, series []*core.Entry) ([]protocol.Hint, error) {
	if len(series) == 1 {
		return additiveOnly(series[0].Hints), nil
	}
	steps, tables := make([]replay.Step, len(series)), map[string]bool{}
	for i, entry := range series {
		var errBase, errRoot error
		steps[i].Base, errBase = n.store.ReadRoot(ctx, entry.Base)
		steps[i].Root, errRoot = n.store.ReadRoot(ctx, entry.Root)
		if err := cmp.Or(errBase, errRoot); err != nil {
			return nil, err
		}
		steps[i].Hints = additiveOnly(entry.Hints)
		for _, hint := range steps[i].Hints {
			tables[hint.Table] = true
		}
	}
	var hints []protocol.Hint
	for _, table := range slices.Sorted(maps.Keys(tables)) {
		hint, _, err := replay.CellHint(ctx, n.store, table, steps)
		if err != nil {
			return nil, err
		}
		hints = append(hints, hint)
	}
	return additiveOnly(hints), nil
}

// stillBehind reports whether a follower also builds on a parked event that this resolution leaves parked.
func (n *Node) stillBehind(ctx context.Context, v *view, follower *core.Entry, settled map[EventCID]bool) (bool, error) {
	if len(follower.Resolves) > 0 {
		return true, nil
	}
	for _, held := range v.state.Select(func(held core.Held) bool {
		return held.Parked() && !settled[held.Entry.ID] && held.Entry.ID != follower.ID && follower.Past.Has(held.Entry.Dot)
	}) {
		if follows, err := n.store.Follows(ctx, &follower.Change, &held.Entry.Change); follows || err != nil {
			return follows, err
		}
	}
	return false, nil
}

// additiveOnly keeps the hints that still hold when a change is repeated or reversed.
func additiveOnly(hints []protocol.Hint) []protocol.Hint {
	var kept []protocol.Hint
	for _, hint := range hints {
		if len(hint.Additive) > 0 {
			kept = append(kept, protocol.Hint{Table: hint.Table, Additive: hint.Additive})
		}
	}
	return kept
}
