package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
)

// discoveryWindow is how long after going online a member may still be expected to turn up.
const discoveryWindow = 2 * time.Second

// Sync makes one pass, with or without Run. It returns once this node and every
// member that it can reach hold each other's events, finalized alike. With nobody
// in reach it returns nil, and Status tells how old the data is.
func (n *Node) Sync(ctx context.Context) error {
	return n.whileOnline(ctx, func(ctx context.Context, current *session) error {
		if err := n.discover(ctx, current); err != nil {
			return err
		}
		for _, provider := range current.Providers(DeviceID{}) {
			if err := n.pull(ctx, provider, nil); err != nil && n.stillLinked(ctx, provider.Device()) {
				return err
			}
		}
		var target core.Vector
		if err := n.update(func(replica *core.Replica) error {
			target = replica.Clock().Known()
			replica.StopWaiting()
			replica.Announce()
			return nil
		}); err != nil {
			return err
		}
		var fault error
		err := n.await(ctx, func(v *view) bool {
			var level bool
			level, fault = n.level(v, target)
			return level || fault != nil
		})
		return errors.Join(err, fault)
	})
}

// SyncHint returns once the event with the given clock reading is here, with or
// without Run. Use it to read a write that was made on another device.
func (n *Node) SyncHint(ctx context.Context, hlc HLC) error {
	var fault error
	arrived := func(v *view) bool {
		found := slices.ContainsFunc(v.unsaved, func(entry *core.Entry) bool { return entry.HLC.Compare(hlc) == 0 })
		if !found {
			found, fault = n.log.HasClock(hlc, v.known.Count())
		}
		return found || fault != nil
	}
	if arrived(n.view.Load()) {
		return fault
	}
	err := n.whileOnline(ctx, func(ctx context.Context, _ *session) error { return n.await(ctx, arrived) })
	return errors.Join(err, fault)
}

// whileOnline runs work with the link up, and stops it if the node is paused or closed.
func (n *Node) whileOnline(ctx context.Context, work func(context.Context, *session) error) error {
	leave, err := n.goOnline()
	if err != nil {
		return err
	}
	defer leave()
	current := n.link.session.Load()
	if current == nil {
		return ErrPaused
	}
	linked, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(current.ctx, cancel)()
	if err = work(linked, current); err == nil || ctx.Err() != nil || current.ctx.Err() == nil {
		return err
	}
	if n.link.paused.Load() {
		return ErrPaused
	}
	return ErrClosed
}

// discover waits until each member is linked and heard, or has had its chance.
func (n *Node) discover(ctx context.Context, current *session) error {
	heard := func(v *view, device DeviceID) bool { return v.progress[device].Active }
	if err := n.awaitUntil(ctx, current.since.Add(discoveryWindow), func(v *view) bool {
		return !slices.ContainsFunc(*n.link.members.Load(), func(device DeviceID) bool { return !heard(v, device) || !n.linked(device) })
	}); err != nil {
		return err
	}
	return n.awaitUntil(ctx, time.Now().Add(discoveryWindow), func(v *view) bool {
		return !slices.ContainsFunc(current.Providers(DeviceID{}), func(provider Provider) bool { return !heard(v, provider.Device()) })
	})
}

// awaitUntil is await that gives up at a deadline, without an error.
func (n *Node) awaitUntil(ctx context.Context, deadline time.Time, done func(*view) bool) error {
	limited, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	_ = n.await(limited, done) // running out of time is an answer
	return ctx.Err()
}

func (n *Node) linked(device DeviceID) bool {
	providers := n.providers(device)
	return len(providers) > 0 && providers[0].Device() == device
}

// stillLinked tells a member that failed us from one that has just gone away.
func (n *Node) stillLinked(ctx context.Context, device DeviceID) bool {
	err := n.awaitUntil(ctx, time.Now().Add(discoveryWindow), func(*view) bool { return !n.linked(device) })
	return err != nil || n.linked(device)
}

// level reports whether the target events are finalized here and on each linked member.
func (n *Node) level(v *view, target core.Vector) (level bool, err error) {
	if !v.tip.Covered.Covers(target) {
		return false, n.fault(problemStorage)
	}
	providers := n.providers(DeviceID{})
	err = n.inspect(func(replica *core.Replica) error {
		level = replica.Tip().ID == v.tip.ID || replica.Tip().Covered.Count() > target.Count()
		for _, provider := range providers {
			if level && v.progress[provider.Device()].Active {
				if level, err = replica.Level(provider.Device(), target); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return level, err
}
