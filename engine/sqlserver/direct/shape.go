// Package direct runs the commonest statements without Dolt's session or the
// optimizer: INSERT ... VALUES, UPDATE and DELETE of the row with a given primary
// key, and SELECT by a key or a range of keys. The SQL engine still binds each write and
// computes its rows, over a table that does little but hand it the one row and take its edits.
//
// Whatever it is not sure of it declines, before anything has happened.
package direct

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/designs"
)

// Target returns the one table of a statement whose form may allow a direct run, or "".
func Target(tree ast.Statement, database string) string {
	var name ast.TableName
	switch s := tree.(type) {
	case *ast.Insert:
		if _, ok := s.Rows.(*ast.AliasedValues); ok && s.With == nil && s.Ignore == "" && len(s.Partitions)+len(s.Returning) == 0 {
			name = s.Table
		}
	case *ast.Update:
		if s.Where != nil && s.With == nil && s.Limit == nil && s.Ignore == "" && len(s.OrderBy)+len(s.Returning) == 0 {
			name = onlyTable(s.TableExprs)
		}
	case *ast.Delete:
		if s.Where != nil && s.With == nil && s.Limit == nil && len(s.Targets)+len(s.Partitions)+len(s.OrderBy)+len(s.Returning) == 0 {
			name = onlyTable(s.TableExprs)
		}
	case *ast.Select:
		if s.Where != nil && s.With == nil && s.Limit == nil && s.Into == nil && s.Having == nil && len(s.GroupBy)+len(s.Window)+len(s.OrderBy) == 0 {
			name = onlyTable(s.From)
		}
	}
	if !name.SchemaQualifier.IsEmpty() || (!name.DbQualifier.IsEmpty() && name.DbQualifier.String() != database) {
		return ""
	}
	return name.Name.String()
}

func onlyTable(tables ast.TableExprs) (name ast.TableName) {
	if len(tables) != 1 {
		return name
	}
	if t, ok := tables[0].(*ast.AliasedTableExpr); ok && t.As.IsEmpty() && t.AsOf == nil && t.Hints == nil && len(t.Partitions) == 0 {
		name, _ = t.Expr.(ast.TableName)
	}
	return name
}

// position finds the column that an expression is, or returns -1.
func position(design *designs.Design, expr ast.Expr) int {
	name, ok := expr.(*ast.ColName)
	if !ok || name.StoredProcVal != nil || !name.Qualifier.DbQualifier.IsEmpty() ||
		(!name.Qualifier.IsEmpty() && !strings.EqualFold(name.Qualifier.Name.String(), design.Name)) {
		return -1
	}
	return design.Columns.IndexOfColName(name.Name.String())
}

// splitWhere returns a row that holds the key which a condition spells out, and
// the rest of the condition. The row is nil unless the whole key is there.
func splitWhere(ctx *sql.Context, design *designs.Design, where *ast.Where, args []ast.Expr) (key sql.Row, rest *ast.Where) {
	key, missing := make(sql.Row, len(design.Columns)), design.Key.Count()
	var others ast.Expr
	for _, term := range conjuncts(where.Expr, nil) {
		at, value := keyTerm(ctx, design, term, args)
		switch {
		case value != nil && key[at] == nil:
			key[at] = value
			missing--
		case at >= 0:
			return nil, nil
		case others == nil:
			others = term
		default:
			others = &ast.AndExpr{Left: others, Right: term}
		}
	}
	if missing > 0 || !slices.ContainsFunc(key, func(value any) bool { return value != nil }) {
		return nil, nil
	}
	return key, ast.NewWhere(ast.WhereStr, others)
}

func conjuncts(expr ast.Expr, into []ast.Expr) []ast.Expr {
	switch e := expr.(type) {
	case *ast.AndExpr:
		return conjuncts(e.Right, conjuncts(e.Left, into))
	case *ast.ParenExpr:
		return conjuncts(e.Expr, into)
	default:
		return append(into, expr)
	}
}

// keyTerm reads "column = value" for a column of the primary key. For any other
// term the position is -1, and for a value that needs converting the value is nil.
func keyTerm(ctx *sql.Context, design *designs.Design, term ast.Expr, args []ast.Expr) (at int, value any) {
	equals, ok := term.(*ast.ComparisonExpr)
	if !ok || equals.Operator != ast.EqualStr {
		return -1, nil
	}
	at, other := position(design, equals.Left), equals.Right
	if at < 0 {
		at, other = position(design, equals.Right), equals.Left
	}
	if at < 0 || !design.Columns[at].PrimaryKey {
		return -1, nil
	}
	return at, keyValue(ctx, design.Columns[at].Type, literal(other, args))
}

// literal returns the constant that an expression or its parameter is, or nil.
func literal(expr ast.Expr, args []ast.Expr) *ast.SQLVal {
	value, _ := expr.(*ast.SQLVal)
	if value != nil && value.Type == ast.ValArg {
		number, err := strconv.Atoi(strings.TrimPrefix(string(value.Val), ":v"))
		if err != nil || number < 1 || number > len(args) {
			return nil
		}
		value, _ = args[number-1].(*ast.SQLVal)
	}
	return value
}

// keyValue returns a constant as a key column stores it, or nil unless it is of the column's kind and fits exactly.
func keyValue(ctx *sql.Context, kind sql.Type, constant *ast.SQLVal) any {
	var value any
	var err error
	switch wire := kind.Type(); {
	case constant == nil:
		return nil
	case constant.Type == ast.IntVal && types.IsInteger(kind):
		value, err = strconv.ParseInt(string(constant.Val), 10, 64)
	case constant.Type == ast.StrVal && (wire == sqltypes.VarChar || wire == sqltypes.Char || wire == sqltypes.VarBinary || wire == sqltypes.Binary):
		value = string(constant.Val)
	case constant.Type == ast.HexVal && (wire == sqltypes.VarBinary || wire == sqltypes.Binary):
		var decoded []byte
		decoded, err = constant.HexDecode()
		value = string(decoded)
	default:
		return nil
	}
	if err != nil {
		return nil
	}
	stored, fit, err := kind.Convert(ctx, value)
	if raw, padded := stored.([]byte); err != nil || fit != sql.InRange || (padded && string(raw) != value) {
		return nil
	}
	return stored
}
