package p2p

import (
	"slices"
	"time"
)

// turnLength is how long a link is safe from a second connection under the same
// key. Two copies of a data folder then take turns, and so learn of each other.
const turnLength = 3 * time.Second

// mustWait reports whether another connection has only just got the link.
func (m *member) mustWait(c *connection) bool {
	m.session.transport.mu.Lock()
	defer m.session.transport.mu.Unlock()
	return m.link != nil && m.link.connection != c && time.Since(m.link.since) < turnLength
}

// giveTurn makes the next offer go to a connection that has asked for a link.
func (m *member) giveTurn(c *connection) {
	t := m.session.transport
	t.mu.Lock()
	defer t.mu.Unlock()
	if at := slices.Index(t.connections[m.device], c); at >= 0 && m.link != nil && m.link.connection != c {
		t.connections[m.device] = append(slices.Delete(t.connections[m.device], at, at+1), c)
		m.setLink(nil)
	}
	signal(m.retry)
}
