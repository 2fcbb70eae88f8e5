package nearby

import (
	"bytes"
	"crypto/sha256"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// recording is a stream on which the other device has said all that it will.
type recording struct{ io.Reader }

func (recording) Write(p []byte) (int, error) { return len(p), nil }
func (recording) Close() error                { return nil }
func (recording) SetDeadline(time.Time) error { return nil }

func FuzzGreeting(f *testing.F) {
	var asked, answered bytes.Buffer
	secret := nonce{1}
	require.NoError(f, protocol.WriteFrame(&asked, hello{Name: "Van", Commitment: sha256.Sum256(secret[:])}))
	require.NoError(f, protocol.WriteFrame(&asked, secret))
	require.NoError(f, protocol.WriteFrame(&answered, secret))
	f.Add(asked.Bytes())
	f.Add(answered.Bytes())
	service := New(Config{Self: ownerID})
	f.Fuzz(func(t *testing.T, data []byte) {
		if peer, err := service.greet(askerID, recording{bytes.NewReader(data)}); err == nil {
			require.LessOrEqual(t, len(peer.Name), protocol.MaxNameBytes)
			require.Len(t, peer.Code, len("123 456"))
		}
		if peer, err := service.introduce(askerID, "Van", recording{bytes.NewReader(data)}); err == nil {
			require.Empty(t, peer.Name)
			require.Len(t, peer.Code, len("123 456"))
		}
	})
}
