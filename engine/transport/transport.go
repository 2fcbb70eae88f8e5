// Package transport defines how members reach each other. A transport moves
// opaque bytes between authenticated devices; the engine signs and checks them.
// Package p2p implements it on libp2p, and package memory within one process.
package transport

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Size limits of broadcasts. A transport must carry payloads up to these.
const (
	MaxEventPayload     = protocol.MaxFrame
	MaxHeartbeatPayload = 64 << 10
)

// ErrUnreachable marks a device that cannot be reached now, or that does not
// have the database open.
var ErrUnreachable = errors.New("device is unreachable")

// Transport is one device's link to the others, shared by all of its databases.
// Its methods and those of its sessions are safe for concurrent use.
type Transport interface {
	// Attach starts exchanging a database's messages with its members. A
	// database has at most one session, and may attach again once that is closed.
	Attach(database protocol.DatabaseID, handler Handler) (Session, error)
	// Dial opens a stream to a device's handler of a database. It needs no
	// session and no membership, which is how a device asks to join.
	Dial(ctx context.Context, device protocol.DeviceID, database protocol.DatabaseID, service Service) (Stream, error)
	// Addresses lists where others may reach this device now.
	Addresses() []string
	// AddAddresses tells the transport where a device was last known to be.
	AddAddresses(device protocol.DeviceID, addresses []string)
	// Close ends every session.
	Close() error
}

// Handler is a database's side of a session. Its methods are called
// concurrently, and none is called after the session's Close has returned.
type Handler interface {
	// Members lists the other devices that may receive and send broadcasts. It
	// is cheap and never blocks; the caller must not change the result.
	Members() []protocol.DeviceID
	// HandleEvent receives a member's BroadcastEvent. Calls for one sender come
	// in order, and a slow call holds up that sender only.
	HandleEvent(from protocol.DeviceID, payload []byte)
	// HandleHeartbeat receives a member's BroadcastHeartbeat, perhaps relayed.
	HandleHeartbeat(payload []byte)
	// HandleStream serves one stream, which is closed when it returns. The
	// caller is authenticated but may be a stranger: the handler decides. ctx
	// ends, and the stream is reset, when the session closes.
	HandleStream(ctx context.Context, from protocol.DeviceID, service Service, stream Stream)
	// HandleLink reports that a member has become a provider, or has stopped being one.
	HandleLink(device protocol.DeviceID, up bool)
}

// Session is one database's use of a transport.
type Session interface {
	Gossip
	ProviderPicker
	// MembersChanged makes the session read Handler.Members again, reach new
	// members at once and cut off removed ones.
	MembersChanged()
	// Close briefly tries to deliver what was broadcast, then ends the session.
	Close() error
}

// Gossip sends to all reachable members. It never blocks and may lose
// messages: heartbeats reveal what is missing, and the engine pulls it.
type Gossip interface {
	// BroadcastEvent sends, in order, to each directly linked member.
	BroadcastEvent(payload []byte)
	// BroadcastHeartbeat sends to every member, through others if need be.
	BroadcastHeartbeat(payload []byte)
}

// ProviderPicker chooses which member to ask for events and chunks.
type ProviderPicker interface {
	// Providers lists the directly linked members that have the database
	// attached, best first: prefer, if it is among them, then the others.
	Providers(prefer protocol.DeviceID) []Provider
}

// Provider is a member that can be asked for events and chunks.
type Provider interface {
	Device() protocol.DeviceID
	// Open starts a stream to the member's Handler.HandleStream. ctx bounds the opening only.
	Open(ctx context.Context, service Service) (Stream, error)
}

// Service says what a stream is for.
type Service uint8

// The services that the engine offers.
const (
	ServiceJoin Service = iota + 1
	ServicePull
	ServiceChunks
	ServiceMembership
	ServiceNearby
	ServiceRemoval
	ServiceIntroduction
)

// Stream is an ordered, encrypted, two-way byte stream. Close delivers what was
// written, after which the other end reads io.EOF, and unblocks a local Read.
type Stream interface {
	io.ReadWriteCloser
	SetDeadline(t time.Time) error
}
