package p2p

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/connmgr"
	"github.com/libp2p/go-libp2p/core/event"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	libp2p "github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-libp2p/p2p/host/eventbus"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

const gossipProtocol = pubsub.GossipSubID_v11

// linkHost shows a session's links to GossipSub as a libp2p host. The types
// here implement only the methods that GossipSub calls with our options.
//
// Each link is a new peer with an id of its own. GossipSub gives up on a peer
// that returns more than four times in ten minutes, and may forget the
// subscription of one that returns quickly.
type linkHost struct {
	host.Host
	id       peer.ID
	bus      event.Bus
	arrivals event.Emitter
	serve    network.StreamHandler

	mu     sync.Mutex
	peers  map[peer.ID]*neighbour
	serial int
}

// neighbour is one link's gossip stream.
type neighbour struct {
	id     peer.ID
	device protocol.DeviceID
	stream *stream
	ctx    context.Context
	end    context.CancelFunc
	// subscribed is signalled once publishing reaches the neighbour.
	subscribed chan struct{}
}

func newLinkHost(id peer.ID) (*linkHost, error) {
	bus := eventbus.NewBus()
	arrivals, err := bus.Emitter(&event.EvtPeerProtocolsUpdated{})
	return &linkHost{id: id, bus: bus, arrivals: arrivals, peers: map[peer.ID]*neighbour{}}, err
}

// add makes a peer of a link's stream until ctx ends. It calls end if the stream fails.
func (h *linkHost) add(ctx context.Context, end context.CancelFunc, device protocol.DeviceID, st *stream) *neighbour {
	n := &neighbour{device: device, stream: st, ctx: ctx, end: end, subscribed: make(chan struct{}, 1)}
	h.mu.Lock()
	h.serial++
	n.id = peer.ID(strconv.Itoa(h.serial))
	h.peers[n.id] = n
	h.mu.Unlock()
	// Emit fails only on an emitter that is closed, and this one never is.
	_ = h.arrivals.Emit(event.EvtPeerProtocolsUpdated{Peer: n.id, Added: []libp2p.ID{gossipProtocol}})
	return n
}

func (h *linkHost) remove(n *neighbour) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.peers, n.id)
}

// neighbour returns nil once the link has ended.
func (h *linkHost) neighbour(id peer.ID) *neighbour {
	h.mu.Lock()
	defer h.mu.Unlock()
	if n := h.peers[id]; n != nil && n.ctx.Err() == nil {
		return n
	}
	return nil
}

func (h *linkHost) neighbours() []*neighbour {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.peers))
}

func (h *linkHost) ID() peer.ID                      { return h.id }
func (h *linkHost) EventBus() event.Bus              { return h.bus }
func (h *linkHost) ConnManager() connmgr.ConnManager { return connmgr.NullConnMgr{} }
func (h *linkHost) Network() network.Network         { return linkNetwork{host: h} }

func (h *linkHost) Connect(context.Context, peer.AddrInfo) error { return errors.ErrUnsupported }

func (h *linkHost) SetStreamHandler(_ libp2p.ID, handler network.StreamHandler) { h.serve = handler }

// NewStream starts the incoming half too. GossipSub has a queue for the peer by
// now, so nothing published after its subscription is read can be lost.
func (h *linkHost) NewStream(_ context.Context, id peer.ID, _ ...libp2p.ID) (network.Stream, error) {
	n := h.neighbour(id)
	if n == nil {
		return nil, network.ErrNoConn
	}
	go h.serve(&gossipStream{neighbour: n, incoming: true})
	return &gossipStream{neighbour: n}, nil
}

type linkNetwork struct {
	network.Network
	host *linkHost
}

func (l linkNetwork) Peers() []peer.ID {
	var ids []peer.ID
	for _, n := range l.host.neighbours() {
		ids = append(ids, n.id)
	}
	return ids
}

func (l linkNetwork) Connectedness(id peer.ID) network.Connectedness {
	if l.host.neighbour(id) == nil {
		return network.NotConnected
	}
	return network.Connected
}

func (l linkNetwork) ConnsToPeer(peer.ID) []network.Conn { return nil }

// gossipStream is one direction of a neighbour's stream, as GossipSub wants a stream for each.
type gossipStream struct {
	network.Stream
	neighbour *neighbour
	incoming  bool
}

// Read on the outgoing half is how GossipSub waits for the peer to go.
func (s *gossipStream) Read(p []byte) (int, error) {
	if s.incoming {
		return s.neighbour.stream.Read(p)
	}
	<-s.neighbour.ctx.Done()
	return 0, io.EOF
}

// Write sends nothing once the link has ended, as the member may have been removed.
func (s *gossipStream) Write(p []byte) (int, error) {
	if err := s.neighbour.ctx.Err(); err != nil {
		return 0, err
	}
	return s.neighbour.stream.Write(p)
}

func (s *gossipStream) SetWriteDeadline(t time.Time) error {
	return s.neighbour.stream.SetWriteDeadline(t)
}

func (s *gossipStream) Close() error {
	s.neighbour.end()
	return nil
}

func (s *gossipStream) Reset() error        { return s.Close() }
func (s *gossipStream) Protocol() libp2p.ID { return gossipProtocol }
func (s *gossipStream) Conn() network.Conn  { return gossipConn{remote: s.neighbour.id} }

type gossipConn struct {
	network.Conn
	remote peer.ID
}

func (c gossipConn) RemotePeer() peer.ID { return c.remote }
