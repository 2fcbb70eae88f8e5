package p2p

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/libp2p/zeroconf/v2"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// The records are those of libp2p's mDNS, under a service name of our own.
const (
	mdnsService = "_doltswarm._udp"
	mdnsDomain  = "local"
	mdnsPrefix  = "dnsaddr="
)

const (
	sightingLifetime = 2 * time.Minute
	// answerTime is how long devices on a LAN take to answer a query.
	answerTime = 500 * time.Millisecond
	// nearbySearchTime keeps the search going between the calls of a screen that polls Nearby.
	nearbySearchTime = 10 * time.Second
)

// Nearby lists the devices, members or not, that have lately announced
// themselves by mDNS. The first call in a while waits half a second for answers.
func (t *Transport) Nearby() []protocol.DeviceID {
	if !t.mdns {
		return nil
	}
	t.mu.Lock()
	searching := time.Now().Before(t.searchUntil)
	t.search(nearbySearchTime)
	t.mu.Unlock()
	if !searching {
		time.Sleep(answerTime)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	var devices []protocol.DeviceID
	for device, s := range t.book.sightings {
		if time.Since(s.at) < 4*t.queryInterval() {
			devices = append(devices, device)
		}
	}
	slices.SortFunc(devices, protocol.DeviceID.Compare)
	return devices
}

// search asks who is on the LAN for a while. The caller holds mu.
func (t *Transport) search(duration time.Duration) {
	if until := time.Now().Add(duration); until.After(t.searchUntil) {
		t.searchUntil = until
	}
	signal(t.wake)
}

// queryInterval grows with the crowd, as everyone answers each query to everyone. The caller holds mu.
func (t *Transport) queryInterval() time.Duration {
	crowd := len(t.connections)
	return min(retryInterval+time.Duration(crowd*crowd)*10*time.Millisecond, sightingLifetime/4)
}

type discoveryNeed struct {
	announce, listen bool
	// ask repeats the query at each interval, because someone is missing.
	ask      bool
	interval time.Duration
}

// discovery is the running mDNS responder and browser. Both fix their
// interfaces when they start, and a browser reports each device only once, so
// they are restarted to follow a change or to ask again.
type discovery struct {
	transport   *Transport
	responder   *zeroconf.Server
	announced   time.Time
	stopBrowser func()
	asked       time.Time
}

func (d *discovery) update(need discoveryNeed, networks []localNetwork) {
	if !need.announce {
		d.withdraw()
	}
	if !need.listen {
		d.stop()
		return
	}
	announce := need.announce && d.responder == nil && time.Since(d.announced) >= need.interval
	if !announce && d.stopBrowser != nil && (!need.ask || time.Since(d.asked) < need.interval) {
		return
	}
	networks, reachable := multicastNetworks(networks, endpoints(d.transport.listening, networks))
	if len(networks) == 0 {
		return
	}
	if announce {
		d.announce(networks, reachable)
	}
	// The responder answers this query too, which tells the others of it at once.
	d.browse(networks)
}

// multicastNetworks picks the IPv4 networks that carry multicast and have a
// listener. Loopback counts only when there is no other.
func multicastNetworks(all []localNetwork, listening []netip.AddrPort) (networks []localNetwork, endpoints []netip.AddrPort) {
	for _, endpoint := range listening {
		if endpoint.Addr().IsLoopback() && len(networks) > 0 {
			break
		}
		at := slices.IndexFunc(all, func(n localNetwork) bool { return n.prefix.Addr() == endpoint.Addr() })
		if at >= 0 && endpoint.Addr().Is4() && all[at].link.Flags&net.FlagMulticast != 0 {
			networks, endpoints = append(networks, all[at]), append(endpoints, endpoint)
		}
	}
	return networks, endpoints
}

func interfaces(networks []localNetwork) []net.Interface {
	var links []net.Interface
	for _, n := range networks {
		if !slices.ContainsFunc(links, func(link net.Interface) bool { return link.Index == n.link.Index }) {
			links = append(links, n.link)
		}
	}
	return links
}

func (d *discovery) announce(networks []localNetwork, endpoints []netip.AddrPort) {
	var records []string
	for _, endpoint := range endpoints {
		records = append(records, fmt.Sprintf("%s%s/p2p/%s", mdnsPrefix, multiaddr(endpoint), peerID(d.transport.device)))
	}
	// A new name each time, or browsers that knew the old addresses would not report the new.
	name := strings.ToLower(rand.Text())
	var err error
	d.announced = time.Now()
	d.responder, err = zeroconf.RegisterProxy(name, mdnsService, mdnsDomain, int(endpoints[0].Port()), name,
		[]string{endpoints[0].Addr().String()}, records, interfaces(networks))
	if err != nil {
		d.transport.log.Debug("announcing by mDNS", "error", err)
	}
}

func (d *discovery) browse(networks []localNetwork) {
	if d.stopBrowser != nil {
		d.stopBrowser()
	}
	ctx, cancel := context.WithCancel(context.Background())
	entries, ended := make(chan *zeroconf.ServiceEntry), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		defer close(ended)
		err := zeroconf.Browse(ctx, mdnsService, mdnsDomain, entries,
			zeroconf.SelectIPTraffic(zeroconf.IPv4), zeroconf.SelectIfaces(interfaces(networks)))
		if err != nil {
			d.transport.log.Debug("browsing by mDNS", "error", err)
		}
	})
	running.Go(func() {
		// Browse leaves entries open if it cannot start.
		for {
			select {
			case entry, ok := <-entries:
				if !ok {
					return
				}
				d.transport.sighted(entry.Text, networks)
			case <-ended:
				return
			}
		}
	})
	d.asked = time.Now()
	d.stopBrowser = func() {
		cancel()
		running.Wait()
	}
}

func (d *discovery) withdraw() {
	if d.responder != nil {
		d.responder.Shutdown()
	}
	d.responder, d.announced = nil, time.Time{}
}

func (d *discovery) stop() {
	d.withdraw()
	if d.stopBrowser != nil {
		d.stopBrowser()
		d.stopBrowser = nil
	}
}

// sighted takes in one device's records. Anyone can send them, so only
// addresses on the local networks are believed.
func (t *Transport) sighted(records []string, networks []localNetwork) {
	var device protocol.DeviceID
	var addresses []string
	for _, record := range records[:min(len(records), maxAddressesPerDevice)] {
		a, err := parseAddress(strings.TrimPrefix(record, mdnsPrefix))
		if err != nil || a.device.IsZero() || a.device == t.device {
			continue
		}
		target, err := netip.ParseAddrPort(a.address)
		if err == nil && slices.ContainsFunc(networks, func(n localNetwork) bool { return n.prefix.Contains(target.Addr()) }) {
			device, addresses = a.device, append(addresses, a.address)
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	previous, seen := t.book.sightings[device]
	if addresses == nil || !seen && len(t.book.sightings) >= maxSightings && !t.isMember(device) {
		return
	}
	t.book.sightings[device] = sighting{addresses, time.Now()}
	if !slices.Equal(previous.addresses, addresses) {
		t.notify(device)
	}
}
