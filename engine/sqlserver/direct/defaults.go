package direct

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// SpellDefaults gives a bound INSERT ... VALUES the columns that it leaves to constant defaults.
// For each column left out the analyzer indexes all the others, which is slow in a wide table.
func SpellDefaults(insert *plan.InsertInto) {
	values, ok := insert.Source.(*plan.Values)
	columns := insert.Destination.Schema()
	if !ok || len(insert.OnDupExprs)+len(insert.Returning) > 0 || len(insert.ColumnNames) == len(columns) || len(values.ExpressionTuples) > len(columns) {
		return
	}
	given := slices.Clip(insert.ColumnNames)
	insert.ColumnNames = given
	var defaults []sql.Expression
	for _, column := range columns {
		if value := constantDefault(column); value != nil && !slices.ContainsFunc(given, func(name string) bool { return strings.EqualFold(name, column.Name) }) {
			insert.ColumnNames, defaults = append(insert.ColumnNames, column.Name), append(defaults, value)
		}
	}
	for i, row := range values.ExpressionTuples {
		values.ExpressionTuples[i] = slices.Concat(row, defaults)
	}
}

func constantDefault(column *sql.Column) sql.Expression {
	switch {
	case column.AutoIncrement || column.Generated != nil || types.IsEnum(column.Type):
		return nil
	case column.Default == nil && column.Nullable:
		return expression.NewLiteral(nil, types.Null)
	case column.Default != nil && !isComputed(column.Default.Expr):
		return expression.WrapExpression(column.Default)
	default:
		return nil
	}
}
