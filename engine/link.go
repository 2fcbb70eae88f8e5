package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/doltswarm/doltswarm/engine/core"
	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
	"github.com/doltswarm/doltswarm/engine/transport/p2p"
)

// link is the node's use of the network: on while Run or a Sync wants it, unless paused.
type link struct {
	// changing is held while the link goes up or down, and guards the next four.
	changing       sync.Mutex
	users          int
	closed         bool
	transport      Transport
	ownedTransport bool

	paused  atomic.Bool
	session atomic.Pointer[session]
	// members is the list that the session last read.
	members atomic.Pointer[[]DeviceID]
	// following keeps an older list from replacing a newer one.
	following sync.Mutex
	// sponsors are the members that a new copy may talk to before it has the member list.
	sponsors atomic.Pointer[[]DeviceID]

	mu sync.Mutex
	// lost is when each member's direct link last went down, on the Elapsed clock.
	lost      map[DeviceID]time.Duration
	addresses protocol.AddressBook
}

// session is one stretch of being online.
type session struct {
	transport.Session
	transport Transport
	since     time.Time
	// ctx ends with the session, and with it every transfer.
	ctx  context.Context
	stop context.CancelFunc
}

func (l *link) init() {
	l.lost, l.addresses = map[DeviceID]time.Duration{}, protocol.AddressBook{}
	l.members.Store(new([]DeviceID))
}

func (l *link) closeTransport() error {
	l.changing.Lock()
	defer l.changing.Unlock()
	if l.ownedTransport {
		l.ownedTransport = false
		return l.transport.Close()
	}
	return nil
}

// Run keeps the node in sync with the other members until ctx ends or the node
// is closed, and then returns nil.
func (n *Node) Run(ctx context.Context) error {
	leave, err := n.goOnline()
	if err != nil {
		return err
	}
	defer leave()
	select {
	case <-ctx.Done():
	case <-n.ctx.Done():
	}
	return nil
}

// Pause makes the node work offline, and tells the others so. Writes go on.
func (n *Node) Pause() { _ = n.changeLink(func(l *link) { l.paused.Store(true) }) } // going down cannot fail

// Resume undoes Pause and reconnects at once. A failure shows in Status.
func (n *Node) Resume() { _ = n.changeLink(func(l *link) { l.paused.Store(false) }) }

func (n *Node) goOnline() (leave func(), err error) {
	leave = func() { _ = n.changeLink(func(l *link) { l.users-- }) }
	if err = n.changeLink(func(l *link) { l.users++ }); err == nil && n.ctx.Err() != nil {
		err = ErrClosed
	}
	if err != nil {
		leave()
	}
	return leave, err
}

// changeLink applies a change, then brings the link up or down to match.
func (n *Node) changeLink(change func(*link)) (err error) {
	l := &n.link
	l.changing.Lock()
	defer l.changing.Unlock()
	change(l)
	switch wanted, current := l.users > 0 && !l.paused.Load() && !l.closed, l.session.Load(); {
	case wanted && current == nil:
		err = n.attach()
		n.report(problemNetwork, err)
	case !wanted && current != nil:
		n.detach(current)
	}
	_ = n.refreshView() // only to wake the watchers
	return err
}

// ensureTransport returns the configured transport, or starts the default one. The caller holds changing.
func (n *Node) ensureTransport() (Transport, error) {
	if err := n.ReadOnly(); err != nil {
		return nil, err
	}
	l := &n.link
	if l.transport == nil {
		l.transport = n.config.Transport
	}
	if l.transport == nil && !l.closed {
		lan, err := p2p.New(p2p.Config{Signer: n.config.Signer, Logger: n.config.Logger})
		if err != nil {
			return nil, err
		}
		l.transport, l.ownedTransport = lan, true
	}
	if l.transport == nil {
		return nil, ErrClosed
	}
	return l.transport, nil
}

func (n *Node) transport() (Transport, error) {
	n.link.changing.Lock()
	defer n.link.changing.Unlock()
	return n.ensureTransport()
}

func (n *Node) attach() error {
	network, err := n.ensureTransport()
	if err != nil {
		return err
	}
	for device, addresses := range n.link.addressBook() {
		network.AddAddresses(device, addresses)
	}
	n.followMembers()
	n.setConnected(true)
	next := &session{transport: network, since: time.Now()}
	next.ctx, next.stop = context.WithCancel(n.ctx)
	if next.Session, err = network.Attach(n.info.Database, handler{n}); err != nil {
		next.stop()
		n.setConnected(false)
		return err
	}
	n.link.session.Store(next)
	n.workers.Go(func() { n.introduceSelf(next) })
	next.MembersChanged() // the list may have changed since Attach read it
	// Links that came up before the session was stored have not been greeted.
	for _, provider := range next.Providers(DeviceID{}) {
		handler{n}.HandleLink(provider.Device(), true)
	}
	return nil
}

func (n *Node) setConnected(connected bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.connected = connected; n.broken != nil {
		return
	}
	if connected {
		n.replica.Connect(n.clock.now())
	} else if _, err := n.replica.Disconnect(n.clock.now()); err != nil {
		n.broken = err
	}
}

func (n *Node) detach(current *session) {
	current.stop()
	_, err := n.checkpoint(func(replica *core.Replica, now core.Now) (effects core.Effects, err error) {
		n.connected = false
		effects.Heartbeat, err = replica.Disconnect(now)
		return effects, err
	})
	if err != nil {
		n.setConnected(false)
	}
	n.link.session.Store(nil)
	if err := errors.Join(err, current.Close()); err != nil {
		n.config.Logger.Warn("could not say goodbye to the other members", "error", err)
	}
}

// followMembers tells the transport when the list of devices to talk to has changed.
func (n *Node) followMembers() {
	n.link.following.Lock()
	defer n.link.following.Unlock()
	var devices []DeviceID
	for _, member := range n.view.Load().state.Members {
		if member.Device != n.self && n.admits(member.Device) {
			devices = append(devices, member.Device)
		}
	}
	if sponsors := n.link.sponsors.Load(); sponsors != nil {
		devices = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(devices, *sponsors)), DeviceID.Compare))
	}
	if old := n.link.members.Swap(&devices); !slices.Equal(*old, devices) {
		if current := n.link.session.Load(); current != nil {
			current.MembersChanged()
		}
	}
}

// admits reports whether a device may exchange this database's data with us.
func (n *Node) admits(device DeviceID) bool {
	sponsors := n.link.sponsors.Load()
	return (n.view.Load().state.Members.Has(device) || (sponsors != nil && slices.Contains(*sponsors, device))) && n.config.trusts(device)
}

func (n *Node) providers(prefer DeviceID) []Provider {
	if current := n.link.session.Load(); current != nil {
		return current.Providers(prefer)
	}
	return nil
}

func (n *Node) broadcastEvent(push []byte) {
	if current := n.link.session.Load(); current != nil {
		current.BroadcastEvent(push)
	}
}

func (n *Node) broadcastHeartbeat(heartbeat *protocol.Heartbeat) {
	current := n.link.session.Load()
	if current == nil || n.link.sponsors.Load() != nil {
		return
	}
	payload, err := heartbeat.Seal(n.config.Signer)
	if n.report(problemSigner, err); err == nil {
		current.BroadcastHeartbeat(payload)
	}
}
