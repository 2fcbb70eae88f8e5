package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/doltswarm/doltswarm/app"
)

func (in *invocation) confirm() *cobra.Command {
	return &cobra.Command{
		Use:     "confirm DB MEMBER",
		Short:   "Accept a member whose folder was copied or restored",
		Long:    "Accept a member whose folder was copied or restored. A copy that became a member of its own then stays when the other is removed.",
		Example: "  ddolt confirm stock 'Van 2'",
		Args:    takes(2, 2),
		RunE: in.onDatabase(func(ctx context.Context, db *app.Database, args []string) error {
			member, err := db.FindMember(args[0])
			if err != nil {
				return err
			}
			if err := db.ConfirmMember(ctx, member); err != nil {
				return err
			}
			return in.print("%s is a confirmed member of %s", args[0], db.Name())
		}),
	}
}
