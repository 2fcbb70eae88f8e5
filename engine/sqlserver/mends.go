package sqlserver

// This file works around faults by which the SQL engine would store wrong data without an error.

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// alterSteps splits an ALTER TABLE before each change to a column. The engine
// plans all its clauses on the old design, so after one has moved a column the
// next puts values into the wrong ones.
func alterSteps(st *statement) []*statement {
	alter, ok := st.tree.(*ast.AlterTable)
	if !ok || len(alter.Statements) < 2 {
		return []*statement{st}
	}
	var steps []*statement
	var step *ast.AlterTable
	for _, clause := range alter.Statements {
		if step == nil || clause.ColumnAction != "" {
			step = &ast.AlterTable{Table: alter.Table}
			steps = append(steps, &statement{text: st.text, tree: step})
		}
		step.Statements = append(step.Statements, clause)
	}
	return steps
}

// alterFurther runs a later step of an ALTER TABLE on the result of those before.
func (s *session) alterFurther(ctx *sql.Context, step *statement, args []ast.Expr) error {
	root, err := s.WorkingRoot()
	if err != nil {
		return err
	}
	s.loaded = loadedState{}
	s.ids.Refresh()
	err = s.loadRoot(ctx, root)
	if s.loaded = (loadedState{}); err != nil {
		return err
	}
	b, err := s.bind(ctx, step, args)
	if err == nil {
		_, err = s.start(ctx, b, false)
	}
	return err
}

// compareBytes makes an UPDATE tell 'ann' from 'Ann' when it decides whether a
// row has changed. The engine asks the column's collation, and skips the row.
// It returns nil when there is nothing to mend.
func compareBytes(update *plan.Update) sql.Node {
	table, err := plan.GetUpdatable(update.Child)
	if err != nil || !slices.ContainsFunc(table.Schema(), comparesLoosely) {
		return nil
	}
	schema := table.Schema().Copy()
	for _, column := range schema {
		if comparesLoosely(column) {
			column.Type = types.LongText
		}
	}
	mended := *update
	mended.Child = bytewiseTarget{update.Child, table, schema}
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
