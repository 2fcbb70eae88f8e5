package transporttest

import (
	"bytes"
	"context"
	"io"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/doltswarm/doltswarm/engine/transport"
)

func providersServeStreams(t *testing.T, devices []*device) {
	replicas := share(t, stockroom, devices...)
	asker := replicas[0]
	for _, preferred := range replicas[1:] {
		providers := asker.Providers(preferred.id)
		require.Len(t, providers, 2)
		require.Equal(t, preferred.id, providers[0].Device())

		ctx, cancel := context.WithCancel(t.Context())
		stream, err := providers[0].Open(ctx, transport.ServicePull)
		cancel()
		require.NoError(t, err)
		requireEcho(t, stream, asker.id, transport.ServicePull)
		require.NoError(t, stream.Close())
	}

	gone := asker.Providers(replicas[1].id)[0]
	require.NoError(t, devices[1].Close())
	wait(t, "the link to go down", func() bool { return !asker.Linked(gone.Device()) })
	_, err := gone.Open(t.Context(), transport.ServicePull)
	require.ErrorIs(t, err, transport.ErrUnreachable)
}

func dialNeedsNoMembership(t *testing.T, devices []*device) {
	joiner, owner := devices[0], devices[1]
	_, err := joiner.Dial(t.Context(), owner.id, stockroom, transport.ServiceJoin)
	require.ErrorIs(t, err, transport.ErrUnreachable, "nothing is attached")

	owner.attach(t, stockroom, &Recorder{})
	stream, err := joiner.Dial(t.Context(), owner.id, stockroom, transport.ServiceJoin)
	require.NoError(t, err)
	requireEcho(t, stream, joiner.id, transport.ServiceJoin)
	require.NoError(t, stream.Close())

	_, err = joiner.Dial(t.Context(), owner.id, clinic, transport.ServiceJoin)
	require.ErrorIs(t, err, transport.ErrUnreachable, "another database is attached")
	_, err = joiner.Dial(t.Context(), NewSigner().Device(), stockroom, transport.ServiceJoin)
	require.ErrorIs(t, err, transport.ErrUnreachable, "there is no such device")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = joiner.Dial(cancelled, owner.id, stockroom, transport.ServiceJoin)
	require.ErrorIs(t, err, context.Canceled)
}

// serve attaches a handler of streams on the second device, and returns a way to dial it from the first.
func serve(t *testing.T, devices []*device, handle func(context.Context, transport.Stream)) (*replica, func() transport.Stream) {
	server := devices[1].attach(t, stockroom, &Recorder{OnStream: handle})
	return server, func() transport.Stream {
		stream, err := devices[0].Dial(t.Context(), server.id, stockroom, transport.ServiceChunks)
		require.NoError(t, err)
		t.Cleanup(func() { _ = stream.Close() }) // it may be closed or reset by now
		return stream
	}
}

func streamCloseDelivers(t *testing.T, devices []*device) {
	data := bytes.Repeat([]byte("0123456789"), 300_000)
	uploaded := make(chan []byte, 1)
	var streams atomic.Int32
	_, dial := serve(t, devices, func(_ context.Context, stream transport.Stream) {
		if streams.Add(1) == 1 {
			_, _ = stream.Write(data) // the reader checks
		} else if got, err := io.ReadAll(stream); err == nil {
			uploaded <- got
		} else {
			uploaded <- nil
		}
	})

	download := dial()
	require.NoError(t, download.SetDeadline(time.Now().Add(patience)))
	got, err := io.ReadAll(download)
	require.NoError(t, err)
	require.True(t, bytes.Equal(data, got), "the download differs")

	upload := dial()
	require.NoError(t, upload.SetDeadline(time.Now().Add(patience)))
	_, err = upload.Write(data)
	require.NoError(t, err)
	require.NoError(t, upload.Close())
	require.NoError(t, requireReturns(t, func() error { got = <-uploaded; return nil }))
	require.True(t, bytes.Equal(data, got), "the upload differs")
}

func streamsUnblock(t *testing.T, devices []*device) {
	writeFailed := make(chan error, 3)
	_, dial := serve(t, devices, func(_ context.Context, stream transport.Stream) {
		err := readByte(stream)()
		for err == nil {
			_, err = stream.Write(make([]byte, 32<<10))
		}
		writeFailed <- err
	})

	unread := dial()
	_, err := unread.Write([]byte{1})
	require.NoError(t, err)
	require.NoError(t, requireReturns(t, readByte(unread)))
	require.NoError(t, unread.Close())
	require.Error(t, requireReturns(t, func() error { return <-writeFailed }), "writing to a closed stream")

	late := dial()
	require.NoError(t, late.SetDeadline(time.Now().Add(10*time.Millisecond)))
	var timeout interface{ Timeout() bool }
	require.ErrorAs(t, requireReturns(t, readByte(late)), &timeout)
	require.True(t, timeout.Timeout())

	closed := dial()
	time.AfterFunc(10*time.Millisecond, func() { _ = closed.Close() }) // the read shows whether it worked
	require.Error(t, requireReturns(t, readByte(closed)))
}

func closeEndsHandlers(t *testing.T, devices []*device) {
	started := make(chan struct{})
	var returned atomic.Bool
	server, dial := serve(t, devices, func(ctx context.Context, stream transport.Stream) {
		close(started)
		_ = readByte(stream)() // returns when the stream is reset
		<-ctx.Done()
		returned.Store(true)
	})
	stream := dial()
	require.NoError(t, requireReturns(t, func() error { <-started; return server.Close() }))
	require.True(t, returned.Load(), "Close returned while a handler was running")
	require.Error(t, requireReturns(t, readByte(stream)))
}
