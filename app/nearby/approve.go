package nearby

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"time"

	"github.com/doltswarm/doltswarm/engine/protocol"
	"github.com/doltswarm/doltswarm/engine/transport"
)

// Approve sends an invite to a device that asked for one.
func (s *Service) Approve(device protocol.DeviceID, invite string) error {
	return s.decide(s.requests, device, invite)
}

// Decline tells a device that it will get no invite.
func (s *Service) Decline(device protocol.DeviceID) error { return s.decide(s.requests, device, "") }

func (s *Service) receive(ctx context.Context, asker protocol.DeviceID, stream transport.Stream) error {
	peer, err := s.greet(asker, stream)
	if err != nil {
		return err
	}
	open, hide := s.show(s.requests, maxRequests, peer)
	if open == nil {
		return nil
	}
	defer hide()
	ended := make(chan struct{})
	go func() {
		// The asker says no more, so this returns when it leaves or the request expires.
		_, _ = stream.Read(make([]byte, 1))
		close(ended)
	}()
	select {
	case invite := <-open.decision:
		return protocol.WriteFrame(stream, answer{Invite: invite})
	case <-ended:
	case <-ctx.Done():
	}
	return nil
}

func (s *Service) greet(asker protocol.DeviceID, stream transport.Stream) (Peer, error) {
	var (
		greeting     hello
		ours, theirs nonce
	)
	_, _ = rand.Read(ours[:]) // it never fails
	if err := stream.SetDeadline(time.Now().Add(handshakeTime)); err != nil {
		return Peer{}, err
	}
	if err := protocol.ReadFrame(stream, maxMessage, &greeting); err != nil {
		return Peer{}, err
	}
	if err := protocol.WriteFrame(stream, ours); err != nil {
		return Peer{}, err
	}
	if err := protocol.ReadFrame(stream, maxMessage, &theirs); err != nil {
		return Peer{}, err
	}
	if sha256.Sum256(theirs[:]) != greeting.Commitment || len(greeting.Name) > protocol.MaxNameBytes {
		return Peer{}, protocol.ErrMalformed
	}
	peer := Peer{Device: asker, Name: greeting.Name, Code: code(asker, s.config.Self, theirs, ours), Expires: time.Now().Add(Patience)}
	return peer, stream.SetDeadline(peer.Expires)
}
