package hints

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// Constant reports whether an expression is made of literals, parameters and
// user variables. The caller must know that those variables hold nothing that was read.
func Constant(expr ast.Expr) bool {
	return madeOf(expr, func(string) bool { return false })
}

// Unread reports whether an expression gives a new id or the time, which says nothing of the data.
func Unread(expr ast.Expr) bool {
	call, ok := expr.(*ast.FuncExpr)
	return ok && len(call.Exprs) == 0 &&
		slices.Contains([]string{"last_insert_id", "uuid", "now", "current_timestamp", "curdate", "current_date"}, call.Name.Lowered())
}

func (t target) usesKeysOnly(expr ast.Expr) bool { return madeOf(expr, t.isKey) }

func (t target) isNumber(name string) bool {
	column, ok := t.schema.GetAllCols().GetByNameCaseInsensitive(name)
	if !ok {
		return false
	}
	sqlType := column.TypeInfo.ToSqlType()
	return types.IsInteger(sqlType) || types.IsDecimal(sqlType) || types.IsFloat(sqlType)
}

// steadyFunctions give the same result for the same arguments.
var steadyFunctions = map[string]bool{
	"abs": true, "bin_to_uuid": true, "coalesce": true, "concat": true, "date": true, "from_base64": true, "hex": true,
	"ifnull": true, "json_array": true, "json_object": true, "lower": true, "mod": true, "round": true,
	"str_to_date": true, "unhex": true, "upper": true, "uuid_to_bin": true,
	"ceil": true, "ceiling": true, "floor": true, "greatest": true, "if": true, "least": true, "nullif": true, "pow": true, "power": true,
	"char_length": true, "concat_ws": true, "left": true, "length": true, "lpad": true, "ltrim": true, "md5": true, "repeat": true,
	"replace": true, "right": true, "rpad": true, "rtrim": true, "sha1": true, "sha2": true, "substr": true, "substring": true,
	"date_add": true, "date_format": true, "date_sub": true, "day": true, "month": true, "year": true,
	"point": true, "st_geomfromtext": true,
}

// madeOf reports whether an expression holds only constants and allowed columns.
// It lists the forms that it knows, so an unknown one is never taken for a constant.
func madeOf(expr ast.Expr, allowed func(column string) bool) bool {
	all := func(parts ...ast.Expr) bool {
		for _, part := range parts {
			if part != nil && !madeOf(part, allowed) {
				return false
			}
		}
		return true
	}
	switch e := expr.(type) {
	case *ast.SQLVal, *ast.NullVal, ast.BoolVal:
		return true
	case *ast.ColName:
		if name := e.Name.Lowered(); strings.HasPrefix(name, "@") {
			return !strings.HasPrefix(name, "@@")
		}
		return allowed(e.Name.Lowered())
	case *ast.ParenExpr:
		return all(e.Expr)
	case *ast.UnaryExpr:
		return all(e.Expr)
	case *ast.NotExpr:
		return all(e.Expr)
	case *ast.IsExpr:
		return all(e.Expr)
	case *ast.CollateExpr:
		return all(e.Expr)
	case *ast.ConvertExpr:
		return all(e.Expr)
	case *ast.BinaryExpr:
		return all(e.Left, e.Right)
	case *ast.AndExpr:
		return all(e.Left, e.Right)
	case *ast.OrExpr:
		return all(e.Left, e.Right)
	case *ast.ComparisonExpr:
		return all(e.Left, e.Right, e.Escape)
	case *ast.RangeCond:
		return all(e.Left, e.From, e.To)
	case *ast.IntervalExpr:
		return all(e.Expr)
	case *ast.TrimExpr:
		return all(e.Str, e.Pattern)
	case *ast.CaseExpr:
		return all(e.Expr, e.Else) && !slices.ContainsFunc(e.Whens, func(when *ast.When) bool { return !all(when.Cond, when.Val) })
	case ast.ValTuple:
		return all(e...)
	case *ast.FuncExpr:
		for _, argument := range e.Exprs {
			if aliased, ok := argument.(*ast.AliasedExpr); !ok || !all(aliased.Expr) {
				return false
			}
		}
		return steadyFunctions[e.Name.Lowered()]
	default:
		return false
	}
}

// movesByConstant reports whether an expression is the column plus or minus constants.
func movesByConstant(expr ast.Expr, column string) bool {
	switch e := expr.(type) {
	case *ast.ColName:
		return e.Name.Lowered() == column
	case *ast.ParenExpr:
		return movesByConstant(e.Expr, column)
	case *ast.BinaryExpr:
		if e.Operator == ast.PlusStr && Constant(e.Left) {
			return movesByConstant(e.Right, column)
		}
		return (e.Operator == ast.PlusStr || e.Operator == ast.MinusStr) && Constant(e.Right) && movesByConstant(e.Left, column)
	default:
		return false
	}
}
