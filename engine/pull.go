package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// pulled is a provider's answer.
type pulled struct {
	events  []*protocol.Event
	commits []*protocol.Commit
	*protocol.PullEnd
}

// pull brings in every event and commit that a provider has and we lack. A long
// history comes in lots, each saved before the next is asked for. joiner may be nil.
func (n *Node) pull(ctx context.Context, provider Provider, joiner *joiner) error {
	n.counters.syncPasses.Add(1)
	return n.turns.take(ctx, provider.Device(), func(turn *turn) error {
		for {
			before := n.view.Load().tip
			more, err := n.pullLot(ctx, turn, provider, joiner)
			if err != nil || !more {
				return err
			}
			if err := n.flush(); err != nil {
				return err
			}
			if n.view.Load().tip.ID == before.ID {
				return fmt.Errorf("%w: %s sends a history that leads nowhere", protocol.ErrMalformed, provider.Device().Short())
			}
		}
	})
}

func (n *Node) pullLot(ctx context.Context, turn *turn, provider Provider, joiner *joiner) (more bool, err error) {
	for _, forked := range []bool{false, true} {
		var answer pulled
		if err := turn.onNetwork(func(received func(int64)) (err error) {
			answer, err = n.download(ctx, provider, forked, received)
			return err
		}); err != nil {
			return false, fmt.Errorf("pulling from %s: %w", n.view.Load().state.Members.Name(provider.Device()), err)
		}
		if err := joiner.showAhead(ctx, turn, answer.PullEnd); err != nil {
			return false, err
		}
		if whole, err := n.absorb(ctx, turn, answer, joiner.progress); whole || err != nil {
			return answer.More, err
		}
	}
	return false, fmt.Errorf("%w: %s left out events that it names", protocol.ErrMalformed, provider.Device().Short())
}

func (n *Node) download(ctx context.Context, provider Provider, forked bool, received func(int64)) (answer pulled, err error) {
	request := protocol.PullRequest{Forked: forked}
	if request.Commits, err = n.log.Samples(); err != nil {
		return answer, err
	}
	if err := n.inspect(func(replica *core.Replica) error {
		request.Heads, request.Steps = replica.Clock().ChainHeads(), replica.Tip().Tip().Steps()
		request.Commits = append(request.Commits, replica.Tip().ID)
		return nil
	}); err != nil {
		return answer, err
	}
	err = converse(ctx, opener(provider, transport.ServicePull), func(stream transport.Stream) error {
		if err := sendFrame(stream, request); err != nil {
			return err
		}
		for bytes := 0; answer.PullEnd == nil; {
			var page protocol.PullPage
			if err := receiveFrame(stream, protocol.MaxFrame, &page); err != nil {
				return err
			}
			for _, event := range page.Events {
				bytes += len(event.Body)
			}
			bytes += commitBytes * len(page.Commits)
			received(int64(bytes))
			events, err := n.openNew(page.Events)
			if err == nil && slices.Contains(page.Commits, nil) {
				err = fmt.Errorf("%w: an empty commit", protocol.ErrMalformed)
			}
			if err != nil {
				return err
			}
			answer = pulled{append(answer.events, events...), append(answer.commits, page.Commits...), page.End}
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
	const together = 64
	batches := make([][]*protocol.Event, (len(sealed)+together-1)/together)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range batches {
		group.Go(func() (err error) {
			batches[i], err = protocol.OpenEvents(sealed[i*together : min((i+1)*together, len(sealed))])
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(batches...), err
}

// fetch copies from the members whatever the hashes reach and is missing here.
func (n *Node) fetch(ctx context.Context, turn *turn, hashes []Hash, progress func()) error {
	return turn.onNetwork(func(received func(int64)) error {
		return catching(func() error {
			return n.store.Fetch(ctx, n.swarm, turn.from, hashes, func(bytes int64) {
				received(bytes)
				progress()
			})
		})
	})
}
