package cli

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/control"
)

// folderWait is how long to wait for another one-shot command to free the data folder.
const folderWait = 20 * time.Second

// reach opens the data folder, or connects to the process that serves it.
func reach(ctx context.Context, flag string, log *slog.Logger) (*app.Device, *control.Client, error) {
	dir, err := dataDir(flag)
	if err != nil {
		return nil, nil, err
	}
	for deadline := time.Now().Add(folderWait); ; {
		if client, err := control.Dial(dir); err == nil {
			return nil, client, nil
		}
		device, err := app.Open(dir, log)
		if !errors.Is(err, app.ErrAlreadyOpen) || time.Now().After(deadline) {
			return device, nil, err
		}
		select {
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func dataDir(flag string) (string, error) {
	if flag != "" {
		return flag, nil
	}
	return app.DefaultDir()
}

// Host is a device that is online and takes ddolt commands.
type Host struct {
	*app.Device
	stopCommands func() error
}

// StartHost opens and serves a data folder.
func StartHost(ctx context.Context, options HostOptions, log *slog.Logger) (*Host, error) {
	device, client, err := reach(ctx, options.Dir, log)
	if client != nil {
		// This says that it is already open, unless the other process has just gone.
		dir, _ := dataDir(options.Dir) // reach has checked it
		_ = client.Close()
		device, err = app.Open(dir, log)
	}
	if err != nil {
		return nil, err
	}
	host := &Host{Device: device}
	if err = device.Serve(options.ServeOptions); err == nil {
		host.stopCommands, err = takeCommands(device.Dir(), log, func(ctx context.Context, request control.Request, stdio control.Stdio) (status int) {
			in := &invocation{Request: request, Stdio: stdio, hosted: device}
			defer func() {
				if cause := recover(); cause != nil { // one command's fault must not stop the node
					in.note("ddolt: internal error: %v\n%s", cause, debug.Stack())
					status = statusFailed
				}
			}()
			return in.run(ctx)
		})
	}
	if err != nil {
		return nil, errors.Join(err, device.Close())
	}
	return host, nil
}

// Close cancels the running commands and closes the device.
func (h *Host) Close() error {
	return errors.Join(h.stopCommands(), h.Device.Close())
}
