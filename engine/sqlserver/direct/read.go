package direct

import (
	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/doltswarm/doltswarm/engine/sqlserver/designs"
)

// Read is a query for some columns of the row with a given key.
type Read struct {
	source    oneRow
	positions []int
}

// PlanRead takes a query for which Target named this table. It returns nil to decline.
func PlanRead(ctx *sql.Context, table designs.Table, query *ast.Select, args []ast.Expr) *Read {
	key, rest := splitWhere(ctx, table.Design, query.Where, args)
	if key == nil || rest != nil || table.Columns.HasVirtualColumns() {
		return nil
	}
	read := &Read{source: oneRow{table: table, wanted: key}}
	for _, selected := range query.SelectExprs {
		switch selected := selected.(type) {
		case *ast.StarExpr:
			for at := range table.Columns {
				read.positions = append(read.positions, at)
			}
		case *ast.AliasedExpr:
			at := position(table.Design, selected.Expr)
			if at < 0 {
				return nil
			}
			read.positions = append(read.positions, at)
		default:
			return nil
		}
	}
	return read
}

// Rows runs the query.
func (r *Read) Rows(ctx *sql.Context) ([]sql.Row, error) {
	row, err := r.source.read(ctx, r.positions)
	if row == nil {
		return nil, err
	}
	return []sql.Row{row}, err
}
