package sqlserver

import (
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// argumentOf turns a parameter into the literal that stands for it.
func argumentOf(value any) (ast.Expr, error) {
	switch value := value.(type) {
	case nil:
		return &ast.NullVal{}, nil
	case bool:
		return ast.BoolVal(value), nil
	case int8, int64, uint64:
		return ast.NewIntVal(fmt.Append(nil, value)), nil
	case float32:
		return floatArgument(float64(value), 32)
	case float64:
		return floatArgument(value, 64)
	case string:
		return bytesArgument([]byte(value)), nil
	case []byte:
		if value == nil {
			return &ast.NullVal{}, nil
		}
		return bytesArgument(value), nil
	case time.Time:
		return timeArgument(value), nil
	default:
		return nil, fmt.Errorf("a value of type %T cannot be a parameter", value)
	}
}

func floatArgument(value float64, bits int) (ast.Expr, error) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil, fmt.Errorf("SQL has no number %v: pass NULL instead", value)
	}
	return ast.NewFloatVal(strconv.AppendFloat(nil, value, 'e', -1, bits)), nil
}

// bytesArgument passes bytes as text where it can, as MySQL's drivers do, so
// that they suit text and JSON columns as well as binary ones.
func bytesArgument(value []byte) ast.Expr {
	if utf8.Valid(value) {
		return ast.NewStrVal(value)
	}
	return ast.NewHexVal(hex.AppendEncode(nil, value))
}

func timeArgument(value time.Time) ast.Expr {
	if value.Equal(types.ZeroTime) {
		return ast.NewStrVal([]byte(types.ZeroDateStr))
	}
	return ast.NewStrVal(value.UTC().AppendFormat(nil, "2006-01-02 15:04:05.999999"))
}

// typedArgument turns one of the engine's values into a literal.
func typedArgument(ctx *sql.Context, kind sql.Type, value any) (ast.Expr, error) {
	if value == nil {
		return &ast.NullVal{}, nil
	}
	plain, err := converterFor(kind).convert(ctx, value)
	if err != nil {
		return nil, err
	}
	if digits, ok := plain.(string); ok && types.IsDecimal(kind) {
		return ast.NewFloatVal([]byte(digits)), nil
	}
	return argumentOf(plain)
}

// literalOf spells what argumentOf made.
func literalOf(argument ast.Expr) string {
	if value, ok := argument.(*ast.SQLVal); ok && value.Type == ast.StrVal {
		return QuoteText(string(value.Val))
	}
	if _, ok := argument.(*ast.NullVal); ok {
		return "NULL"
	}
	return ast.String(argument)
}

// textOf spells one of the engine's values as MySQL does, and NULL as nothing.
func textOf(ctx *sql.Context, kind sql.Type, value any) (string, error) {
	if value == nil {
		return "", nil
	}
	encoded, err := encode(ctx, kind, value)
	return string(encoded.Raw()), err
}

// encode spells a value for a client. The engine's own JSON is spaced in several ways.
func encode(ctx *sql.Context, kind sql.Type, value any) (sqltypes.Value, error) {
	if document, ok := value.(sql.JSONWrapper); ok && types.IsJSON(kind) {
		text, err := types.JsonToMySqlString(ctx, document)
		return sqltypes.MakeTrusted(sqltypes.TypeJSON, []byte(text)), err
	}
	return kind.SQL(ctx, nil, value)
}

// scanTypeOf is the Go type in which database/sql gets a column's values.
func scanTypeOf(kind sql.Type) reflect.Type {
	switch wire := kind.Type(); {
	case wire == sqltypes.Uint64, wire == sqltypes.Bit:
		return reflect.TypeFor[uint64]()
	case sqltypes.IsIntegral(wire):
		return reflect.TypeFor[int64]()
	case wire == sqltypes.Float32:
		return reflect.TypeFor[float32]()
	case wire == sqltypes.Float64:
		return reflect.TypeFor[float64]()
	case wire == sqltypes.Date, wire == sqltypes.Datetime, wire == sqltypes.Timestamp:
		return reflect.TypeFor[time.Time]()
	case sqltypes.IsBinary(wire), wire == sqltypes.Geometry, wire == sqltypes.Vector:
		return reflect.TypeFor[[]byte]()
	default:
		return reflect.TypeFor[string]()
	}
}

// converter turns the engine's values of one type into the column's scan type.
type converter struct {
	kind   sql.Type
	target reflect.Type
	// native is the Go type of the values that need no converting, if any.
	native reflect.Type
}

func converterFor(kind sql.Type) converter {
	c := converter{kind: kind, target: scanTypeOf(kind)}
	switch c.target.Kind() {
	case reflect.Int64, reflect.Uint64, reflect.Float32, reflect.Float64:
		c.native = c.target
	default:
		if types.IsTextOnly(kind) {
			c.native = c.target
		}
	}
	return c
}

// convert passes values that are not already of the scan type through the text
// that a MySQL client would get, so that both ways in agree.
func (c converter) convert(ctx *sql.Context, value any) (driver.Value, error) {
	if value == nil || reflect.TypeOf(value) == c.native {
		return value, nil
	}
	kind, target := c.kind, c.target
	if number, ok := value.(int32); ok && target.Kind() == reflect.Int64 {
		return int64(number), nil
	}
	if target == reflect.TypeFor[time.Time]() || types.IsBit(kind) {
		converted, _, err := kind.Convert(ctx, value)
		return converted, err
	}
	text, err := textOf(ctx, kind, value)
	if err != nil {
		return nil, err
	}
	switch target.Kind() {
	case reflect.Int64:
		return strconv.ParseInt(text, 10, 64)
	case reflect.Uint64:
		return strconv.ParseUint(text, 10, 64)
	case reflect.Float64:
		return strconv.ParseFloat(text, 64)
	case reflect.Float32:
		number, err := strconv.ParseFloat(text, 32)
		return float32(number), err
	case reflect.Slice:
		return []byte(text), nil
	default:
		return text, nil
	}
}
