package sqlserver

// This file works around faults by which the SQL engine would store wrong data without an error.

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// definitionFormatter mends SHOW CREATE TABLE, which would give the default of
// an ENUM or SET as a number, so that a dump could not be restored.
type definitionFormatter struct{ sql.SchemaFormatter }

func (f definitionFormatter) GenerateCreateTableColumnDefinition(column *sql.Column, fallback, onUpdate string, collation sql.CollationID) string {
	if column.Default != nil && (types.IsEnum(column.Type) || types.IsSet(column.Type)) {
		fallback = column.Default.String()
	}
	return f.SchemaFormatter.GenerateCreateTableColumnDefinition(column, fallback, onUpdate, collation)
}

// compareBytes makes an UPDATE tell 'ann' from 'Ann' when it decides whether a
// row has changed. The engine asks the column's collation, and skips the row.
// It returns nil when there is nothing to mend.
func compareBytes(update *plan.Update) sql.Node {
	table, err := plan.GetUpdatable(update.Child)
	if err != nil || !slices.ContainsFunc(table.Schema(), comparesLoosely) {
		return nil
	}
	columns := table.Schema().Copy()
	for _, column := range columns {
		if comparesLoosely(column) {
			column.Type = types.LongText
		}
	}
	mended := *update
	mended.Child = bytewiseTarget{update.Child, table, columns}
	return &mended
}

func comparesLoosely(column *sql.Column) bool {
	text, ok := column.Type.(sql.StringType)
	return ok && text.Collation() != sql.Collation_Default && text.Collation() != sql.Collation_binary
}

// bytewiseTarget gives an UPDATE its rows and its table, under a schema that compares text by bytes.
type bytewiseTarget struct {
	sql.Node
	sql.UpdatableTable
	schema sql.Schema
}

func (t bytewiseTarget) Schema() sql.Schema { return t.schema }
func (t bytewiseTarget) String() string     { return t.Node.String() }
