package p2p

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"time"

	"github.com/libp2p/go-msgio"
	manet "github.com/multiformats/go-multiaddr/net"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
	"github.com/doltswarm/doltswarm/engine/transport/internal/fifo"
)

// eventBacklog is how many bytes may wait for a slow member before its events are dropped.
const eventBacklog = 2 * transport.MaxEventPayload

// link joins two sessions that agree they are members. It has one stream for
// events and one for gossip, so that a large event holds up no heartbeat.
type link struct {
	member     *member
	connection *connection
	token      uint64
	since      time.Time
	ctx        context.Context
	cancel     context.CancelFunc

	events *stream
	gossip chan *stream
	outbox *fifo.Queue[[]byte]
	// sent is closed once the outbox is closed and written.
	sent chan struct{}
}

// maintain tries for a link whenever there is none.
func (m *member) maintain() {
	t := m.session.transport
	for {
		t.mu.Lock()
		var c *connection
		wanted := m.link == nil && !m.session.closing
		if wanted {
			c = t.reach(m.device)
		}
		t.mu.Unlock()

		var later <-chan time.Time
		if wanted {
			// A third of the interval, as each address is due at its own time.
			later = time.After(retryInterval / 3)
		}
		if c != nil {
			m.offerLink(c)
			later = time.After(retryInterval)
		}
		select {
		case <-m.retry:
		case <-later:
		case <-m.ctx.Done():
			return
		}
	}
}

// offerLink runs a link until it ends, or asks the member to offer one. A
// refusal is routine: the member may be paused, or may not know of this device yet.
func (m *member) offerLink(c *connection) {
	t, database := m.session.transport, m.session.database
	if t.device.Compare(m.device) > 0 {
		if st, err := c.open(m.ctx, request{Purpose: purposeAsk, Database: database}, nil); err == nil {
			_ = st.Close() // always nil
		}
		return
	}
	token := rand.Uint64()
	// The gossip stream goes first, so that both cost one round trip.
	gossip, err := c.open(m.ctx, request{Purpose: purposeGossip, Database: database, Token: token}, nil)
	if err != nil {
		return
	}
	var answer reply
	events, err := c.open(m.ctx, request{Purpose: purposeLink, Database: database, Token: token, Addresses: t.Addresses()}, &answer)
	if err != nil {
		gossip.abort()
		return
	}
	l := m.newLink(c, token, events, answer.Addresses)
	l.gossip <- gossip
	l.run()
}

// acceptLink runs a link that the member offered, in place of any earlier one.
func (m *member) acceptLink(c *connection, offer request, events *stream) bool {
	l := m.newLink(c, offer.Token, events, offer.Addresses)
	if protocol.WriteFrame(events, reply{Addresses: m.session.transport.Addresses()}) != nil {
		l.cancel()
	}
	l.run()
	return true
}

// acceptGossip hands a stream to its link, whose offer may be just behind it.
func (m *member) acceptGossip(token uint64, gossip *stream) bool {
	ctx, cancel := context.WithTimeout(m.ctx, handshakeTimeout)
	defer cancel()
	t := m.session.transport
	t.mu.Lock()
	defer t.mu.Unlock()
	for m.link == nil || m.link.token != token {
		if ctx.Err() != nil {
			return false
		}
		relinked := m.relinked
		t.mu.Unlock()
		select {
		case <-relinked:
		case <-ctx.Done():
		}
		t.mu.Lock()
	}
	select {
	case m.link.gossip <- gossip:
		return true
	default:
		return false
	}
}

func (m *member) newLink(c *connection, token uint64, events *stream, addresses []string) *link {
	t := m.session.transport
	t.addAddresses(m.device, addresses, manet.IsIPLoopback(c.RemoteMultiaddr()))
	l := &link{
		member: m, connection: c, token: token, events: events, since: time.Now(),
		gossip: make(chan *stream, 1),
		outbox: fifo.New[[]byte](eventBacklog),
		sent:   make(chan struct{}),
	}
	l.ctx, l.cancel = context.WithCancel(m.ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	m.setLink(l)
	return l
}

// setLink ends the current link, if any. The caller holds the transport's lock.
func (m *member) setLink(l *link) {
	if m.link != nil {
		m.link.cancel()
	}
	m.link = l
	close(m.relinked)
	m.relinked = make(chan struct{})
	m.setUp(false)
}

// setUp is called with the transport's lock held, which keeps the notices in order.
func (m *member) setUp(up bool) {
	if m.up != up {
		m.up = up
		m.session.notices.Push(func() { m.session.handler.HandleLink(m.device, up) }, 0)
	}
}

func (l *link) run() {
	m := l.member
	t := m.session.transport
	received := make(chan struct{})
	t.mu.Lock()
	earlier := m.received
	m.received = received
	t.mu.Unlock()

	m.session.calls.Go(l.send)
	m.session.calls.Go(func() {
		defer close(received)
		if earlier != nil {
			<-earlier
		}
		l.receive()
	})
	m.session.calls.Go(func() {
		<-l.sent
		<-received
		<-l.ctx.Done()
		l.events.abort()
	})

	l.carryGossip()

	t.mu.Lock()
	if m.link == l {
		m.setLink(nil)
		signal(m.retry)
	}
	t.mu.Unlock()
	// What was queued or is on its way still gets a moment to arrive.
	l.outbox.Close()
	_ = l.events.SetDeadline(time.Now().Add(lingerTime)) // always nil
	select {
	case unused := <-l.gossip:
		unused.abort()
	default:
	}
}

// carryGossip reports the link as up once heartbeats would reach the member,
// and returns when the link has ended.
func (l *link) carryGossip() {
	m := l.member
	defer l.cancel()
	slow := time.AfterFunc(handshakeTimeout, l.cancel)
	defer slow.Stop()
	select {
	case gossip := <-l.gossip:
		defer gossip.abort()
		neighbour := m.session.router.add(l.ctx, l.cancel, m.device, gossip)
		defer m.session.router.remove(neighbour)
		select {
		case <-neighbour.subscribed:
			slow.Stop()
			m.session.transport.mu.Lock()
			if m.link == l && l.ctx.Err() == nil {
				m.setUp(true)
			}
			m.session.transport.mu.Unlock()
			<-l.ctx.Done()
		case <-l.ctx.Done():
		}
	case <-l.ctx.Done():
	}
}

func (l *link) send() {
	defer close(l.sent)
	l.outbox.Each(l.member.session.ctx, func(frame []byte) {
		if _, err := l.events.Write(frame); err != nil {
			l.cancel()
			l.events.abort() // nothing may follow half a frame
		}
	})
	_ = l.events.CloseWrite() // fails only if the link is already broken
}

func (l *link) receive() {
	m := l.member
	frames := msgio.NewReaderSize(l.events, transport.MaxEventPayload)
	for {
		payload, err := frames.ReadMsg()
		// The end of the events is not the end of the link: a last heartbeat may be on its way.
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil || m.ctx.Err() != nil {
			l.cancel()
			return
		}
		m.session.handler.HandleEvent(m.device, payload)
	}
}
