package direct

import (
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb/durable"
	"github.com/dolthub/dolt/go/libraries/doltcore/ref"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/sqlutil"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/writer"
	"github.com/dolthub/dolt/go/libraries/doltcore/table/editor"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/store/patch"
)

// target is the table that a direct write changes.
type target struct {
	oneRow
	planner *Planner
	root    doltdb.RootValue
	// cellsOnly is set for an UPDATE that leaves every index as it is.
	cellsOnly bool
	writer    dsess.TableWriter
}

var _ interface {
	sql.InsertableTable
	sql.ReplaceableTable
	sql.UpdatableTable
	sql.DeletableTable
	sql.AutoIncrementTable
	sql.CheckTable
} = (*target)(nil)

func (t *target) GetChecks(*sql.Context) (checks []sql.CheckDefinition, _ error) {
	for _, check := range t.table.Schema.Checks().AllChecks() {
		checks = append(checks, sql.CheckDefinition{Name: check.Name(), CheckExpression: check.Expression(), Enforced: check.Enforced()})
	}
	return checks, nil
}

func (t *target) Inserter(ctx *sql.Context) sql.RowInserter { return t.doltWriter(ctx) }
func (t *target) Replacer(ctx *sql.Context) sql.RowReplacer { return t.doltWriter(ctx) }
func (t *target) Deleter(ctx *sql.Context) sql.RowDeleter   { return t.doltWriter(ctx) }
func (t *target) AutoIncrementSetter(ctx *sql.Context) sql.AutoIncrementSetter {
	return t.doltWriter(ctx)
}

func (t *target) Updater(ctx *sql.Context) sql.RowUpdater {
	if t.cellsOnly {
		return cellWriter{t}
	}
	return t.doltWriter(ctx)
}

func (t *target) GetNextAutoIncrementValue(ctx *sql.Context, given any) (uint64, error) {
	return t.planner.IDs.Next(ctx, t.table.Name, given)
}

func (t *target) PeekNextAutoIncrementValue(ctx *sql.Context) (uint64, error) {
	return t.table.Stored.GetAutoIncrementValue(ctx)
}

// doltWriter returns Dolt's own writer, which keeps the indexes and reports duplicates, on a working set that nothing else sees.
func (t *target) doltWriter(ctx *sql.Context) dsess.TableWriter {
	if t.writer != nil {
		return t.writer
	}
	set := doltdb.EmptyWorkingSet(ref.WorkingSetRef{}).WithWorkingRoot(t.root)
	keep := func(_ *sql.Context, _ string, root doltdb.RootValue) error {
		t.root = root
		return nil
	}
	var err error
	t.writer, err = writer.NewWriteSession(set, t.planner.IDs, editor.Options{}).GetTableWriter(ctx, doltdb.TableName{Name: t.table.Name}, t.planner.Database, keep, false)
	if err != nil {
		return sqlutil.NewStaticErrorEditor(err)
	}
	return t.writer
}

// cellWriter stores the row that was read with other values. A failed statement's root is dropped, so it has nothing to undo.
type cellWriter struct{ *target }

func (cellWriter) StatementBegin(*sql.Context)              {}
func (cellWriter) DiscardChanges(*sql.Context, error) error { return nil }
func (cellWriter) StatementComplete(*sql.Context) error     { return nil }
func (cellWriter) Close(*sql.Context) error                 { return nil }

func (w cellWriter) Update(ctx *sql.Context, _, row sql.Row) error {
	value, err := w.pack(ctx, w.table.Schema.GetNonPKCols(), w.table.Value, row)
	if err != nil {
		return err
	}
	rows, err := patch.Replace(ctx, w.rows, w.key, value)
	if err != nil {
		return err
	}
	stored, err := w.table.Stored.UpdateRows(ctx, durable.IndexFromProllyMap(rows))
	if err == nil {
		w.root, err = w.root.PutTable(ctx, doltdb.TableName{Name: w.table.Name}, stored)
	}
	return err
}
