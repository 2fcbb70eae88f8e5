package control

import (
	"bytes"
	"context"
	"io"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/protocol"
)

// recording is a connection on which the other end has said all that it will.
type recording struct {
	net.Conn
	said io.Reader
}

func (r recording) Read(p []byte) (int, error) { return r.said.Read(p) }
func (recording) Write(p []byte) (int, error)  { return len(p), nil }
func (recording) Close() error                 { return nil }
func (recording) SetDeadline(time.Time) error  { return nil }

// Whatever either end hears, it ends, and passes on no more than it was sent.
func FuzzConversation(f *testing.F) {
	for _, messages := range [][]any{
		{Request{Args: []string{"sql", "shop"}}, message{Kind: input, Data: []byte("SELECT 1")}, message{Kind: endOfInput}},
		{Request{}, message{Kind: inputFailed, Data: []byte("broken")}, message{Kind: cancel}},
		{message{Kind: stdout, Data: []byte("1")}, message{Kind: wantInput}, message{Kind: stderr}, message{Kind: exit, Status: 2}},
	} {
		var seed bytes.Buffer
		for _, m := range messages {
			require.NoError(f, protocol.WriteFrame(&seed, m))
		}
		f.Add(seed.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		serve(t.Context(), &link{Conn: recording{said: bytes.NewReader(data)}}, func(_ context.Context, _ Request, stdio Stdio) int {
			read, _ := io.Copy(stdio.Out, stdio.In)
			require.LessOrEqual(t, read, int64(len(data)))
			return 0
		})
		var printed bytes.Buffer
		client := Client{link{Conn: recording{said: bytes.NewReader(data)}}}
		if _, err := client.Run(t.Context(), Request{}, Stdio{In: exhausted{}, Out: &printed, Err: &printed}); err != nil {
			require.ErrorIs(t, err, ErrStopped)
		}
		require.LessOrEqual(t, printed.Len(), len(data))
	})
}

type exhausted struct{}

func (exhausted) Read([]byte) (int, error) { return 0, io.EOF }
