// Package p2p is the transport for a LAN: libp2p connections over TCP, Noise and
// yamux, found by mDNS or at known addresses, with GossipSub for heartbeats.
//
// It uses libp2p's connections without its host. The host tells any caller its
// protocols and addresses, backs off from a peer for minutes and caches
// addresses that are gone, and none of that suits laptops on a café's network.
package p2p

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// Config says who a device is and how it finds others.
type Config struct {
	// Signer is the device's key, which authenticates its connections.
	Signer protocol.Signer
	// Listen has TCP multiaddrs. The default is any port on every IPv4 interface.
	// An /ip6/:: address that follows another is skipped where IPv6 is unavailable.
	Listen []string
	// Peers has addresses to try for members, as AddPeer takes them.
	Peers []string
	// NoMDNS turns discovery off. If every Listen address is loopback too, the
	// transport dials nothing but loopback.
	NoMDNS bool
	// Logger defaults to slog.Default.
	Logger *slog.Logger
}

// Transport is a device's connections, shared by its databases. With no
// session attached it announces nothing and accepts no connection.
type Transport struct {
	device       protocol.DeviceID
	log          *slog.Logger
	mdns         bool
	loopbackOnly bool
	stack        *stack
	listening    []netip.AddrPort

	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup
	// wake asks the watch loop to run before its next tick.
	wake chan struct{}

	// mu guards the fields below and the sessions' members. It is never held
	// while a handler runs or the network is waited for.
	mu       sync.Mutex
	closed   bool
	sessions map[protocol.DatabaseID]*session
	// connections has each device's, oldest first. Dials that cross leave more than one for a while.
	connections map[protocol.DeviceID][]*connection
	book        addressBook
	dialled     map[attempt]time.Time
	dialling    map[protocol.DeviceID]int
	// changed is closed and replaced when a connection, dial or address comes or goes.
	changed         chan struct{}
	searchUntil     time.Time
	strangerStreams map[protocol.DeviceID]int
}

var _ transport.Transport = (*Transport)(nil)

// New opens the listening ports. It sends nothing until Attach, Dial or Nearby.
func New(config Config) (*Transport, error) {
	if config.Signer == nil {
		return nil, errors.New("the transport needs a Signer")
	}
	if config.Logger == nil {
		config.Logger = slog.Default()
	}
	if len(config.Listen) == 0 {
		config.Listen = []string{"/ip4/0.0.0.0/tcp/0"}
	}
	t := &Transport{
		device:          config.Signer.Device(),
		log:             config.Logger,
		mdns:            !config.NoMDNS,
		wake:            make(chan struct{}, 1),
		sessions:        map[protocol.DatabaseID]*session{},
		connections:     map[protocol.DeviceID][]*connection{},
		book:            newAddressBook(),
		dialled:         map[attempt]time.Time{},
		dialling:        map[protocol.DeviceID]int{},
		changed:         make(chan struct{}),
		strangerStreams: map[protocol.DeviceID]int{},
	}
	var err error
	if t.stack, err = newStack(config.Signer, t.attached); err != nil {
		return nil, fmt.Errorf("starting libp2p: %w", err)
	}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	if err := t.start(config); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Transport) start(config Config) error {
	t.loopbackOnly = config.NoMDNS
	for _, address := range config.Listen {
		bound, err := t.stack.listen(address)
		if err != nil && len(t.listening) > 0 && strings.HasPrefix(address, "/ip6/::/tcp/") {
			t.log.Info("not listening on IPv6", "error", err)
			continue
		}
		if err != nil {
			return fmt.Errorf("listening on %q: %w", address, err)
		}
		t.listening = append(t.listening, bound)
		t.loopbackOnly = t.loopbackOnly && bound.Addr().IsLoopback()
	}
	for _, address := range config.Peers {
		if err := t.AddPeer(address); err != nil {
			return err
		}
	}
	for _, listener := range t.stack.listeners {
		t.work.Go(func() { t.accept(listener) })
	}
	t.work.Go(t.watch)
	return nil
}

func (t *Transport) attached() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.sessions) > 0
}

// Attach starts linking to a database's members. The handler may be called
// before Attach returns.
func (t *Transport) Attach(database protocol.DatabaseID, handler transport.Handler) (transport.Session, error) {
	s, err := newSession(t, database, handler)
	if err != nil {
		return nil, fmt.Errorf("attaching database %s: %w", database.Short(), err)
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	members := handler.Members()

	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.closed:
		s.cancel()
		return nil, fmt.Errorf("attaching database %s: %w", database.Short(), net.ErrClosed)
	case t.sessions[database] != nil:
		s.cancel()
		return nil, fmt.Errorf("database %s is already attached", database.Short())
	}
	t.sessions[database] = s
	s.start(members)
	signal(t.wake)
	return s, nil
}

// detach forgets a session, and with the last one every connection that no Dial is using.
func (t *Transport) detach(s *session) {
	t.mu.Lock()
	delete(t.sessions, s.database)
	var unused []*connection
	if len(t.sessions) == 0 {
		unused = t.dropConnections(func(c *connection) bool { return c.dials.Load() == 0 })
	}
	t.mu.Unlock()
	closeAll(unused)
	signal(t.wake)
}

// Close ends every session and connection, and frees the ports.
func (t *Transport) Close() error {
	t.mu.Lock()
	t.closed = true
	sessions := slices.Collect(maps.Values(t.sessions))
	t.mu.Unlock()

	var closing sync.WaitGroup
	for _, s := range sessions {
		closing.Go(s.close)
	}
	closing.Wait()
	t.cancel()

	t.mu.Lock()
	open := t.dropConnections(func(*connection) bool { return true })
	t.mu.Unlock()
	closeAll(open)
	err := t.stack.close()
	t.work.Wait()
	return err
}

// notify wakes whatever waits for a device. The caller holds mu.
func (t *Transport) notify(device protocol.DeviceID) {
	close(t.changed)
	t.changed = make(chan struct{})
	for _, s := range t.sessions {
		if m := s.members[device]; m != nil {
			signal(m.retry)
		}
	}
}

// isMember reports whether a device belongs to any attached database. The caller holds mu.
func (t *Transport) isMember(device protocol.DeviceID) bool {
	for _, s := range t.sessions {
		if s.members[device] != nil {
			return true
		}
	}
	return false
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
