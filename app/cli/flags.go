package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/doltswarm/doltswarm/app"
)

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

func bindJSON(command *cobra.Command, asJSON *bool) {
	command.Flags().BoolVar(asJSON, "json", false, "print JSON")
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

func usageError(command *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s\nSee \"%s --help\"", err, command.UseLine(), command.CommandPath())
}

// takes checks the number of arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(command, errors.New("an argument is missing"))
		case len(args) > most:
			return usageError(command, fmt.Errorf("unexpected argument %q", args[most]))
		default:
			return nil
		}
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
