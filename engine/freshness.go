package engine

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

// moment is the data and its freshness when a transaction began. It implements sqlserver.Snapshot.
type moment struct {
	n *Node
	*view
	began core.Now
}

func (n *Node) moment() *moment {
	// The clock is read first, so that every write acknowledged by then is in the view.
	began := n.clock.now()
	return &moment{n: n, view: n.view.Load(), began: began}
}

func (v *view) vector(self DeviceID, now core.Now) SyncVector {
	vector := make(SyncVector, len(v.points))
	for device, point := range v.points {
		entry := protocol.SyncPoint{Name: v.state.Members.Name(device), HLC: point.HLC}
		if device == self {
			point.At = now.Elapsed
		}
		if point.Dated {
			entry.At = timeOf(point.At, now)
		}
		vector[device] = entry
	}
	return vector
}

func (m *moment) Root() Hash { return m.state.Root }

func (m *moment) LastSyncDetail(ctx context.Context, object Object) (SyncVector, error) {
	if err := m.n.checkObject(ctx, m.view, object); err != nil {
		return nil, err
	}
	// Times are told on the wall clock as it is now, which may have been set since the transaction began.
	vector, now := m.vector(m.n.self, m.began), m.n.clock.now()
	if step := timeOf(m.began.Elapsed, now).Sub(time.UnixMicro(m.began.Wall)); step < -clockJitter {
		for device, point := range vector {
			if !point.At.IsZero() {
				point.At = point.At.Add(step)
				vector[device] = point
			}
		}
	}
	return vector, nil
}

func (m *moment) KnownStale(ctx context.Context, object Object) (bool, error) {
	if err := m.n.checkObject(ctx, m.view, object); err != nil {
		return false, err
	}
	expected, current := m.n.expectedAndView()
	if slices.ContainsFunc(expected, func(event *protocol.Event) bool { return touchesTable(event, object.Table) }) {
		return true, nil
	}
	if differs, err := m.n.store.Differs(ctx, m.state.Root, current.state.Root, object); differs || err != nil {
		return differs, err
	}
	after := make([]HLC, len(current.chains))
	for chain, head := range m.chains[:min(len(m.chains), len(after))] {
		after[chain] = head.HLC
	}
	count, err := m.n.countTouching(ctx, current, object, after, 1)
	return count > 0, err
}

func (m *moment) HasNewUpdates(ctx context.Context, object Object, vector SyncVector) (int, error) {
	if err := m.n.checkObject(ctx, m.view, object); err != nil {
		return 0, err
	}
	expected, current := m.n.expectedAndView()
	covered := func(author DeviceID) HLC {
		point, listed := vector[author]
		if !listed && !current.state.Members.Has(author) {
			// Vectors leave out removed members, whose old events are not news.
			return HLC{Wall: math.MaxInt64}
		}
		return point.HLC
	}
	after := make([]HLC, len(current.chains))
	for chain, head := range current.chains {
		after[chain] = covered(head.Author)
	}
	count, err := m.n.countTouching(ctx, current, object, after, math.MaxInt)
	for _, event := range expected {
		if touchesTable(event, object.Table) && covered(event.Author).Before(event.HLC) {
			count++
		}
	}
	return count, err
}

// expectedAndView returns the newest view, and the known events that are not in
// it. Their chunks have not arrived, so they count for every row of their tables.
func (n *Node) expectedAndView() ([]*protocol.Event, *view) {
	expected := n.inbox.expected()
	current := n.view.Load()
	return slices.DeleteFunc(expected, func(event *protocol.Event) bool {
		entry, _ := n.entry(current, event.ID) // in doubt, it counts
		// What only a removed device could have sent may never come.
		author, _ := current.state.Members.Find(event.Author)
		settled := author.Removed || (entry != nil && current.known.Has(entry.Dot))
		if settled {
			n.inbox.forget(event.ID)
		}
		return settled
	}), current
}

func (m *moment) RequireFresh(ctx context.Context, maxAge time.Duration, objects []Object) error {
	now := m.n.clock.now()
	for _, member := range m.state.Members.Current() {
		point := m.points[member.Device]
		if member.Device == m.n.self {
			point.At = m.began.Elapsed
		}
		if !point.Dated {
			return fmt.Errorf("%w: %s has never been heard from: sync with it, or remove it", ErrStale, member.Name)
		}
		if age := now.Elapsed - point.At; age > maxAge {
			return fmt.Errorf("%w: it was last synced with %s %s ago, and %s is the limit: sync and try again", ErrStale, member.Name, roughly(age), maxAge)
		}
	}
	if len(objects) == 0 {
		if expected, current := m.n.expectedAndView(); len(expected) > 0 || current.state.Root != m.state.Root {
			return fmt.Errorf("%w: the database has newer changes: try again", ErrStale)
		}
	}
	for _, object := range objects {
		if stale, err := m.KnownStale(ctx, object); err != nil {
			return err
		} else if stale {
			return fmt.Errorf("%w: %s has newer changes: try again", ErrStale, object.Table)
		}
	}
	return nil
}

// checkObject refuses a table that exists neither in the view nor now, since a mistyped name would always look fresh.
func (n *Node) checkObject(ctx context.Context, v *view, object Object) error {
	for _, root := range []Hash{v.state.Root, n.view.Load().state.Root} {
		if _, found, err := n.store.HasTable(ctx, root, object.Table); found || err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: there is no table %q", ErrNotFound, object.Table)
}
