package functions

import (
	"math"
	"math/big"
	"strconv"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// exact is +, - or * of integers. It fails where the engine would wrap round or clamp.
type exact struct {
	*expression.Arithmetic
	unsigned bool
}

func (e exact) WithChildren(children ...sql.Expression) (sql.Expression, error) {
	return exact{expression.NewArithmetic(children[0], children[1], e.Op), e.unsigned}, nil
}

func (e exact) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	left, err := e.LeftChild.Eval(ctx, row)
	if err != nil {
		return nil, err
	}
	right, err := e.RightChild.Eval(ctx, row)
	if left == nil || right == nil || err != nil {
		return nil, err
	}
	var x, y big.Int
	if !setInteger(&x, left) || !setInteger(&y, right) {
		return expression.NewArithmetic(expression.NewLiteral(left, e.LeftChild.Type()), expression.NewLiteral(right, e.RightChild.Type()), e.Op).Eval(ctx, nil)
	}
	switch e.Op {
	case ast.PlusStr:
		x.Add(&x, &y)
	case ast.MinusStr:
		x.Sub(&x, &y)
	default:
		x.Mul(&x, &y)
	}
	switch {
	case e.unsigned && x.IsUint64():
		return x.Uint64(), nil
	case !e.unsigned && x.IsInt64():
		return x.Int64(), nil
	default:
		return nil, sql.ErrValueOutOfRange.New(x.String(), e.Type().String()+" in "+e.String()+": cast a part of it to DECIMAL")
	}
}

func setInteger(to *big.Int, value any) bool {
	switch value := value.(type) {
	case int8:
		to.SetInt64(int64(value))
	case int16:
		to.SetInt64(int64(value))
	case int32:
		to.SetInt64(int64(value))
	case int64:
		to.SetInt64(value)
	case int:
		to.SetInt64(int64(value))
	case uint8:
		to.SetUint64(uint64(value))
	case uint16:
		to.SetUint64(uint64(value))
	case uint32:
		to.SetUint64(uint64(value))
	case uint64:
		to.SetUint64(value)
	default:
		return false
	}
	return true
}

// signed makes the numbers in a difference signed. The engine gives 200, say, the
// type TINYINT UNSIGNED, so that 200 - 250 could not be negative.
func signed(expr ast.Expr) ast.Expr {
	switch e := expr.(type) {
	case *ast.SQLVal:
		if takenForUnsigned(e) {
			return plusZero(e)
		}
	case *ast.ColName:
		if value, ok := e.StoredProcVal.(*ast.SQLVal); ok && takenForUnsigned(value) {
			return plusZero(e)
		}
	case *ast.ParenExpr:
		e.Expr = signed(e.Expr)
	case *ast.BinaryExpr:
		if zero, ok := e.Right.(*ast.SQLVal); (!ok || string(zero.Val) != "0") && (e.Operator == ast.PlusStr || e.Operator == ast.MultStr) {
			e.Left, e.Right = signed(e.Left), signed(e.Right)
		}
	}
	return expr
}

func plusZero(expr ast.Expr) ast.Expr {
	return &ast.BinaryExpr{Operator: ast.PlusStr, Left: expr, Right: ast.NewIntVal([]byte("0"))}
}

func takenForUnsigned(value *ast.SQLVal) bool {
	n, err := strconv.ParseUint(string(value.Val), 10, 32)
	return value.Type == ast.IntVal && err == nil &&
		(n > math.MaxInt32 || (n > math.MaxInt16 && n <= math.MaxUint16) || (n > math.MaxInt8 && n <= math.MaxUint8))
}

// Signed does the same for the value of a parameter or a variable.
func Signed(value any, kind sql.Type) (any, sql.Type) {
	if !types.IsUnsigned(kind) {
		return value, kind
	}
	switch number := value.(type) {
	case uint8:
		return int16(number), types.Int16
	case uint16:
		return int32(number), types.Int32
	case uint32:
		return int64(number), types.Int64
	default:
		return value, kind
	}
}
