package cli

import (
	"context"
	"log/slog"
	"time"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/control"
	"github.com/doltswarm/doltswarm/internal/disk"
)

// takeCommands opens the control socket. On a full or read-only disk the data must
// stay readable in the window, so it then keeps trying in the background.
func takeCommands(dir string, log *slog.Logger, handler control.Handler) (stop func() error, err error) {
	server, err := control.Serve(dir, handler)
	if err == nil {
		return server.Close, nil
	}
	if !disk.Unwritable(err) {
		return nil, err
	}
	log.Warn("ddolt commands cannot reach this program until its folder can be written", "error", err)
	ctx, cancel := context.WithCancel(context.Background())
	closed := make(chan error, 1)
	go func() {
		defer close(closed)
		for {
			select {
			case <-time.After(app.DiskRetry):
			case <-ctx.Done():
				return
			}
			if server, err := control.Serve(dir, handler); err == nil {
				<-ctx.Done()
				closed <- server.Close()
				return
			}
		}
	}()
	return func() error {
		cancel()
		return <-closed
	}, nil
}
