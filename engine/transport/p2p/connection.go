package p2p

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	libp2p "github.com/libp2p/go-libp2p/core/transport"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

const (
	// idleLimit is how long a connection with no stream is kept.
	idleLimit = 10 * time.Second
	// maxHeader is the size limit of a stream's request and of its reply.
	maxHeader = 4 << 10
)

// purpose says why a stream was opened.
type purpose uint8

const (
	// purposeLink offers a link, and once answered carries its events both ways.
	purposeLink purpose = iota + 1
	// purposeGossip carries the heartbeats of the link with the same token.
	purposeGossip
	// purposeAsk asks a member for a link. Only the lower device id offers, so offers never cross.
	purposeAsk
	// purposeDial is for Handler.HandleStream, and is answered if the database is attached.
	purposeDial
	// purposeOpen is the same between linked members, who need not wait for an answer.
	purposeOpen
)

// request is the first frame of every stream. Nothing else names a database, so
// its id reaches only its members and a device that the caller chose to Dial.
type request struct {
	Purpose   purpose             `cbor:"1,keyasint"`
	Database  protocol.DatabaseID `cbor:"2,keyasint"`
	Service   transport.Service   `cbor:"3,keyasint,omitempty"`
	Token     uint64              `cbor:"4,keyasint,omitempty"`
	Addresses []string            `cbor:"5,keyasint,omitempty"`
}

// reply accepts a request. A refusal is a reset, which gives no reason.
type reply struct {
	Addresses []string `cbor:"1,keyasint,omitempty"`
}

type connection struct {
	libp2p.CapableConn
	device protocol.DeviceID
	// streams counts the open ones, and dials those among them that Dial returned.
	streams, dials atomic.Int32
	used           atomic.Bool
	// lastUsed is guarded by the transport's lock.
	lastUsed time.Time
}

func (t *Transport) accept(listener libp2p.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			if t.ctx.Err() == nil {
				t.log.Error("no longer accepting connections", "address", listener.Multiaddr(), "error", err)
			}
			return
		}
		if device, err := deviceID(conn.RemotePeer()); err != nil || !t.attached() {
			_ = conn.Close() // unwanted
		} else {
			t.adopt(conn, device)
		}
	}
}

// adopt serves a new connection until it ends.
func (t *Transport) adopt(conn libp2p.CapableConn, device protocol.DeviceID) {
	c := &connection{CapableConn: conn, device: device, lastUsed: time.Now()}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed || device == t.device {
		t.work.Go(func() { closeAll([]*connection{c}) })
		return
	}
	for _, older := range t.connections[device] {
		t.work.Go(func() { doubt(older) })
	}
	t.connections[device] = append(t.connections[device], c)
	t.notify(device)
	t.work.Go(func() {
		t.serve(c)
		closeAll([]*connection{c})
		t.mu.Lock()
		defer t.mu.Unlock()
		t.dropConnections(func(other *connection) bool { return other == c })
	})
}

// dropConnections forgets the matching connections and returns them, for the
// caller to close once it has released mu.
func (t *Transport) dropConnections(match func(*connection) bool) (dropped []*connection) {
	for device, all := range t.connections {
		kept := slices.DeleteFunc(all, func(c *connection) bool {
			if !match(c) {
				return false
			}
			dropped = append(dropped, c)
			t.notify(device)
			return true
		})
		if t.connections[device] = kept; len(kept) == 0 {
			delete(t.connections, device)
		}
	}
	return dropped
}

func closeAll(connections []*connection) {
	for _, c := range connections {
		_ = c.Close() // nothing more can be done with it
	}
}

// idle reports whether the connection has gone unused for too long. The caller holds mu.
func (c *connection) idle() bool {
	if c.used.Swap(false) || c.streams.Load() > 0 {
		c.lastUsed = time.Now()
	}
	return time.Since(c.lastUsed) > idleLimit
}

// open starts a stream with a request, and waits for a reply if it is given
// somewhere to put one.
func (c *connection) open(ctx context.Context, message request, answer *reply) (*stream, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	muxed, err := c.OpenStream(ctx)
	if err != nil {
		return nil, err
	}
	s := c.track(muxed)
	stop := context.AfterFunc(ctx, s.abort)
	if err = protocol.WriteFrame(s, message); err == nil && answer != nil {
		err = protocol.ReadFrame(s, maxHeader, answer)
	}
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		s.abort()
		return nil, err
	}
	return s, nil
}

func (c *connection) track(muxed network.MuxedStream) *stream {
	c.streams.Add(1)
	c.used.Store(true)
	return &stream{MuxedStream: muxed, release: sync.OnceFunc(func() { c.streams.Add(-1) })}
}

type stream struct {
	network.MuxedStream
	release func()
}

// Close resets the stream behind its end-of-file mark. The other side still
// reads all that was written, but its writes fail instead of blocking for ever.
func (s *stream) Close() error {
	_ = s.CloseWrite() // fails only if the other side has already gone
	s.abort()
	return nil
}

func (s *stream) abort() {
	_ = s.Reset() // always nil
	s.release()
}

// ownedStream is a stream whose Close has more to undo.
type ownedStream struct {
	*stream
	done func()
}

func (s ownedStream) Close() error {
	defer s.done()
	return s.stream.Close()
}
