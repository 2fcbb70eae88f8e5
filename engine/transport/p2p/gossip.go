package p2p

import (
	"context"
	"encoding/binary"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	pb "github.com/libp2p/go-libp2p-pubsub/pb"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

const (
	// topicName need not name the database, as each has a router of its own.
	topicName = "h"
	// A message is a random id of this many bytes, then an envelope.
	messageIDSize = 8
	// gossipQueue replaces queues of 32, which drop messages in a burst.
	gossipQueue = 1024
)

// envelope is a heartbeat as it is gossiped.
type envelope struct {
	Payload []byte `cbor:"1,keyasint,omitempty"`
	// Reached tags the sender and the members that it sent to directly.
	Reached []uint32 `cbor:"2,keyasint,omitempty"`
	// Farewell ends the link that it arrives on.
	Farewell bool `cbor:"3,keyasint,omitempty"`
}

func tag(device protocol.DeviceID) uint32 { return binary.BigEndian.Uint32(device[:]) }

// router is one database's GossipSub. Its only peers are the session's links,
// so a stranger has no stream on which to hear or say anything.
type router struct {
	*linkHost
	ctx     context.Context
	device  protocol.DeviceID
	topic   *pubsub.Topic
	deliver func(payload []byte)
}

// newRouter runs until ctx ends. deliver must not block.
func newRouter(ctx context.Context, device protocol.DeviceID, deliver func([]byte)) (*router, error) {
	links, err := newLinkHost(peerID(device))
	if err != nil {
		return nil, err
	}
	r := &router{linkHost: links, ctx: ctx, device: device, deliver: deliver}

	params := pubsub.DefaultGossipSubParams()
	// A new link can relay only after the next round of mesh upkeep.
	params.HeartbeatInterval = 500 * time.Millisecond
	params.HistoryGossip = 2
	params.Connectors = 1
	gossip, err := pubsub.NewGossipSub(ctx, links,
		pubsub.WithGossipSubParams(params),
		pubsub.WithFloodPublish(true),
		// The engine signs heartbeats, and links are authenticated.
		pubsub.WithMessageSignaturePolicy(pubsub.StrictNoSign),
		pubsub.WithNoAuthor(),
		pubsub.WithMessageIdFn(func(m *pb.Message) string { return string(m.Data[:min(len(m.Data), messageIDSize)]) }),
		pubsub.WithSeenMessagesTTL(30*time.Second),
		pubsub.WithMaxMessageSize(2*transport.MaxHeartbeatPayload),
		pubsub.WithPeerOutboundQueueSize(gossipQueue),
		pubsub.WithValidateQueueSize(gossipQueue),
		// One worker keeps a farewell behind the last heartbeat.
		pubsub.WithValidateWorkers(1),
		// Its debug log holds whole messages, and its warnings are about a loaded machine.
		pubsub.WithLogger(slog.New(slog.DiscardHandler)),
	)
	if err != nil {
		return nil, err
	}
	if err := gossip.RegisterTopicValidator(topicName, r.receive, pubsub.WithValidatorInline(true)); err != nil {
		return nil, err
	}
	if r.topic, err = gossip.Join(topicName); err != nil {
		return nil, err
	}
	if _, err := r.topic.Relay(); err != nil {
		return nil, err
	}
	arrivals, err := r.topic.EventHandler()
	if err != nil {
		return nil, err
	}
	go r.noteSubscribers(arrivals)
	return r, nil
}

func (r *router) noteSubscribers(arrivals *pubsub.TopicEventHandler) {
	for {
		event, err := arrivals.NextPeerEvent(r.ctx)
		if err != nil {
			return
		}
		if n := r.neighbour(event.Peer); n != nil && event.Type == pubsub.PeerJoin {
			signal(n.subscribed)
		}
	}
}

func (r *router) publish(message envelope) {
	neighbours := r.neighbours()
	if len(neighbours) == 0 {
		return
	}
	message.Reached = []uint32{tag(r.device)}
	for _, n := range neighbours {
		message.Reached = append(message.Reached, tag(n.device))
	}
	data := append(binary.BigEndian.AppendUint64(nil, rand.Uint64()), protocol.Encode(message)...)
	_ = r.topic.Publish(r.ctx, data) // fails only once the session has closed
}

// receive delivers a message and decides whether GossipSub passes it on: only
// if a neighbour was out of the sender's reach. Passing on every one would
// multiply the traffic of a healthy LAN by the number of members.
func (r *router) receive(_ context.Context, from peer.ID, m *pubsub.Message) pubsub.ValidationResult {
	if from == r.ID() {
		return pubsub.ValidationAccept
	}
	var message envelope
	if len(m.Data) < messageIDSize || protocol.Decode(m.Data[messageIDSize:], &message) != nil {
		return pubsub.ValidationReject
	}
	if message.Farewell {
		if n := r.neighbour(from); n != nil {
			n.end()
		}
		return pubsub.ValidationIgnore
	}
	r.deliver(message.Payload)
	for _, n := range r.neighbours() {
		if n.id != from && !slices.Contains(message.Reached, tag(n.device)) {
			return pubsub.ValidationAccept
		}
	}
	return pubsub.ValidationIgnore
}
