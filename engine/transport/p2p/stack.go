package p2p

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/control"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/sec"
	libp2p "github.com/libp2p/go-libp2p/core/transport"
	rcmgr "github.com/libp2p/go-libp2p/p2p/host/resource-manager"
	"github.com/libp2p/go-libp2p/p2p/muxer/yamux"
	"github.com/libp2p/go-libp2p/p2p/net/upgrader"
	"github.com/libp2p/go-libp2p/p2p/security/noise"
	"github.com/libp2p/go-libp2p/p2p/transport/tcp"
	"github.com/libp2p/go-libp2p/x/rate"
	goyamux "github.com/libp2p/go-yamux/v5"
	ma "github.com/multiformats/go-multiaddr"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// Limits on connections. Past them a caller is refused at once.
const (
	maxInboundConnections   = 768
	maxInboundHandshakes    = 256
	maxConnectionsPerIP     = 64
	maxConnectionsPerDevice = 16
	maxStreamsPerConnection = 256
	maxBufferedPerDevice    = 256 << 20
)

const (
	// connectTimeout covers one repeat of a lost SYN, and ends before the next dial.
	connectTimeout   = 1400 * time.Millisecond
	handshakeTimeout = 10 * time.Second
	// A quiet connection is pinged after pingInterval, and is dead after
	// silenceLimit. Idle heartbeats come often enough to make pings needless.
	pingInterval = 2200 * time.Millisecond
	silenceLimit = 5 * time.Second
	// doubtLimit replaces silenceLimit when a device connects anew, as it does after moving.
	doubtLimit = time.Second
)

// stack makes encrypted, multiplexed connections to authenticated devices.
type stack struct {
	tcp       *tcp.TcpTransport
	listeners []libp2p.Listener
	close     func() error
}

// newStack accepts connections only while open reports true.
func newStack(signer protocol.Signer, open func() bool) (*stack, error) {
	muxers := []upgrader.StreamMuxer{{ID: yamux.ID, Muxer: watchedMuxer{}}}
	// Noise, because libp2p's TLS refuses a peer whose clock is over an hour ahead.
	security, err := noise.New(noise.ID, signerKey{signer}, muxers)
	if err != nil {
		return nil, err
	}
	resources, err := newResourceManager()
	if err != nil {
		return nil, err
	}
	s := &stack{}
	s.close = sync.OnceValue(func() (err error) {
		for _, listener := range s.listeners {
			err = errors.Join(err, listener.Close())
		}
		return errors.Join(err, resources.Close())
	})
	upgrade, err := upgrader.New([]sec.SecureTransport{security}, muxers, nil, resources, gate(open),
		upgrader.WithAcceptTimeout(handshakeTimeout))
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	// With port reuse, two devices that dial each other at once can both fail.
	s.tcp, err = tcp.NewTCPTransport(upgrade, resources, nil, tcp.DisableReuseport(), tcp.WithConnectionTimeout(connectTimeout))
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// newResourceManager replaces libp2p's limits, which treat an IPv6 LAN as one
// caller and let it reconnect only every five seconds.
func newResourceManager() (network.ResourceManager, error) {
	limits := rcmgr.PartialLimitConfig{
		System:      rcmgr.ResourceLimits{ConnsInbound: maxInboundConnections},
		Transient:   rcmgr.ResourceLimits{ConnsInbound: maxInboundHandshakes},
		PeerDefault: rcmgr.ResourceLimits{ConnsInbound: maxConnectionsPerDevice, Memory: maxBufferedPerDevice},
	}
	return rcmgr.NewResourceManager(rcmgr.NewFixedLimiter(limits.Build(rcmgr.InfiniteLimits)),
		rcmgr.WithMetricsDisabled(),
		rcmgr.WithConnRateLimiters(&rate.Limiter{}),
		rcmgr.WithLimitPerSubnet(
			[]rcmgr.ConnLimitPerSubnet{{PrefixLength: 32, ConnCount: maxConnectionsPerIP}},
			[]rcmgr.ConnLimitPerSubnet{{PrefixLength: 128, ConnCount: maxConnectionsPerIP}}))
}

func (s *stack) listen(address string) (netip.AddrPort, error) {
	local, err := ma.NewMultiaddr(address)
	if err != nil || !s.tcp.CanDial(local) {
		return netip.AddrPort{}, errors.New("not a TCP multiaddr, such as /ip4/0.0.0.0/tcp/7400")
	}
	listener, err := s.tcp.Listen(local)
	if err != nil {
		return netip.AddrPort{}, err
	}
	s.listeners = append(s.listeners, listener)
	return netip.ParseAddrPort(listener.Addr().String())
}

// gate turns callers away before the handshake, which would tell them who is here.
type gate func() bool

func (g gate) InterceptAccept(network.ConnMultiaddrs) bool  { return g() }
func (g gate) InterceptPeerDial(peer.ID) bool               { return true }
func (g gate) InterceptAddrDial(peer.ID, ma.Multiaddr) bool { return true }

func (g gate) InterceptSecured(network.Direction, peer.ID, network.ConnMultiaddrs) bool { return true }

func (g gate) InterceptUpgraded(network.Conn) (bool, control.DisconnectReason) { return true, 0 }

// watchedMuxer is yamux on a connection that fails when nothing arrives. Yamux's
// own check times a ping, which a large transfer on slow Wi-Fi can hold up.
type watchedMuxer struct{}

func (watchedMuxer) NewConn(conn net.Conn, isServer bool, scope network.PeerScope) (network.MuxedConn, error) {
	config := *yamux.DefaultTransport
	config.KeepAliveInterval = pingInterval
	config.ConnectionWriteTimeout = time.Minute
	config.MaxIncomingStreams = maxStreamsPerConnection
	watched := &watchedConn{conn}
	muxed, err := config.NewConn(watched, isServer, scope)
	if err != nil {
		return nil, err
	}
	return watchedSession{muxed, watched}, nil
}

type watchedConn struct{ net.Conn }

func (c *watchedConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(silenceLimit)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

// doubt pings a connection, and makes it fail soon unless something arrives.
func doubt(conn libp2p.CapableConn) {
	var watched *watchedConn
	var session *goyamux.Session
	if conn.As(&watched) && conn.As(&session) && watched.SetReadDeadline(time.Now().Add(doubtLimit)) == nil {
		_, _ = session.Ping() // the deadline is the judge
	}
}

// watchedSession hands out its watchedConn through libp2p's wrappers.
type watchedSession struct {
	network.MuxedConn
	watched *watchedConn
}

func (s watchedSession) As(target any) bool {
	if watched, ok := target.(**watchedConn); ok {
		*watched = s.watched
		return true
	}
	return s.MuxedConn.As(target)
}
