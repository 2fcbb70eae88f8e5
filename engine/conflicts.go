package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// maxSettled is how many settled conflicts are listed. Conflict returns any of them.
const maxSettled = 500

// Conflict is a parked transaction, with those that wait behind it.
type Conflict struct {
	// ID is that of the parked event.
	ID EventCID `json:"id"`
	// Summary says in a sentence what happened.
	Summary   string      `json:"summary"`
	Clash     Clash       `json:"clash"`
	Event     EventInfo   `json:"event"`
	Followers []EventInfo `json:"followers"`
	// Other is the change that the parked one clashes with, where there is one to name.
	Other      *EventInfo `json:"other,omitempty"`
	Statements []string   `json:"statements"`
	// Diff holds the parked event's rows: as its author found them, as they are now and as it left them.
	Diff []TableDiff `json:"diff"`
	// Seen names the data that Diff shows. Pass it on in the Resolution.
	Seen string `json:"seen"`
	// SettledBy is the resolution of a settled conflict, and Taken is set if that holds the whole change.
	SettledBy *EventInfo `json:"settledBy,omitempty"`
	Taken     bool       `json:"taken,omitempty"`
}

// Conflicts returns the open conflicts, oldest first.
func (n *Node) Conflicts(ctx context.Context) ([]Conflict, error) {
	v := n.view.Load()
	return n.describeConflicts(ctx, v, v.state.Conflicts())
}

// SettledConflicts returns the latest settled conflicts, newest first.
func (n *Node) SettledConflicts(ctx context.Context) ([]Conflict, error) {
	v := n.view.Load()
	var chains [][]core.Held
	for _, held := range slices.Backward(v.state.Select(func(held core.Held) bool { return held.SettledBy != nil })) {
		if len(chains) < maxSettled {
			chains = append(chains, []core.Held{held})
		}
	}
	return n.describeConflicts(ctx, v, chains)
}

// Conflict returns the open or settled conflict that a parked event belongs to.
func (n *Node) Conflict(ctx context.Context, id EventCID) (Conflict, error) {
	v := n.view.Load()
	chain := []core.Held{v.state.Held(id)}
	if chain[0].SettledBy == nil {
		var err error
		if chain, err = v.openChain(id); err != nil {
			return Conflict{}, err
		}
	}
	conflicts, err := n.describeConflicts(ctx, v, [][]core.Held{chain})
	if err != nil {
		return Conflict{}, err
	}
	return conflicts[0], nil
}

// ParkedChains lists the events of each open conflict, the parked one first. Unlike Conflicts, it reads no rows.
func (n *Node) ParkedChains() (chains [][]EventCID) {
	for _, chain := range n.view.Load().state.Conflicts() {
		ids := make([]EventCID, len(chain))
		for i, held := range chain {
			ids[i] = held.Entry.ID
		}
		chains = append(chains, ids)
	}
	return chains
}

// ParkedDiff is Conflict.Diff for any one event of a conflict. It is empty for an event that is not parked.
func (n *Node) ParkedDiff(ctx context.Context, id EventCID) ([]TableDiff, error) {
	v := n.view.Load()
	defer n.store.Pin(v.state.Root)()
	if held := v.state.Held(id); held.Parked() {
		return n.diffOfParked(ctx, v, held.Entry)
	}
	return nil, nil
}

// openChain finds one of Ledger.Conflicts without grouping the others, which settling many in a row would do each time.
func (v *view) openChain(id EventCID) ([]core.Held, error) {
	lead := v.state.Held(id)
	if lead.SettledBy != nil {
		return nil, fmt.Errorf("%w: %s has already settled conflict %s", ErrNotFound, v.state.Members.Name(lead.SettledBy.Author), id.Short())
	} else if !lead.Parked() {
		return nil, fmt.Errorf("%w: %s is not an open conflict: list the conflicts again", ErrNotFound, id.Short())
	}
	for v.state.Held(lead.Behind).Parked() {
		lead = v.state.Held(lead.Behind)
	}
	chain, members := []core.Held{lead}, map[EventCID]bool{lead.Entry.ID: true}
	for _, follower := range v.state.Select(func(held core.Held) bool { return held.Parked() && !held.Behind.IsZero() }) {
		if members[follower.Behind] {
			chain, members[follower.Entry.ID] = append(chain, follower), true
		}
	}
	return chain, nil
}

func (n *Node) describeConflicts(ctx context.Context, v *view, chains [][]core.Held) ([]Conflict, error) {
	defer n.store.Pin(v.state.Root)()
	conflicts, err := n.outlineConflicts(ctx, v, chains)
	for i := range conflicts {
		if conflicts[i].Diff, err = n.diffOfParked(ctx, v, chains[i][0].Entry); err != nil {
			return nil, err
		}
	}
	return conflicts, err
}

// outlineConflicts leaves out each Diff, which costs as much as the parked change is large.
func (n *Node) outlineConflicts(ctx context.Context, v *view, chains [][]core.Held) ([]Conflict, error) {
	if n.ctx.Err() != nil {
		return nil, ErrClosed
	}
	defer n.store.Pin(v.state.Root)()
	conflicts := make([]Conflict, len(chains))
	for i, chain := range chains {
		lead := chain[0]
		conflict := Conflict{
			ID: lead.Entry.ID, Clash: lead.Clash, Event: v.eventInfo(lead.Entry),
			Statements: lead.Entry.Statements, Seen: seenToken(v, chain), Taken: lead.Taken,
		}
		for _, follower := range chain[1:] {
			conflict.Followers = append(conflict.Followers, v.eventInfo(follower.Entry))
		}
		if lead.SettledBy != nil {
			conflict.SettledBy = new(v.eventInfo(lead.SettledBy))
		}
		rival, err := n.rivalOf(ctx, v, lead)
		if err != nil {
			return nil, err
		}
		if rival != nil {
			conflict.Other = new(v.eventInfo(rival))
		}
		conflict.Summary = explain(conflict)
		conflicts[i] = conflict
	}
	return conflicts, nil
}

// diffOfParked compares a parked event with the current data. A parked "keep"
// changes nothing itself, so it is shown as what taking it would do.
func (n *Node) diffOfParked(ctx context.Context, v *view, entry *core.Entry) ([]TableDiff, error) {
	if len(entry.Resolves) == 0 || entry.Base != entry.Root {
		return n.store.Compare(ctx, v.state.Root, &entry.Change, diffRows)
	}
	root, clash, err := n.takeOne(ctx, v, v.state.Root, entry, nil)
	if err != nil || clash != nil {
		return nil, err
	}
	return n.diffRoots(ctx, v.state.Root, v.state.Root, root)
}

func (n *Node) diffRoots(ctx context.Context, current, base, root Hash) ([]TableDiff, error) {
	tables, _, err := n.store.Describe(ctx, base, root)
	if err != nil {
		return nil, err
	}
	return n.store.Compare(ctx, current, &protocol.Change{Base: base, Root: root, Tables: tables}, diffRows)
}

// targetChanges returns the changes that a resolution set out to settle.
func (v *view) targetChanges(resolution *core.Entry) []*protocol.Change {
	var changes []*protocol.Change
	for _, target := range resolution.Resolves {
		if held := v.state.Held(target.Event); held.Entry != nil {
			changes = append(changes, &held.Entry.Change)
		}
	}
	return changes
}
