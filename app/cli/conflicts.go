package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/engine"
)

func (in *invocation) conflicts() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "conflicts DB",
		Short:   "Show the open conflicts, with base, current and parked values",
		Example: "  ddolt conflicts stock\n  ddolt conflicts stock --json",
		Args:    takes(1, 1),
		RunE: in.onDatabase(func(ctx context.Context, db *app.Database, _ []string) error {
			conflicts, err := db.Conflicts(ctx)
			switch {
			case err != nil:
				return err
			case asJSON:
				return in.printJSON(conflicts)
			case len(conflicts) == 0:
				in.note("There are no open conflicts.")
			}
			for _, conflict := range conflicts {
				if err := in.printConflict(conflict); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	bindJSON(command, &asJSON)
	return command
}

func (in *invocation) printConflict(conflict engine.Conflict) error {
	lines := []string{"conflict " + conflict.ID.Short(), conflict.Summary}
	if conflict.Other != nil {
		lines = append(lines, eventLine(*conflict.Other))
	}
	for _, event := range append([]engine.EventInfo{conflict.Event}, conflict.Followers...) {
		lines = append(lines, eventLine(event))
	}
	if err := in.print("%s", strings.Join(lines, "\n  ")); err != nil {
		return err
	}
	return in.printDiff(conflict.Diff, base, current, parked)
}

func (in *invocation) resolve() *cobra.Command {
	var (
		all        bool
		resolution engine.Resolution
	)
	command := &cobra.Command{
		Use:     "resolve DB (ID | --all) (--keep | --take | --rerun | --sql SQL)",
		Short:   "Settle a conflict",
		Example: "  ddolt resolve stock 3fa85f64 --take\n  ddolt resolve stock --all --keep\n  ddolt resolve stock 3fa85f64 --sql 'UPDATE items SET quantity = 12 WHERE id = 7'",
		Args:    takes(1, 2),
	}
	flags := command.Flags()
	flags.BoolVar(&all, "all", false, "settle every open conflict")
	chosen := map[engine.How]*bool{
		engine.Keep:  flags.Bool("keep", false, "keep the current data, and discard the parked change"),
		engine.Take:  flags.Bool("take", false, "apply the parked change over the current data"),
		engine.Rerun: flags.Bool("rerun", false, "run the parked statements again on today's data"),
	}
	flags.StringVar(&resolution.SQL, "sql", "", "run `SQL` in place of the parked change")
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		if all == (len(args) == 2) {
			return usageError(command, errors.New("give a conflict's id or --all, but not both"))
		}
		chosen[engine.BySQL] = new(flags.Changed("sql"))
		ways := 0
		for how, set := range chosen {
			if *set {
				resolution.How, ways = how, ways+1
			}
		}
		if ways != 1 {
			return usageError(command, errors.New("give exactly one of --keep, --take, --rerun and --sql"))
		}
		return nil
	}
	command.RunE = in.onDatabase(func(ctx context.Context, db *app.Database, args []string) (err error) {
		settled := 1
		if all {
			if settled, err = db.ResolveAll(ctx, resolution); err != nil {
				return fmt.Errorf("stopped after settling %s: %w", count(settled, "conflict"), err)
			}
		} else if resolution.ID, err = db.FindEvent(args[0]); err == nil {
			err = db.Resolve(ctx, resolution)
		}
		if err != nil {
			return err
		}
		return in.print("Settled %s", count(settled, "conflict"))
	})
	return command
}
