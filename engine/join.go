package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

const (
	// joinPatience is how long a join goes on without reaching the inviter.
	joinPatience = 15 * time.Second
	joinRetry    = 200 * time.Millisecond
)

// Join uses an invite to become a member, copies the database into config.Dir,
// and returns the node once the copy is whole. progress may be nil, and can read
// the data sooner. If a join is interrupted, calling it again with the same code
// and folder goes on from there.
func Join(ctx context.Context, config NodeConfig, code string, progress func(JoinProgress)) (*Node, error) {
	invite, err := ParseInvite(code)
	if err != nil {
		return nil, err
	}
	if progress == nil {
		progress = func(JoinProgress) {}
	}
	config.Repo = invite.Repo
	n, err := newNode(config)
	if err != nil {
		return nil, err
	}
	progress(JoinProgress{Stage: StageConnecting})
	if err := n.startJoined(ctx, invite); err != nil {
		return nil, errors.Join(err, n.release())
	}
	if err := n.copyFrom(ctx, invite.Inviter, &joiner{n: n, report: progress}); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	if !n.view.Load().state.Members.Has(n.self) {
		return nil, errors.Join(fmt.Errorf("%w: this device's admission was overruled: ask for a new one", ErrBadInvite), n.Close())
	}
	n.link.sponsors.Store(nil)
	n.preview.Store(nil)
	if err := n.refreshView(); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	events := int(n.view.Load().known.Count())
	progress(JoinProgress{Stage: StageDone, Events: events, TotalEvents: events})
	return n, nil
}

func (n *Node) startJoined(ctx context.Context, invite Invite) error {
	resuming := !n.info.Database.IsZero()
	switch {
	case resuming && n.info.Database != invite.Database:
		return fmt.Errorf("%w: %s holds %q: join into an empty folder", ErrWrongDatabase, n.config.Dir, n.info.Repo)
	case invite.Inviter == n.self:
		return fmt.Errorf("%w: this device made it: paste it on the device that is to join", ErrBadInvite)
	}
	genesis, err := n.askToJoin(ctx, invite)
	if err != nil {
		return err
	}
	if _, err := n.rememberAddresses(invite.Inviter, protocol.AddressBook{invite.Inviter: invite.Addresses}); err != nil {
		return err
	}
	n.link.sponsors.Store(&[]DeviceID{invite.Inviter})
	if resuming {
		genesis = nil
	}
	return n.start(genesis)
}

// askToJoin shows the invite to its maker, and returns the database's first event.
func (n *Node) askToJoin(ctx context.Context, invite Invite) (*protocol.Event, error) {
	network, err := n.transport()
	if err != nil {
		return nil, err
	}
	network.AddAddresses(invite.Inviter, invite.Addresses)
	dial := opener(dialled{network, invite.Inviter, invite.Database}, transport.ServiceJoin)
	var reply protocol.JoinReply
	if err := persist(ctx, func() (bool, error) {
		return false, converse(ctx, dial, func(stream transport.Stream) error {
			if err := sendFrame(stream, protocol.JoinRequest{Version: protocol.Version, Secret: invite.Secret, Name: n.config.DeviceName}); err != nil {
				return err
			}
			return receiveFrame(stream, protocol.MaxFrame, &reply)
		})
	}); err != nil {
		return nil, err
	}
	if reply.Genesis == nil {
		return nil, fmt.Errorf("%w: %s", ErrBadInvite, reply.Refusal)
	}
	genesis, err := protocol.OpenEvent(*reply.Genesis)
	if err == nil && (genesis.ID != invite.Database || genesis.Genesis == nil) {
		err = fmt.Errorf("%w: the inviting device sent another database", ErrBadInvite)
	}
	return genesis, err
}

// copyFrom pulls the whole database from a sponsor, best the given one. A node with sponsors announces nothing.
func (n *Node) copyFrom(ctx context.Context, prefer DeviceID, joiner *joiner) error {
	return n.whileOnline(ctx, func(ctx context.Context, current *session) error {
		err := persist(ctx, func() (advanced bool, err error) {
			if err := n.awaitUntil(ctx, time.Now().Add(discoveryWindow), func(*view) bool { return len(current.Providers(prefer)) > 0 }); err != nil {
				return false, err
			}
			err = transport.ErrUnreachable
			before := n.swarm.Stats().Received
			for _, provider := range current.Providers(prefer) {
				if err = n.pull(ctx, provider, joiner); err == nil {
					break
				}
			}
			return n.swarm.Stats().Received > before, err
		})
		if err != nil {
			return err
		}
		return n.flush()
	})
}

// persist repeats attempt until it works, or has got nowhere for joinPatience.
func persist(ctx context.Context, attempt func() (advanced bool, err error)) error {
	for deadline := time.Now().Add(joinPatience); ; {
		advanced, err := attempt()
		if advanced {
			deadline = time.Now().Add(joinPatience)
		}
		switch {
		case err == nil:
			return nil
		case time.Now().After(deadline):
			return fmt.Errorf("could not reach the other device: check that it is running, is not paused and is on the same network, then try again (%w)", err)
		case !sleep(ctx, joinRetry):
			return ctx.Err()
		}
	}
}
