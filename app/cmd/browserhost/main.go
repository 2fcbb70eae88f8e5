// Command browserhost serves the window to a browser, for tests. It binds the
// same api.Backend as the desktop program, on a real data folder, behind the
// same window.go and window.runtime. It is not part of a release.
//
// It prints "ready URL"; the URL holds a token without which nothing is served.
// A test answers file dialogs by replacing ChooseFile, ChooseSaveFile or
// ChooseFolder on window.go.api.Backend.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/doltswarm/doltswarm/app/api"
	"github.com/doltswarm/doltswarm/app/cli"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "browserhost:", err)
		os.Exit(1)
	}
}

func run() error {
	var options cli.HostOptions
	options.Bind(pflag.CommandLine)
	assets := pflag.String("assets", "frontend/dist", "serve the built frontend in `DIR`")
	port := pflag.Int("port", 0, "serve on this loopback port (default: any)")
	pflag.Parse()
	if options.Dir == "" {
		return errors.New("give --dir, so that a test never opens someone's real data")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		return err
	}
	bridge := newBridge(os.DirFS(*assets))
	options.Observer = api.Observer(bridge)
	host, err := cli.StartHost(ctx, options, slog.Default())
	if err != nil {
		return err
	}
	bridge.backend = api.New(ctx, host.Device, &native{}, bridge)
	server := &http.Server{Handler: bridge.handler(), ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	fmt.Printf("ready http://%s/?token=%s\n", listener.Addr(), bridge.token)
	if err = server.Serve(listener); errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	return errors.Join(err, host.Close())
}
