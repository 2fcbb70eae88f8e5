package cli

import (
	"slices"
	"strings"

	"github.com/doltswarm/doltswarm/app/cells"
	"github.com/doltswarm/doltswarm/engine"
)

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
