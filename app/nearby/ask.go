package nearby

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"sync"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// ErrUnanswered is returned when no owner approved in time.
var ErrUnanswered = errors.New("nobody approved within five minutes: check that an owner has DoltSwarm open on this network, or ask for an invite")

const (
	lookInterval  = 250 * time.Millisecond
	retryInterval = 5 * time.Second
)

// Confirm says that the person has seen the same code on the device's screen.
// Without it any device nearby could pass off a database of its own.
func (s *Service) Confirm(device protocol.DeviceID) error { return s.decide(s.asking, device, "") }

// Ask asks every device around, and returns the first invite whose code was confirmed on both screens.
func (s *Service) Ask(ctx context.Context, name string) (string, error) {
	var busy bool
	s.update(func() { busy, s.busy = s.busy, true })
	if busy {
		return "", errors.New("this device is already asking to join")
	}
	defer s.update(func() { s.busy = false })

	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, stop := context.WithTimeoutCause(ctx, Patience, ErrUnanswered)
	defer stop()
	invites := make(chan string, maxAsked)
	asked := map[protocol.DeviceID]bool{}
	for {
		for _, device := range s.config.Around() {
			if !asked[device] && len(asked) < maxAsked {
				asked[device] = true
				workers.Go(func() { s.keepAsking(ctx, device, name, invites) })
			}
		}
		select {
		case invite := <-invites:
			return invite, nil
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case <-time.After(lookInterval):
		}
	}
}

func (s *Service) keepAsking(ctx context.Context, owner protocol.DeviceID, name string, invites chan<- string) {
	for {
		if invite, err := s.askOne(ctx, owner, name); err == nil {
			if invite != "" {
				invites <- invite
			}
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(retryInterval):
		}
	}
}

// askOne returns no invite and no error when the owner declines.
func (s *Service) askOne(ctx context.Context, owner protocol.DeviceID, name string) (string, error) {
	stream, err := s.config.Transport.Dial(ctx, owner, protocol.DatabaseID{}, transport.ServiceNearby)
	if err != nil {
		return "", err
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = stream.Close() })

	peer, err := s.introduce(owner, name, stream)
	if err != nil {
		return "", err
	}
	open, hide := s.show(s.asking, maxAsked, peer)
	defer hide()
	var reply answer
	if err := protocol.ReadFrame(stream, maxMessage, &reply); err != nil || reply.Invite == "" {
		return "", err
	}
	s.update(func() { open.Approved = true })
	select {
	case <-open.decision:
		return reply.Invite, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (s *Service) introduce(owner protocol.DeviceID, name string, stream transport.Stream) (Peer, error) {
	var ours, theirs nonce
	_, _ = rand.Read(ours[:]) // it never fails
	if err := stream.SetDeadline(time.Now().Add(handshakeTime)); err != nil {
		return Peer{}, err
	}
	if err := protocol.WriteFrame(stream, hello{Name: name, Commitment: sha256.Sum256(ours[:])}); err != nil {
		return Peer{}, err
	}
	if err := protocol.ReadFrame(stream, maxMessage, &theirs); err != nil {
		return Peer{}, err
	}
	if err := protocol.WriteFrame(stream, ours); err != nil {
		return Peer{}, err
	}
	peer := Peer{Device: owner, Code: code(s.config.Self, owner, ours, theirs), Expires: time.Now().Add(Patience)}
	return peer, stream.SetDeadline(peer.Expires)
}
