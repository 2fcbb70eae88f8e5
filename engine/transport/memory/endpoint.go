package memory

import (
	"context"
	"fmt"
	"net"

	"google.golang.org/grpc/test/bufconn"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// streamBuffer is how far a writer may run ahead of its reader.
const streamBuffer = 64 << 10

// endpoint is one device's transport.
type endpoint struct {
	network *Network
	device  protocol.DeviceID
	closed  bool
}

func (e *endpoint) Attach(database protocol.DatabaseID, handler transport.Handler) (transport.Session, error) {
	s := newSession(e, database, handler)
	n := e.network
	var err error
	n.change(func() {
		switch {
		case e.closed:
			err = fmt.Errorf("attaching database %s: %w", database.Short(), net.ErrClosed)
		case n.sessions[database][e.device] != nil:
			err = fmt.Errorf("database %s is already attached", database.Short())
		default:
			if n.sessions[database] == nil {
				n.sessions[database] = map[protocol.DeviceID]*session{}
			}
			n.sessions[database][e.device] = s
			s.start()
		}
	})
	if err != nil {
		s.cancel()
		return nil, err
	}
	return s, nil
}

func (e *endpoint) Dial(ctx context.Context, device protocol.DeviceID, database protocol.DatabaseID, service transport.Service) (transport.Stream, error) {
	return e.open(ctx, nil, device, database, service)
}

// open starts a stream, which lasts no longer than the session via, if there is one.
func (e *endpoint) open(ctx context.Context, via *session, device protocol.DeviceID, database protocol.DatabaseID, service transport.Service) (transport.Stream, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	p := &pipe{from: e, via: via}
	if err := p.connect(); err != nil {
		return nil, err
	}
	n := e.network
	n.mu.Lock()
	defer n.mu.Unlock()
	if p.to = n.sessions[database][device]; p.to == nil || p.broken() {
		return nil, fmt.Errorf("%s: %w", device.Short(), transport.ErrUnreachable)
	}
	p.byMember = p.to.members[e.device]
	n.pipes[p] = struct{}{}
	p.to.calls.Go(func() {
		p.to.handler.HandleStream(p.to.ctx, e.device, service, p.server)
		n.mu.Lock()
		defer n.mu.Unlock()
		_ = p.server.Close() // closing a pipe cannot fail
		delete(n.pipes, p)
	})
	return p.client, nil
}

func (e *endpoint) Addresses() []string { return []string{"/memory/" + e.device.Short()} }

// AddAddresses has nothing to do, as the network knows where every device is.
func (e *endpoint) AddAddresses(protocol.DeviceID, []string) {}

func (e *endpoint) Close() error {
	var open []*session
	e.network.change(func() {
		e.closed = true
		for _, sessions := range e.network.sessions {
			if s := sessions[e.device]; s != nil && s.owner == e {
				open = append(open, s)
			}
		}
	})
	for _, s := range open {
		_ = s.Close() // always nil
	}
	return nil
}

// pipe is a stream that is being served.
type pipe struct {
	from           *endpoint
	via, to        *session
	byMember       bool
	client, server net.Conn
}

func (p *pipe) connect() (err error) {
	listener := bufconn.Listen(streamBuffer)
	accepted := make(chan error)
	go func() {
		var err error
		p.server, err = listener.Accept()
		accepted <- err
	}()
	if p.client, err = listener.Dial(); err != nil {
		return err
	}
	return <-accepted
}

func (p *pipe) broken() bool {
	server := p.to.owner.device
	return p.from.closed || p.to.closed ||
		!p.from.network.reachable(p.from.device, server) ||
		p.byMember && !p.to.members[p.from.device] ||
		p.via != nil && (p.via.closed || !p.via.members[server])
}

func (p *pipe) reset() {
	_, _ = p.client.Close(), p.server.Close() // closing a pipe cannot fail
}
