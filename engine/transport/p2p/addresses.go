package p2p

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

const (
	maxAddressesPerDevice = 12
	maxSightings          = 1024
	// identityLifetime is how long an address given without an id is taken to
	// belong to the device that last answered there.
	identityLifetime = time.Minute
)

// Addresses lists the multiaddrs at which this device listens now, loopback last.
func (t *Transport) Addresses() []string {
	return addressesOf(t.listening)
}

// ExpectedAddresses is what Addresses would give for a Config.Listen, without
// listening. It leaves out those with no fixed port.
func ExpectedAddresses(listen []string) []string {
	var listening []netip.AddrPort
	for _, text := range listen {
		if a, err := parseAddress(text); err == nil {
			if bound, err := netip.ParseAddrPort(a.address); err == nil {
				listening = append(listening, bound)
			}
		}
	}
	return addressesOf(listening)
}

func addressesOf(listening []netip.AddrPort) []string {
	var networks []localNetwork
	if slices.ContainsFunc(listening, func(bound netip.AddrPort) bool { return bound.Addr().IsUnspecified() }) {
		networks = scanNetworks()
	}
	var addresses []string
	for _, address := range endpoints(listening, networks) {
		addresses = append(addresses, multiaddr(address).String())
	}
	return addresses
}

// AddAddresses notes where a device was last known to be, best first. It skips
// any that this transport cannot dial.
func (t *Transport) AddAddresses(device protocol.DeviceID, addresses []string) {
	t.addAddresses(device, addresses, true)
}

func (t *Transport) addAddresses(device protocol.DeviceID, addresses []string, withLoopback bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, text := range slices.Backward(addresses) {
		a, err := parseAddress(text)
		if err != nil || !t.mayDial(a.address) || !withLoopback && isLoopback(a.address) {
			continue
		}
		// Only a person may give a host name: looking one up would send it beyond the members.
		if _, err := netip.ParseAddrPort(a.address); err == nil {
			t.book.remember(device, a.address)
		}
	}
	t.notify(device)
}

// AddPeer adds an address at which to look for members for as long as the
// transport is open: host:port, or a TCP multiaddr with or without /p2p/ID.
func (t *Transport) AddPeer(address string) error {
	a, err := parseAddress(address)
	if err == nil && !t.mayDial(a.address) {
		err = errLoopbackOnly
	}
	if err != nil {
		return fmt.Errorf("peer address %q: %w", address, err)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.book.peers[a.address] = &givenPeer{device: a.device, named: !a.device.IsZero()}
	t.retryAll()
	return nil
}

// retryAll dials every absent member again at once. The caller holds mu.
func (t *Transport) retryAll() {
	clear(t.dialled)
	for _, s := range t.sessions {
		for _, m := range s.members {
			signal(m.retry)
		}
	}
}

var errBadAddress = errors.New("write it as 192.168.1.20:7400 or /ip4/192.168.1.20/tcp/7400")

func parseAddress(text string) (a attempt, err error) {
	a.address = strings.TrimSpace(text)
	if strings.HasPrefix(a.address, "/") {
		full, err := ma.NewMultiaddr(a.address)
		if err != nil {
			return a, errBadAddress
		}
		place, id := peer.SplitAddr(full)
		if len(place) != 2 || place[1].Code() != ma.P_TCP {
			return a, errBadAddress
		}
		if _, a.address, err = manet.DialArgs(place); err != nil {
			return a, errBadAddress
		}
		if id != "" {
			if a.device, err = deviceID(id); err != nil {
				return a, err
			}
		}
	}
	host, portText, err := net.SplitHostPort(a.address)
	if err != nil || host == "" {
		return a, errBadAddress
	}
	if port, err := strconv.ParseUint(portText, 10, 16); err != nil || port == 0 {
		return a, errBadAddress
	}
	return a, nil
}

func multiaddr(address netip.AddrPort) ma.Multiaddr {
	result, _ := manet.FromNetAddr(net.TCPAddrFromAddrPort(address)) // every TCP address has one
	return result
}

func isLoopback(address string) bool {
	target, err := netip.ParseAddrPort(address)
	return err == nil && target.Addr().IsLoopback() || strings.HasPrefix(address, "localhost:")
}

// addressBook keeps what mDNS says apart from the rest, because anyone on the
// LAN can say it and must not be able to push out an address that works.
type addressBook struct {
	// known is from members and successful dials, newest first.
	known     map[protocol.DeviceID][]string
	sightings map[protocol.DeviceID]sighting
	peers     map[string]*givenPeer
}

type sighting struct {
	addresses []string
	at        time.Time
}

// givenPeer is the device at an address that a person gave.
type givenPeer struct {
	device   protocol.DeviceID
	named    bool
	answered time.Time
}

func newAddressBook() addressBook {
	return addressBook{
		known:     map[protocol.DeviceID][]string{},
		sightings: map[protocol.DeviceID]sighting{},
		peers:     map[string]*givenPeer{},
	}
}

func (b addressBook) remember(device protocol.DeviceID, address string) {
	b.forget(device, address)
	known := slices.Insert(b.known[device], 0, address)
	b.known[device] = known[:min(len(known), maxAddressesPerDevice)]
}

func (b addressBook) forget(device protocol.DeviceID, address string) {
	b.known[device] = slices.DeleteFunc(b.known[device], func(known string) bool { return known == address })
}

// identify notes who answered at an address.
func (b addressBook) identify(address string, device protocol.DeviceID) {
	if given := b.peers[address]; given != nil && !given.named {
		given.device, given.answered = device, time.Now()
	}
}

// attempts lists everywhere that a device may be. It may repeat an entry.
func (b addressBook) attempts(device protocol.DeviceID) []attempt {
	var attempts []attempt
	for _, address := range slices.Concat(b.known[device], b.sightings[device].addresses) {
		attempts = append(attempts, attempt{device, address})
	}
	for address, given := range b.peers {
		if given.device == device {
			attempts = append(attempts, attempt{device, address})
		} else if !given.named && time.Since(given.answered) > identityLifetime {
			attempts = append(attempts, attempt{address: address})
		}
	}
	return attempts
}
