package p2p

import (
	"context"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Limits on devices that are not members.
const (
	maxStreamsPerStranger = 8
	maxStrangers          = 32
	// strangerStreamLimit leaves an owner time to approve a request to join.
	strangerStreamLimit = 15 * time.Minute
)

// serve answers a connection's streams until it ends.
func (t *Transport) serve(c *connection) {
	for {
		muxed, err := c.AcceptStream()
		if err != nil {
			t.log.Debug("connection ended", "device", c.device.Short(), "reason", err)
			return
		}
		st := c.track(muxed)
		leave, ok := t.admitStream(c.device)
		if !ok {
			st.abort()
			continue
		}
		t.work.Go(func() {
			defer leave()
			if !t.route(c, st) {
				st.abort()
			}
		})
	}
}

// admitStream counts a stranger's stream against the limits until leave is called.
func (t *Transport) admitStream(device protocol.DeviceID) (leave func(), ok bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isMember(device) {
		return func() {}, true
	}
	open := t.strangerStreams[device]
	if open >= maxStreamsPerStranger || open == 0 && len(t.strangerStreams) >= maxStrangers {
		return nil, false
	}
	t.strangerStreams[device]++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.strangerStreams[device]--; t.strangerStreams[device] == 0 {
			delete(t.strangerStreams, device)
		}
	}, true
}

// route reads a stream's request and reports whether something took the stream.
func (t *Transport) route(c *connection, st *stream) bool {
	var message request
	slow := time.AfterFunc(handshakeTimeout, st.abort)
	err := protocol.ReadFrame(st, maxHeader, &message)
	if !slow.Stop() || err != nil {
		return false
	}

	t.mu.Lock()
	s := t.sessions[message.Database]
	if s == nil || s.closing {
		t.mu.Unlock()
		return false
	}
	m := s.members[c.device]
	s.calls.Add(1)
	t.mu.Unlock()
	defer s.calls.Done()

	switch {
	case message.Purpose == purposeDial || message.Purpose == purposeOpen:
		s.serveStream(c.device, m, message, st)
		return true
	case m == nil:
		return false
	case message.Purpose != purposeGossip && m.mustWait(c):
		return false
	case message.Purpose == purposeLink:
		return m.acceptLink(c, message, st)
	case message.Purpose == purposeGossip:
		return m.acceptGossip(message.Token, st)
	case message.Purpose == purposeAsk:
		m.giveTurn(c)
	}
	return false
}

// serveStream hands a stream to the handler. m is nil for a stranger.
func (s *session) serveStream(from protocol.DeviceID, m *member, message request, st *stream) {
	defer func() { _ = st.Close() }() // always nil
	if message.Purpose == purposeDial && protocol.WriteFrame(st, reply{}) != nil {
		return
	}
	owner := s.ctx
	if m != nil {
		owner = m.ctx
	}
	ctx, cancel := context.WithCancel(owner)
	defer cancel()
	defer context.AfterFunc(ctx, st.abort)()
	if m == nil {
		limit := time.AfterFunc(strangerStreamLimit, func() {
			s.transport.mu.Lock()
			defer s.transport.mu.Unlock()
			if s.members[from] == nil {
				cancel()
			}
		})
		defer limit.Stop()
	}
	s.handler.HandleStream(ctx, from, message.Service, st)
}
