// Package memory is a transport within one process, with links that can be cut.
// It suits tests of programs that embed the engine.
package memory

import (
	"sync"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// Network joins the transports that it hands out. Every link starts up.
type Network struct {
	// mu guards the whole network, and is never held while a handler runs.
	mu       sync.Mutex
	cut      map[pair]bool
	group    map[protocol.DeviceID]int
	sessions map[protocol.DatabaseID]map[protocol.DeviceID]*session
	pipes    map[*pipe]struct{}
}

type pair [2]protocol.DeviceID

// NewNetwork returns a network with no devices.
func NewNetwork() *Network {
	return &Network{
		cut:      map[pair]bool{},
		sessions: map[protocol.DatabaseID]map[protocol.DeviceID]*session{},
		pipes:    map[*pipe]struct{}{},
	}
}

// Transport returns a new transport for a device. Ask again to restart the
// device after closing it.
func (n *Network) Transport(device protocol.DeviceID) transport.Transport {
	return &endpoint{network: n, device: device}
}

// SetLink cuts or restores the link between two devices, in both directions.
// Cutting it breaks their open streams.
func (n *Network) SetLink(a, b protocol.DeviceID, up bool) {
	n.change(func() { n.cut[pair{a, b}], n.cut[pair{b, a}] = !up, !up })
}

// Partition replaces all earlier cuts: devices reach only their own group.
// Those in no group form one more.
func (n *Network) Partition(groups ...[]protocol.DeviceID) {
	n.change(func() {
		clear(n.cut)
		n.group = map[protocol.DeviceID]int{}
		for i, group := range groups {
			for _, device := range group {
				n.group[device] = i + 1
			}
		}
	})
}

// Heal restores every link.
func (n *Network) Heal() { n.Partition() }

// change applies an edit, then brings streams and providers in line with it.
func (n *Network) change(edit func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	edit()
	for p := range n.pipes {
		if p.broken() {
			p.reset()
		}
	}
	for _, sessions := range n.sessions {
		for _, s := range sessions {
			s.relink(sessions)
		}
	}
}

func (n *Network) reachable(a, b protocol.DeviceID) bool {
	return a != b && !n.cut[pair{a, b}] && n.group[a] == n.group[b]
}
