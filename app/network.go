package app

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
	"github.com/doltswarm/doltswarm/engine/transport/p2p"
)

// Network says how a device meets others. The zero value listens on every interface and uses mDNS.
type Network struct {
	// Listen has multiaddrs. Port 0 stands for a port that the device picks once and keeps.
	Listen []string `json:"listen,omitempty"`
	// Peers are addresses to dial, for networks where mDNS does not work.
	Peers  []string `json:"peers,omitempty"`
	NoMDNS bool     `json:"noMdns,omitempty"`
}

// listenOn fills in the port wherever it is 0.
func (n Network) listenOn(port int) []string {
	addresses := slices.Clone(n.Listen)
	if len(addresses) == 0 {
		addresses = []string{"/ip4/0.0.0.0/tcp/0"}
	}
	for i, address := range addresses {
		if host, ok := strings.CutSuffix(address, "/tcp/0"); ok {
			addresses[i] = host + "/tcp/" + strconv.Itoa(port)
		}
	}
	return addresses
}

// portTries is how many ports to try when the remembered one is taken.
const portTries = 20

// randomPort stays below the ports that systems hand to outgoing connections, so it is likely to be free next time too.
func randomPort() int { return 20000 + rand.IntN(12000) }

// network is the transport that all databases share. It starts when first needed.
type network struct {
	signer   protocol.Signer
	settings *settingsStore
	log      *slog.Logger

	mutex   sync.Mutex
	running *p2p.Transport
	closed  bool
}

func (n *network) start() (*p2p.Transport, error) { return n.startWith(n.settings.get().Network) }

// startWith remembers the settings only if they work. It changes nothing once the transport is running.
func (n *network) startWith(config Network) (*p2p.Transport, error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.closed {
		return nil, errClosing
	}
	if n.running != nil {
		return n.running, nil
	}
	saved := n.settings.get()
	port := saved.Port
	for try := 0; try < portTries && (port == 0 || !canListen(config.listenOn(port)[0])); try++ {
		port = randomPort()
	}
	running, err := p2p.New(p2p.Config{
		Signer: n.signer, Listen: config.listenOn(port), NoMDNS: config.NoMDNS,
		Peers: slices.Concat(config.Peers, saved.AddedPeers), Logger: n.log,
	})
	if err != nil {
		return nil, fmt.Errorf("going online: %w", err)
	}
	n.running = running
	n.remember(config, port)
	return running, nil
}

// remember only warns, so that a full disk does not keep a device offline.
func (n *network) remember(config Network, port int) {
	if err := n.settings.update(func(s *settings) { s.Network, s.Port = config, port }); err != nil {
		n.log.Warn("cannot remember the network settings", "error", err)
	}
}

func canListen(address string) bool {
	parsed, err := multiaddr.NewMultiaddr(address)
	if err != nil {
		return false
	}
	listener, err := manet.Listen(parsed)
	return err == nil && listener.Close() == nil
}

func (n *network) current() *p2p.Transport {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.running
}

func (n *network) nearby() []protocol.DeviceID {
	if running := n.current(); running != nil {
		return running.Nearby()
	}
	return nil
}

func (n *network) Attach(database protocol.DatabaseID, handler transport.Handler) (transport.Session, error) {
	running, err := n.start()
	if err != nil {
		return nil, err
	}
	return running.Attach(database, handler)
}

func (n *network) Dial(ctx context.Context, device protocol.DeviceID, database protocol.DatabaseID, service transport.Service) (transport.Stream, error) {
	running, err := n.start()
	if err != nil {
		return nil, err
	}
	return running.Dial(ctx, device, database, service)
}

func (n *network) AddAddresses(device protocol.DeviceID, addresses []string) {
	if running, err := n.start(); err == nil { // the Attach or Dial that follows reports any error
		running.AddAddresses(device, addresses)
	}
}

// Addresses tells where the device will listen if it is not online, so that an invite made now works later.
func (n *network) Addresses() []string {
	if running := n.current(); running != nil {
		return running.Addresses()
	}
	saved := n.settings.get()
	if saved.Port == 0 {
		saved.Port = randomPort()
		n.remember(saved.Network, saved.Port)
	}
	return p2p.ExpectedAddresses(saved.Network.listenOn(saved.Port))
}

func (n *network) Close() error {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.closed = true; n.running == nil {
		return nil
	}
	return n.running.Close()
}

// Network returns the settings that the device last went online with.
func (d *Device) Network() Network { return d.settings.get().Network }

// UseNetwork opens the device's ports with other settings, and remembers them. It must come before any use of the network.
func (d *Device) UseNetwork(network Network) error {
	_, err := d.network.startWith(network)
	return err
}

// Dial keeps trying an address, given as HOST:PORT or a multiaddr, until the device closes.
func (d *Device) Dial(address string) error {
	transport, err := d.network.start()
	if err != nil {
		return err
	}
	return transport.AddPeer(address)
}

// AddPeer is Dial for this and every later run.
func (d *Device) AddPeer(address string) error {
	address = strings.TrimSpace(address)
	return d.change(func() error {
		if err := d.Dial(address); err != nil {
			return err
		}
		return d.settings.update(func(s *settings) {
			const keep = 32
			s.AddedPeers = append(slices.DeleteFunc(s.AddedPeers, func(old string) bool { return old == address }), address)
			s.AddedPeers = s.AddedPeers[max(0, len(s.AddedPeers)-keep):]
		})
	})
}
