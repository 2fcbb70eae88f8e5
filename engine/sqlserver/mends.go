package sqlserver

// This file works around faults by which the SQL engine would store or return wrong data.

import (
	"context"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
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

// mendStep returns what to run in place of a step of a plan, or nil. Outer is the row of a trigger or an enclosing query.
func mendStep(node sql.Node, outer sql.Row) (sql.Node, error) {
	switch node := node.(type) {
	case *plan.Update:
		if len(outer) == 0 && !node.Ignore {
			if mended, err := compareJoinedBytes(node); mended != nil || err != nil {
				return mended, err
			}
		}
		return compareBytes(node), nil
	case bytewiseTarget:
		return node.Node, nil
	case *plan.TopN:
		return sortWhole(node), nil
	case *plan.Filter:
		return compareLongValues(node)
	default:
		return checkRanges(node), nil
	}
}

// sortWhole replaces a top-N that sorts by a subquery. It would add a column to each row, and so shift the subquery's own.
func sortWhole(top *plan.TopN) sql.Node {
	if !slices.ContainsFunc(top.Fields, func(field sql.SortField) bool {
		return transform.InspectExpr(field.Column, func(part sql.Expression) bool {
			_, ok := part.(*plan.Subquery)
			return ok
		})
	}) {
		return nil
	}
	limit := plan.NewLimit(top.Limit, plan.NewSort(top.Fields, top.Child))
	limit.CalcFoundRows = top.CalcFoundRows
	return limit
}

// compareLongValues keeps an IN list from hashing the reference to a long value in place of the value.
func compareLongValues(filter *plan.Filter) (sql.Node, error) {
	condition, same, err := transform.Expr(filter.Expression, func(part sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
		if in, ok := part.(*expression.HashInTuple); ok && transform.InspectExpr(in.Left(), func(e sql.Expression) bool { return types.IsBlobType(e.Type()) }) {
			return expression.NewInTuple(in.Left(), in.Right()), transform.NewTree, nil
		}
		return part, transform.SameTree, nil
	})
	if err != nil || same == transform.SameTree {
		return nil, err
	}
	return plan.NewFilter(condition, filter.Child), nil
}

// hashLoaded does the same for a hash join. It edits the step, which keeps its table between rows.
func hashLoaded(lookup *plan.HashLookup) {
	if _, done := lookup.CompareType.(loadingType); !done && types.IsBinaryType(lookup.CompareType) {
		lookup.CompareType = loadingType{lookup.CompareType}
	}
}

type valueType = sql.Type

type loadingType struct{ valueType }

func (t loadingType) Convert(ctx context.Context, value any) (any, sql.ConvertInRange, error) {
	value, err := sql.UnwrapAny(ctx, value)
	if err != nil {
		return nil, sql.InRange, err
	}
	return t.valueType.Convert(ctx, value)
}

// compareJoinedBytes does for an UPDATE with a join what compareBytes does for others, by retyping the join's columns.
func compareJoinedBytes(node sql.Node) (sql.Node, error) {
	children := slices.Clone(node.Children())
	join, isJoin := node.(*plan.UpdateJoin)
	if !isJoin {
		if len(children) == 0 {
			return nil, nil
		}
		var err error
		if children[0], err = compareJoinedBytes(children[0]); children[0] == nil || err != nil {
			return nil, err
		}
		return node.WithChildren(children...)
	}
	source, ok := join.Child.(*plan.UpdateSource)
	if !ok || !slices.ContainsFunc(source.Child.Schema(), comparesLoosely) {
		return nil, nil
	}
	var fields []sql.Expression
	for i, column := range source.Child.Schema() {
		kind := column.Type
		if comparesLoosely(column) {
			kind = types.LongText
		}
		fields = append(fields, expression.NewGetFieldWithTable(i, 0, kind, column.DatabaseSource, column.Source, column.Name, column.Nullable))
	}
	retyped, err := source.WithChildren(plan.NewProject(fields, source.Child))
	if err != nil {
		return nil, err
	}
	return join.WithChildren(retyped)
}

// compareBytes makes an UPDATE tell 'ann' from 'Ann' when it decides whether a
// row has changed. The engine asks the column's collation, and skips the row.
// It returns nil when there is nothing to mend.
func compareBytes(update *plan.Update) sql.Node {
	table, err := plan.GetUpdatable(update.Child)
	if err != nil || !slices.ContainsFunc(table.Schema(), comparesLoosely) {
		return nil
	}
	if handler, ok := table.(*plan.ForeignKeyHandler); ok {
		counting := *handler // the count of changed rows goes by its schema
		counting.Sch = bytewise(handler.Sch)
		table = &counting
	}
	mended := *update
	mended.Child = bytewiseTarget{update.Child, table, bytewise(table.Schema())}
	return &mended
}

func bytewise(columns sql.Schema) sql.Schema {
	columns = columns.Copy()
	for _, column := range columns {
		if comparesLoosely(column) {
			column.Type = types.LongText
		}
	}
	return columns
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
