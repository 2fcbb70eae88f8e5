package direct

import (
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb"
	"github.com/dolthub/dolt/go/libraries/doltcore/doltdb/durable"
	"github.com/dolthub/dolt/go/libraries/doltcore/ref"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/dsess"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/sqlutil"
	"github.com/dolthub/dolt/go/libraries/doltcore/sqle/writer"
	"github.com/dolthub/dolt/go/libraries/doltcore/table/editor"
	"github.com/dolthub/dolt/go/store/val"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/doltswarm/doltswarm/engine/sqlserver/designs"
	"github.com/doltswarm/doltswarm/engine/store/patch"
)

// target is the table that a direct write changes. The SQL engine sees in it at most the row with a given key.
type target struct {
	planner *Planner
	table   designs.Table
	root    doltdb.RootValue
	// wanted has the key's values in their columns.
	wanted sql.Row
	// rows and key are set once the row has been read.
	rows storedRows
	key  val.Tuple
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

func (t *target) Name() string               { return t.table.Name }
func (t *target) String() string             { return t.table.Name }
func (t *target) Schema() sql.Schema         { return t.table.Columns }
func (t *target) Collation() sql.CollationID { return sql.CollationID(t.table.Schema.GetCollation()) }

type onlyPartition struct{}

func (onlyPartition) Key() []byte { return nil }

func (t *target) Partitions(*sql.Context) (sql.PartitionIter, error) {
	return sql.PartitionsToPartitionIter(onlyPartition{}), nil
}

func (t *target) PartitionRows(ctx *sql.Context, _ sql.Partition) (_ sql.RowIter, err error) {
	if t.rows, err = openRows(ctx, t.table); err != nil {
		return nil, err
	}
	key, value, err := t.rows.find(ctx, t.wanted)
	if t.key = key; key == nil {
		return sql.RowsToRowIter(), err
	}
	row, err := t.rows.unpacker(allPositions(t.table.Design), false).unpack(ctx, key, value)
	return sql.RowsToRowIter(row), err
}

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
	value, err := w.rows.packValue(ctx, row)
	if err != nil {
		return err
	}
	rows, err := patch.Replace(ctx, w.rows.Map, w.key, value)
	if err != nil {
		return err
	}
	stored, err := w.table.Stored.UpdateRows(ctx, durable.IndexFromProllyMap(rows))
	if err == nil {
		w.root, err = w.root.PutTable(ctx, doltdb.TableName{Name: w.table.Name}, stored)
	}
	return err
}
