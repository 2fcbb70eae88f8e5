package engine

import (
	"context"
	"errors"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// frameTimeout is how long a peer may take over one frame before we give up on it.
const frameTimeout = 10 * time.Second

// handler is the node as the transport sees it.
type handler struct{ n *Node }

func (h handler) Members() []DeviceID { return *h.n.link.members.Load() }

func (h handler) HandleEvent(from DeviceID, payload []byte) {
	if h.n.admits(from) && h.n.link.sponsors.Load() == nil {
		h.n.noteRejected(h.n.receive(payload))
	}
}

func (h handler) HandleHeartbeat(payload []byte) {
	heartbeat, err := protocol.OpenHeartbeat(payload)
	if h.n.noteRejected(err); err == nil && h.n.admits(heartbeat.Sender) {
		// A spoiled replica is reloaded by the next checkpoint, and the next heartbeat replaces this one.
		_ = h.n.update(func(replica *core.Replica) error { return replica.Hear(h.n.clock.now(), heartbeat) })
	}
}

func (h handler) HandleStream(ctx context.Context, from DeviceID, service transport.Service, stream transport.Stream) {
	var err error
	switch {
	case service == transport.ServiceJoin:
		err = h.n.serveJoin(ctx, from, stream)
	case service == transport.ServiceRemoval:
		err = h.n.serveRemoval(from, stream)
	case service == transport.ServiceIntroduction:
		err = h.n.serveIntroduction(from, stream)
	case !h.n.admits(from) && (service == transport.ServiceMembership || !h.n.disputes.judges(from)):
	case service == transport.ServicePull:
		err = h.n.servePull(stream)
	case service == transport.ServiceChunks:
		err = h.n.store.ServeChunks(ctx, stream)
	case service == transport.ServiceMembership:
		err = h.n.receiveAddresses(from, stream)
	}
	if err != nil {
		h.n.config.Logger.Debug("a stream ended early", "device", from.Short(), "service", service, "error", err)
	}
}

// HandleLink works in the background, since the transport may call it from within our own calls.
func (h handler) HandleLink(device DeviceID, up bool) {
	n := h.n
	if !up {
		n.link.mu.Lock()
		n.link.lost[device] = n.clock.now().Elapsed
		n.link.mu.Unlock()
	} else {
		n.catchUps.request(device) // sooner than its heartbeat would ask for it
	}
	go func() {
		_ = n.update(func(replica *core.Replica) error { // a reloaded replica announces itself anyway
			if up {
				replica.Announce()
			}
			return nil
		})
		if up {
			n.readmittedBy(device)
			n.shareAddresses()
		}
	}()
}

// noteRejected logs a message that we could not accept. A member's newer version is shown to the person.
func (n *Node) noteRejected(err error) {
	var newer *protocol.NewerVersionError
	if errors.As(err, &newer) && n.admits(newer.Device) {
		n.report(problemVersion, err)
	} else if err != nil {
		n.config.Logger.Debug("dropped a message", "error", err)
	}
}

func sendFrame(stream transport.Stream, message any) error {
	if err := stream.SetDeadline(time.Now().Add(frameTimeout)); err != nil {
		return err
	}
	return protocol.WriteFrame(stream, message)
}

func receiveFrame(stream transport.Stream, limit int, message any) error {
	// A stream that the other end has closed may refuse a deadline, yet still holds its last frames.
	_ = stream.SetDeadline(time.Now().Add(frameTimeout))
	return protocol.ReadFrame(stream, limit, message)
}

// converse runs talk on a stream, which it closes when talk returns or ctx ends.
func converse(ctx context.Context, open func(context.Context) (transport.Stream, error), talk func(transport.Stream) error) error {
	opening, cancel := context.WithTimeout(ctx, frameTimeout)
	defer cancel()
	stream, err := open(opening)
	if err != nil {
		return err
	}
	hangUp := func() { _ = stream.Close() } // what was read is whole, or talk has failed
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()
	if err = talk(stream); ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func opener(provider Provider, service transport.Service) func(context.Context) (transport.Stream, error) {
	return func(ctx context.Context) (transport.Stream, error) { return provider.Open(ctx, service) }
}

// dialled is a Provider for a device that we have no link to, because one of us is not on the other's member list.
type dialled struct {
	transport Transport
	device    DeviceID
	database  DatabaseID
}

func (d dialled) Device() DeviceID { return d.device }

func (d dialled) Open(ctx context.Context, service transport.Service) (transport.Stream, error) {
	return d.transport.Dial(ctx, d.device, d.database, service)
}
