// Package nearby lets a device with no invite ask the devices around it for
// one. Both screens show a short code, which people compare before an owner
// approves. Until then the asker learns nothing but that a device is there.
//
// The asker commits to a nonce before it sees the other's, so neither side can
// steer the code, and a device in between shows a different one to each.
package nearby

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

const (
	// Patience is how long a request waits for an answer.
	Patience      = 5 * time.Minute
	handshakeTime = 10 * time.Second
	maxRequests   = 8
	maxAsked      = 32
	maxMessage    = 16 << 10
)

// ErrGone is returned for a request that is no longer open.
var ErrGone = errors.New("that request has expired or was withdrawn: ask again from the joining device")

// Peer is the other device of an open request.
type Peer struct {
	Device protocol.DeviceID `json:"device"`
	// Name is what an asker calls itself. It is empty for a device that we are asking.
	Name string `json:"name"`
	// Code is the same on both screens.
	Code    string    `json:"code"`
	Expires time.Time `json:"expires"`
	// Approved is set once a device that we are asking has sent an invite.
	Approved bool `json:"approved"`
}

// State lists the open requests, oldest first.
type State struct {
	// Requests are the devices that ask us.
	Requests []Peer `json:"requests"`
	// Asking are the devices that we ask.
	Asking []Peer `json:"asking"`
}

// Config says how a Service reaches its device.
type Config struct {
	Self      protocol.DeviceID
	Transport transport.Transport
	// Around lists the devices that discovery has found.
	Around func() []protocol.DeviceID
	// CanApprove reports whether this device owns any database.
	CanApprove func() bool
	// Changed is given each new State, in order. It must not call the Service.
	Changed func(State)
}

// Service is both sides of the exchange.
type Service struct {
	config Config
	// attempts keeps an asker from trying for a chosen code.
	attempts *rate.Limiter

	mutex    sync.Mutex
	session  transport.Session
	requests map[protocol.DeviceID]*exchange
	asking   map[protocol.DeviceID]*exchange
	busy     bool
}

// exchange is an open request. Its decision is an invite, or empty: for an
// owner that means no, and for an asker that the person has confirmed the code.
type exchange struct {
	Peer
	decision chan string
}

type (
	nonce [32]byte
	hello struct {
		Name       string
		Commitment [32]byte
	}
	answer struct{ Invite string }
)

// New returns a Service that is not yet listening.
func New(config Config) *Service {
	return &Service{
		config:   config,
		attempts: rate.NewLimiter(rate.Every(2*time.Second), 2*maxRequests),
		requests: map[protocol.DeviceID]*exchange{},
		asking:   map[protocol.DeviceID]*exchange{},
	}
}

// Start makes this device findable and takes requests. Repeating it is harmless.
func (s *Service) Start() (err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.session == nil {
		s.session, err = s.config.Transport.Attach(protocol.DatabaseID{}, handler{s})
	}
	return err
}

// Stop drops the requests that wait for this device. Repeating it is harmless.
func (s *Service) Stop() error {
	s.mutex.Lock()
	session := s.session
	s.session = nil
	s.mutex.Unlock()
	if session == nil {
		return nil
	}
	return session.Close()
}

// State lists the open requests.
func (s *Service) State() State {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.state()
}

func (s *Service) state() State { return State{Requests: peers(s.requests), Asking: peers(s.asking)} }

func peers(exchanges map[protocol.DeviceID]*exchange) []Peer {
	list := []Peer{}
	for _, open := range exchanges {
		list = append(list, open.Peer)
	}
	slices.SortFunc(list, func(a, b Peer) int { return a.Expires.Compare(b.Expires) })
	return list
}

// show lists a request until hide is called. It returns nil if the list is full or has the device.
func (s *Service) show(list map[protocol.DeviceID]*exchange, limit int, peer Peer) (open *exchange, hide func()) {
	s.update(func() {
		if len(list) < limit && list[peer.Device] == nil {
			open = &exchange{Peer: peer, decision: make(chan string, 1)}
			list[peer.Device] = open
		}
	})
	return open, func() { s.update(func() { delete(list, peer.Device) }) }
}

func (s *Service) update(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
	s.config.Changed(s.state())
}

func (s *Service) decide(list map[protocol.DeviceID]*exchange, device protocol.DeviceID, decision string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	open := list[device]
	if open == nil {
		return ErrGone
	}
	select {
	case open.decision <- decision:
	default: // already decided
	}
	return nil
}

func code(asker, owner protocol.DeviceID, askerNonce, ownerNonce nonce) string {
	sum := sha256.Sum256(slices.Concat([]byte("doltswarm/nearby\x00"), asker[:], owner[:], askerNonce[:], ownerNonce[:]))
	digits := binary.BigEndian.Uint64(sum[:]) % 1_000_000
	return fmt.Sprintf("%03d %03d", digits/1000, digits%1000)
}

// handler has no members, so it gets streams and nothing else.
type handler struct{ service *Service }

func (handler) Members() []protocol.DeviceID          { return nil }
func (handler) HandleEvent(protocol.DeviceID, []byte) {}
func (handler) HandleHeartbeat([]byte)                {}
func (handler) HandleLink(protocol.DeviceID, bool)    {}

func (h handler) HandleStream(ctx context.Context, from protocol.DeviceID, service transport.Service, stream transport.Stream) {
	if service == transport.ServiceNearby && h.service.attempts.Allow() && h.service.config.CanApprove() {
		_ = h.service.receive(ctx, from, stream) // a stranger's failure is not ours to report
	}
}
