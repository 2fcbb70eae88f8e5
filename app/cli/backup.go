package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/engine"
)

func (in *invocation) backup() *cobra.Command {
	return &cobra.Command{
		Use:   "backup DB DIR",
		Short: "Copy a database, with its history, to a new folder",
		Long: "Copy a database, with its history, to a new or empty folder, while it stays in use.\n" +
			"The backup holds this device's key, so keep it as private as the data folder.",
		Example: "  ddolt backup stock /media/usb/stock-monday",
		Args:    takes(2, 2),
		RunE: in.onDatabase(func(ctx context.Context, db *app.Database, args []string) error {
			if err := db.Backup(ctx, in.path(args[0])); err != nil {
				return err
			}
			return in.print("Backed up %s to %s", db.Name(), args[0])
		}),
	}
}

func (in *invocation) restore() *cobra.Command {
	return &cobra.Command{
		Use:     "restore DIR",
		Short:   "Add the database in a backup to this device",
		Example: "  ddolt restore /media/usb/stock-monday",
		Args:    takes(1, 1),
		RunE: in.onDevice(func(ctx context.Context, device *app.Device, args []string) error {
			db, err := device.Restore(ctx, in.path(args[0]))
			if err != nil {
				return err
			}
			return in.print("Restored %s", db.Name())
		}),
	}
}

func (in *invocation) check() *cobra.Command {
	var repair bool
	command := &cobra.Command{
		Use:     "check DB",
		Short:   "Verify the event log against the data",
		Example: "  ddolt check stock\n  ddolt check stock --repair",
		Args:    takes(1, 1),
	}
	command.Flags().BoolVar(&repair, "repair", false, "if it is damaged, fetch a new copy from a member, keeping this device's changes")
	applyNetwork := in.networkFlags(command.Flags())
	command.RunE = in.onDevice(func(ctx context.Context, device *app.Device, args []string) error {
		if _, err := device.Describe(args[0]); err != nil {
			return err
		}
		var report engine.CheckReport
		db, damage := device.Database(args[0])
		if damage == nil {
			report, damage = db.Check(ctx)
		}
		switch {
		case damage == nil:
			return in.print("ok: the log and the data agree (%s, %s)", count(report.Events, "event"), count(report.Commits, "commit"))
		case !repair || ctx.Err() != nil:
			return fmt.Errorf("%w\nWith another member online, add --repair to fetch a new copy", damage)
		}
		in.note("Damaged: %v", damage)
		if err := applyNetwork(device); err != nil {
			return err
		}
		return in.repair(ctx, device, args[0])
	})
	return command
}

func (in *invocation) repair(ctx context.Context, device *app.Device, name string) error {
	report, err := device.Repair(ctx, name)
	if err != nil {
		return err
	}
	err = in.print("Repaired %s, keeping %s that only this device had. The damaged copy is in %s", name, count(report.Rescued, "change"), report.Damaged)
	if len(report.Lost) > 0 {
		return fmt.Errorf("%s could not be read back, and must be made again:\n  %s", count(len(report.Lost), "change"), strings.Join(report.Lost, "\n  "))
	}
	return err
}
