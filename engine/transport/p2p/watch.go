package p2p

import (
	"maps"
	"net"
	"net/netip"
	"slices"
	"time"

	manet "github.com/multiformats/go-multiaddr/net"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// watchInterval is how often the interfaces are looked at. No portable call reports a change.
const watchInterval = 500 * time.Millisecond

// localNetwork is one address of an interface that is up.
type localNetwork struct {
	link   net.Interface
	prefix netip.Prefix
}

// watch follows the interfaces, runs discovery and closes unused connections.
func (t *Transport) watch() {
	finder := discovery{transport: t}
	defer finder.stop()
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var networks []localNetwork
	for {
		need := t.tidy()
		if need.listen && !t.loopbackOnly {
			current := scanNetworks()
			same := func(a, b localNetwork) bool { return a.prefix == b.prefix && a.link.Index == b.link.Index }
			if !slices.EqualFunc(networks, current, same) {
				t.leaveNetworks(networks, current)
				networks = current
				finder.stop()
			}
		}
		if t.mdns {
			finder.update(need, networks)
		}
		select {
		case <-ticker.C:
		case <-t.wake:
		case <-t.ctx.Done():
			return
		}
	}
}

// tidy drops what has expired, and says what discovery should be doing.
func (t *Transport) tidy() discoveryNeed {
	t.mu.Lock()
	idle := t.dropConnections((*connection).idle)
	maps.DeleteFunc(t.dialled, func(_ attempt, at time.Time) bool { return time.Since(at) > retryInterval })
	maps.DeleteFunc(t.book.sightings, func(_ protocol.DeviceID, s sighting) bool { return time.Since(s.at) > sightingLifetime })
	need := discoveryNeed{announce: len(t.sessions) > 0, ask: time.Now().Before(t.searchUntil), interval: t.queryInterval()}
	need.listen = need.announce || need.ask
	for _, s := range t.sessions {
		for device := range s.members {
			need.ask = need.ask || len(t.connections[device]) == 0
		}
	}
	t.mu.Unlock()
	closeAll(idle)
	return need
}

// leaveNetworks closes the connections from addresses that are gone, which TCP
// would keep for half a minute, and tries every absent member from the new ones.
func (t *Transport) leaveNetworks(before, now []localNetwork) {
	has := func(networks []localNetwork, ip netip.Addr) bool {
		return slices.ContainsFunc(networks, func(n localNetwork) bool { return n.prefix.Addr() == ip })
	}
	t.mu.Lock()
	dead := t.dropConnections(func(c *connection) bool {
		local, err := manet.ToIP(c.LocalMultiaddr())
		ip, _ := netip.AddrFromSlice(local)
		return err == nil && has(before, ip.Unmap()) && !has(now, ip.Unmap())
	})
	if before != nil {
		t.retryAll()
	}
	t.mu.Unlock()
	closeAll(dead)
}

// scanNetworks reads the interfaces afresh, where libp2p would answer from a minute's cache.
func scanNetworks() []localNetwork {
	links, _ := net.Interfaces() // a failure counts as being offline until the next look
	networks := []localNetwork{}
	for _, link := range links {
		if link.Flags&net.FlagUp == 0 || link.Flags&(net.FlagRunning|net.FlagLoopback) == 0 {
			continue
		}
		addresses, _ := link.Addrs() // an interface that has just gone has none
		for _, address := range addresses {
			prefix, err := netip.ParsePrefix(address.String())
			// An IPv6 link-local address means nothing to another device without a zone.
			if ip := prefix.Addr(); err == nil && (ip.Is4() || !ip.IsLinkLocalUnicast()) {
				networks = append(networks, localNetwork{link, prefix})
			}
		}
	}
	return networks
}

// endpoints lists where the listeners can be reached, loopback last.
func endpoints(listening []netip.AddrPort, networks []localNetwork) []netip.AddrPort {
	var outer, loopback []netip.AddrPort
	add := func(ip netip.Addr, port uint16) {
		if ip.IsLoopback() {
			loopback = append(loopback, netip.AddrPortFrom(ip, port))
		} else {
			outer = append(outer, netip.AddrPortFrom(ip, port))
		}
	}
	for _, bound := range listening {
		if !bound.Addr().IsUnspecified() {
			add(bound.Addr(), bound.Port())
			continue
		}
		for _, n := range networks {
			if n.prefix.Addr().Is4() == bound.Addr().Is4() {
				add(n.prefix.Addr(), bound.Port())
			}
		}
	}
	all := append(outer, loopback...)
	return all[:min(len(all), maxAddressesPerDevice)]
}
