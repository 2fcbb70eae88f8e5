package p2p

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/sec"
	libp2p "github.com/libp2p/go-libp2p/core/transport"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

const (
	// retryInterval is how often an absent member is tried. It never grows,
	// because nothing else tells a device that a distant cable is back in.
	retryInterval = 1500 * time.Millisecond
	// searchTime is how long Dial waits for mDNS once known addresses have failed.
	searchTime = 3 * time.Second
)

// attempt is an address (host:port) and the device expected there, zero if unknown.
type attempt struct {
	device  protocol.DeviceID
	address string
}

// Dial opens a stream to a device's handler of a database, looking for the
// device by mDNS if its known addresses fail.
func (t *Transport) Dial(ctx context.Context, device protocol.DeviceID, database protocol.DatabaseID, service transport.Service) (transport.Stream, error) {
	// A connection may turn out to have just died, so a fresh one gets a turn.
	for tries := 1; ; tries++ {
		c, err := t.connect(ctx, device)
		if err != nil {
			return nil, unreachable(ctx, device, err)
		}
		c.dials.Add(1)
		done := sync.OnceFunc(func() { c.dials.Add(-1) })
		st, err := c.open(ctx, request{Purpose: purposeDial, Database: database, Service: service}, &reply{})
		if err == nil {
			return ownedStream{st, done}, nil
		}
		done()
		if !c.IsClosed() || tries == 3 {
			return nil, unreachable(ctx, device, err)
		}
	}
}

func unreachable(ctx context.Context, device protocol.DeviceID, cause error) error {
	if ctx.Err() != nil {
		cause = ctx.Err()
	}
	return fmt.Errorf("%s: %w (%w)", device.Short(), transport.ErrUnreachable, cause)
}

// connect waits for a connection to a device, for as long as there is hope of one.
func (t *Transport) connect(ctx context.Context, device protocol.DeviceID) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	searchEnd := time.Now()
	if t.mdns {
		searchEnd = searchEnd.Add(searchTime)
	}
	for first := true; ctx.Err() == nil; first = false {
		t.mu.Lock()
		if first {
			t.hurry(device)
		}
		c := t.reach(device)
		if c == nil && first {
			t.search(searchTime)
		}
		busy := t.dialling[device]+t.dialling[protocol.DeviceID{}] > 0
		changed, closed := t.changed, t.closed
		t.mu.Unlock()
		switch {
		case closed:
			return nil, net.ErrClosed
		case c != nil:
			return c, nil
		case !busy && !time.Now().Before(searchEnd):
			return nil, errors.New("it answers at no known address")
		}
		select {
		case <-changed:
		case <-time.After(watchInterval):
		case <-ctx.Done():
		}
	}
	return nil, errors.New("it did not answer in time")
}

// hurry lets the next reach dial a device again without waiting. The caller holds mu.
func (t *Transport) hurry(device protocol.DeviceID) {
	maps.DeleteFunc(t.dialled, func(a attempt, _ time.Time) bool { return a.device == device || a.device.IsZero() })
}

// reach returns the newest connection to a device. If there is none it dials
// the addresses that are due, and returns nil. The caller holds mu.
func (t *Transport) reach(device protocol.DeviceID) *connection {
	for _, c := range slices.Backward(t.connections[device]) {
		if !c.IsClosed() {
			return c
		}
	}
	if t.closed || device == t.device {
		return nil
	}
	for _, a := range t.book.attempts(device) {
		if time.Since(t.dialled[a]) < retryInterval {
			continue
		}
		t.dialled[a] = time.Now()
		t.dialling[a.device]++
		t.work.Go(func() { t.dial(device, a) })
	}
	return nil
}

func (t *Transport) dial(device protocol.DeviceID, a attempt) {
	conn, err := t.dialAddress(device, a.address)
	if err == nil {
		t.adopt(conn, device)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	var other sec.ErrPeerIDMismatch
	if err == nil {
		t.book.remember(device, a.address)
		t.book.identify(a.address, device)
	} else if errors.As(err, &other) {
		// This is also how the device at an address given without an id is learnt.
		if actual, err := deviceID(other.Actual); err == nil {
			t.book.forget(device, a.address)
			t.book.identify(a.address, actual)
			t.notify(actual)
		}
	}
	if t.dialling[a.device]--; t.dialling[a.device] == 0 {
		delete(t.dialling, a.device)
	}
	t.notify(device)
}

func (t *Transport) dialAddress(device protocol.DeviceID, address string) (libp2p.CapableConn, error) {
	ctx, cancel := context.WithTimeout(t.ctx, handshakeTimeout)
	defer cancel()
	target, err := t.resolve(ctx, address)
	if err != nil {
		return nil, err
	}
	return t.stack.tcp.Dial(ctx, multiaddr(target), peerID(device))
}

// resolve turns host:port into what to dial, preferring IPv4 as listeners do.
func (t *Transport) resolve(ctx context.Context, address string) (netip.AddrPort, error) {
	if !t.mayDial(address) {
		return netip.AddrPort{}, errLoopbackOnly
	}
	if target, err := netip.ParseAddrPort(address); err == nil {
		return target, nil
	}
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return netip.AddrPort{}, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return netip.AddrPort{}, err
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return netip.AddrPort{}, err
	}
	first := max(0, slices.IndexFunc(ips, func(ip netip.Addr) bool { return ip.Unmap().Is4() }))
	return netip.AddrPortFrom(ips[first].Unmap(), uint16(port)), nil
}

var errLoopbackOnly = errors.New("this device listens on loopback with mDNS off, so it dials only loopback; listen on another address to reach other devices")

func (t *Transport) mayDial(address string) bool {
	return !t.loopbackOnly || isLoopback(address)
}
