package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// pullQueue holds the members that have shown something we lack.
type pullQueue struct {
	mu     sync.Mutex
	wanted []DeviceID
	signal chan struct{}
	// turn lets one pull run at a time, since a second would fetch the same things.
	turn chan struct{}
	// catchingUp is set while a pull that found something is at work.
	catchingUp atomic.Bool
	// failedAt is when a pull last failed, unless one has worked since.
	failedAt atomic.Pointer[time.Time]
}

// failing reports whether a member still shows something that we have failed to get.
func (q *pullQueue) failing() bool {
	failedAt := q.failedAt.Load()
	return failedAt != nil && time.Since(*failedAt) < 3*faultRetry
}

func (q *pullQueue) init() { q.signal, q.turn = make(chan struct{}, 1), make(chan struct{}, 1) }

func (q *pullQueue) request(devices ...DeviceID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, device := range devices {
		if !slices.Contains(q.wanted, device) {
			q.wanted = append(q.wanted, device)
		}
		select {
		case q.signal <- struct{}{}:
		default:
		}
	}
}

func (q *pullQueue) take() []DeviceID {
	q.mu.Lock()
	defer q.mu.Unlock()
	wanted := q.wanted
	q.wanted = nil
	return wanted
}

func (n *Node) runPulls() {
	for {
		select {
		case <-n.pulls.signal:
		case <-n.ctx.Done():
			return
		}
		for _, device := range n.pulls.take() {
			if current := n.link.session.Load(); current != nil {
				n.pullFor(current, device)
			}
		}
	}
}

// pullFor asks a member for what it holds. If that member is not linked, or
// fails, the others are asked, as one of them has relayed its heartbeats.
func (n *Node) pullFor(current *session, device DeviceID) {
	for _, provider := range current.Providers(device) {
		err := n.pull(current.ctx, provider, nil)
		if err == nil {
			n.pulls.failedAt.Store(nil)
		}
		if (err == nil && provider.Device() == device) || current.ctx.Err() != nil {
			return
		}
		if err != nil && n.pulls.failedAt.Swap(new(time.Now())) == nil {
			n.config.Logger.Warn("could not catch up, and will try again", "device", provider.Device().Short(), "error", err)
		}
		n.noteRejected(err)
		// These will not have passed by the next heartbeat, which would ask again.
		if full := errors.Is(err, syscall.ENOSPC); full || errors.Is(err, protocol.ErrMalformed) {
			if full {
				n.report(problemStorage, err)
			}
			sleep(current.ctx, faultRetry)
		}
	}
}

// pulled is a provider's answer.
type pulled struct {
	events  []*protocol.Event
	commits []*protocol.Commit
	heads   []protocol.Head
}

