package p2p

import (
	"bytes"
	"net"
	"testing"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	pb "github.com/libp2p/go-libp2p-pubsub/pb"
	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// The bytes are read as a stream's first frame, whose addresses are then parsed, and as a gossiped message. Nothing is dialled.
func FuzzFrames(f *testing.F) {
	var offer bytes.Buffer
	require.NoError(f, protocol.WriteFrame(&offer, request{Purpose: purposeLink, Token: 1, Addresses: []string{"/ip4/127.0.0.1/tcp/1", "[::1]:2"}}))
	f.Add(offer.Bytes())
	for _, message := range []envelope{{Payload: []byte("beat"), Reached: []uint32{1}}, {Farewell: true}} {
		f.Add(append(make([]byte, messageIDSize), protocol.Encode(message)...))
	}
	links, err := newLinkHost("self")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, data []byte) {
		var header request
		if protocol.ReadFrame(bytes.NewReader(data), maxHeader, &header) == nil {
			for _, text := range header.Addresses {
				if a, err := parseAddress(text); err == nil {
					_, _, err := net.SplitHostPort(a.address)
					require.NoError(t, err)
				}
			}
		}
		delivered := false
		r := &router{linkHost: links, deliver: func(payload []byte) {
			delivered = true
			require.Less(t, len(payload), len(data))
		}}
		verdict := r.receive(t.Context(), "other", &pubsub.Message{Message: &pb.Message{Data: data}})
		require.NotEqual(t, pubsub.ValidationAccept, verdict, "there is nobody to pass it on to")
		require.False(t, delivered && verdict == pubsub.ValidationReject)
	})
}
