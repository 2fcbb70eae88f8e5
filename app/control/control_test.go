package control

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func serveIn(t *testing.T, dir string, handler Handler) *Client {
	t.Helper()
	server, err := Serve(dir, handler)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	client, err := Dial(dir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func TestCommandRunsInADeepPrivateFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("deep/", 40))
	require.NoError(t, os.MkdirAll(socketFolder(dir), 0o755))
	client := serveIn(t, dir, func(_ context.Context, request Request, stdio Stdio) int {
		_, err := io.Copy(stdio.Out, stdio.In)
		_, _ = fmt.Fprint(stdio.Err, request.Args, request.WorkDir, err)
		return 3
	})
	text := strings.Repeat("\x00\xffline\n", 50_000)
	var out, errs bytes.Buffer
	status, err := client.Run(t.Context(), Request{Args: []string{"a"}, WorkDir: "/w"}, Stdio{strings.NewReader(text), &out, &errs})
	require.NoError(t, err)
	require.Equal(t, 3, status)
	require.Equal(t, text, out.String())
	require.Equal(t, "[a]/w<nil>", errs.String())

	info, err := os.Stat(socketFolder(dir))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), info.Mode().Perm())
}

func TestUnreadInputIsLeftAlone(t *testing.T) {
	client := serveIn(t, t.TempDir(), func(context.Context, Request, Stdio) int { return 0 })
	in := strings.NewReader("next command")
	_, err := client.Run(t.Context(), Request{}, Stdio{In: in})
	require.NoError(t, err)
	require.EqualValues(t, in.Size(), in.Len())
}

func TestInterruptReachesACommandThatWaitsForInput(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	client := serveIn(t, t.TempDir(), func(_ context.Context, _ Request, stdio Stdio) int {
		interrupt()
		_, err := io.ReadAll(stdio.In)
		_, _ = fmt.Fprint(stdio.Err, err)
		return 130
	})
	silent, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	var errs bytes.Buffer
	status, err := client.Run(ctx, Request{}, Stdio{In: silent, Err: &errs})
	require.NoError(t, err)
	require.Equal(t, 130, status)
	require.Equal(t, context.Canceled.Error(), errs.String())
}

func TestDialFailsWithNoServer(t *testing.T) {
	_, err := Dial(t.TempDir())
	require.Error(t, err)
}