// pull brings in every event and commit that a provider has and we lack.
func (n *Node) pull(ctx context.Context, provider Provider, progress func(JoinProgress)) error {
	select {
	case n.pulls.turn <- struct{}{}:
		defer func() { <-n.pulls.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if progress == nil {
		progress = func(JoinProgress) {}
	}
	n.counters.syncPasses.Add(1)
	for _, forked := range []bool{false, true} {
		answer, err := n.download(ctx, provider, forked, progress)
		if err != nil {
			return fmt.Errorf("pulling from %s: %w", n.view.Load().state.Members.Name(provider.Device()), err)
		}
		if whole, err := n.absorb(ctx, provider.Device(), answer, progress); whole || err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: %s left out events that it names", protocol.ErrMalformed, provider.Device().Short())
}

func (n *Node) download(ctx context.Context, provider Provider, forked bool, progress func(JoinProgress)) (answer pulled, err error) {
	request := protocol.PullRequest{Forked: forked}
	if request.Commits, err = n.log.Samples(); err != nil {
		return answer, err
	}
	if err := n.inspect(func(replica *core.Replica) error {
		request.Heads = replica.Clock().ChainHeads()
		request.Commits = slices.Concat(request.Commits, replica.Tip().Tip().Steps(), []Hash{replica.Tip().ID})
		return nil
	}); err != nil {
		return answer, err
	}
	err = converse(ctx, opener(provider, transport.ServicePull), func(stream transport.Stream) error {
		if err := sendFrame(stream, request); err != nil {
			return err
		}
		for answer.heads == nil {
			var page protocol.PullPage
			if err := receiveFrame(stream, protocol.MaxFrame, &page); err != nil {
				return err
			}
			events, err := n.openNew(page.Events)
			if err == nil && slices.Contains(page.Commits, nil) {
				err = fmt.Errorf("%w: an empty commit", protocol.ErrMalformed)
			}
			if err != nil {
				return err
			}
			answer = pulled{append(answer.events, events...), append(answer.commits, page.Commits...), page.Heads}
			progress(JoinProgress{Stage: StageHistory, Events: len(answer.events)})
		}
		return nil
	})
	return answer, err
}

// openNew checks, on all cores, the signatures of the events that were not pushed meanwhile.
func (n *Node) openNew(sealed []protocol.Sealed) ([]*protocol.Event, error) {
	pushed := map[EventCID]bool{}
	for _, entry := range n.view.Load().unsaved {
		pushed[entry.ID] = true
	}
	sealed = slices.DeleteFunc(sealed, func(event protocol.Sealed) bool { return pushed[sha256.Sum256(event.Body)] })
	events := make([]*protocol.Event, len(sealed))
	var group errgroup.Group
	workers := min(runtime.GOMAXPROCS(0), len(sealed))
	for worker := range workers {
		group.Go(func() (err error) {
			for i := worker; i < len(sealed) && err == nil; i += workers {
				events[i], err = protocol.OpenEvent(sealed[i])
			}
			return err
		})
	}
	return events, group.Wait()
}

// absorb fetches an answer's chunks and hands it to the replica. It reports
// false if the provider wrongly took us to have some events.
func (n *Node) absorb(ctx context.Context, from DeviceID, answer pulled, progress func(JoinProgress)) (whole bool, err error) {
	var hashes []Hash
	for _, event := range answer.events {
		hashes = append(hashes, event.Base, event.Root)
	}
	for _, commit := range answer.commits {
		hashes = append(hashes, commit.ID)
	}
	if len(answer.events) > 0 {
		n.inbox.expect(answer.events...)
		n.pulls.catchingUp.Store(true)
		defer n.poke()
		defer n.pulls.catchingUp.Store(false)
	}
	if len(hashes) > 0 {
		report := func(bytes int64) { progress(JoinProgress{Stage: StageData, Events: len(answer.events), Bytes: bytes}) }
		if err := n.fetch(ctx, from, hashes, report); err != nil {
			return false, err
		}
	}
	join, err := n.rehearse(answer)
	switch {
	case errors.Is(err, core.ErrNotReady):
		return false, nil
	case errors.Is(err, protocol.ErrMalformed):
		for _, event := range answer.events {
			n.inbox.forget(event.ID)
		}
		return false, err
	case join != nil:
		answer.commits = append(answer.commits, join)
	}
	// Any other failure of the rehearsal happens again here, where it is reported.
	err = n.update(func(replica *core.Replica) error {
		if whole, err = n.addPulled(answer); !whole {
			return err
		}
		if err := replica.Heal(answer.commits); err != nil {
			return err
		}
		return n.adoptOrphans()
	})
	return whole, err
}

// rehearse tries an answer on a copy of the replica. So a long join holds up no
// writer, and a malformed answer spoils nothing.
func (n *Node) rehearse(answer pulled) (join *protocol.Commit, err error) {
	var rehearsal *core.Rehearsal
	if err := n.inspect(func(replica *core.Replica) error {
		rehearsal = replica.Rehearse()
		return nil
	}); err != nil {
		return nil, err
	}
	err = catching(func() error {
		join, err = rehearsal.Join(answer.events, answer.commits)
		return err
	})
	return join, err
}

func (n *Node) addPulled(answer pulled) (whole bool, err error) {
	for _, event := range answer.events {
		if err := n.addEvent(event, nil); errors.Is(err, core.ErrNotReady) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	for _, head := range answer.heads {
		if entry, err := n.replica.Clock().GetEvent(head.Event); entry == nil {
			return false, err
		}
	}
	return true, nil
}
