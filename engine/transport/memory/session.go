package memory

import (
	"bytes"
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
	"github.com/doltswarm/doltswarm/engine/transport/internal/fifo"
)

// How many bytes may wait for a slow handler before messages are dropped.
const (
	eventBacklog     = 2 * transport.MaxEventPayload
	heartbeatBacklog = 4 << 20
)

type session struct {
	owner    *endpoint
	database protocol.DatabaseID
	handler  transport.Handler

	ctx        context.Context
	cancel     context.CancelFunc
	calls      sync.WaitGroup
	notices    *fifo.Queue[func()]
	heartbeats *fifo.Queue[[]byte]
	// reading keeps an older member list from replacing a newer one.
	reading sync.Mutex

	// Guarded by the network's lock.
	closed  bool
	members map[protocol.DeviceID]bool
	linked  map[protocol.DeviceID]*session
	events  map[protocol.DeviceID]*fifo.Queue[[]byte]
}

func newSession(owner *endpoint, database protocol.DatabaseID, handler transport.Handler) *session {
	s := &session{
		owner: owner, database: database, handler: handler,
		notices:    fifo.New[func()](math.MaxInt),
		heartbeats: fifo.New[[]byte](heartbeatBacklog),
		linked:     map[protocol.DeviceID]*session{},
		events:     map[protocol.DeviceID]*fifo.Queue[[]byte]{},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.members = s.readMembers()
	return s
}

func (s *session) start() {
	s.calls.Go(func() { s.notices.Each(s.ctx, func(notify func()) { notify() }) })
	s.calls.Go(func() { s.heartbeats.Each(s.ctx, s.handler.HandleHeartbeat) })
}

func (s *session) readMembers() map[protocol.DeviceID]bool {
	members := map[protocol.DeviceID]bool{}
	for _, device := range s.handler.Members() {
		members[device] = true
	}
	return members
}

// relink makes providers of the sessions that this one can reach and that agree on membership.
func (s *session) relink(sessions map[protocol.DeviceID]*session) {
	self := s.owner.device
	linkable := func(other *session) bool {
		device := other.owner.device
		return !other.closed && s.members[device] && other.members[self] && s.owner.network.reachable(self, device)
	}
	for device, other := range s.linked {
		if !linkable(other) {
			delete(s.linked, device)
			s.notices.Push(func() { s.handler.HandleLink(device, false) }, 0)
		}
	}
	for device, other := range sessions {
		if s.linked[device] == nil && linkable(other) {
			s.linked[device] = other
			s.notices.Push(func() { s.handler.HandleLink(device, true) }, 0)
		}
	}
}

func (s *session) MembersChanged() {
	s.reading.Lock()
	defer s.reading.Unlock()
	if s.ctx.Err() != nil {
		return
	}
	members := s.readMembers()
	s.owner.network.change(func() { s.members = members })
}

func (s *session) BroadcastEvent(payload []byte) {
	s.owner.network.mu.Lock()
	defer s.owner.network.mu.Unlock()
	for _, other := range s.linked {
		other.eventsFrom(s.owner.device).Push(bytes.Clone(payload), len(payload))
	}
}

func (s *session) eventsFrom(sender protocol.DeviceID) *fifo.Queue[[]byte] {
	queue := s.events[sender]
	if queue == nil {
		queue = fifo.New[[]byte](eventBacklog)
		s.events[sender] = queue
		s.calls.Go(func() {
			queue.Each(s.ctx, func(payload []byte) { s.handler.HandleEvent(sender, payload) })
		})
	}
	return queue
}

func (s *session) BroadcastHeartbeat(payload []byte) {
	s.owner.network.mu.Lock()
	defer s.owner.network.mu.Unlock()
	reached := map[*session]bool{s: true}
	for relays := []*session{s}; len(relays) > 0; relays = relays[1:] {
		for _, other := range relays[0].linked {
			if !reached[other] {
				reached[other] = true
				relays = append(relays, other)
				other.heartbeats.Push(bytes.Clone(payload), len(payload))
			}
		}
	}
}

func (s *session) Providers(prefer protocol.DeviceID) []transport.Provider {
	s.owner.network.mu.Lock()
	defer s.owner.network.mu.Unlock()
	var providers []transport.Provider
	for _, device := range slices.SortedFunc(maps.Keys(s.linked), protocol.DeviceID.Compare) {
		at := len(providers)
		if device == prefer {
			at = 0
		}
		providers = slices.Insert(providers, at, transport.Provider(provider{s, device}))
	}
	return providers
}

func (s *session) Close() error {
	n := s.owner.network
	s.reading.Lock()
	n.change(func() {
		if !s.closed {
			s.closed = true
			s.cancel()
			clear(s.linked)
			delete(n.sessions[s.database], s.owner.device)
		}
	})
	s.reading.Unlock()
	s.calls.Wait()
	return nil
}

type provider struct {
	session *session
	device  protocol.DeviceID
}

func (p provider) Device() protocol.DeviceID { return p.device }

func (p provider) Open(ctx context.Context, service transport.Service) (transport.Stream, error) {
	return p.session.owner.open(ctx, p.session, p.device, p.session.database, service)
}
