package sqlserver

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// checkRanges makes a step's assignments fail on a number that its column cannot
// hold, which the engine would clamp or wrap round. It returns nil when there is nothing to mend.
func checkRanges(node sql.Node) sql.Node {
	switch node := node.(type) {
	case *plan.UpdateSource:
		if checked := withRanges(node.UpdateExprs); checked != nil {
			return plan.NewUpdateSource(node.Child, node.Ignore, checked)
		}
	case *plan.InsertInto:
		if checked := withRanges(node.OnDupExprs); checked != nil {
			mended := *node
			mended.OnDupExprs = checked
			return &mended
		}
	case *plan.Set:
		if checked := withRanges(node.Exprs); checked != nil {
			return plan.NewSet(checked)
		}
	}
	return nil
}

func withRanges(assignments []sql.Expression) (checked []sql.Expression) {
	for i, assignment := range assignments {
		set, ok := assignment.(*expression.SetField)
		if !ok {
			continue
		}
		column, ok := set.LeftChild.(*expression.GetField)
		if !ok || (!types.IsInteger(column.Type()) && !types.IsFloat(column.Type())) {
			continue
		}
		switch set.RightChild.(type) {
		case inRange, *sql.ColumnDefaultValue, *expression.Wrapper: // the engine tests defaults and formulas, and finds them by their type
		default:
			if checked == nil {
				checked = slices.Clone(assignments)
			}
			checked[i] = expression.NewSetField(column, inRange{set.RightChild, column})
		}
	}
	return checked
}

type inRange struct {
	sql.Expression
	column *expression.GetField
}

func (e inRange) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	value, err := e.Expression.Eval(ctx, row)
	if value == nil || err != nil {
		return nil, err
	}
	// The assignment itself reports any other fault of the conversion.
	if _, fit, err := e.column.Type().Convert(ctx, value); err == nil && fit != sql.InRange {
		return nil, newError(numberOutOfRange, "%v is out of range for column %s, which is %s", value, e.column.Name(), e.column.Type())
	}
	return value, nil
}
