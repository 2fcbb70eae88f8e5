// Package functions replaces the SQL functions in which the engine's results
// differ from MySQL's in ways that would lose data.
package functions

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// Redirect rewrites the calls that the planner would not look up here, and the differences that it would take for unsigned.
func Redirect(nodes ...ast.SQLNode) {
	_ = ast.Walk(func(node ast.SQLNode) (bool, error) { // the visitor never fails
		switch node := node.(type) {
		case *ast.FuncExpr:
			if node.Over == nil && (node.Name.EqualString("sum") || node.Name.EqualString("avg")) {
				node.Name = ast.NewColIdent(prefix + node.Name.Lowered())
			}
		case *ast.ConvertUsingExpr:
			// It takes a long value for an empty one, unless a function has loaded it.
			if _, isCall := node.Expr.(*ast.FuncExpr); !isCall {
				node.Expr = &ast.FuncExpr{Name: ast.NewColIdent("coalesce"), Exprs: ast.SelectExprs{&ast.AliasedExpr{Expr: node.Expr}}}
			}
		case *ast.BinaryExpr:
			if node.Operator == ast.MinusStr {
				node.Left, node.Right = signed(node.Left), signed(node.Right)
			}
		case *ast.UnaryExpr:
			// It negates an unsigned value within the value's own width.
			if _, isColumn := node.Expr.(*ast.ColName); node.Operator == ast.MinusStr && isColumn {
				node.Expr = plusZero(node.Expr)
			} else if node.Operator == ast.MinusStr {
				node.Expr = signed(node.Expr)
			}
		case *ast.SetOp:
			Redirect(node.With) // which Walk leaves out
		}
		return true, nil
	}, nodes...)
}

var builtIns = function.NewRegistry()

// These need only a value's size or its column, so loading it would be a waste or an error.
var leaveUnloaded = []string{"count", "isnull", "length", "octet_length", "values"}

// These take their arguments for text, which the engine cannot make of a TIME.
var takeText = strings.Fields(`ascii char_length character_length concat concat_ws crc32 find_in_set insert instr lcase left locate lower lpad ltrim
	md5 mid quote regexp_instr regexp_like regexp_replace regexp_substr repeat replace reverse right rpad rtrim sha sha1 sha2 strcmp
	substr substring substring_index ucase upper`)

// BuiltIn returns one of the engine's functions, named in lower case. Dolt hands
// over a long TEXT or BLOB as a reference, which many of them mistake or reject,
// so such arguments are loaded first.
func BuiltIn(name string) (sql.Function, bool) {
	found, ok := builtIns[name]
	if name == "regexp_replace" {
		found = sql.FunctionN{Name: name, Fn: newRegexpReplace}
	}
	if !ok || slices.Contains(leaveUnloaded, name) {
		return found, ok
	}
	return sql.FunctionN{Name: name, Fn: func(arguments ...sql.Expression) (sql.Expression, error) {
		arguments = slices.Clone(arguments)
		for i, argument := range arguments {
			if isReference(argument) || (isTime(argument) && slices.Contains(takeText, name)) {
				arguments[i] = load(argument)
			}
		}
		return found.NewInstance(arguments)
	}}, true
}

// isReference reports whether an expression may give a reference to a TEXT or BLOB in place of the value.
func isReference(e sql.Expression) bool {
	switch e.(type) {
	case *expression.GetField, *expression.UserVar, *expression.Case, *plan.Subquery:
		return types.IsTextBlob(e.Type())
	default:
		return false
	}
}

func isTime(e sql.Expression) bool {
	_, done := e.(*loaded)
	return !done && types.IsTimespan(e.Type())
}

func load(e sql.Expression) sql.Expression { return &loaded{e} }

// loaded is its child with a long value in memory, or a TIME as text. It reads the same, since
// defaults and checks are stored as text.
type loaded struct{ sql.Expression }

func (l *loaded) Children() []sql.Expression { return []sql.Expression{l.Expression} }

func (l *loaded) WithChildren(children ...sql.Expression) (sql.Expression, error) {
	return &loaded{children[0]}, nil
}

func (l *loaded) CollationCoercibility(ctx *sql.Context) (sql.CollationID, byte) {
	return sql.GetCoercibility(ctx, l.Expression)
}

func (l *loaded) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	value, err := l.Expression.Eval(ctx, row)
	if err != nil {
		return nil, err
	}
	if span, ok := value.(types.Timespan); ok {
		return span.String(), nil
	}
	return sql.UnwrapAny(ctx, value)
}

// Call is a call of a function that is written as plain Go.
type Call struct {
	Name      string
	Result    sql.Type
	Arguments []sql.Expression
	// Volatile keeps the planner from reusing a result.
	Volatile bool
	Evaluate func(ctx *sql.Context, arguments []sql.Expression, row sql.Row) (any, error)
}

// Type is that of the result.
func (c *Call) Type() sql.Type { return c.Result }

// IsNullable is always true.
func (c *Call) IsNullable() bool { return true }

// IsNonDeterministic reports Volatile.
func (c *Call) IsNonDeterministic() bool { return c.Volatile }

// Children returns the arguments.
func (c *Call) Children() []sql.Expression { return c.Arguments }

// Resolved reports whether all arguments are.
func (c *Call) Resolved() bool { return expression.ExpressionsResolved(c.Arguments...) }

// String spells the call as SQL.
func (c *Call) String() string {
	var arguments []string
	for _, argument := range c.Arguments {
		arguments = append(arguments, argument.String())
	}
	return c.Name + "(" + strings.Join(arguments, ",") + ")"
}

// WithChildren returns the call with other arguments.
func (c *Call) WithChildren(children ...sql.Expression) (sql.Expression, error) {
	copied := *c
	copied.Arguments = children
	return &copied, nil
}

// Eval computes the result for a row.
func (c *Call) Eval(ctx *sql.Context, row sql.Row) (any, error) {
	return c.Evaluate(ctx, c.Arguments, row)
}
