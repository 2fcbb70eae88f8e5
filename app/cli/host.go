package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/control"
)

// folderWait is how long to wait for another one-shot command to free the data folder.
var folderWait = 20 * time.Second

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

// HostOptions are the flags of a program that keeps a device online.
type HostOptions struct {
	Dir string
	app.ServeOptions
}

// Bind adds the options to a program's flags.
func (o *HostOptions) Bind(flags *pflag.FlagSet) {
	bindDir(flags, &o.Dir)
	o.bindServing(flags)
}

func (o *HostOptions) bindServing(flags *pflag.FlagSet) {
	bindName(flags, &o.Name)
	bindNetwork(flags, &o.Network)
	flags.StringVar(&o.MySQL, "mysql", "", "take MySQL clients on `HOST:PORT` (default: a remembered port on loopback)")
}

func bindDir(flags *pflag.FlagSet, dir *string) {
	flags.StringVar(dir, "dir", "", "keep the data in `DIR` (default: $DOLTSWARM_DIR, or the usual place for application data)")
}

func bindName(flags *pflag.FlagSet, name *string) {
	flags.StringVar(name, "name", "", "show this device to the other members as `NAME`, from now on")
}

func bindNetwork(flags *pflag.FlagSet, network *app.Network) {
	flags.StringArrayVar(&network.Listen, "listen", nil, "listen on `MULTIADDR` (default: every interface, on a remembered port)")
	flags.StringArrayVar(&network.Peers, "peer", nil, "also dial `MULTIADDR` or HOST:PORT; may be repeated")
	flags.BoolVar(&network.NoMDNS, "no-mdns", false, "neither announce this device nor look for others by mDNS")
}

// Host is a device that is online and takes ddolt commands.
type Host struct {
	*app.Device
	commands *control.Server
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
		host.commands, err = control.Serve(device.Dir(), func(ctx context.Context, request control.Request, stdio control.Stdio) (status int) {
			in := &invocation{Request: request, Stdio: stdio, hosted: device}
			defer func() {
				if cause := recover(); cause != nil { // one command's fault must not stop the node
					in.note("ddolt: internal error: %v\n%s", cause, debug.Stack())
					status = statusFailed
				}
			}()
			return in.run(ctx)
		})
		if errors.Is(err, syscall.ENOSPC) { // the data must stay readable in the window
			log.Warn("the disk is full, so ddolt commands cannot reach this program: free some space and restart it")
			err = nil
		}
	}
	if err != nil {
		return nil, errors.Join(err, device.Close())
	}
	return host, nil
}

// Close cancels the running commands and closes the device.
func (h *Host) Close() error {
	if h.commands == nil {
		return h.Device.Close()
	}
	return errors.Join(h.commands.Close(), h.Device.Close())
}

func (in *invocation) serve() *cobra.Command {
	var options HostOptions
	command := &cobra.Command{
		Use:   "serve",
		Short: "Keep every database in sync, without a window",
		Long:  "Keep every database in sync until interrupted. A line that starts with \"ready\" says that commands work.",
		Example: "  ddolt serve --name Office\n" +
			"  ddolt serve --no-mdns --listen /ip4/0.0.0.0/tcp/4737 --peer 192.168.1.20:4737",
		Args: takes(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			options.Dir = in.dir
			host, err := StartHost(command.Context(), options, slog.New(slog.NewTextHandler(in.Err, nil)))
			if err != nil {
				return err
			}
			open := 0
			for _, database := range host.Databases() {
				if database.Status != nil {
					open++
				}
			}
			info := host.Info()
			if info.Paused {
				in.note("This device is paused. \"ddolt resume\" reconnects it.")
			}
			if err = in.print("ready: %s serves %s on %s", info.Name, count(open, "database"), strings.Join(info.Addresses, " ")); err == nil {
				<-command.Context().Done()
			}
			return errors.Join(err, host.Close())
		},
	}
	options.bindServing(command.Flags())
	return command
}

// networkFlags lets a one-shot command change the folder's network settings. Call apply before using the network.
func (in *invocation) networkFlags(flags *pflag.FlagSet) (apply func(*app.Device) error) {
	var given app.Network
	bindNetwork(flags, &given)
	return func(device *app.Device) error {
		if device.Serving() {
			if flags.Changed("listen") || flags.Changed("no-mdns") {
				in.note("The running node keeps its own --listen and --no-mdns.")
			}
			for _, address := range given.Peers {
				if err := device.Dial(address); err != nil {
					return fmt.Errorf("--peer: %w", err)
				}
			}
			return nil
		}
		network := device.Network()
		if flags.Changed("listen") {
			network.Listen = given.Listen
		}
		if flags.Changed("peer") {
			network.Peers = given.Peers
		}
		if flags.Changed("no-mdns") {
			network.NoMDNS = given.NoMDNS
		}
		return device.UseNetwork(network)
	}
}

// completeDatabase offers the databases' names for a first argument called DB.
func (in *invocation) completeDatabase(command *cobra.Command) {
	if words := strings.Fields(command.Use); len(words) < 2 || words[1] != "DB" || words[0] == "create" {
		return
	}
	command.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		dir, err := dataDir(in.dir)
		if err != nil || len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		names, _ := app.DatabaseNames(dir) // nothing to offer, then
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
