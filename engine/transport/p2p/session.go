package p2p

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
	"github.com/doltswarm/doltswarm/engine/transport/internal/fifo"
)

const (
	// heartbeatBacklog is how many bytes may wait for a slow handler.
	heartbeatBacklog = 4 << 20
	// lingerTime is how long each step of a goodbye waits for a member.
	lingerTime = 500 * time.Millisecond
)

type session struct {
	transport *Transport
	database  protocol.DatabaseID
	handler   transport.Handler
	router    *router

	ctx    context.Context
	cancel context.CancelFunc
	// calls counts the goroutines that may call the handler.
	calls      sync.WaitGroup
	notices    *fifo.Queue[func()]
	heartbeats *fifo.Queue[[]byte]
	close      func()
	// reading keeps an older member list from replacing a newer one.
	reading sync.Mutex

	// Guarded by the transport's lock.
	closing bool
	members map[protocol.DeviceID]*member
}

func newSession(t *Transport, database protocol.DatabaseID, handler transport.Handler) (*session, error) {
	s := &session{
		transport: t, database: database, handler: handler,
		notices:    fifo.New[func()](math.MaxInt),
		heartbeats: fifo.New[[]byte](heartbeatBacklog),
		members:    map[protocol.DeviceID]*member{},
	}
	s.close = sync.OnceFunc(s.shutDown)
	s.ctx, s.cancel = context.WithCancel(context.Background())
	var err error
	if s.router, err = newRouter(s.ctx, t.device, func(payload []byte) { s.heartbeats.Push(payload, len(payload)) }); err != nil {
		s.cancel()
		return nil, err
	}
	return s, nil
}

// start is called with the transport's lock held.
func (s *session) start(members []protocol.DeviceID) {
	s.calls.Go(func() { s.notices.Each(s.ctx, func(notify func()) { notify() }) })
	s.calls.Go(func() { s.heartbeats.Each(s.ctx, s.handler.HandleHeartbeat) })
	s.setMembers(members)
}

func (s *session) MembersChanged() {
	s.reading.Lock()
	defer s.reading.Unlock()
	if s.ctx.Err() != nil {
		return
	}
	members := s.handler.Members()
	s.transport.mu.Lock()
	defer s.transport.mu.Unlock()
	if !s.closing {
		s.setMembers(members)
	}
}

// setMembers is called with the transport's lock held.
func (s *session) setMembers(devices []protocol.DeviceID) {
	for device, m := range s.members {
		if !slices.Contains(devices, device) {
			m.setLink(nil)
			m.cancel()
			delete(s.members, device)
		}
	}
	for _, device := range devices {
		if s.members[device] == nil && device != s.transport.device {
			m := &member{session: s, device: device, retry: make(chan struct{}, 1), relinked: make(chan struct{})}
			m.ctx, m.cancel = context.WithCancel(s.ctx)
			s.members[device] = m
			s.transport.hurry(device)
			s.calls.Go(m.maintain)
		}
	}
}

// links lists the links that are up.
func (s *session) links() []*link {
	s.transport.mu.Lock()
	defer s.transport.mu.Unlock()
	links := make([]*link, 0, len(s.members))
	for _, m := range s.members {
		if m.up {
			links = append(links, m.link)
		}
	}
	return links
}

func (s *session) BroadcastEvent(payload []byte) {
	links := s.links()
	if len(links) == 0 || len(payload) > transport.MaxEventPayload {
		return
	}
	frame := binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(payload)), uint32(len(payload)))
	frame = append(frame, payload...)
	for _, l := range links {
		l.outbox.Push(frame, len(frame))
	}
}

func (s *session) BroadcastHeartbeat(payload []byte) {
	if len(payload) <= transport.MaxHeartbeatPayload {
		s.router.publish(envelope{Payload: payload})
	}
}

// Providers shuffles the others, so that no one member serves every request.
func (s *session) Providers(prefer protocol.DeviceID) []transport.Provider {
	links := s.links()
	rand.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
	providers := make([]transport.Provider, len(links))
	for i, l := range links {
		if providers[i] = l.member; l.member.device == prefer {
			providers[0], providers[i] = providers[i], providers[0]
		}
	}
	return providers
}

func (s *session) Close() error {
	s.close()
	return nil
}

// shutDown sends what is queued and then a farewell. A member answers that by
// ending the link, which shows that all before it has arrived.
func (s *session) shutDown() {
	s.transport.mu.Lock()
	s.closing = true
	s.transport.mu.Unlock()

	links := s.links()
	for _, l := range links {
		l.outbox.Close()
	}
	linger(links, func(l *link) <-chan struct{} { return l.sent })
	s.router.publish(envelope{Farewell: true})
	linger(links, func(l *link) <-chan struct{} { return l.ctx.Done() })

	s.reading.Lock()
	s.cancel()
	s.reading.Unlock()
	s.transport.detach(s)
	s.calls.Wait()
}

func linger(links []*link, done func(*link) <-chan struct{}) {
	limit := time.After(lingerTime)
	for _, l := range links {
		select {
		case <-done(l):
		case <-limit:
			return
		}
	}
}

// member is another device of a session's database, and the Provider for it.
type member struct {
	session *session
	device  protocol.DeviceID
	// ctx ends when the device is removed or the session closes.
	ctx    context.Context
	cancel context.CancelFunc
	// retry says that a link may be possible now.
	retry chan struct{}

	// Guarded by the transport's lock.
	link *link
	up   bool
	// relinked is closed and replaced whenever link is set.
	relinked chan struct{}
	// received is closed once the latest link has delivered its last event.
	received <-chan struct{}
}

func (m *member) Device() protocol.DeviceID { return m.device }

func (m *member) Open(ctx context.Context, service transport.Service) (transport.Stream, error) {
	t := m.session.transport
	t.mu.Lock()
	l := m.link
	t.mu.Unlock()
	if l == nil || m.ctx.Err() != nil {
		return nil, unreachable(ctx, m.device, errors.New("the link is down"))
	}
	st, err := l.connection.open(ctx, request{Purpose: purposeOpen, Database: m.session.database, Service: service}, nil)
	if err != nil {
		return nil, unreachable(ctx, m.device, err)
	}
	stop := context.AfterFunc(m.ctx, st.abort)
	return ownedStream{st, func() { stop() }}, nil
}
