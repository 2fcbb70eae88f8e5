package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/engine"
	"github.com/doltswarm/doltswarm/engine/protocol"
)

func (in *invocation) invite() *cobra.Command {
	var options engine.InviteOptions
	command := &cobra.Command{
		Use:     "invite DB",
		Short:   "Print a code that lets one device join",
		Example: "  ddolt invite stock\n  ddolt invite stock --role editor --ttl 1h",
		Args:    takes(1, 1),
		RunE: in.onDatabase(func(_ context.Context, db *app.Database, _ []string) error {
			code, err := db.Invite(options)
			if err != nil {
				return err
			}
			if in.hosted == nil && in.Terminal {
				in.note("The code works while the window or \"ddolt serve\" is running here.")
			}
			return in.print("%s", code)
		}),
	}
	command.Flags().StringVar((*string)(&options.Role), "role", string(protocol.Owner), "the new member's `ROLE`: an editor writes, an owner also invites and removes")
	command.Flags().DurationVar(&options.TTL, "ttl", engine.DefaultInviteTTL, "let the code expire after `DURATION`, such as 30m")
	return command
}

func (in *invocation) join() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use:     "join CODE",
		Short:   "Get a copy of a database with an invite",
		Long:    "Get a copy of a database, and return when it is complete. If it is cut short, run it again to carry on.",
		Example: "  ddolt join CODE --name 'Van 2'\n  ddolt join CODE --no-mdns --peer 192.168.1.20:4737",
		Args:    takes(1, 1),
	}
	bindName(command.Flags(), &name)
	applyNetwork := in.networkFlags(command.Flags())
	command.RunE = in.onDevice(func(ctx context.Context, device *app.Device, args []string) error {
		if err := applyNetwork(device); err != nil {
			return err
		}
		if name != "" {
			if err := device.Rename(ctx, name); err != nil {
				return err
			}
		}
		progress := in.progress("Joining")
		db, err := device.Join(ctx, args[0], func(step engine.JoinProgress) { progress.show(app.DescribeJoin(step), step.Bytes, 0) })
		progress.erase()
		if err != nil {
			return err
		}
		return in.print("Joined %s", db.Name())
	})
	return command
}

func (in *invocation) members() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "members DB",
		Short:   "List the devices that share a database",
		Example: "  ddolt members stock",
		Args:    takes(1, 1),
		RunE: in.onDatabase(func(_ context.Context, db *app.Database, _ []string) error {
			if asJSON {
				return in.printJSON(db.Status().Members)
			}
			return in.printMembers(db.Status().Members)
		}),
	}
	bindJSON(command, &asJSON)
	return command
}

func (in *invocation) printMembers(members []engine.MemberStatus) error {
	table := newTable(in.Out, "Member", "Device", "Role", "Seen", "Changes it lacks")
	for _, member := range members {
		seen := when(member.LastSeen)
		if member.Self {
			seen = "this device"
		} else if member.Online {
			seen = "online"
		}
		if err := table.add(member.Name, member.Device.Short(), string(member.Role), seen, fmt.Sprint(member.Outstanding)); err != nil {
			return err
		}
	}
	return table.finish()
}

func (in *invocation) remove() *cobra.Command {
	return &cobra.Command{
		Use:     "remove DB MEMBER",
		Short:   "Stop sharing a database with a device",
		Long:    "Stop sharing a database with a device, given by its name or the start of its id. It keeps the data that it has.",
		Example: "  ddolt remove stock 'Van 2'\n  ddolt remove stock 9c41e07b",
		Args:    takes(2, 2),
		RunE:    in.onMember((*app.Database).RemoveMember, "Removed %s from %s"),
	}
}

func (in *invocation) confirm() *cobra.Command {
	return &cobra.Command{
		Use:     "confirm DB MEMBER",
		Short:   "Accept a member whose folder was copied or restored",
		Long:    "Accept a member whose folder was copied or restored. A copy that became a member of its own then stays when the other is removed.",
		Example: "  ddolt confirm stock 'Van 2'",
		Args:    takes(2, 2),
		RunE:    in.onMember((*app.Database).ConfirmMember, "%s is a confirmed member of %s"),
	}
}

// onMember runs a command that takes DB MEMBER. The format of its outcome is given the member, then the database.
func (in *invocation) onMember(change func(*app.Database, context.Context, engine.DeviceID) error, outcome string) runner {
	return in.onDatabase(func(ctx context.Context, db *app.Database, args []string) error {
		member, err := db.FindMember(args[0])
		if err != nil {
			return err
		}
		if err := change(db, ctx, member); err != nil {
			return err
		}
		return in.print(outcome, args[0], db.Name())
	})
}
