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

	"github.com/doltswarm/doltswarm/engine/sqlserver/functions"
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

// mendStep returns what to run in place of a step of a plan, or nil.
func mendStep(node sql.Node) (sql.Node, error) {
	switch node.(type) {
	case *plan.Project, *plan.Filter, *plan.Having, *plan.GroupBy, *plan.Window, *plan.Sort, *plan.TopN, *plan.JoinNode,
		*plan.Values, *plan.InsertInto, *plan.Update, *plan.UpdateSource, *plan.Set:
		if mended, same, err := transform.OneNodeExpressions(node, functions.MendOperator); err != nil || same == transform.NewTree {
			return mended, err
		}
	}
	switch node := node.(type) {
	case *plan.Update:
		if mended, err := compareJoinedBytes(node); mended != nil || err != nil {
			return mended, err
		}
		return compareBytes(node), nil
	case bytewiseTarget:
		return node.Node, nil
	case bytewiseJoin:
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
