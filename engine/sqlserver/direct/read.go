package direct

import (
	"slices"

	"github.com/dolthub/dolt/go/store/prolly"
	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/designs"
)

// Read is a query for some columns of the row with a key, or of the rows between two.
type Read struct {
	table designs.Table
	// key holds the values of the one key, or else from and to bound a range.
	key       sql.Row
	from, to  bound
	positions []int
}

// bound is one end of a range of keys. It is open if there is no row.
type bound struct {
	// row has the key's values in their columns.
	row      sql.Row
	included bool
}

// PlanRead takes a query for which Target named this table. It returns nil to decline.
func PlanRead(ctx *sql.Context, table designs.Table, query *ast.Select, args []ast.Expr) *Read {
	read := &Read{table: table}
	if key, rest := splitWhere(ctx, table.Design, query.Where, args); key != nil && rest == nil {
		read.key = key
	} else if !read.findRange(ctx, query.Where, args) {
		return nil
	}
	for _, selected := range query.SelectExprs {
		switch selected := selected.(type) {
		case *ast.StarExpr:
			read.positions = append(read.positions, allPositions(table.Design)...)
		case *ast.AliasedExpr:
			read.positions = append(read.positions, position(table.Design, selected.Expr))
		default:
			return nil
		}
	}
	if slices.Contains(read.positions, -1) || table.Columns.HasVirtualColumns() {
		return nil
	}
	return read
}

// findRange reads a condition that does nothing but bound a key of one column.
func (r *Read) findRange(ctx *sql.Context, where *ast.Where, args []ast.Expr) bool {
	design := r.table.Design
	set := func(end *bound, column, constant ast.Expr, included bool) bool {
		at := position(design, column)
		if at < 0 || !design.Columns[at].PrimaryKey || design.Key.Count() != 1 || end.row != nil {
			return false
		}
		*end = bound{make(sql.Row, len(design.Columns)), included}
		end.row[at] = keyValue(ctx, design.Columns[at].Type, literal(constant, args))
		return end.row[at] != nil
	}
	for _, term := range conjuncts(where.Expr, nil) {
		understood := false
		switch t := term.(type) {
		case *ast.RangeCond:
			understood = t.Operator == ast.BetweenStr && set(&r.from, t.Left, t.From, true) && set(&r.to, t.Left, t.To, true)
		case *ast.ComparisonExpr:
			switch t.Operator {
			case ast.GreaterThanStr, ast.GreaterEqualStr:
				understood = set(&r.from, t.Left, t.Right, t.Operator == ast.GreaterEqualStr)
			case ast.LessThanStr, ast.LessEqualStr:
				understood = set(&r.to, t.Left, t.Right, t.Operator == ast.LessEqualStr)
			}
		}
		if !understood {
			return false
		}
	}
	return true
}

// Rows starts the query.
func (r *Read) Rows(ctx *sql.Context) (sql.RowIter, error) {
	stored, err := openRows(ctx, r.table)
	if err != nil {
		return nil, err
	}
	entries, err := r.entries(ctx, stored)
	return &rangeIter{entries: entries, unpacker: stored.unpacker(r.positions, true)}, err
}

func (r *Read) entries(ctx *sql.Context, stored storedRows) (prolly.MapIter, error) {
	if r.key != nil {
		key, value, err := stored.find(ctx, r.key)
		if key == nil {
			return prolly.EmptyPointLookup, err
		}
		return prolly.NewPointLookup(key, value), err
	}
	count, err := stored.Count()
	if err != nil {
		return nil, err
	}
	start, err := stored.place(ctx, r.from.row, !r.from.included, 0)
	if err != nil {
		return nil, err
	}
	stop, err := stored.place(ctx, r.to.row, r.to.included, uint64(count))
	if err != nil {
		return nil, err
	}
	return stored.IterOrdinalRange(ctx, min(start, stop), stop)
}

// place counts the rows before a key, and its own row too if past is set. Without a key it returns open.
func (s storedRows) place(ctx *sql.Context, row sql.Row, past bool, open uint64) (uint64, error) {
	if row == nil {
		return open, nil
	}
	key, err := s.packKey(ctx, row)
	if err != nil {
		return 0, err
	}
	before, err := s.GetOrdinalForKey(ctx, key)
	if err != nil || !past {
		return before, err
	}
	found, err := s.Has(ctx, key)
	if found {
		before++
	}
	return before, err
}

type rangeIter struct {
	entries prolly.MapIter
	unpacker
	found int64
}

func (i *rangeIter) Next(ctx *sql.Context) (sql.Row, error) {
	key, value, err := i.entries.Next(ctx)
	if err != nil {
		return nil, err
	}
	i.found++
	return i.unpack(ctx, key, value)
}

func (i *rangeIter) Close(ctx *sql.Context) error {
	ctx.GetLastQueryInfo().RowCount.Store(-1)
	ctx.GetLastQueryInfo().FoundRows.Store(i.found)
	return nil
}
