package functions

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/planbuilder"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/shopspring/decimal"
)

// The planner types any aggregate called sum or avg as DOUBLE, so calls go by other names.
const prefix = "swarm_exact_"

// averageDigits is how many decimal places AVG adds.
const averageDigits = 4

// Register tells the planner, for the whole process, that the renamed calls are aggregates.
func Register() {
	builtIn := planbuilder.IsAggregateFunc
	planbuilder.IsAggregateFunc = func(name string) bool { return strings.HasPrefix(name, prefix) || builtIn(name) }
}

// Total returns SUM or AVG, by either of its names in lower case. They are exact for
// DECIMAL and integers, as MySQL's are; the engine's own pass through floating point.
func Total(name string) (sql.Function, bool) {
	name = strings.TrimPrefix(name, prefix)
	if name != "sum" && name != "avg" {
		return nil, false
	}
	return sql.Function1{Name: name, Fn: func(argument sql.Expression) sql.Expression {
		if isReference(argument) {
			argument = load(argument)
		}
		if name == "avg" {
			return &total{Aggregation: aggregation.NewAvg(argument), average: true}
		}
		return &total{Aggregation: aggregation.NewSum(argument)}
	}}, true
}

// total wraps the engine's aggregate, and leaves floating point and text to it.
type total struct {
	sql.Aggregation
	average bool
}

func (t *total) argument() sql.Expression { return t.Children()[0] }

func (t *total) exact() bool {
	argument := t.argument().Type()
	return types.IsDecimal(argument) || types.IsInteger(argument)
}

func (t *total) IsNullable() bool { return true }

func (t *total) Type() sql.Type {
	if !t.exact() {
		return types.Float64
	}
	if _, isColumn := t.argument().(*expression.GetField); !isColumn {
		return types.InternalDecimalType // a computed value may have more places than its type says
	}
	scale := uint8(0)
	if column, ok := t.argument().Type().(sql.DecimalType); ok {
		scale = column.Scale()
	}
	if t.average {
		scale = min(scale+averageDigits, types.DecimalTypeMaxScale)
	}
	return types.MustCreateDecimalType(types.DecimalTypeMaxPrecision, scale)
}

func (t *total) around(inner sql.Expression) *total {
	return &total{Aggregation: inner.(sql.Aggregation), average: t.average}
}

func (t *total) WithId(id sql.ColumnId) sql.IdExpression { //nolint:revive // the engine's name
	return t.around(t.Aggregation.WithId(id))
}

func (t *total) WithWindow(window *sql.WindowDefinition) sql.WindowAdaptableExpression {
	return t.around(t.Aggregation.WithWindow(window))
}

func (t *total) WithChildren(children ...sql.Expression) (sql.Expression, error) {
	inner, err := t.Aggregation.WithChildren(children...)
	if err != nil {
		return nil, err
	}
	return t.around(inner), nil
}

// tally is a sum so far, with the number of values in it.
type tally struct {
	sum decimal.Decimal
	// small gathers whole numbers until it might overflow, which spares an allocation a row.
	small int64
	count int64
}

func (t *tally) add(ctx *sql.Context, argument sql.Expression, row sql.Row) error {
	value, err := argument.Eval(ctx, row)
	if value == nil || err != nil {
		return err
	}
	t.count++
	const roomy = 1 << 61
	switch number := value.(type) {
	case int32:
		t.small += int64(number)
	case int64:
		if -roomy < number && number < roomy {
			t.small += number
		} else {
			t.sum = t.sum.Add(decimal.NewFromInt(number))
		}
	case decimal.Decimal:
		t.sum = t.sum.Add(number)
	default:
		converted, err := types.InternalDecimalType.ConvertToNullDecimal(value)
		if err != nil {
			return err
		}
		t.sum = t.sum.Add(converted.Decimal)
	}
	if t.small <= -roomy || roomy <= t.small {
		t.sum, t.small = t.sum.Add(decimal.NewFromInt(t.small)), 0
	}
	return nil
}

func (t tally) result(average bool) any {
	if t.count == 0 {
		return nil
	}
	sum := t.sum.Add(decimal.NewFromInt(t.small))
	if average {
		return sum.DivRound(decimal.NewFromInt(t.count), min(max(-sum.Exponent(), 0)+averageDigits, types.DecimalTypeMaxScale))
	}
	return sum
}
