package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/doltswarm/doltswarm/app"
)

func (in *invocation) create() *cobra.Command {
	var file string
	command := &cobra.Command{
		Use:     "create DB",
		Short:   "Make a database, empty or from a file",
		Example: "  ddolt create stock\n  ddolt create stock --from stock.xlsx",
		Args:    takes(1, 1),
	}
	command.Flags().StringVar(&file, "from", "", "start with the tables in `FILE`; if that fails, no database is made")
	readOptions := importFlags(command.Flags())
	command.RunE = in.onDevice(func(ctx context.Context, device *app.Device, args []string) (err error) {
		var db *app.Database
		if file == "" {
			db, err = device.Create(args[0])
		} else {
			progress := in.progress("Importing")
			options := readOptions()
			options.Progress = progress.report
			db, err = device.CreateFromFile(ctx, args[0], in.path(file), options)
			progress.erase()
		}
		if err != nil {
			return err
		}
		return in.print("Created %s", db.Name())
	})
	return command
}

func (in *invocation) list() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the databases on this device",
		Example: "  ddolt list\n  ddolt list --json",
		Args:    takes(0, 0),
		RunE: in.onDevice(func(_ context.Context, device *app.Device, _ []string) error {
			if asJSON {
				return in.printJSON(device.Databases())
			}
			for _, name := range device.Names() {
				if err := in.print("%s", name); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with each one's status")
	return command
}

func (in *invocation) rename() *cobra.Command {
	return &cobra.Command{
		Use:     "rename DB NAME",
		Short:   "Rename a database on this device only",
		Example: "  ddolt rename stock depot",
		Args:    takes(2, 2),
		RunE: in.onDevice(func(_ context.Context, device *app.Device, args []string) error {
			return device.RenameDatabase(args[0], args[1])
		}),
	}
}

func (in *invocation) leave() *cobra.Command {
	return in.discarding("leave", "Tell the other members, then delete this device's copy", (*app.Device).Leave)
}

func (in *invocation) delete() *cobra.Command {
	return in.discarding("delete", "Delete this device's copy, and tell nobody",
		func(device *app.Device, _ context.Context, name string) error { return device.Delete(name) })
}

// discarding is a command that ends with a copy deleted, which needs --force if anything would be lost.
func (in *invocation) discarding(verb, summary string, discard func(*app.Device, context.Context, string) error) *cobra.Command {
	var force bool
	command := &cobra.Command{
		Use:     verb + " DB",
		Short:   summary,
		Example: "  ddolt " + verb + " stock",
		Args:    takes(1, 1),
		RunE: in.onDevice(func(ctx context.Context, device *app.Device, args []string) error {
			info, err := device.Describe(args[0])
			if err != nil {
				return err
			}
			if info.OnlyCopy != "" && !force {
				return fmt.Errorf("nothing was deleted. %s Sync or back it up first, or add --force", info.OnlyCopy)
			}
			return discard(device, ctx, info.Name)
		}),
	}
	command.Flags().BoolVar(&force, "force", false, "go ahead even if no other device has all of the data")
	return command
}
