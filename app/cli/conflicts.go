package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/doltswarm/doltswarm/app"
	"github.com/doltswarm/doltswarm/app/cells"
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
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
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

// side is one version of the rows in a diff.
type side struct {
	title  string
	row    func(engine.RowDiff) []cells.Cell
	schema func(engine.TableDiff) string
}

var (
	base    = side{"Base", func(r engine.RowDiff) []cells.Cell { return r.Base }, func(t engine.TableDiff) string { return t.BaseSchema }}
	current = side{"Current", func(r engine.RowDiff) []cells.Cell { return r.Current }, func(t engine.TableDiff) string { return t.CurrentSchema }}
	parked  = side{"Parked", func(r engine.RowDiff) []cells.Cell { return r.Changed }, func(t engine.TableDiff) string { return t.ChangedSchema }}
	before  = side{"Before", base.row, base.schema}
	after   = side{"After", parked.row, parked.schema}
)

// printDiff lists each cell that is not the same on every side.
func (in *invocation) printDiff(diffs []engine.TableDiff, sides ...side) error {
	for _, diff := range diffs {
		header := []string{"Row of " + diff.Table, "Column"}
		for _, side := range sides {
			header = append(header, side.title)
			if schema := side.schema(diff); schema != "" {
				if err := in.print("%s: %s", side.title, schema); err != nil {
					return err
				}
			}
		}
		if len(diff.Rows) == 0 {
			continue
		}
		table := newTable(in.Out, header...)
		for _, row := range diff.Rows {
			for i, column := range diff.Columns {
				if values := versions(row, i, sides); len(slices.Compact(slices.Clone(values))) > 1 {
					if err := table.add(append([]string{strings.Join(row.Key, ", "), column}, values...)...); err != nil {
						return err
					}
				}
			}
		}
		if err := table.finish(); err != nil {
			return err
		}
		if diff.More {
			in.note("More rows of %s changed than are shown.", diff.Table)
		}
	}
	return nil
}

func versions(row engine.RowDiff, column int, sides []side) (values []string) {
	for _, side := range sides {
		if version := side.row(row); version == nil {
			values = append(values, "(no row)")
		} else {
			values = append(values, shown(version[column : column+1])[0])
		}
	}
	return values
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
