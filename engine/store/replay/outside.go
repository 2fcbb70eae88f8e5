package replay

import (
	"slices"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	sqlexpression "github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// An expression must give the same value on every member, so replay stands in
// for the functions that read the clock, and computes none that read anything else.

func asIs(at time.Time) any      { return at }
func dateOf(at time.Time) any    { return at.Format(time.DateOnly) }
func timeOfDay(at time.Time) any { return at.Format(time.TimeOnly) }

var clockFunctions = map[string]func(time.Time) any{
	"now": asIs, "current_timestamp": asIs, "localtime": asIs, "localtimestamp": asIs, "utc_timestamp": asIs,
	"curdate": dateOf, "current_date": dateOf, "utc_date": dateOf,
	"curtime": timeOfDay, "current_time": timeOfDay, "utc_time": timeOfDay,
}

// Dolt does not mark these as non-deterministic. It stores SYSDATE() as NOW().
var volatileFunctions = []string{"sleep", "load_file", "last_insert_uuid", "get_lock", "is_free_lock", "is_used_lock"}

// clockReading gives the job's time in UTC. Dolt's own NOW() shifts it by this machine's time zone.
type clockReading struct {
	sql.Expression
	spell func(time.Time) any
	step  time.Duration
}

// Eval implements sql.Expression.
func (c clockReading) Eval(ctx *sql.Context, _ sql.Row) (any, error) {
	return c.spell(ctx.QueryTime().Truncate(c.step)), nil
}

func functionName(part sql.Expression) string {
	if _, isCall := part.(sql.FunctionExpression); !isCall {
		return ""
	}
	name, _, _ := strings.Cut(strings.ToLower(part.String()), "(")
	return name
}

func literalValue(part sql.Expression) any {
	if literal, ok := part.(*sqlexpression.Literal); ok {
		return literal.Value()
	}
	return nil
}

func asClockReading(part sql.Expression) (clockReading, bool) {
	name, arguments := functionName(part), part.Children()
	reading := clockReading{part, clockFunctions[name], time.Second}
	if name == "unix_timestamp" && len(arguments) == 0 {
		reading.spell = func(at time.Time) any { return at.Unix() }
	}
	if reading.spell != nil && len(arguments) > 0 {
		digits, _ := types.CoalesceInt(literalValue(arguments[0]))
		for range min(digits, 6) {
			reading.step /= 10
		}
	}
	return reading, reading.spell != nil
}

func isVolatile(part sql.Expression) bool {
	name := functionName(part)
	if name == "convert_tz" {
		// What a zone's name means depends on the machine.
		return slices.ContainsFunc(part.Children()[1:], func(zone sql.Expression) bool {
			offset, _ := literalValue(zone).(string)
			return !strings.Contains(offset, ":")
		})
	}
	// A time of day becomes a date by borrowing today's.
	if slices.ContainsFunc(part.Children(), func(child sql.Expression) bool { return types.IsTimespan(child.Type()) }) && types.IsTime(part.Type()) &&
		!slices.ContainsFunc(part.Children(), func(child sql.Expression) bool { return types.IsTime(child.Type()) }) {
		return true
	}
	unstable, marked := part.(sql.NonDeterministicExpression)
	return slices.Contains(volatileFunctions, name) || (marked && unstable.IsNonDeterministic())
}
